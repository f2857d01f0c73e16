"""Derives, for each part of a command, a constraint on the output rows that the part can have printed.

The sources are line counts in the command, text that it echoes, the content of a file that it names, and a filter's
`[output]` table. A line's format never proves that the line is not from a file. Sets of rows are bitsets: see `solver`.
"""

from itertools import pairwise

from cgsh.engine.line import Line
from cgsh.engine.patterns.pattern import MAX_RECOGNISED_LINE_LENGTH
from cgsh.engine.segmentation.known_text import find_text_positions, predict_file_read
from cgsh.engine.segmentation.solver import (
    RowAssignment,
    RowConstraint,
    assign_rows,
    create_range_bitset,
    list_set_bits,
    pack_flags,
)
from cgsh.engine.selection import FilterError, FilterMatch, Selection
from cgsh.shell.part import QUIET, REQUESTED, TOOL, Part
from cgsh.shell.program import GIT_ERROR_PREFIXES
from cgsh.shell.text_tools import get_byte_limit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.engine.call import Call
    from cgsh.engine.patterns.pattern import Pattern

_MAX_PREAMBLE_ROWS = 2  # a start-up file or a host may print these before the command's output
_MIN_SIGNAL_STATUS = 124  # exit statuses from that of `timeout` upwards mean that the command was interrupted
_MAX_PARTS = 200
_MAX_PARTS_TIMES_ROWS = 2_000_000  # each part may cost a pass over all rows


class ConstraintBuilder:
    """Builds and solves the constraints for `rows`, which has one line per line feed, as the text tools count them."""

    def __init__(self, rows: list[Line], selection: Selection, call: Call) -> None:
        self.rows, self.selection, self.call, self.exit_code = rows, selection, call, call.exit_code
        self.parts = selection.command.parts
        self.all_rows = create_range_bitset(0, len(rows))
        self._text = "".join([f"{row.text}\n" for row in rows])
        self._error_rows_by_program: dict[str, int] = {}
        self._is_too_large = len(self.parts) > min(_MAX_PARTS, _MAX_PARTS_TIMES_ROWS // len(rows))
        self.tool_runs = {part: self._find_tool_runs(part) for part in self.parts if not self._is_too_large}

    def solve(self) -> list[RowAssignment] | None:
        """Return the row assignment of each part, or None if the problem is too large or has no solution."""
        if self._is_too_large:
            return None
        preamble = RowConstraint(self.all_rows, 0)
        if REQUESTED in self.selection.kinds:
            preamble.max_rows = _MAX_PREAMBLE_ROWS
        skips = [(start + 1, stop + 1) for start, stop in self._find_skips()]  # the preamble has index 0
        # If the full constraints conflict, as after a crash or with an alias, only the line counts still hold.
        for build_constraint in (self._build_full_constraint, self._build_count_constraint):
            if assignments := assign_rows([preamble, *map(build_constraint, self.parts)], skips, len(self.rows)):
                return assignments[1:]
        return None

    def _find_skips(self) -> list[tuple[int, int]]:
        """Return the (start, stop) index ranges of parts that the shell may not have run."""
        command, part_count = self.selection.command, len(self.parts)
        skips = [
            (skip.start, skip.stop)
            for skip in command.skips
            if not skip.after_failure or not skip.start or self._may_have_failed(self.parts[skip.start - 1])
            if not (skip.fails_command and self.exit_code == 0)
        ]
        if command.may_stop_early or self.exit_code is None or not 0 <= self.exit_code < _MIN_SIGNAL_STATUS:
            for index, part in enumerate(self.parts):
                if part.kind != QUIET or "exit" in part.program_names:
                    skips.append((index + 1, part_count))
        return skips

    def _may_have_failed(self, part: Part) -> bool:
        is_predictable = part.text is not None or (not part.has_unpiped_stderr and part.kind in (QUIET, REQUESTED))
        return not is_predictable or part.may_fail_silently or bool(self._find_error_rows(part))

    def _build_count_constraint(self, part: Part) -> RowConstraint:
        """Return a constraint that limits only the number of rows of `part`."""
        if part.text is not None:
            return RowConstraint(self.all_rows, part.text.count("\n") + 1)
        if part.max_lines is None or not self._has_recognisable_stderr(part):
            return RowConstraint(self.all_rows, len(self.rows))
        return RowConstraint(
            self.all_rows, min(part.max_lines + self._find_error_rows(part).bit_count(), len(self.rows))
        )

    def _build_full_constraint(self, part: Part) -> RowConstraint:
        """Return a constraint on the number, the format and the known text of the rows of `part`."""
        constraint, error_rows = self._build_count_constraint(part), self._find_error_rows(part)
        if self._has_recognisable_stderr(part):
            constraint.allowed_rows = self._find_candidate_rows(part) | error_rows
        if self.selection.get_kind(part) == TOOL:
            self._constrain_by_runs(constraint, part)
        if part.text is not None:
            constraint.starts_by_length = find_text_positions(part.text, self._text)
        elif not error_rows and (text := self._predict_file_read(part)):
            constraint.starts_by_length = find_text_positions(text, self._text) or None  # the file may have changed
        return constraint

    def _predict_file_read(self, part: Part) -> str:
        """Return the text that `part` printed from its files, or "" if their current content does not prove it."""
        text = predict_file_read(part, self.call.files)
        if not text or self.call.start_time is not None:
            return text
        from cgsh.engine.segmentation.stale_files import is_continued, may_be_stale

        if may_be_stale(part, self.selection) or is_continued(text, self._text):
            return ""
        return text

    def _has_recognisable_stderr(self, part: Part) -> bool:
        """Return whether every line that can bypass the stages of `part` on stderr has a known format."""
        filter_match = self._get_match(part)
        return not part.has_unpiped_stderr or bool(filter_match and filter_match.filter.match.read_only)

    def _get_match(self, part: Part) -> FilterMatch | None:
        """Return the filter match for the first program of `part`, or None if the output mixes several programs."""
        if not part.programs or part.is_merged:
            return None
        return self.selection.get_matches(part)[0]

    def _get_match_with_output_table(self, part: Part) -> FilterMatch | None:
        """Return the filter match of `part` if the filter has an `[output]` table that applies to the arguments."""
        filter_match = self._get_match(part)
        if not filter_match or self.selection.get_kind(part) != TOOL or not filter_match.filter.output.table:
            return None
        output = filter_match.filter.output
        if output.if_args and not filter_match.has_arguments(output.if_args):
            return None
        if filter_match.has_arguments(output.unless_args):
            return None
        return filter_match

    def _find_matching_rows(self, pattern: Pattern, filter_match: FilterMatch) -> int:
        try:
            matches = pattern.scan(self.rows)
        except Exception as cause:
            raise FilterError(filter_match.filter.name, cause) from cause
        if not matches:
            return 0
        return pack_flags(map(matches.__contains__, self.rows))

    def _find_error_rows(self, part: Part) -> int:
        """Return the rows that may be error messages from the programs of `part`, or from the shell about them."""
        error_rows = 0
        for name in filter(None, part.program_names):
            if name not in self._error_rows_by_program:
                self._error_rows_by_program[name] = self._find_program_error_rows(name)
            error_rows |= self._error_rows_by_program[name]
        return error_rows

    def _find_program_error_rows(self, name: str) -> int:
        prefixes: tuple[str, ...] = (f"{name}: ",)
        if name == "git":
            prefixes += GIT_ERROR_PREFIXES
        infixes = (f":{name}:", f": {name}: ", f"/{name}: ", f"not found: {name}")
        if not any(literal in self._text for literal in infixes + prefixes):
            return 0
        return pack_flags(
            row.text.startswith(prefixes) or any(infix in row.text[:80] for infix in infixes) for row in self.rows
        )

    def _find_candidate_rows(self, part: Part) -> int:
        """Return the rows that have the format of the lines of `part`, or all rows if that format is unknown."""
        if part.is_numbered:
            return pack_flags(row.text.partition("\t")[0].lstrip(" ").isdigit() for row in self.rows)
        if texts := part.pipe_grep_literals:
            return self._find_rows_containing(texts)
        filter_match = self._get_match_with_output_table(part)
        if filter_match and filter_match.filter.output.every_line:
            unmatchable_rows = pack_flags(
                len(row.text) > MAX_RECOGNISED_LINE_LENGTH or "\x1b" in row.text for row in self.rows
            )
            return self._find_matching_rows(filter_match.filter.output.every_line, filter_match) | unmatchable_rows
        if part.grep_literals:
            return self._find_rows_containing(part.grep_literals)
        return self.all_rows

    def _find_rows_containing(self, lowered_texts: list[str]) -> int:
        return pack_flags(any(text in row for text in lowered_texts) for row in self._text.lower().split("\n")[:-1])

    def _find_tool_runs(self, part: Part) -> list[tuple[int, int]]:
        """Return the (start, stop) rows of each run of the tool of `part`, whichever part printed the run.

        Return no runs if a stage of `part` drops lines, because the first or last line of a run may then be missing.
        """
        filter_match = self._get_match_with_output_table(part)
        if not filter_match or not filter_match.filter.output.first_line or part.drops_lines:
            return []
        earlier_parts = self.parts[: self.parts.index(part)]
        if any(get_byte_limit(program) for earlier in earlier_parts for program in earlier.programs + earlier.stages):
            return []  # the first line of the run may continue an unterminated row, where it is not recognised
        first_rows = self._find_matching_rows(filter_match.filter.output.first_line, filter_match)
        if not first_rows:
            return []
        last_rows = self._find_matching_rows(filter_match.filter.output.last_line, filter_match)
        pairs = pairwise(list_set_bits(first_rows | last_rows))
        return [(first, last + 1) for first, last in pairs if first_rows >> first & last_rows >> last & 1]

    def _constrain_by_runs(self, constraint: RowConstraint, part: Part) -> None:
        """Forbid `part` to start or end inside a run of its tool, or to contain the start of another tool's run."""
        own_runs = set(self.tool_runs[part])
        for start, stop in own_runs:
            constraint.allowed_boundaries &= ~create_range_bitset(start + 1, stop)
        if own_runs and not (part.may_fail_silently and not part.stages):
            constraint.min_rows = 1
        filter_match = self._get_match(part)
        if not filter_match or filter_match.filter.match.runner:
            return
        for other_part, runs in self.tool_runs.items():
            other_match = self._get_match(other_part)
            if other_match and other_match.filter.name != filter_match.filter.name:
                for start, _ in set(runs) - own_runs:
                    constraint.allowed_rows &= ~(1 << start)
