"""Finds every way to assign the rows of an output to parts that print one after the other.

A set of rows, or of the positions between rows, is a bitset: an integer with one bit for each. Position 0 is before
row 0, and -1 is the set of all positions.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


class RowConstraint:
    """Restricts the range of rows that one part can have printed."""

    def __init__(self, allowed_rows: int, max_rows: int, min_rows: int = 0) -> None:
        self.allowed_rows = allowed_rows
        self.max_rows, self.min_rows = max_rows, min_rows
        self.starts_by_length: dict[int, int] | None = None  # if the text is known: the start positions, by row count
        self.allowed_boundaries = -1  # the positions at which the part can start or end

    def find_ends(self, starts: int) -> int:
        """Return the positions at which the part can end if it starts at one of `starts`."""
        starts &= self.allowed_boundaries
        if self.starts_by_length is not None:
            ends = _merge_bitsets((starts & positions) << length for length, positions in self.starts_by_length.items())
        else:
            for _ in range(self.min_rows):
                starts = (starts & self.allowed_rows) << 1
            ends = _find_reachable(starts, self.allowed_rows, self.max_rows - self.min_rows, forwards=True)
        return ends & self.allowed_boundaries

    def find_starts(self, ends: int) -> int:
        """Return the positions at which the part can start if it ends at one of `ends`."""
        ends &= self.allowed_boundaries
        if self.starts_by_length is not None:
            starts = _merge_bitsets(ends >> length & positions for length, positions in self.starts_by_length.items())
        else:
            for _ in range(self.min_rows):
                ends = ends >> 1 & self.allowed_rows
            starts = _find_reachable(ends, self.allowed_rows, self.max_rows - self.min_rows, forwards=False)
        return starts & self.allowed_boundaries

    def find_covered_rows(self, starts: int, ends: int) -> int:
        """Return a superset of the rows that the part can cover between one of `starts` and one of `ends`."""
        max_rows = self.max_rows
        if self.starts_by_length is not None:
            max_rows = max(self.starts_by_length, default=0)
        if not max_rows:
            return 0
        rows_after_start = _find_reachable(starts, self.allowed_rows, max_rows - 1, forwards=True)
        rows_before_end = _find_reachable(ends, self.allowed_rows, max_rows - 1, forwards=False) >> 1
        return rows_after_start & rows_before_end & self.allowed_rows


class RowAssignment:
    """The positions at which a part can start and end, and the rows that it may have printed."""

    def __init__(self, constraint: RowConstraint, starts: int, ends: int) -> None:
        self.starts, self.ends = starts, ends
        self.rows = constraint.find_covered_rows(starts, ends)


def assign_rows(
    constraints: list[RowConstraint], skips: list[tuple[int, int]], row_count: int
) -> list[RowAssignment] | None:
    """Return the assignment for each of `constraints`, or None if they cannot cover exactly `row_count` rows.

    Each (start, stop) in `skips` means that the parts from index `start` up to `stop` may all have printed nothing.
    """
    skip_targets: list[list[int]] = [[] for _ in range(len(constraints) + 1)]
    for start, stop in skips:
        skip_targets[start].append(stop)

    # Forward pass: the positions at which each part can start, given the parts before it.
    reachable = [1] + [0] * len(constraints)
    for index, constraint in enumerate(constraints):
        reachable[index + 1] |= constraint.find_ends(reachable[index])
        for stop in skip_targets[index]:
            reachable[stop] |= reachable[index]
    if not reachable[-1] >> row_count & 1:
        return None

    # Backward pass: the subset of those positions from which the remaining parts can reach the end.
    feasible = [0] * len(constraints) + [1 << row_count]
    assignments = []
    for index, constraint in reversed(list(enumerate(constraints))):
        starts = reachable[index] & constraint.find_starts(feasible[index + 1])
        feasible[index] = starts | reachable[index] & _merge_bitsets(feasible[stop] for stop in skip_targets[index])
        assignments.append(RowAssignment(constraint, starts, constraint.find_ends(starts) & feasible[index + 1]))
    return assignments[::-1]


def pack_flags(flags: Iterable[object]) -> int:
    """Return the bitset of the indexes at which `flags` has a true value."""
    return int("".join(["1" if flag else "0" for flag in flags])[::-1] or "0", 2)


def pack_indexes(indexes: list[int]) -> int:
    """Return the bitset of `indexes`, which must not be empty."""
    index_set = set(indexes)
    return pack_flags(index in index_set for index in range(max(index_set) + 1))


def create_range_bitset(start: int, stop: int) -> int:
    """Return the bitset of `range(start, stop)`."""
    if start >= stop:
        return 0
    return (1 << stop) - (1 << start)


def list_set_bits(bitset: int) -> list[int]:
    """Return the indexes in `bitset`, in ascending order."""
    bits = f"{bitset:b}"[::-1]
    indexes = []
    index = bits.find("1")
    while index >= 0:
        indexes.append(index)
        index = bits.find("1", index + 1)
    return indexes


def _merge_bitsets(bitsets: Iterable[int]) -> int:
    union = 0
    for bitset in bitsets:
        union |= bitset
    return union


def _find_reachable(positions: int, rows: int, max_distance: int, forwards: bool) -> int:
    """Return the positions that are reached from `positions` by crossing up to `max_distance` adjacent `rows`.

    Each iteration doubles the distance covered.
    """
    distance = 0
    while distance < max_distance:
        step = min(distance + 1, max_distance - distance)
        run_starts = _find_run_starts(rows, step)
        if forwards:
            positions |= (positions & run_starts) << step
        else:
            positions |= positions >> step & run_starts
        distance += step
    return positions


def _find_run_starts(rows: int, length: int) -> int:
    """Return the bitset of rows at which `length` consecutive `rows` start."""
    if length == 1:
        return rows
    half_run_starts = _find_run_starts(rows, (length + 1) // 2)
    return half_run_starts & half_run_starts >> length // 2
