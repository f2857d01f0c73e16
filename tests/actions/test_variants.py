"""Similar blocks are merged without losing a value."""

import random

import pytest

from tests.support.shaping import apply_rules

RULE = {"shape": "variants", "from": r"^node\[(?P<name>\w+)\]", "while": "^ ", "section": "^TASK"}
SHARED = ["  image = base", "  zone = east", "  tls = on"]


def apply_to_blocks(bodies):
    lines = [line for name, body in enumerate(bodies) for line in (f"node[{name}]", *body)]
    return [row for row in apply_rules(lines, RULE) if not row.startswith("[")]


def test_a_block_that_lacks_a_line_is_shown_whole():
    assert apply_to_blocks([SHARED, SHARED, SHARED[:2], SHARED]) == ["node[0, 1, 3]", *SHARED, "node[2]", *SHARED[:2]]


def test_a_block_that_has_the_first_name_instead_of_its_own_says_so():
    result = apply_to_blocks([[*SHARED, f"  disk = disk-{name}"] for name in (0, 1, 2, 3, 0)])
    assert result[0] == "node[0-3]"
    assert result[-3:] == [
        "  disk = disk-0 [each has its own name for 0]",
        "node[4] [same as node[0], except]",
        "  disk = disk-0",
    ]


def test_many_variants_get_one_row_each():
    result = apply_to_blocks([[f"  id = {name * 7 + 100}", *SHARED] for name in range(6)])
    assert result[4:7] == [
        "  tls = on [each of the following is the same, except]",
        "node[1]: id = 107",
        "node[2]: id = 114",
    ]


def test_a_line_in_one_of_several_equal_sections_is_shown_with_its_siblings():
    def build_body(source):
        return ["  rule {", "    port = 22", "    source = lan", "  rule {", "    port = 80", f"    source = {source}"]

    result = apply_to_blocks([build_body("lan"), build_body("lan"), build_body("any")])
    assert result[-4:] == ["node[2] [same as node[0], except]", "  rule {", "    port = 80", "    source = any"]


def test_blocks_of_different_sections_or_titles_stay_apart():
    lines = ["node[a] ok", "node[b] ok", "node[c] failed", "TASK two", "node[d] ok"]
    assert apply_rules(lines, RULE) == lines


@pytest.mark.parametrize("seed", range(30))
def test_every_value_is_shown(seed):
    generator = random.Random(seed)
    bodies = [
        [f"  {key} = {key}{generator.choices('xyz', (8, 1, 1))[0]}" for key in "abcdef" if generator.random() > 0.05]
        for _ in range(25)
    ]
    result = "\n".join(apply_to_blocks(bodies))
    assert all(line.strip() in result for body in bodies for line in body)
