"""Truncates the text outside items, diffs and searches to a few blocks: where the run failed, and why."""

from cgsh.engine.hunks import Hunk
from cgsh.engine.line import FOLDED, MERGED, Line, RuleAttribution
from cgsh.engine.plan import Plan
from cgsh.engine.render import render_plan
from cgsh.engine.truncation.blocks import BlockSelector, Unit
from cgsh.engine.truncation.clipping import LINES_CLIPPED, clip_among
from cgsh.engine.truncation.decorations import undecorate_lines
from cgsh.engine.truncation.evidence import Evidence, find_evidence
from cgsh.engine.truncation.restoration import (
    find_broken_references,
    find_claimed_lines,
    is_restorable,
    restore_duplicates,
)
from cgsh.engine.truncation.seeds import find_seeds
from cgsh.engine.truncation.sizes import OVER_BUDGET, estimate_size, format_gap_label, measure_footer
from cgsh.engine.truncation.steps import Step

_MAX_LINE_LENGTH = 600
_MAX_ERROR_LINE_LENGTH = 1500
_MAX_REFERENCE_PASSES = 3


class LineTruncator:
    """Folds and clips the lines of `plan` until it renders, with a footer for `hints`, in `max_size` characters."""

    def __init__(self, plan: Plan, max_size: int, hints: list[str], failed_steps: list[Step], has_failed: bool) -> None:
        self.plan, self.max_size, self.hints = plan, max_size, hints
        self._failed_steps, self._has_failed = failed_steps, has_failed
        self._saved_lines: list[tuple[Line, tuple[str, str, str, str, str, RuleAttribution | None]]] = []
        self._saved_remarks: dict[str, None] = {}

    def truncate(self, fixed_lines: set[Line]) -> bool:
        """Truncate all lines but `fixed_lines`. Return False if the result is too long even with only those."""
        self.plan.attribution = None
        for pass_number in range(1, _MAX_REFERENCE_PASSES + 1):
            does_fit = self._truncate_once(fixed_lines)
            broken_indexes = find_broken_references(self.plan)
            if not broken_indexes:
                return does_fit
            self.undo()
            if pass_number == _MAX_REFERENCE_PASSES:
                broken_indexes = list(range(len(self.plan.references)))
            restore_duplicates(self.plan, broken_indexes)
        return self._truncate_once(fixed_lines)

    def undo(self) -> None:
        """Return the lines and the footer to their state before the last truncation."""
        for line, fields in self._saved_lines:
            line.state, line.label, line.source, line.text, line.note, line.attribution = fields
        self.plan.change_log.remarks = dict(self._saved_remarks)

    def _truncate_once(self, fixed_lines: set[Line]) -> bool:
        plan = self.plan
        hunk_by_line = {line: hunk for hunk in plan.hunks for line in hunk.lines if line not in fixed_lines}
        units = _build_units(plan, hunk_by_line)
        self._saved_lines = [
            (line, (line.state, line.label, line.source, line.text, line.note, line.attribution))
            for unit in units
            for line in unit
        ]
        self._saved_remarks = dict(plan.change_log.remarks)
        fixed_indexes = {index for index, unit in enumerate(units) if unit[0] in fixed_lines}
        texts = [
            unit[0].text if unit[0].is_shown and unit[0] not in fixed_lines and unit[0] not in hunk_by_line else ""
            for unit in units
        ]
        evidence = find_evidence(texts)
        seeds = find_seeds([unit[0].number for unit in units], evidence, self._failed_steps, self._has_failed)
        allowance = self.max_size - measure_footer(self.hints) - sum(len(remark) + 2 for remark in self._saved_remarks)
        allowance -= estimate_size([units[index][0] for index in sorted(fixed_indexes)])
        claimed_lines = find_claimed_lines(plan)
        may_restore = self._has_failed and not plan.index_rows
        while True:
            clipper = _Clipper(units, texts, evidence, self.max_size, allowance)
            clipper.share_allowance(range(len(units)))
            for span in {seed.span for seed in seeds if seed.span}:
                clipper.share_allowance(range(span[0], span[1] + 1), max(len(self._failed_steps), 1))
            selector = BlockSelector(
                units,
                fixed_indexes,
                evidence,
                allowance,
                clipper.measure_unit,
                lambda lines: may_restore and is_restorable(lines, claimed_lines),
            )
            selector.grow_blocks(seeds)
            self._apply_selection(units, selector, clipper, hunk_by_line)
            excess = len(render_plan(plan, self.hints)) - self.max_size
            if excess <= 0 or allowance <= 0:
                return excess <= 0
            allowance -= max(excess, allowance // 50 + 1)
            self.undo()

    def _apply_selection(
        self, units: list[Unit], selector: BlockSelector, clipper: _Clipper, hunk_by_line: dict[Line, Hunk]
    ) -> None:
        plan = self.plan
        for index in selector.restored:
            plan.keep(units[index])
            undecorate_lines(plan, units[index])
        shown_indexes = sorted(index for index in selector.selected if units[index][0].is_shown)
        gap_start = 0
        for index in [*shown_indexes, len(units)]:
            gap = units[gap_start:index]
            if any(unit[0].is_shown for unit in gap):
                _fold_gap(plan, [line for unit in gap for line in unit], hunk_by_line)
            gap_start = index + 1
        for index in shown_indexes:
            line = units[index][0]
            if line in hunk_by_line and index - 1 not in selector.selected:  # the file's header may be folded
                plan.annotate(line, f"in {hunk_by_line[line].path}")
            plan.merge([line], clipper.get_text(index), LINES_CLIPPED)


class _Clipper:
    """Shortens the long lines among `texts`, on demand. An empty text stands for a unit that must stay whole."""

    def __init__(
        self, units: list[Unit], texts: list[str], evidence: dict[int, Evidence], max_size: int, allowance: int
    ) -> None:
        self._units, self._texts, self._evidence = units, texts, evidence
        self._width = min(_MAX_LINE_LENGTH, max_size // 4)
        self._error_width = min(_MAX_ERROR_LINE_LENGTH, max_size // 4)
        self._allowance = allowance
        self._clipped_texts: dict[int, str] = {}
        self._shared_widths: dict[int, int] = {}

    def share_allowance(self, indexes: range, divisor: int = 1) -> None:
        """Widen the long lines at `indexes` to what the others there leave of the allowance, divided by `divisor`."""
        allowance = self._allowance // divisor
        if len(indexes) >= allowance:
            return
        lengths = {index: len(self._texts[index]) for index in indexes}
        long_indexes = [index for index in indexes if lengths[index] > self._width]
        short_size = sum(length + 1 for length in lengths.values() if length <= self._width)
        for index in long_indexes:
            width = (allowance - short_size) * 9 // 10 // len(long_indexes)
            self._shared_widths[index] = max(width, self._shared_widths.get(index, 0))

    def get_text(self, index: int) -> str:
        """Return the text to show for the first line of the unit at `index`."""
        width = self._error_width if index in self._evidence else self._width
        width = max(width, self._shared_widths.get(index, 0))
        if len(self._texts[index]) <= width:
            return self._units[index][0].text
        if index not in self._clipped_texts:
            self._clipped_texts[index] = clip_among(self._texts, index, width)
        return self._clipped_texts[index]

    def measure_unit(self, index: int) -> int:
        """Return the number of characters that the unit at `index` takes when shown, without its headings."""
        lines = [line for line in self._units[index] if line.is_shown]
        size = sum(len(line.text) + 1 + (len(line.note) + 3 if line.note else 0) for line in lines)
        return size - len(lines[0].text) + len(self.get_text(index))


def _build_units(plan: Plan, hunk_by_line: dict[Line, Hunk]) -> list[Unit]:
    """Return the lines of `plan` in display order as units, without the merged lines."""
    units: list[Unit] = []
    previous_key: object = None
    for line in plan.get_ordered_lines():
        if line.state == MERGED:
            continue
        key: object = hunk_by_line.get(line)
        if line.state == FOLDED and (key is None or key is not previous_key):
            key = FOLDED
        if key is not None and key is previous_key:
            units[-1].append(line)
        else:
            units.append([line])
        previous_key = key
    return units


def _fold_gap(plan: Plan, lines: list[Line], hunk_by_line: dict[Line, Hunk]) -> None:
    """Fold `lines` under one label, which says so if they include changes of a diff."""
    label = OVER_BUDGET
    if hunk_by_line:
        label = format_gap_label([hunk_by_line[line].path for line in lines if line in hunk_by_line])
    plan.fold(lines, label, in_place=True)
