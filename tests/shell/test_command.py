import shlex
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgsh.engine.selection import Selection
from cgsh.shell.command import Command
from cgsh.shell.parser import parse_command
from tests.support.engine import CATALOGUE

WRAPPER_TEMPLATES = [
    *("cd x && {}", "CI=1 {}", "env -u A B=2 {}", "time {}", "timeout -k 5 60 {}", "sudo -u dev {}", "{} 2>&1"),
    *("uv run --with a {}", "poetry run {}", "npx -y {}", "pnpm exec {}"),
]
SUFFIXES = ["", " | tee out.txt", " | head -50", " | tail -n 200", " # why"]


@given(
    st.lists(st.sampled_from(WRAPPER_TEMPLATES[1:]), max_size=3, unique=True), st.sampled_from(SUFFIXES), st.booleans()
)
def test_wrappers_are_unwrapped(templates, suffix, in_shell):
    text = ".venv/bin/python3.12 -m pytest -k 'a or b'"
    for template in sorted(templates, key=WRAPPER_TEMPLATES.index, reverse=True):
        text = template.format(text)
    text = WRAPPER_TEMPLATES[0].format(text + suffix)
    (program,) = Command(f"bash -c {shlex.quote(text)}" if in_shell else text).programs
    assert (program.name, program.args) == ("pytest", ["-k", "a or b"])


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0"))))
def test_quoted_words_round_trip(words):
    assert parse_command(shlex.join(["tool", *words])).pipelines[0][0].words == ["tool", *words]


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(["a", " ", "'b c'", '"d\\"e"', "\\ ", "'\"'", '"\\x"', "\\\n", '"#"', "\\;"])).map("".join)
)
def test_words_are_split_as_bash_splits_them(text):
    printed = subprocess.run(["bash", "-c", f"printf '%s\\0' - {text}"], capture_output=True, text=True, env={}).stdout
    assert parse_command(f"- {text}").pipelines[0][0].words == printed.split("\0")[:-1]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*"\"'`$(){}<>|&;#\\\n 2", "<<", "bash -c ", "eval ", "env ", "git ", "cat"])).map("".join)
)
def test_any_text_can_be_parsed(text):
    assert all(program.name is not None for program in Command(text).programs)


@pytest.mark.parametrize("text", ["echo " + "$(" * 5000, "eval " * 5000 + "pytest"])
def test_excessive_nesting_disables_filtering(text):
    assert Command(text).is_requested_text


@pytest.mark.parametrize(
    ("text", "programs"),
    [
        ("git -C lib --no-pager diff && npx tsc@5 -b", ["git diff", "tsc -b"]),
        ("cat > a.py <<'E'\npytest | x\nE\npython a.py", ["python a.py"]),
        ("echo 'pytest; make'", []),
        ("git ls-files | xargs -n 50 ruff check", ["ruff check"]),
        ("for f in a b; do mypy $f; done", ["mypy $f"]),
        ("find . -name '*.py' | sort -u", ["find . -name *.py"]),
    ],
)
def test_programs_that_print_are_listed(text, programs):
    assert [program.text for program in Command(text).programs] == programs


@pytest.mark.parametrize(
    ("text", "is_raw"),
    [
        ("git diff # cgsh:raw", True),
        ("CGSH=off pytest", True),
        ("cg-run --raw git diff", True),
        ("grep '# cgsh:raw' -r .", False),
        ("git log --grep=a#cgsh:raw", False),
    ],
)
def test_only_unquoted_raw_switch_disables_filtering(text, is_raw):
    assert Command(text).is_raw == is_raw


@pytest.mark.parametrize(("text", "names"), [("uv run pytest -v", ["pytest"]), ("uv --version", []), ("gitk", [])])
def test_command_selects_expected_filter(text, names):
    assert [
        filter_match.filter.name for filter_match in Selection(Command(text), CATALOGUE, ()).filter_matches
    ] == names


def test_excessive_wrappers_disable_filtering():
    assert Command("env " * 100_000 + "make").is_requested_text


@pytest.mark.parametrize(
    "text", ["A=1 " * 200_000 + "make", "ls; cat" + " a.log" * 200_000], ids=["variables", "files"]
)
def test_command_with_very_many_words_is_parsed(text):
    command = Command(text)
    assert command.programs[-1].name in ("make", "cat")
    assert not command.is_requested_text


def test_each_find_exec_action_is_analysed_separately():
    assert Command(r"find . -exec touch {} \; -exec cat {} \;").is_requested_text
    assert not Command("find ." + " -exec touch {} +" * 20_000).is_requested_text
