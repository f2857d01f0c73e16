import pytest

from cgsh.engine.patterns.split_pattern import SplitPattern

PATTERN = SplitPattern(at_start=r"\s*not ok\b", by_literal={"FAIL": r"\bFAILED\b"})


@pytest.mark.parametrize(
    ("text", "expected"), [("  not ok 1", True), ("is not ok", False), ("a FAILED b", True), ("XFAILED", False)]
)
def test_only_keyed_alternatives_match_inside_a_line(text, expected):
    assert PATTERN.occurs_in(text) == expected
