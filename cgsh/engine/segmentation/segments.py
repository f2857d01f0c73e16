"""Splits the output of a command list into segments, each with the parts that may have printed it.

A line that may be from a file is treated as a file read. A line that may be a search match gets only the filters of
read-only queries. Lines of other tools that cannot be separated share a segment.
"""

from itertools import pairwise

from cgsh.engine.line import Line
from cgsh.engine.selection import Selection
from cgsh.shell.part import PICKED, QUIET, REQUESTED, TOOL, Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.engine.call import Call
    from cgsh.engine.segmentation.solver import RowAssignment


class Segment:
    def __init__(self, lines: list[Line], kind: int, parts: list[Part]) -> None:
        self.lines, self.kind, self.parts = lines, kind, parts
        self.has_exact_bounds = True  # `lines` is exactly the output of one part
        self.number_ranges: dict[Part, range] = {}  # the numbers of the lines that a part may have printed, if known

    def get_possible_lines(self, parts: list[Part], lines: list[Line]) -> list[Line]:
        """Return those of `lines` that lie between the first and the last line that `parts` may have printed."""
        if len(self.parts) < 2 or not self.number_ranges:
            return lines
        start = min(self.number_ranges[part].start for part in parts)
        stop = max(self.number_ranges[part].stop for part in parts)
        return [line for line in lines if start <= line.number < stop]


def create_single_segment(lines: list[Line], selection: Selection) -> Segment:
    """Return one segment with all `lines` and every part that prints."""
    parts = [part for part in selection.command.parts if part.kind != QUIET]
    return Segment(lines, max(selection.kinds, default=TOOL), parts)


def find_segments(lines: list[Line], selection: Selection, call: Call) -> list[Segment]:
    """Split `lines`, the output of `call`, into segments."""
    whole = create_single_segment(lines, selection)
    parts = selection.command.parts
    if not whole.parts or not lines or sum(part.kind != QUIET or part.max_lines != 0 for part in parts) < 2:
        return [whole]
    from cgsh.engine.segmentation.constraints import ConstraintBuilder
    from cgsh.engine.segmentation.solver import create_range_bitset, list_set_bits

    row_starts = [0, *(index for index, line in enumerate(lines, 1) if line.end != "\r" or index == len(lines))]
    builder = ConstraintBuilder(_join_rows(lines, row_starts), selection, call)
    solution = builder.solve()
    search_safe_parts = _select_search_safe_parts(whole.parts, selection)
    if not solution:
        whole.parts, whole.has_exact_bounds = search_safe_parts, False
        return [whole]
    assignments = dict(zip(parts, solution, strict=True))
    kinds = {part: selection.get_kind(part) for part in parts}
    searches = [part for part in parts if part.is_search and search_safe_parts != whole.parts]
    row_count = len(row_starts) - 1
    boundaries = _find_boundaries(assignments, kinds, searches, builder.tool_runs) | 1 | 1 << row_count
    number_ranges = {
        part: _get_number_range(assignments[part].rows, row_starts) for part in parts if assignments[part].rows
    }
    segments = []
    for start, stop in pairwise(list_set_bits(boundaries)):
        owners = [part for part in parts if assignments[part].rows & create_range_bitset(start, stop)]
        kind = max((kinds[part] for part in owners), default=REQUESTED)
        if kind == QUIET and any(part.text is None and part.max_lines is None for part in owners):
            kind = TOOL  # as in `echo "$output"`
        segment_parts = _select_search_safe_parts([part for part in owners if kinds[part] != QUIET], selection)
        segment = Segment(lines[row_starts[start] : row_starts[stop]], kind, segment_parts)
        segment.has_exact_bounds = any(
            assignments[part].starts == 1 << start and assignments[part].ends == 1 << stop for part in segment_parts
        )
        segment.number_ranges = number_ranges
        segments.append(segment)
    return segments


def _get_number_range(rows: int, row_starts: list[int]) -> range:
    """Return the line numbers from the first to the last row in the bitset `rows`, which must not be empty."""
    first_row = (rows & -rows).bit_length() - 1
    return range(row_starts[first_row] + 1, row_starts[rows.bit_length()] + 1)


def _select_search_safe_parts(parts: list[Part], selection: Selection) -> list[Part]:
    """Return `parts`; if one is a search, return only the searches and the read-only queries.

    The filters of other tools would fold search matches that resemble their noise.
    """
    if not any(part.is_search for part in parts):
        return parts
    return [
        part
        for part in parts
        if part.is_search or all(match and match.filter.match.read_only for match in selection.get_matches(part))
    ]


def _join_rows(lines: list[Line], row_starts: list[int]) -> list[Line]:
    """Return one line per line feed, as `head` and `sed` count them. `row_starts` has each row's index in `lines`."""
    if len(row_starts) > len(lines):
        return lines
    spans = pairwise(row_starts)
    return [Line(0, "\r".join([line.text for line in lines[start:stop]]), "\n") for start, stop in spans]


def _find_boundaries(
    assignments: dict[Part, RowAssignment],
    kinds: dict[Part, int],
    searches: list[Part],
    tool_runs: dict[Part, list[tuple[int, int]]],
) -> int:
    """Return the bitset of positions at which the kind of filtering changes, or a part certainly starts or ends."""
    boundaries = protected_rows = 0
    reads = [part for part in assignments if kinds[part] == REQUESTED]
    picks = [part for part in assignments if kinds[part] == PICKED]
    for group in (reads, picks, searches):
        for part in group:
            protected_rows |= assignments[part].rows
        boundaries |= protected_rows ^ protected_rows << 1
    for part, assignment in assignments.items():
        for positions in (assignment.starts, assignment.ends):
            if positions.bit_count() == 1:
                boundaries |= positions
        for start, stop in tool_runs[part]:
            if not any(other.rows >> start & 1 for other in assignments.values() if other is not assignment):
                boundaries |= 1 << start | 1 << stop
    return boundaries
