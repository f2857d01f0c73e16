"""A cut of a long value keeps its first difference from its counterpart."""

import pytest

from cgsh.engine.comparisons import clip_around, find_difference_offsets

EXPECTED = list(range(100, 900))


def clip_all(texts, width=120):
    return [clip_around(text, find_difference_offsets(texts, index), width) for index, text in enumerate(texts)]


@pytest.mark.parametrize("index", [0, 3, 9, 400, 799])
@pytest.mark.parametrize(
    "template",
    [
        "  left: {}\n right: {}",
        "- {}\n? ^\n+ {}",
        "Expected: {}\nReceived: {}",
        "assert {} == {}",
        "expected: <{}> but was: <{}>",
        "Total() = {}, want {}",
        "expected {} to deeply equal {}",
    ],
)
def test_both_sides_keep_the_differing_element(template, index):
    expected, actual = list(EXPECTED), list(EXPECTED)
    expected[index], actual[index] = 55555, 77777
    clipped = clip_all(template.format(actual, expected).split("\n"))
    assert "77777" in clipped[0] and "55555" in clipped[-1]
    assert all(len(text) < 170 for text in clipped)


def test_a_value_that_is_a_prefix_of_the_other_keeps_its_end():
    left, right = clip_all([f"left: {EXPECTED}", f"right: {[*EXPECTED, 4242]}"])
    assert left.endswith("899]") and right.endswith("899, 4242]")


def test_a_line_without_a_counterpart_keeps_both_ends():
    [text] = clip_all([f"rows {EXPECTED}"])
    assert text.startswith("rows [100") and text.endswith("899]") and len(text) == 120
