"""Filters the output of each part of a command separately. Explicitly requested output stays exact."""

from cgsh.engine.call import Call
from cgsh.engine.line import Line
from cgsh.engine.plan import Plan
from cgsh.engine.segmentation.segments import Segment, create_single_segment, find_segments
from cgsh.engine.selection import Selection
from cgsh.engine.settings import Settings
from cgsh.filtering.executor import RuleExecutor
from cgsh.shell.part import QUIET, REQUESTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.filtering.ci_logs import CiLog


class AppliedFilters:
    """The segments of an output, and the filters that were applied to them."""

    def __init__(self, segments: list[Segment], executors: list[RuleExecutor]) -> None:
        self.segments = segments
        self.filter_matches = [match for executor in executors for match in executor.applied_matches]
        # This set also has the filters that were included with `use`.
        self.filter_names = {name for executor in executors for name in executor.used_filter_names}


def filter_parts(
    plan: Plan, call: Call, selection: Selection, settings: Settings, ci_log: CiLog | None = None
) -> AppliedFilters:
    """Split the lines of `plan` into segments, and apply each segment's filters, or those that `ci_log` allows."""
    if call.first_line == 1:
        segments = find_segments(plan.lines, selection, call)
    else:
        segments = [create_single_segment(plan.lines, selection)]
    plan.change_log.part_starts = [segment.lines[0].number for segment in segments if segment.lines]
    sections = [plan.create_section(segment.lines) for segment in segments]
    executors = []
    for index, (segment, section) in enumerate(zip(segments, sections, strict=True)):
        if segment.kind == REQUESTED:
            section.mark_exact()
        elif segment.kind != QUIET:
            if index and any(line.source.startswith("@@ -") for line in segments[index - 1].lines):
                section.keep(_find_hunk_continuation(segment.lines))
            executor = RuleExecutor(section, selection, settings, call.exit_code, segment)
            if ci_log:
                ci_log.filter_segment(executor)
            else:
                executor.apply_filters()
            executors.append(executor)
    plan.join_sections(sections)
    if pending_headings := plan.change_log.pending_headings:
        item_lines = {line for item_list in plan.item_lists for line in item_list.sort_keys}
        plan.fold_empty_headings([line for line in plan.lines if line in pending_headings and line not in item_lines])
    return AppliedFilters(segments, executors)


def _find_hunk_continuation(lines: list[Line]) -> list[Line]:
    """Return the leading `lines` that may belong to a hunk that started in the previous segment."""
    for index, line in enumerate(lines):
        if line.text[:1] not in " +-\\":
            return lines[:index]
    return lines
