import json
import re

from hypothesis import given
from hypothesis import strategies as st

from cgsh.hosts.commented_json import blank_comments, edit_json

KEYS = st.sampled_from(["a", "b", "c"])
VALUES = st.recursive(
    st.sampled_from([None, 7, "x//y", '/*"\\', "]},"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)
OBJECTS = st.dictionaries(KEYS, VALUES)


@given(OBJECTS, OBJECTS, st.lists(st.sampled_from(["", "\n", ' // "a": [,\n', " /* }, */ "]), min_size=1))
def test_edit_produces_desired_value_for_any_comment_position(current_value, desired_value, separators):
    tokens = re.findall(r'"(?:\\.|[^"\\])*"|\w+|\S', json.dumps(current_value))
    text = (
        "// first\n"
        + "".join(token + separators[index % len(separators)] for index, token in enumerate(tokens))
        + "// last"
    )
    assert json.loads(blank_comments(text)) == current_value
    result = edit_json(text, desired_value)
    assert (
        json.loads(blank_comments(result)) == desired_value
        and result.startswith("// first\n")
        and result.endswith("// last")
    )
    assert re.findall("//|/\\*", text) == re.findall("//|/\\*", edit_json(text, {**current_value, "new": [{"b": 1}]}))


def test_edit_of_duplicate_key_keeps_desired_value():
    assert json.loads(edit_json('{"a": [1], "a": [2]}', {"a": [2, 3]})) == {"a": [2, 3]}
