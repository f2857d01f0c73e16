"""The `diagnostics` shape fits many diagnostics into a host's size limit."""

import re
import subprocess
from itertools import product

import pytest

from cgsh.actions.diagnostics.kinds import classify_messages
from tests.support.engine import get_agent_text

LIMIT = 9800
SOURCE_BY_ERROR = {
    "was not declared in this scope": "int a@() {\n  return no_@;\n}",
    "has no member named": "int b@(Row r) {\n  return r.field_@;\n}",
    "cannot convert": "struct T@ {};\nint c@(T@ t) {\n  return t;\n}",
    "is private within this context": "class P@ { int n; };\nint d@(P@ p) {\n  return p.n;\n}",
}


def test_hundred_errors_from_a_real_compiler_keep_their_locations_and_messages(tmp_path):
    snippets = [snippet.replace("@", str(number)) for number in range(25) for snippet in SOURCE_BY_ERROR.values()]
    (tmp_path / "shop.cpp").write_text("\n".join(["struct Row {};", *snippets]))
    command = "g++ -fsyntax-only shop.cpp"
    output = subprocess.run(command.split(), cwd=tmp_path, capture_output=True, text=True, check=False).stderr
    errors = re.findall(r"^shop.cpp:(\d+):\d+: (error: .+)", output, re.MULTILINE)
    text = get_agent_text(command, output, 1, budget=LIMIT)
    assert len(errors) == 100
    assert len(text) <= LIMIT < len(output)
    assert [error for error in errors if "  {}: {}\n".format(*error) not in text] == []


def make_diagnostics(count):
    kinds = [f"error: ‘name{{}}’ {kind}" for kind in SOURCE_BY_ERROR] + ["warning: unused variable ‘name{}’ [-Wunused]"]
    return [f"src/f{index // 50}.c:{index % 50 + 1}:3: {kinds[index % 5].format(index)}" for index in range(count)]


@pytest.mark.parametrize("budget", [1500, LIMIT])
def test_thousands_of_diagnostics_fit_the_budget_with_each_kind_named_and_counted(budget):
    last_error = "src/z.c:7:1: error: expected ‘;’ before ‘}’ token"
    text = get_agent_text("gcc -c src/*.c", "\n".join([*make_diagnostics(5000), last_error, ""]), 1, budget=budget)
    assert len(text) <= budget
    assert [
        kind for kind in (*SOURCE_BY_ERROR, "unused variable", "expected ‘;’ before ‘}’ token") if kind not in text
    ] == []
    assert text.index("warning") > text.rindex("error:")
    counted_total = sum(map(int, re.findall(r"\[(\d+) more of this kind\]", text)))
    located_total = sum(len(re.findall(r"(?::|, )\d+", row)) for row in text.splitlines() if row.startswith("  src/"))
    assert counted_total + located_total == 5001


def test_warnings_are_reduced_before_any_error():
    warnings = [line for line in make_diagnostics(3000) if "warning" in line]
    errors = [line for line in make_diagnostics(60) if "error" in line]
    text = get_agent_text("gcc -c src/*.c", "\n".join([*warnings, *errors, ""]), 1, budget=LIMIT)
    assert [error for error in errors if error.partition(": ")[2] not in text] == []


def test_javac_missing_symbol_is_kept_with_its_message():
    errors = [
        f"src/Cart.java:{index}: error: cannot find symbol\n  n = rate{index};\n      ^\n"
        f"  symbol:   variable rate{index}\n  location: class CartOfAVeryLongName\n"
        for index in range(1, 151)
    ]
    text = get_agent_text("javac src/Cart.java", "".join(errors), 1, budget=LIMIT)
    assert set(re.findall(r"variable rate(\d+)", text)) == set(map(str, range(1, 151)))


def test_kind_omits_quoted_and_unquoted_names():
    unquoted = [f"not enough arguments in call to {name}" for name in ("rate", "tax", "fee", "total", "weight")]
    others = ["TS2339: 'rate' isn't on line 3", "missing return in call"]
    kinds = classify_messages(unquoted + others)
    assert list(dict.fromkeys(kinds.values())) == [
        "not enough arguments in call to …",
        "TS2339: 'rate' isn't on line 3",
        "missing return in call",
    ]


def test_error_whose_notes_exceed_the_limit_keeps_the_first_notes():
    notes = [f"a.c:{index}:1: note: declared as rate{index}" for index in range(2, 900)]
    text = get_agent_text("gcc -c a.c", "\n".join(["a.c:1:1: error: no rate", *notes, ""]), 1, budget=LIMIT)
    assert len(text) <= LIMIT
    assert text.startswith("\n".join(["a.c:1:1: error: no rate", *notes[:20]]))


def test_kinds_that_exceed_the_budget_are_counted_together():
    words = ["".join(letters) for letters in product("abcdef", repeat=3)]
    lines = [
        f"a.c:{index}:1: error: {words[index % 216]} {words[index % 216] * 9} ‘n{index}’" for index in range(1, 6001)
    ]
    text = get_agent_text("gcc -c a.c", "\n".join([*lines, ""]), 1, budget=4000)
    assert len(text) <= 4000
    assert "other kinds [" in text
    assert sum(map(int, re.findall(r"\[(\d+) more", text))) + len(re.findall(r"‘n\d+’", text)) == 6000


def test_kind_keeps_rule_codes_and_constant_values():
    messages = [
        f"C: Style/Guard{name}: Use `any?` instead of {name}.size > 0. [{n}.{n}/17]" for n, name in enumerate("abcde")
    ]
    messages += [f"W: Lint/Long: Method `run` has {n}.{n} lines, not 17" for n in range(5)]
    kinds = list(dict.fromkeys(classify_messages(messages).values()))
    assert kinds == [*messages[:5], "W: Lint/Long: Method `run` has … lines, not 17"]
