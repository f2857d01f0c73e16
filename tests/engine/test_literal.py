"""The literals that are extracted from a regular expression never rule out a line that it matches."""

import re
import warnings

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from cgsh.engine.patterns.literals import find_required_literal, parse_required_literals
from tests.support.engine import CATALOGUE, SAMPLES

REGEX_TOKENS = [
    *"aabb c.^$|*+?()[]{},1-",
    r"\.",
    r"\d",
    r"\b",
    r"\1",
    r"\x61",
    "(?:",
    "(?i)",
    "(?=",
    "(?!",
    "{0,1}",
    "{2}",
]
REGEX_TOKENS += ["(?:a|b)", "(?i:a)", "[ab]", "(?<=a)", "(?P<n>", "(?m)", "ab", "{,2}"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(REGEX_TOKENS), max_size=7).map("".join), st.lists(st.text("abAc .1{,", max_size=5)))
def test_every_matching_text_contains_the_required_literals(source, texts):
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compiled = re.compile(source)
    except re.error:
        assume(False)
    literal_text = re.sub(r"[^abc 1]", "", source)
    candidates = [*texts, *(literal_text[:index] + literal_text[index + 1 :] for index in range(len(literal_text) + 1))]
    for text in filter(compiled.search, candidates):
        assert find_required_literal(source) in text
        assert all(any(literal in f"\n{text}\n" for literal in group) for group in parse_required_literals(source))


def test_built_in_patterns_match_no_line_without_their_required_literals():
    for built_in_filter in CATALOGUE:
        lines = {
            line
            for _, _, text in SAMPLES
            if built_in_filter.name.partition("-")[0] in text
            for line in text.splitlines()
        }
        for source, (_, required_literals) in built_in_filter.definition["literals"].items():
            rejected_lines = (
                line
                for line in lines
                if not all(any(literal in f"\n{line}\n" for literal in group) for group in required_literals)
            )
            assert "++" in source or not any(map(re.compile(source).search, rejected_lines)), (
                source
            )  # `g++` is a command


@pytest.mark.parametrize(
    ("source", "literal"),
    [(r"^=+ test session", "= test session"), (r"colou?r: \d", "colo"), ("a|b", ""), ("(?i)ab", "")],
)
def test_longest_required_literal_is_returned(source, literal):
    assert find_required_literal(source) == literal
