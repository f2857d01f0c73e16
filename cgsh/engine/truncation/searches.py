"""Truncates search results to an index and the first matches of each file, in the tool's order."""

from itertools import takewhile

from cgsh.engine.line import MERGED, Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.plan import Plan
from cgsh.engine.truncation.clipping import LINES_CLIPPED, clip_line
from cgsh.engine.truncation.index import IndexEntry
from cgsh.engine.truncation.listing import Listing
from cgsh.engine.truncation.sizes import MARKER_SIZE, OVER_BUDGET, estimate_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.engine.plan import SearchFile

# What a search tool prints besides its results.
TOOL_MESSAGE = r"(?:--)?$|(?:[ef]?grep|rg|ag|ack|git): |Binary file "

_LABEL = f"matches {OVER_BUDGET}"
_DIVIDER = "--"
_MAX_LINE_LENGTH = 240
_NOTE_SIZE = len(" [999 more]")


class _File:
    """The results for one file. A unit is a match with its context."""

    def __init__(self, entry: IndexEntry, lines: list[Line], match_lines: list[Line]) -> None:
        self.entry, self.match_lines = entry, match_lines
        self.units = _split_units([line for line in lines if line.is_shown], set(match_lines))
        self.has_context = len(lines) > len(match_lines)
        self.shown_count = 0  # of `units`


class SearchListing(Listing):
    """The results `search_files` among `part_lines`. `sampled_entries` has the counts if the lines are a sample."""

    def __init__(
        self, plan: Plan, part_lines: list[Line], search_files: list[SearchFile], sampled_entries: list[IndexEntry]
    ) -> None:
        entries = sampled_entries or [
            IndexEntry(path, (len(match_lines),), [(lines[0].number, lines[-1].number)])
            for path, lines, match_lines in search_files
        ]
        self._files = [
            _File(entry, lines, match_lines)
            for entry, (_, lines, match_lines) in zip(entries, search_files, strict=False)
        ]
        result_lines = {line for _, lines, _ in search_files for line in lines}
        match_message = compile_builtin_pattern(TOOL_MESSAGE).match
        is_sample = bool(sampled_entries)
        lines = [
            line
            for line in part_lines
            if line in result_lines
            or line.source == _DIVIDER
            or (is_sample and not (line.source and match_message(line.source)))
        ]
        super().__init__(plan, lines, entries)
        if not is_sample and any(line not in result_lines and not match_message(line.source) for line in part_lines):
            self.title = "index of the recognised lines"

    def select_lines(self, max_size: int) -> list[str]:
        self._count_shown_units(max_size - 2 * MARKER_SIZE)
        shown_lines = {line for file in self._files for unit in file.units[: file.shown_count] for line in unit}
        hidden_lines, is_row_hidden = set(), False
        for line in self.lines:
            if line.state != MERGED:  # otherwise it shares the row of the line before
                is_row_hidden = line not in shown_lines
            if is_row_hidden:
                hidden_lines.add(line)
        self.plan.fold([line for line in self.lines if line.state != MERGED and line in hidden_lines], _LABEL)
        for line in shown_lines:
            self.plan.merge([line], _clip_text(line.text), LINES_CLIPPED)
        omitted_names = []
        for file in self._files:
            omitted_lines = [line for line in file.match_lines if line in hidden_lines]
            omitted_count = file.entry.counts[0] - len(file.match_lines) + len(omitted_lines)
            if omitted_count:
                omitted_names.append(file.entry.name)
            if omitted_count and file.shown_count:
                # The lines of a sample cannot confirm a count, so then only the index has it.
                note = f"{omitted_count} more" if omitted_count == len(omitted_lines) else "and more"
                if file.has_context:  # the note may follow a context line
                    note += " matching"
                self.plan.annotate(file.units[file.shown_count - 1][-1], note, omitted_lines)
        omitted_names += [entry.name for entry in self.entries[len(self._files) :]]
        return list(dict.fromkeys(omitted_names))

    def _count_shown_units(self, remaining_size: int) -> None:
        """Give each file one more unit in turn, until the next one would exceed `remaining_size` characters."""
        files = [file for file in self._files if file.units]
        headers: tuple[str, ...] = ()
        while files:
            for file in files:
                unit = file.units[file.shown_count]
                size = estimate_size(unit) - sum(len(line.text) - len(_clip_text(line.text)) for line in unit)
                if file.shown_count or unit[0].headers == headers:
                    size -= sum(len(header) + 1 for header in unit[0].headers)
                if not file.shown_count and file.entry.counts[0] > 1:
                    size += _NOTE_SIZE + file.has_context * len(" matching")
                if size > remaining_size:
                    return
                remaining_size -= size
                file.shown_count += 1
                headers = unit[0].headers
            files = [file for file in files if file.shown_count < len(file.units)]


def find_sampled_files(lines: list[Line], entries: list[IndexEntry]) -> list[SearchFile]:
    """Return the first matches among the sampled `lines` for each of `entries`, up to the first that has none."""
    line_by_number = {line.number: line for line in lines if line.is_shown}
    files = []
    for entry in entries:
        first_number, last_number = entry.ranges[0]
        numbers = list(takewhile(line_by_number.__contains__, range(first_number, last_number + 1)))
        if not numbers:
            break
        match_lines = [line_by_number[number] for number in numbers]
        files.append((entry.name, match_lines, match_lines))
    return files


def _split_units(lines: list[Line], match_lines: set[Line]) -> list[list[Line]]:
    """Split `lines` before each divider, and before each match that is not the first since the last divider."""
    units: list[list[Line]] = []
    has_match = True
    for line in lines:
        if has_match and (not units or line in match_lines or line.text == _DIVIDER):
            units.append([])
            has_match = False
        units[-1].append(line)
        has_match = has_match or line in match_lines
    if not has_match and len(units) > 1:  # the divider before the next file
        units[-2:] = [units[-2] + units[-1]]
    return units


def _clip_text(text: str) -> str:
    if len(text) <= _MAX_LINE_LENGTH:
        return text
    return clip_line(text, _MAX_LINE_LENGTH)
