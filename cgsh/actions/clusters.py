"""Clusters similar blocks of text, and finds the lines in which each differs from its cluster's representative.

A block is a sequence of line texts, from which the caller has removed what may differ freely, such as the block's name.
A caller shows the representative in full and, for every other member, its whole `Difference`. Nothing is then lost.

The time is linear in the number of lines, because each block is compared with a bounded number of representatives.
"""

from cgsh.actions.common import get_common_prefix_length
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    type Block = Sequence[str]

_MAX_CANDIDATES = 2  # the number of representatives that one block is compared with
_MAX_CLUSTERS_PER_LINE = 4  # a line that more representatives have does not tell them apart

_KEY = compile_builtin_pattern(r"""[^\w"']*(?:"[^"]*"|'[^']*'|[^\W\d][\w.-]*) *[=:]|\W*[^\W\d]+""")


class Difference:
    """How a block differs from a representative. Every index is that of a line, and every list is in line order."""

    __slots__ = ("changed", "missing", "replaced")

    def __init__(self) -> None:
        self.changed: list[int] = []  # the block's lines that the representative lacks
        self.replaced: dict[int, int] = {}  # for some of `changed`, the representative's line with the same key
        self.missing: list[int] = []  # the representative's lines that the block neither has nor replaces

    @property
    def added_count(self) -> int:
        """The number of changed lines that replace no line with the same key."""
        return len(self.changed) - len(self.replaced)

    def __bool__(self) -> bool:
        return bool(self.changed or self.missing)


class Cluster:
    """Similar blocks, by their indexes. `members` holds all but the representative, in order."""

    def __init__(self, representative: int) -> None:
        self.representative = representative
        self.members: dict[int, Difference] = {}


def cluster_blocks(blocks: Sequence[Block]) -> list[Cluster]:
    """Partition `blocks` into clusters, in the order of their representatives. Each is the first of its cluster.

    A block joins a cluster if it differs from the representative in at most half of its lines. A replaced line counts
    as half a difference.
    """
    clusters: list[Cluster] = []
    clusters_by_key: dict[str, list[Cluster]] = {}
    known_blocks: dict[tuple[str, ...], tuple[Cluster, Difference]] = {}
    for index, block in enumerate(blocks):
        texts = tuple(block)
        if texts not in known_blocks:
            keys = dict.fromkeys([*texts, *map(get_line_key, texts)])
            candidates = _rank_candidates([clusters_by_key[key] for key in keys if key in clusters_by_key])
            comparisons = [(cluster, compare_blocks(blocks[cluster.representative], block)) for cluster in candidates]
            closest = min(comparisons, key=lambda pair: _measure_difference(pair[1]), default=None)
            if not closest or 2 * _measure_difference(closest[1]) > len(block):
                clusters.append(Cluster(index))
                known_blocks[texts] = (clusters[-1], Difference())
                for key in keys:
                    key_clusters = clusters_by_key.setdefault(key, [])
                    key_clusters[_MAX_CLUSTERS_PER_LINE - 1 :] = clusters[-1:]
                continue
            known_blocks[texts] = closest
        cluster, difference = known_blocks[texts]
        cluster.members[index] = difference
    return clusters


def compare_blocks(representative: Block, block: Block) -> Difference:
    """Return how `block` differs from `representative`. Lines are equal only if their whitespace is equal too.

    The result is exact but not always minimal. Lines that occur once in each block anchor the alignment.
    """
    difference = Difference()
    unique_indexes, own_indexes = _index_unique_lines(representative), _index_unique_lines(block)
    start, own_start = 0, 0
    for text, own_index in own_indexes.items():
        index = unique_indexes.get(text, -1)
        if index >= start:
            if index > start or own_index > own_start:
                _compare_range(representative, range(start, index), block, range(own_start, own_index), difference)
            start, own_start = index + 1, own_index + 1
    _compare_range(representative, range(start, len(representative)), block, range(own_start, len(block)), difference)
    return difference


def get_line_key(text: str) -> str:
    """Return the start of `text` up to its value, such as `  + port`, or else up to the end of its first word."""
    if match := _KEY.match(text):
        return match[0].rstrip(" =:")
    return text


def _rank_candidates(cluster_lists: list[list[Cluster]]) -> list[Cluster]:
    """Return the clusters that occur in the most of `cluster_lists`."""
    votes: dict[Cluster, int] = {}
    for clusters in cluster_lists:
        for cluster in clusters:
            votes[cluster] = votes.get(cluster, 0) + 1
    return sorted(votes, key=votes.__getitem__, reverse=True)[:_MAX_CANDIDATES]


def _measure_difference(difference: Difference) -> float:
    return max(difference.added_count, len(difference.missing)) + len(difference.replaced) / 2


def _index_unique_lines(block: Block) -> dict[str, int]:
    """Return the index of each text that occurs once in `block`, in line order."""
    indexes: dict[str, int] = {}
    for index, text in enumerate(block):
        indexes[text] = -1 if text in indexes else index
    return {text: index for text, index in indexes.items() if index >= 0}


def _compare_range(representative: Block, indexes: range, block: Block, own_indexes: range, result: Difference) -> None:
    """Add to `result` how the lines `own_indexes` of `block` differ from the lines `indexes` of `representative`."""
    texts, own_texts = representative[indexes.start : indexes.stop], block[own_indexes.start : own_indexes.stop]
    suffix_length = get_common_prefix_length(texts[::-1], own_texts[::-1])
    indexes, own_indexes = indexes[: len(texts) - suffix_length], own_indexes[: len(own_texts) - suffix_length]
    indexes_by_key: dict[str, list[int]] = {}
    for index in reversed(indexes):
        indexes_by_key.setdefault(get_line_key(representative[index]), []).append(index)
    start = indexes.start
    for own_index in own_indexes:
        candidates = indexes_by_key.get(get_line_key(block[own_index]), [])
        while candidates and candidates[-1] < start:
            candidates.pop()
        if not candidates:
            result.changed.append(own_index)
            continue
        index = candidates.pop()
        result.missing += range(start, index)
        start = index + 1
        if representative[index] != block[own_index]:
            result.changed.append(own_index)
            result.replaced[own_index] = index
    result.missing += range(start, indexes.stop)
