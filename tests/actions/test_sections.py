from hypothesis import given
from hypothesis import strategies as st

from tests.support.shaping import apply_rules, build_plan

RULE = {"shape": "sections", "open": "^<notes", "close": "end>$", "abandon": "^<other", "as": "notes"}


@given(st.lists(st.sampled_from(["<notes", "end>", "<other", "text", "fatal: no disk"]), max_size=20))
def test_line_is_folded_only_if_it_is_in_a_closed_section_and_not_an_error(lines):
    plan = build_plan("".join(f"{line}\n" for line in lines), RULE)
    for index, line in enumerate(plan.lines):
        before = [text for text in lines[:index] if text[0] == "<" or text == "end>"]
        after = [text for text in lines[index + 1 :] if text[0] == "<" or text == "end>"]
        is_opened = line.text == "<notes" or (before[-1:] == ["<notes"] and line.text != "<other")
        is_closed = line.text == "end>" or after[:1] == ["end>"]
        assert line.is_shown == (not (is_opened and is_closed) or line.text.startswith("fatal"))


def test_section_can_be_one_very_long_line():
    assert apply_rules(["a", "<notes " + "x" * 9000 + " end>", "b"], RULE) == ["a", "[line 2 folded: notes]", "b"]


def test_except_key_selects_the_kept_lines():
    lines = ["<notes", "the error is handled", "at cart.py", "end>"]
    assert apply_rules(lines, RULE | {"except": "^at "}) == ["at cart.py", "[3 of lines 1-4 folded: notes]"]
