import difflib
import re
import subprocess
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgsh.engine.render import render_plan
from tests.support.shaping import apply_rules, build_plan

RULE = {"shape": "diff", "context": 1, "generated": r"\.lock$"}
TEXTS = ["", "}", "def area():", "    return 1", "-- note", "++ x", "@@ -1 +1 @@", "a\rb", "  " + "long line " * 8]
file_contents = st.lists(st.sampled_from(TEXTS), max_size=40)


def make_unified_diff(old, new, name="f.py", context=3):
    return list(difflib.unified_diff(old, new, f"a/{name}", f"b/{name}", lineterm="", n=context))


def enumerate_diff_rows(rows):
    """Yield each hunk row in `rows` with its index in the old file and in the new file."""
    old = new = 0
    for row in rows[2:]:
        if match := re.match(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", row):
            old, new = int(match[1]) - (match[2] != "0"), int(match[3]) - (match[4] != "0")
        elif not row.startswith("["):
            yield row, old, new
            old += row[0] != "+"
            new += row[0] != "-"


def get_changed_rows(rows):
    return [entry for entry in enumerate_diff_rows(rows) if entry[0][0] in "+-"]


@given(file_contents, file_contents, file_contents, st.integers(0, 6), st.integers(0, 5))
def test_every_change_is_kept_and_every_line_number_is_correct(shared, before, after, context, truncated_count):
    old, new = [*shared, *before, *shared, "x"], [*shared, *after, *shared, "y", *shared]
    rows = make_unified_diff(old, new, context=context)
    rows = rows[: len(rows) - truncated_count]
    result = apply_rules(rows, RULE)
    assert get_changed_rows(result) == get_changed_rows(rows)
    for row, old_index, new_index in enumerate_diff_rows(result):
        assert row[0] == "+" or old[old_index] == row[1:]
        assert row[0] == "-" or new[new_index] == row[1:]


def test_git_applies_the_trimmed_hunks(tmp_path):
    old = [
        f"line {number} of a file whose lines are so long that a hunk is split between its changes"
        for number in range(40)
    ]
    new = ["first", *old[:10], "", "inserted", "", *old[10:16], *old[17:]]
    result = [row for row in apply_rules(make_unified_diff(old, new), RULE) if not row.startswith("[")]
    assert sum(row.startswith("@@") for row in result) == 3
    (tmp_path / "f.py").write_text("\n".join(old) + "\n")
    subprocess.run(
        ["git", "apply", "--unidiff-zero"], input="\n".join(result) + "\n", text=True, cwd=tmp_path, check=True
    )
    assert (tmp_path / "f.py").read_text().splitlines() == new


def test_title_is_the_enclosing_definition():
    rows = [
        "@@ -4,4 +4,4 @@ def before():",
        " def area():",
        "     a = 1",
        "     b = 2",
        "-    return a",
        "+    return b",
    ]
    assert apply_rules(rows, RULE)[0] == "@@ -6,2 +6,2 @@ def area"
    rows[1] = "     z = 0"
    assert apply_rules(rows, RULE)[0] == "@@ -6,2 +6,2 @@ def before"


def test_change_in_the_next_method_gets_that_method_as_its_title(tmp_path):
    old = "class Cart:\n  def add(self):\n    pass\n  def clear(self):\n    a = 1\n    b = 2\n    c = 3\n"
    (tmp_path / "old.py").write_text(old)
    (tmp_path / "new.py").write_text(old.replace("c = 3", "c = 4"))
    (tmp_path / "attributes").write_text("*.py diff=python\n")
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    command = ["git", "-c", "core.attributesFile=attributes", "diff", "--no-index", "old.py", "new.py"]
    rows = subprocess.run(command, cwd=tmp_path, text=True, capture_output=True, check=False).stdout.splitlines()[4:]
    assert rows[0].endswith("@@ def add(self):")
    assert apply_rules(rows, RULE)[0] == "@@ -6,2 +6,2 @@ def clear"


def test_repeated_title_is_omitted():
    rows = [
        row
        for line_number in (5, 50)
        for row in (f"@@ -{line_number} +{line_number} @@ class Cart:", "-    a", "+    b")
    ]
    assert apply_rules(rows, RULE)[::3] == ["@@ -5 +5 @@ class Cart:", "@@ -50 +50 @@"]


@pytest.mark.parametrize(
    ("path", "title", "expected_title"),
    [
        ("a.go", " func (c *Cart) Total(rate int) int {", " func (c *Cart) Total"),
        ("a.go", " func Total(rate taxRate) int {", " func Total(rate taxRate) int {"),
        ("a.py", " def total(net_price):", " def total"),
        ("a.rs", " pub(crate) fn total(&self) -> u32 {", " pub(crate) fn total"),
        ("a.cc", " TEST(Cart, Total) {", " TEST(Cart, Total) {"),
        ("a.js", ' describe("the cart", () => {', ' describe("the cart", () => {'),
        ("a.md", " Totals are rounded (up) at the end.", ""),
        ("a.md", " Totals are rounded by round_total.", " Totals are rounded by round_total."),
        ("a.md", " ## Totals (rounded)", " ## Totals (rounded)"),
    ],
)
def test_title_keeps_the_location_and_any_new_identifier(path, title, expected_title):
    rows = [f"--- a/{path}", f"+++ b/{path}", f"@@ -5 +5 @@{title}", "-    a", "+    net_price"]
    assert apply_rules(rows, RULE | {"prose": r"\.md$"})[2] == f"@@ -5 +5 @@{expected_title}"


def test_context_shows_a_decorator_that_moves_to_a_new_method():
    old = ["class Bar:", "    pos = 0", "", "    @property", "    def pct(self):", "        return 1", "    end = 9"]
    new = [*old[:4], "    def remaining(self):", "        return 0", "", *old[4:]]
    assert apply_rules(make_unified_diff(old, new), RULE)[3:-1] == [
        f" {old[3]}",
        *(f"+{row}" for row in new[4:7]),
        f" {old[4]}",
    ]


@given(file_contents, file_contents, file_contents)
def test_each_change_keeps_the_nearest_non_blank_context(shared, before, after):
    def get_boundary_pairs(rows):
        non_blank_rows = [entry for entry in enumerate_diff_rows(rows) if entry[0] != " "]
        return {
            pair
            for pair in pairwise(non_blank_rows)
            if abs(pair[0][1] - pair[1][1]) < 3 and pair[0][0][0] != pair[1][0][0]
        }

    rows = make_unified_diff([*shared, *before, *shared], [*shared, *after, *shared], context=99)
    assert get_boundary_pairs(rows) <= get_boundary_pairs(apply_rules(rows, RULE))


def test_new_identifier_is_kept_only_after_context_that_is_punctuation():
    rows = ["@@ -1,7 +1,7 @@", " start_up()", " rate = tax.default_rate", " }", "-b", "+c", " d", " old_rate", " e"]
    assert apply_rules(rows, RULE)[:-1] == ["@@ -2,4 +2,4 @@", *rows[2:7]]
    assert apply_rules(rows, RULE, preset="tight")[1:-1] == rows[3:7]
    rows[5] = "+c = tax.default_rate + rate"
    assert apply_rules(rows, RULE)[1:-1] == rows[3:7]


@pytest.mark.parametrize(
    ("code", "is_kept"),
    [
        ("rate = tax.defaultRate", True),
        ("rate = DEFAULT_RATE", True),
        ('rates = load("rates.csv")', True),
        ("run: scripts/release", True),
        ("from shop.tax import rate", True),
        ("items.append(rate)", False),
        ("raise Failure(RATE)", False),
    ],
)
def test_only_compound_words_and_paths_count_as_identifiers(code, is_kept):
    assert (f" {code}" in apply_rules(["@@ -1,3 +1,3 @@", f" {code}", " }", "-b", "+c"], RULE)) == is_kept


def test_missing_newline_notice_is_kept_with_its_line():
    rows = ["@@ -1,4 +1,4 @@", " a", " b", " c", "-d", "\\ No newline at end of file", "+d"]
    assert apply_rules(rows, RULE) == ["@@ -3,2 +3,2 @@", "[lines 2-3 folded: outer context]", *rows[3:]]


def test_line_endings_and_bytes_of_changed_lines_are_preserved():
    text = "@@ -1,4 +1,4 @@\n a\r\n b\r\n c\r\n-caf\udce9\r\n+카페\r\n"
    assert " c\r\n-caf\udce9\r\n+카페\r\n" in render_plan(build_plan(text, RULE))


def test_generated_file_is_folded_unless_the_command_names_it():
    rows = make_unified_diff(["six 1"], ["six 2"], "uv.lock")
    assert apply_rules(rows, RULE) == [*rows[:2], "[lines 3-5 folded: hunks of this generated file]"]
    assert apply_rules(rows, RULE, command="tool uv.lock") == rows
    assert apply_rules(rows, RULE, preset="lossless") == rows


def test_merge_diff_is_unchanged():
    rows = ["@@@ -1,4 -1,4 +1,4 @@@", "  a", "  b", "  c", "- d", " -e", "++f"]
    assert apply_rules(rows, RULE) == rows


LOCK = {"shape": "lockfile", "files": "lock$", "package": "^.name = .*", "version": "^.version", "checksum": "^.sum"}
package_versions = st.dictionaries(st.sampled_from("abcdefgh"), st.integers(1, 3))


def make_lock_file(versions):
    return [
        row
        for name, version in sorted(versions.items())
        for row in (f"name = {name}", f"version {name}{version}", f"sum {version}")
    ]


@given(package_versions, package_versions)
def test_every_changed_lock_file_version_is_shown_below_its_package_name(old, new):
    result = apply_rules(make_unified_diff(make_lock_file(old), make_lock_file(new), "a.lock"), LOCK)
    for prefix, versions, other_versions in (("-", old, new), ("+", new, old)):
        side = [row[1:] for row in result[2:] if row[0] in (prefix, " ") and not row[1:].startswith("sum")]
        for name, version in versions.items() - other_versions.items():
            assert (f"name = {name}", f"version {name}{version}") in pairwise(side)


def test_long_title_is_cut_between_words():
    definition = f"def total({'rows, ' * 11}default_rate):"
    rows = ["@@ -1,4 +1,4 @@", f" {definition}", "     a", "     b", "-    c", "+    d"]
    assert "defa" not in apply_rules(rows, RULE)[0]
