"""Where headings are opened and closed in a result."""

import re

from hypothesis import given
from hypothesis import strategies as st

from tests.support.shaping import apply_rules

SERVICES = {"group": r"^(?P<key>\w+ \|)(?P<item>.*)", "as": "grouped by service"}
FILES = {"group": r"^(?P<key>\w+\.py):(?P<item>.*)", "as": "grouped by file"}
INDENTED = FILES | {"item": "  {item}"}


def test_end_marker_precedes_a_line_outside_the_heading():
    assert apply_rules(["a.py:1:x", "a.py:2:y", "7:z"], FILES) == ["a.py", "1:x", "2:y", "[end of a.py]", "7:z"]


def test_no_end_marker_before_a_heading_of_the_same_kind_or_the_end():
    lines = ["a.py:1", "a.py:2", "", "b.py:3", "b.py:4", ""]
    assert apply_rules(lines, FILES) == ["a.py", "1", "2", "", "b.py", "3", "4", ""]


def test_end_marker_precedes_a_heading_of_another_kind():
    lines = ["web |up", "web |ready", "a.py:1", "a.py:2"]
    assert apply_rules(lines, SERVICES, FILES) == ["web |", "up", "ready", "[end of web |]", "a.py", "1", "2"]


def test_nested_heading_closes_without_its_parent():
    lines = ["web |a.py:1", "web |a.py:2", "web |ready"]
    assert apply_rules(lines, SERVICES, FILES) == ["web |", "a.py", "1", "2", "[end of a.py]", "ready"]


def test_only_a_dedent_closes_an_indented_group_without_an_end_marker():
    assert apply_rules(["a.py:1", "a.py:2", "done"], INDENTED) == ["a.py", "  1", "  2", "done"]
    assert apply_rules(["a.py:1", "a.py:2", "", "  3"], INDENTED) == ["a.py", "  1", "  2", "[end of a.py]", "", "  3"]


def test_end_marker_omits_a_long_heading():
    name = "n" * 70
    assert apply_rules([f"{name}.py:1", f"{name}.py:2", "3"], FILES)[-2:] == ["[end of group]", "3"]


@given(st.lists(st.tuples(st.sampled_from(["a.py:", "b.py:", ""]), st.sampled_from(["1:x", " y", "    z"]))))
def test_no_line_is_rendered_under_the_wrong_heading(entries):
    lines = [prefix + text for prefix, text in entries]
    rows, parsed_rows, prefix, covered_rows = apply_rules(lines, FILES), [], "", []
    for row in rows:
        if re.fullmatch(r"\w\.py|\[end of .*", row):
            prefix, covered_rows = "", []
            if row[0] != "[":
                prefix = f"{row}:"
            continue
        covered_rows.append(row)
        parsed_rows.append(
            (prefix, row, len(covered_rows) > 1 and all(text[0] == " " for text in covered_rows[:-1]) and row[0] != " ")
        )
    has_dedented = False
    for line, (prefix, row, is_dedent) in zip(lines, parsed_rows, strict=True):
        has_dedented = line == row and (is_dedent or has_dedented)
        assert line == prefix + row or has_dedented
