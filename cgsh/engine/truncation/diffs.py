"""Truncates a diff to an index and whole hunks. Source files come first, then tests, deleted and generated files."""

from bisect import bisect_left, bisect_right
from itertools import groupby

from cgsh.engine.line import FOLDED, MERGED, Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.plan import Plan
from cgsh.engine.truncation.diff_counter import DiffFile
from cgsh.engine.truncation.listing import Listing
from cgsh.engine.truncation.sizes import MARKER_SIZE, OVER_BUDGET, estimate_size, format_gap_label

_GENERATED_PATH = (
    r"(?:^|/)(?:dist|vendor|node_modules|third_party|generated|__generated__|__snapshots__)/"
    r"|(?:[.-]lock(?:\.json|\.ya?ml)?|\.sum|\.snap|\.ambr|\.map|\.svg|\.min\.\w+|\.pb\.\w+|_pb2\w*\.pyi?)$"
    r"|[._](?:gen|generated|g)\.\w+$"
)
_SECONDARY_PATH = (
    r"(?:^|/)(?:tests?|__tests__|spec|testdata|fixtures|docs?)/|(?:^|/)test_|[._](?:test|spec)\.\w+$|\.md$"
)
_COMMIT_HEADER = r"(?:commit|From) [0-9a-f]{7,64}\b"
_COMMIT_HEADER_LINES = 5  # the hash, the author, the date and the subject
_GAP_SIZE = MARKER_SIZE + 30  # characters; a marker that also says whose changes it hides
_MIN_PARTIAL_SIZE = 200


class _Section:
    """The lines of one `file` in the plan, as its headers and its hunks. `commit_lines` name its commit."""

    def __init__(self, file: DiffFile, lines: list[Line], hunk_starts: set[Line], commit_lines: list[Line]) -> None:
        self.file, self.lines, self.commit_lines = file, lines, commit_lines
        self.units: list[list[Line]] = [[]]  # the headers, then each hunk that has all its lines
        for line in lines:
            if line in hunk_starts:
                self.units.append([])
            self.units[-1].append(line)
        sampled_count = sum(line.label != OVER_BUDGET for line in lines)
        self.is_complete = sampled_count > file.last_number - file.first_number
        if not self.is_complete:
            self._drop_unsampled_units()
        self.sizes = [estimate_size([line for line in unit if line.is_shown]) for unit in self.units]

    def _drop_unsampled_units(self) -> None:
        """Keep only the units before the first line that the sampler did not keep."""
        unit_count = 0
        if self.lines and self.lines[0].number == self.file.first_number:
            has_gap = [any(line.label == OVER_BUDGET for line in unit) for unit in self.units]
            unit_count = [*has_gap, True].index(True)
        del self.units[unit_count:]


class DiffListing(Listing):
    """The diff of `files`, whose lines are among `part_lines`."""

    def __init__(self, plan: Plan, part_lines: list[Line], files: list[DiffFile]) -> None:
        numbers = [line.number for line in part_lines]
        hunk_starts = {hunk.header for hunk in plan.hunks}
        self._part_lines = part_lines
        self._sections = []
        commit_lines: list[Line] = []
        stop = 0
        for file in files:
            start = bisect_left(numbers, file.first_number)
            commit_lines = _find_commit_lines(part_lines[stop:start]) or commit_lines
            stop = bisect_right(numbers, file.last_number)
            self._sections.append(_Section(file, part_lines[start:stop], hunk_starts, commit_lines))
        lines = [line for section in self._sections for line in section.lines]
        super().__init__(plan, lines or part_lines[:1], [file.create_entry() for file in files])
        if self._sections[0].commit_lines:  # below the first commit's header, the index would seem to describe it
            self.anchor = self._sections[0].commit_lines[0]

    def keep_whole(self) -> None:
        self.required_lines.update(*[section.commit_lines for section in self._sections])

    def select_lines(self, max_size: int) -> list[str]:
        sections = self._sections
        ranked_indexes = sorted(range(len(sections)), key=lambda index: _rank_file(sections[index].file))
        selected_lines: set[Line] = set()
        whole_indexes: set[int] = set()
        remaining_size = max_size - _GAP_SIZE
        for _, group in groupby(ranked_indexes, lambda index: _rank_file(sections[index].file)):
            indexes = list(group)
            for index in indexes:
                section = sections[index]
                neighbour_count = sum(
                    other in whole_indexes or not 0 <= other < len(sections) for other in (index - 1, index + 1)
                )
                size = sum(section.sizes) + self._measure_commit(section) + (1 - neighbour_count) * _GAP_SIZE
                if section.is_complete and size <= remaining_size:
                    remaining_size -= size
                    whole_indexes.add(index)
                    selected_lines.update(section.lines)
                    self.required_lines.update(section.commit_lines)
            for index in indexes:
                if index not in whole_indexes and remaining_size >= _MIN_PARTIAL_SIZE:
                    remaining_size = self._select_hunks(sections[index], selected_lines, remaining_size)
        self._fold_lines(set(self.lines) - selected_lines)
        return list(dict.fromkeys(sections[index].file.path for index in ranked_indexes if index not in whole_indexes))

    def _measure_commit(self, section: _Section) -> int:
        return estimate_size([line for line in section.commit_lines if line not in self.required_lines])

    def _select_hunks(self, section: _Section, selected_lines: set[Line], max_size: int) -> int:
        """Add the hunks of `section` that fit `max_size` to `selected_lines`, and return the remaining size."""
        remaining_size = max_size - sum(section.sizes[:1]) - self._measure_commit(section) - _GAP_SIZE
        lines, previous_index = [], 0
        for index in range(1, len(section.units)):
            size = section.sizes[index] + (index > previous_index + 1) * _GAP_SIZE
            if section.sizes[index] and size <= remaining_size:
                remaining_size -= size
                lines += section.units[index]
                previous_index = index
        if not lines:
            return max_size
        selected_lines.update(section.units[0], lines)
        self.required_lines.update(section.commit_lines)
        return remaining_size

    def _fold_lines(self, dropped_lines: set[Line]) -> None:
        """Fold `dropped_lines`. Each gap gets one label, which includes the context that was folded next to them."""
        files = [section.file for section in self._sections]
        hunk_numbers = [file.first_hunk_number or file.first_number for file in files]
        last_numbers = [file.last_number for file in files]
        unmerged_lines = [line for line in self._part_lines if line.state != MERGED]
        for is_hidden, group in groupby(unmerged_lines, lambda line: line.state == FOLDED or line in dropped_lines):
            gap = list(group)
            own_lines = [line for line in gap if line in dropped_lines]
            if is_hidden and own_lines:
                start = bisect_left(last_numbers, own_lines[0].number)
                stop = bisect_right(hunk_numbers, own_lines[-1].last_number)
                self.plan.fold(gap, format_gap_label([file.path for file in files[start:stop]]), in_place=True)


def _find_commit_lines(lines: list[Line]) -> list[Line]:
    """Return the shown lines at the start of the last commit in `lines`, or none if they have no commit header."""
    match_header = compile_builtin_pattern(_COMMIT_HEADER).match
    for index in range(len(lines) - 1, -1, -1):
        if match_header(lines[index].source):
            return [line for line in lines[index : index + _COMMIT_HEADER_LINES] if line.is_shown]
    return []


def _rank_file(file: DiffFile) -> int:
    if compile_builtin_pattern(_GENERATED_PATH).search(file.path):
        return 3
    if file.status == "deleted":
        return 2
    return int(bool(compile_builtin_pattern(_SECONDARY_PATH).search(file.path)))
