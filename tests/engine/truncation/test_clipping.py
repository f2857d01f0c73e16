"""Clipping of long lines."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgsh.engine.truncation.clipping import ELLIPSIS, clip_line
from tests.support.engine import get_agent_text
from tests.support.logs import generate_distinct_lines

MESSAGE = "the quota is used up"


@pytest.mark.parametrize("prefix", ["", "ERROR request failed: "])
@pytest.mark.parametrize("record", [{"state": "queued"}, {"state": "failed"}, {"error": None}, {"message": "done"}])
@pytest.mark.parametrize("field", [{"error": MESSAGE}, {"error": {"code": 7, "text": MESSAGE}}, {"reason": MESSAGE}])
def test_message_in_the_middle_of_a_long_line_is_kept(prefix, record, field):
    records = [{"id": number, **record} for number in range(200)]
    line = prefix + json.dumps({"before": records, **field, "after": records}) + "\n"
    assert MESSAGE in get_agent_text("./sync", "".join([*generate_distinct_lines(300), line]), 1, budget=3000)


def test_long_line_gets_the_characters_that_other_lines_leave():
    text = get_agent_text("./sync", "".join([*generate_distinct_lines(60), "word " * 5000 + "\n"]), 1, budget=8000)
    assert 7000 < len(text) <= 8000


@given(st.lists(st.sampled_from(["error: x", '"reason":"y"', "12345", "filler"]), min_size=200), st.integers(75, 900))
def test_clipped_line_consists_of_whole_words_of_the_original_in_order(words, width):
    text = " ".join(words)
    clipped = clip_line(text, width)
    assert len(clipped) <= width + 4 * len(ELLIPSIS)
    assert re.fullmatch(".*?".join(map(re.escape, clipped.split(ELLIPSIS))), text)
    assert set(re.findall(r"\w+", clipped)) <= set(re.findall(r"\w+", text))
