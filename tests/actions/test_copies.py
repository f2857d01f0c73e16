import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.engine import get_agent_text
from tests.support.shaping import apply_rules

RULE = {"shape": "copies"}
FRAMES = RULE | {"frame": "^ +at "}


def make_long_lines(*names):
    return [f"{name} {'.' * 150}" for name in names]


def reconstruct_lines(rows):
    """Return `rows` with each marker replaced by the lines that it refers to. Assert that those are all shown."""
    lines, shown_texts, annotated_indexes = [], [], {}
    for row in rows:
        if marker := re.fullmatch(r" +\[lines \d+-\d+ folded: same as (.+)\]", row):
            for first, last, count in re.findall(r"lines (\d+)-(\d+)(?: x(\d+))?", marker[1]):
                source_lines = shown_texts[annotated_indexes[first] : annotated_indexes[last] + 1]
                assert None not in source_lines
                lines += source_lines * int(count or 1)
            shown_texts.append(None)
        else:
            text, _, number = row.removesuffix("]").partition(" [output line ")
            annotated_indexes[number] = len(shown_texts)
            shown_texts.append(text)
            lines.append(text)
    return lines


LINES = st.sampled_from(["", *make_long_lines("head", "  at a", "  at b", "  at c", "    at d")])
OUTPUTS = st.lists(st.lists(LINES, min_size=1, max_size=6), min_size=1, max_size=4).flatmap(
    lambda blocks: st.lists(st.sampled_from(blocks), max_size=12)
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(OUTPUTS, st.sampled_from([RULE, FRAMES]))
def test_output_round_trips(blocks, rule):
    lines = [line for block in blocks for line in block]
    assert reconstruct_lines(apply_rules(lines, rule)) == lines


def test_copy_marker_refers_to_the_annotated_source_lines():
    block = make_long_lines("  a", "  b", "  c")
    assert apply_rules(["one", *block, "two", *block], RULE) == [
        "one",
        f"{block[0]} [output line 2]",
        block[1],
        f"{block[2]} [output line 4]",
        "two",
        "  [lines 6-8 folded: same as lines 2-4]",
    ]


def test_consecutive_copies_are_counted():
    assert apply_rules(make_long_lines("a", "b", "c") * 4, RULE)[3:] == [" [lines 4-12 folded: same as lines 1-3 x3]"]


def test_records_that_share_a_few_fields_are_unchanged():
    lines = [line for name in "abc" for line in (f"name: {name}", "  tier: gold", "  tls: off", "  region: eu")]
    assert apply_rules(lines, RULE) == lines


def test_entry_is_not_split_from_its_indented_lines():
    lines = [*make_long_lines("a", "b", "c"), "  one", *make_long_lines("a", "b", "c"), "  two"]
    assert apply_rules(lines, RULE) == lines


def test_source_block_cannot_contain_folded_lines():
    lines = [*make_long_lines("a", "b"), "noise", *make_long_lines("c"), "end", *make_long_lines("a", "b", "c")]
    assert apply_rules(lines, {"fold": "noise"}, RULE)[-3:] == make_long_lines("a", "b", "c")


def test_addresses_may_differ_unless_the_preset_is_lossless():
    lines = [line for address in ("0xa0", "0xb0") for line in make_long_lines(f"a {address}", "b", "c")]
    rule = RULE | {"frame": "^a ", "address": r"0x\w+"}
    assert apply_rules(lines, rule)[-1] == " [lines 4-6 folded: same as lines 1-3 but for addresses]"
    assert apply_rules(lines, rule, preset="lossless") == lines


def test_copies_separated_only_by_folded_lines_are_counted():
    lines = [*make_long_lines("a", "b", "c"), "noise"] * 3
    assert apply_rules(lines, {"fold": "noise"}, RULE)[-2] == " [lines 5-11 folded: same as lines 1-3 x2]"


def test_many_distinct_copies_are_truncated_to_the_budget():
    lines = [line for number in range(300) for line in ["dump", *make_long_lines(f"  a{number}", "  b", "  c")] * 2]
    assert len(get_agent_text("./check", "\n".join(lines), budget=3000)) <= 3000


def test_each_manifest_keeps_every_field():
    settings = "".join(f"    setting{n * n}: a value that is long enough to count\n" for n in range(12))
    text = "".join(f"---\nkind: Job\nname: job{n}\nspec:\n  env:\n{settings}" for n in range(6))
    assert get_agent_text("./render", text) == text
