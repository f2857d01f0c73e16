"""Clustering loses nothing, and takes linear time."""

import random

import pytest

from cgsh.actions import clusters
from cgsh.actions.clusters import cluster_blocks, compare_blocks


def build_resource(name, memory=512):
    return ["resource {", f'  name   = "{name}"', f"  memory = {memory}", '  zone   = "east"', "}"]


def test_a_member_has_only_the_lines_that_differ():
    blocks = [build_resource("a"), ["something", "else"], build_resource("a"), build_resource("a", 4096)]
    first, second = cluster_blocks(blocks)
    assert (first.representative, list(first.members), second.representative, second.members) == (0, [2, 3], 1, {})
    assert not first.members[2]
    assert (first.members[3].changed, first.members[3].replaced, first.members[3].missing) == ([2], {2: 2}, [])


def test_a_line_with_another_key_replaces_nothing():
    difference = compare_blocks(["a = 1", "zone = 1", "z = 1"], ["a = 1", "disk = 1", "z = 1"])
    assert (difference.changed, difference.replaced, difference.missing) == ([1], {}, [1])


def test_indentation_is_a_difference():
    assert compare_blocks(["  port: 1"], ["    port: 1"]).changed == [0]


@pytest.mark.parametrize("seed", range(20))
def test_the_lines_outside_a_difference_are_equal_and_in_order(seed):
    generator = random.Random(seed)
    texts = ["}", "", "a = 1", "a = 2", "b: x", "b: y", "error", "  error", "7"]
    blocks = [generator.choices(texts, k=generator.randrange(9)) for _ in range(100)]
    result = cluster_blocks(blocks)
    assert sorted(index for each in result for index in (each.representative, *each.members)) == list(range(100))
    for cluster in result:
        for member, difference in cluster.members.items():
            removed = {*difference.missing, *difference.replaced.values()}
            shared = [text for index, text in enumerate(blocks[cluster.representative]) if index not in removed]
            assert shared == [text for index, text in enumerate(blocks[member]) if index not in difference.changed]


def test_blocks_that_all_differ_take_a_linear_number_of_comparisons(monkeypatch):
    comparisons = []
    monkeypatch.setattr(clusters, "compare_blocks", lambda *pair: comparisons.append(1) or compare_blocks(*pair))
    blocks = [["Traceback", *(f"key{index}_{row}: x" for row in range(4))] for index in range(5000)]
    assert len(cluster_blocks(blocks)) == 5000
    assert len(comparisons) <= 2 * 5000
