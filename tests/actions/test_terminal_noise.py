import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgsh.engine.render import render_plan
from tests.support.shaping import apply_rules, build_plan

COLOUR = {"shape": "colour"}
REDRAWS = {"shape": "redraws"}
ESCAPES = ["", "\x1b[0m", "\x1b[1;38;5;196m", "\x1b[2K", "\x1b[?25l", "\x1b]0;title\x07", "\x1b]8;;x:y\x1b\\", "\x1b(B"]


@given(st.lists(st.tuples(st.sampled_from(ESCAPES), st.sampled_from(["", "m", "[31m", "caf\udce9", "한글 ", "\t"]))))
def test_escape_codes_are_removed_and_all_text_is_kept(chunks):
    assert apply_rules(["".join(code + text for code, text in chunks)], COLOUR) == ["".join(text for _, text in chunks)]


def test_escape_codes_in_changed_diff_lines_are_kept():
    lines = ["@@ -1 +1 @@", "-\x1b[31mred", "+\x1b[32mgreen"]
    assert apply_rules(lines, COLOUR) == lines


@given(st.lists(st.sampled_from(["load 10%", "load 20%", "write failed at 20%", "a remark"])), st.booleans())
def test_last_update_errors_and_messages_are_kept(states, is_cleared):
    text = "".join(f"{state}\r" for state in states) + ("load 99%\r\r\n" if is_cleared else "load 99%\n")
    result = render_plan(build_plan(text, REDRAWS))
    assert "load 99%" in result
    assert "load 10%" not in result
    assert result.count("failed") == states.count("write failed at 20%")
    assert ("a remark" in result) == ("a remark" in states)


def test_crlf_does_not_overwrite_a_line():
    text = "load 10%\r\nload 20%\r\ncafé\r\n"
    assert render_plan(build_plan(text, REDRAWS)) == text


RED, GREEN = "\x1b[31mstop\x1b[0m", "\x1b[32mstop\x1b[0m"


@pytest.mark.parametrize("other", [GREEN, "stop"])
@pytest.mark.parametrize(
    "comparison",
    [
        'Expected: "{}"\nReceived: "{}"',
        "E         - {}\nE         + {}",
        "  left: {}\n right: {}",
        "    paint_test.go:9: want {}\n    paint_test.go:10: got {}",
        "    paint_test.go:9: got {}, want {}",
        "AssertionError: expected '{}' to be '{}' // Object.is equality",
        "AssertionError: {} != {}",
        "expected:<{}> but was:<{}>",
        "[web] -   'a {}',\n[web] +   'a {}',",
    ],
)
def test_escape_codes_that_are_the_only_difference_are_shown_as_text(comparison, other):
    lines = ["\x1b[1mpaint\x1b[0m", *comparison.format(RED, other).split("\n")]
    assert apply_rules(lines, COLOUR) == ["paint", *(line.replace("\x1b", r"\x1b") for line in lines[1:])]


def test_reporter_colours_are_removed_from_a_comparison():
    lines = ['Expected: \x1b[32m"st\x1b[7mo\x1b[27mp"\x1b[39m', 'Received: \x1b[31m"st\x1b[7me\x1b[27mp"\x1b[39m']
    assert apply_rules(lines, COLOUR) == ['Expected: "stop"', 'Received: "step"']


def test_numeric_suffix_is_not_an_equal_operand():
    assert apply_rules(["\x1b[31mE   assert 10 == 0\x1b[0m"], COLOUR) == ["E   assert 10 == 0"]


def test_palette_rows_remain_distinct():
    assert len(set(apply_rules([f"\x1b[3{n}m####\x1b[0m" for n in range(8)], COLOUR))) == 8
