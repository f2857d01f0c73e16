"""Orders and groups diagnostics at their levels of detail.

Errors come first. One list has one layout: as the tool printed it, grouped by file, or grouped by message.
"""

from itertools import pairwise
from operator import itemgetter

from cgsh.actions.common import get_common_prefix_length
from cgsh.actions.diagnostics.batches import Batch
from cgsh.actions.diagnostics.diagnostic import Diagnostic
from cgsh.actions.diagnostics.kinds import OTHER_KINDS, omit_middle, shorten_values
from cgsh.actions.diagnostics.locations import (
    estimate_grouped_sizes,
    format_line_numbers,
    format_locations,
    should_group_by_file,
)
from cgsh.actions.diagnostics.rows import RowFormatter
from cgsh.engine.items import CAUSE, COUNT, LINE, NAME, WHOLE, Row
from cgsh.engine.line import SPANNING_NOTE, Line

type Position = tuple[tuple[int, ...], int]  # the anchor of a run, and a rank within the run
# Position, message, details and frame id. Diagnostics with equal entries can share a row. The frame id is 0, or the
# output line number of a diagnostic that shows its code frame, which makes that entry unique.
type Entry = tuple[Position, str, tuple[str, ...], int]
type ShownDiagnostic = tuple[Entry, Diagnostic]
type Section = dict[Entry, list[Diagnostic]]  # the diagnostics under one heading
type Block = tuple[Position, list[Row]]

_RANK_HIGH, _RANK_HIGH_COUNTS, _RANK_LOW, _RANK_LOW_COUNTS, _RANK_PINNED = range(5)  # high and low refer to severity
_MAX_LOCATIONS_PER_ROW = 60
_MIN_GROUPING_SAVING = 400  # characters; with a smaller saving, the tool's own layout is kept
_SAMPLE_SIZE = 300  # diagnostics or entries; enough to choose a layout
_MIN_REFERENCED_DETAILS = 3
_SIMILAR_DETAILS_NOTE = "as above, except the last line"
_RESTART_NOTE = "the list restarts with this row"
_BRIEF_WIDTH = 300


class Layout:
    """Builds the rows of one list of diagnostics.

    `root` is a directory prefix that grouped paths omit. With `keep_columns`, grouped locations keep their columns.
    `run_anchors` are the anchors of the runs that no line of the output separates from the previous run.
    """

    def __init__(
        self,
        batches: list[Batch],
        formatter: RowFormatter,
        root: str,
        keep_columns: bool,
        is_grouped: bool,
        run_anchors: set[tuple[int, ...]],
    ) -> None:
        self.batches, self.formatter, self.root, self.keep_columns = batches, formatter, root, keep_columns
        self.is_grouped, self.run_anchors = is_grouped, run_anchors
        self._entry_cache: dict[tuple[Batch, int], list[ShownDiagnostic]] = {}
        self._cached_content: object = None
        self._cached_rows: list[Row] = []
        self.is_reordered = False  # the layout is ungrouped, and moves errors before warnings
        if not is_grouped:
            positions = [entry[0] for entry, _ in _flatten_in_output_order(self._get_entries())]
            self.is_reordered = positions != sorted(positions)

    def build_rows(self) -> list[Row]:
        """Return the rows for the current level of each batch.

        The last result is cached: a budget tries many levels, and for short diagnostics most give the same rows.
        """
        entries, count_blocks = self._get_entries(), self._build_count_blocks()
        content = (entries, [(rows[0].text, rows[0].note) for _, rows in count_blocks])
        if content != self._cached_content:
            if self.is_grouped:
                blocks = self._build_grouped_blocks(_flatten_in_output_order(entries))
            else:
                blocks = self._build_ungrouped_blocks(entries, bool(count_blocks))
            self._cached_content = content
            self._cached_rows = [row for _, rows in sorted(blocks + count_blocks, key=itemgetter(0)) for row in rows]
            if self.run_anchors and self.is_grouped:
                self._mark_restarts(self._cached_rows)
        return self._cached_rows

    def _mark_restarts(self, rows: list[Row]) -> None:
        """Annotate the first of the `rows` of a further run if it continues the previous run's last heading."""
        for previous, row in pairwise(rows):
            is_restart = row.sort_key != previous.sort_key and row.sort_key in self.run_anchors
            if is_restart and row.headers == previous.headers and not row.note:
                row.note = _RESTART_NOTE

    def _get_entries(self) -> list[list[ShownDiagnostic]]:
        """Return the entries of each batch whose level shows locations."""
        keys = [(batch, batch.level) for batch in self.batches if batch.level <= NAME]
        self._entry_cache.update({key: self._build_entries(key[0]) for key in keys if key not in self._entry_cache})
        return [self._entry_cache[key] for key in keys]

    def _build_entries(self, batch: Batch) -> list[ShownDiagnostic]:
        level, entries = batch.level, []
        rank = _RANK_LOW if batch.is_low_severity else _RANK_HIGH
        entry: Entry
        for diagnostic in batch.diagnostics:
            position = (diagnostic.anchor, _RANK_PINNED if diagnostic.is_pinned else rank)
            if level == NAME:
                entry = (position, batch.kind, (), 0)
            elif level > CAUSE:
                entry = (position, _format_one_line(diagnostic, level, batch.is_first_of_kind), (), 0)
            elif level == WHOLE and self.formatter.has_foldable_lines(diagnostic):
                entry = (position, diagnostic.message, diagnostic.details, diagnostic.output_line_number)
            else:
                entry = (position, diagnostic.message, diagnostic.details, 0)
            entries.append((entry, diagnostic))
        return entries

    def _build_ungrouped_blocks(self, entries: list[list[ShownDiagnostic]], has_counts: bool) -> list[Block]:
        # An empty header prints nothing, but makes the footer report that the order changed.
        headers = ("",) * self.is_reordered
        is_moved = self.is_reordered or has_counts
        format_rows = self.formatter.format_ungrouped
        return [
            (position, format_rows(diagnostic, message, details, bool(frame_id), headers, is_moved))
            for (position, message, details, frame_id), diagnostic in _flatten_in_output_order(entries)
        ]

    def _build_count_blocks(self) -> list[Block]:
        """Return a one-row block for each kind that has diagnostics which are only counted."""
        by_kind: dict[tuple[str, bool], list[Batch]] = {}
        for batch in self.batches:
            if batch.level >= COUNT and batch.is_named:
                kind = batch.kind if batch.level == COUNT else OTHER_KINDS
                by_kind.setdefault((kind, batch.is_low_severity), []).append(batch)
        blocks = []
        for (kind, is_low_severity), batches in by_kind.items():
            first = batches[0].diagnostics[0]
            note = f"{sum([batch.count for batch in batches])} more"
            if kind != OTHER_KINDS:
                note += " of this kind"
            if any(each.anchor != first.anchor for batch in batches for each in batch.diagnostics):
                note += f", {SPANNING_NOTE}"
            rank = _RANK_LOW_COUNTS if is_low_severity else _RANK_HIGH_COUNTS
            sources = [diagnostic.head[0] for batch in batches for diagnostic in batch.diagnostics]
            blocks.append(((first.anchor, rank), [Row(first.head[0], kind, (), note, first.anchor, sources)]))
        return blocks

    def _build_grouped_blocks(self, entries: list[ShownDiagnostic]) -> list[Block]:
        """Return a block for each file or for each message, whichever grouping is better."""
        sample = entries
        if len(entries) > 10 * _SAMPLE_SIZE:
            sample = entries[:: len(entries) // _SAMPLE_SIZE + 1]
        is_budget_tight = any(batch.level > CAUSE for batch in self.batches)
        occurrences = [(*entry[:3], diagnostic.path) for entry, diagnostic in sample]
        is_by_file = should_group_by_file(occurrences, self.root, is_budget_tight)
        sections: dict[tuple[Position, str], Section] = {}
        for entry, diagnostic in entries:
            heading = diagnostic.path if is_by_file else entry[1]
            sections.setdefault((entry[0], heading), {}).setdefault(entry, []).append(diagnostic)
        return [
            (position, self._format_section(heading, section, is_by_file))
            for (position, heading), section in sections.items()
        ]

    def _format_section(self, heading: str, section: Section, is_by_file: bool) -> list[Row]:
        """Return the rows under `heading`, which is a path if `is_by_file` and otherwise a message."""
        shared_details: dict[Line, str] = {}
        if is_by_file:
            heading = heading.removeprefix(self.root)
        elif len(section) > 1:
            shared_details = _find_shared_details(section)
        headers = (self.root, heading)
        (anchor, _), *_ = next(iter(section))
        rows = self.formatter.format_details(shared_details.items(), headers, anchor)
        previous_details: tuple[str, ...] = ()
        for (_, message, details, frame_id), diagnostics in section.items():
            if is_by_file and len(diagnostics) == 1 and not (details or frame_id or self.keep_columns):
                line = diagnostics[0].head[0]  # by far the most common row of a long list, so it skips the loop below
                rows.append(Row(line, f"  {diagnostics[0].line}: {message}", headers, "", anchor, (line,)))
                previous_details = ()
                continue
            own_details = () if frame_id else details[len(shared_details) :]
            for index in range(0, len(diagnostics), _MAX_LOCATIONS_PER_ROW):
                chunk, first = diagnostics[index : index + _MAX_LOCATIONS_PER_ROW], diagnostics[index]
                if is_by_file:
                    text = f"  {format_line_numbers(chunk, self.keep_columns)}: {message}"
                else:
                    text = f"  {format_locations(chunk, self.root, self.keep_columns)}"
                note, first_detail_index = "", len(shared_details)
                if len(own_details) > _MIN_REFERENCED_DETAILS and own_details[:-1] == previous_details[:-1]:
                    note, first_detail_index = _SIMILAR_DETAILS_NOTE, -1
                rows.append(Row(first.head[0], text, headers, note, anchor, [each.head[0] for each in chunk]))
                if frame_id:
                    rows += self.formatter.format_whole_body(first, headers)
                elif own_details:
                    pairs = list(zip(first.detail_lines, details, strict=True))
                    rows += self.formatter.format_details(pairs[first_detail_index:], headers, anchor)
                previous_details = own_details
        return rows


def _flatten_in_output_order(entries: list[list[ShownDiagnostic]]) -> list[ShownDiagnostic]:
    return sorted([pair for batch in entries for pair in batch], key=lambda pair: pair[1].output_line_number)


def _find_shared_details(section: Section) -> dict[Line, str]:
    """Return the leading details that all diagnostics in `section` share, if at least two rows would show them."""
    with_details = [group[0] for (_, _, details, frame_id), group in section.items() if details and not frame_id]
    if len(with_details) < 2:
        return {}
    count = get_common_prefix_length(*{diagnostic.details for group in section.values() for diagnostic in group})
    return dict(zip(with_details[0].detail_lines[:count], with_details[0].details, strict=False))


def is_worth_grouping(diagnostics: list[Diagnostic], root: str) -> bool:
    """Return whether grouping a sample of `diagnostics` saves more than `_MIN_GROUPING_SAVING` characters."""
    sample = diagnostics[:_SAMPLE_SIZE]
    original_size = sum([len(line.text) for diagnostic in sample for line in diagnostic.head])
    occurrences = [(diagnostic.anchor, diagnostic.message, (), diagnostic.path) for diagnostic in sample]
    return original_size - min(estimate_grouped_sizes(occurrences, root)) > _MIN_GROUPING_SAVING


def _format_one_line(diagnostic: Diagnostic, level: int, is_first_of_kind: bool) -> str:
    """Return the message and key detail of `diagnostic`. At the level `BRIEF`, shorten long values and long texts."""
    message = diagnostic.message
    if diagnostic.key_detail:
        message += f": {diagnostic.key_detail}"
    if level == LINE:
        return message
    if not is_first_of_kind:
        message = shorten_values(message)
    return omit_middle(message, _BRIEF_WIDTH)
