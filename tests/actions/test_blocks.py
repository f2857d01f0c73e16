from hypothesis import given
from hypothesis import strategies as st

from tests.support.shaping import apply_rules

RULE = {"shape": "blocks", "from": "^warn", "while": "^ "}


def shape_without_markers(lines, preset="balanced", **options):
    return [line for line in apply_rules(lines, RULE | options, preset=preset) if not line.startswith("[")]


def test_equal_blocks_are_counted_and_a_different_block_is_kept():
    lines = ["warn", " old"] * 3 + ["warn", " new"]
    assert shape_without_markers(lines) == ["warn [x3]", " old", "warn", " new"]


def test_name_lines_move_below_the_first_equal_block():
    lines = ["warn a", " old", "warn b", " new", "warn c", " old"]
    assert shape_without_markers(lines, own="^warn") == ["warn a", " old", "warn c [same as above]", "warn b", " new"]


def test_ignored_text_may_differ_unless_the_preset_is_lossless():
    lines = ["warn", " at 0x1", "warn", " at 0x2"]
    assert shape_without_markers(lines, ignore=r"0x\d") == ["warn [x2]", " at 0x1"]
    assert shape_without_markers(lines, "lossless", ignore=r"0x\d") == lines


@given(st.lists(st.sampled_from(["warn a", "warn b", " old", " new", "other"]), max_size=30))
def test_every_name_and_every_distinct_line_is_kept(lines):
    result = [line.split(" [")[0] for line in shape_without_markers(lines, own="^warn")]
    assert set(result) == set(lines)
    assert [result.count(name) for name in ("warn a", "warn b")] == [lines.count("warn a"), lines.count("warn b")]


@given(st.lists(st.lists(st.sampled_from([" old", " new"]), min_size=1, max_size=2), max_size=12))
def test_each_name_round_trips_with_its_own_block(bodies):
    blocks = {f"warn {number}": body for number, body in enumerate(bodies)}
    parsed_blocks, body = {}, []
    for row in shape_without_markers([line for name, lines in blocks.items() for line in (name, *lines)], own="^warn"):
        if row.startswith(" "):
            body.append(row)
        else:
            body = body if row.endswith(" [same as above]") else []
            parsed_blocks[row.removesuffix(" [same as above]")] = body
    assert parsed_blocks == blocks
