from hypothesis import given
from hypothesis import strategies as st

from tests.support.shaping import apply_rules

RULE = {"group": r"^(?P<key>\w+: )(?P<item>.*)"}
INLINE_RULE = RULE | {"join": ", ", "inline": True}

ITEM_LISTS = st.lists(
    st.tuples(st.sampled_from(["ok: ", "lost: "]), st.sampled_from(["a", "b c", "x" * 150])), max_size=20
)


@given(ITEM_LISTS, st.booleans())
def test_items_under_a_header_round_trip(items, gather):
    lines = [key + item for key, item in items]
    parsed_lines, header = [], ""
    for row in apply_rules(lines, RULE | {"gather": gather}):
        if row.endswith(": "):
            header = row
        else:
            parsed_lines.append(header + row)
    if gather:
        assert sorted(parsed_lines) == sorted(lines)
    else:
        assert parsed_lines == lines


@given(ITEM_LISTS)
def test_items_joined_after_an_inline_header_round_trip(items):
    lines = [key + item for key, item in items]
    rows = [row.partition(": ") for row in apply_rules(lines, INLINE_RULE)]
    assert [f"{key}: {item}" for key, _, joined in rows for item in joined.split(", ")] == lines


def test_item_containing_the_separator_is_not_joined():
    assert apply_rules(["ok: a", "ok: b", "ok: c, d", "ok: e"], INLINE_RULE) == ["ok: a, b", "ok: c, d", "ok: e"]


def test_group_smaller_than_fewest_is_unchanged():
    lines = ["ok: a", "ok: b", "ok: c", "lost: d", "lost: e"]
    assert apply_rules(lines, RULE | {"item": " {item}", "fewest": 3}) == ["ok: ", " a", " b", " c", *lines[3:]]


def test_gather_is_disabled_if_the_command_requests_an_order():
    rule, lines = INLINE_RULE | {"gather": True, "ordered_by": "-t"}, ["ok: a", "lost: b", "ok: c"]
    assert apply_rules(lines, rule) == ["ok: a, c", "lost: b"]
    assert apply_rules(lines, rule, command="tool -t") == lines
