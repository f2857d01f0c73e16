"""Finds failing tests, and the files of diagnostics and searches, by applying the filters to lines of an original."""

from collections.abc import Collection, Iterator
from itertools import pairwise

from cgsh.actions.diagnostics.batches import Batch
from cgsh.actions.failures.failure import Failure
from cgsh.engine.call import Call
from cgsh.engine.filters import Catalogue
from cgsh.engine.line import MERGED, Line, encode_text
from cgsh.engine.plan import Plan
from cgsh.engine.selection import FilterError, Selection
from cgsh.engine.settings import Settings
from cgsh.filtering.segments import filter_parts
from cgsh.recall.blocks import merge_ranges
from cgsh.recall.name_query import Section

_OPENING_LINES = 100
_OTHER_TESTS_LABELS = ("passing", "progress")


def find_plan_sections(call: Call, lines: list[Line], catalogue: Catalogue, settings: Settings) -> Iterator[Section]:
    """Yield the sections of each item in `lines`, which are some or all of the output of `call`."""
    opening = encode_text("".join(line.source + line.end for line in lines[:_OPENING_LINES]))
    plan = Plan(lines)
    try:
        selection = Selection(call.get_parsed_command(), catalogue, settings.disabled_filters, opening)
        filter_parts(plan, call, selection, settings)
    except FilterError as error:
        settings = settings.copy_with_preset(settings.preset)
        settings.disabled_filters = {*settings.disabled_filters, error.name}
        fresh_lines = [Line(line.number, line.source, line.end) for line in lines]
        yield from find_plan_sections(call, fresh_lines, catalogue, settings)
        return
    items = [item for item_list in plan.item_lists for item in item_list.items]
    owned_lines = {line for item in items for line in item.lines}
    hidden_lines = {line.number: line for line in lines if not line.is_shown and line not in owned_lines}
    for item in items:
        if isinstance(item, Batch):
            for diagnostic in item.diagnostics:
                numbers = [line.number for line in (*diagnostic.lead_lines, *diagnostic.head, *diagnostic.body)]
                yield from _build_sections(diagnostic.path, _fill_gaps(numbers, hidden_lines), is_file=True)
        elif item.name:
            numbers = [line.number for line in item.lines]
            if isinstance(item, Failure):
                report = item.report.shared_report or item.report
                numbers += _fill_gaps([line.number for line in (report.title, *report.body)], hidden_lines)
            yield from _build_sections(item.name, numbers, is_file=False)
    for path, file_lines, _ in plan.search_files:
        yield from _build_sections(path, [line.number for line in file_lines], is_file=True)


def _fill_gaps(numbers: list[int], hidden_lines: dict[int, Line]) -> list[int]:
    """Return `numbers`, and those of the `hidden_lines` among them that a rule folded before the item was parsed."""
    filled_numbers = sorted(numbers)
    for start, stop in pairwise(sorted(numbers)):
        gap = range(start + 1, stop)
        if all(n in hidden_lines and not hidden_lines[n].label.startswith(_OTHER_TESTS_LABELS) for n in gap):
            filled_numbers += gap
    next_number = max(numbers) + 1
    while next_number in hidden_lines and hidden_lines[next_number].state == MERGED:
        filled_numbers.append(next_number)
        next_number += 1
    return filled_numbers


def _build_sections(name: str, numbers: Collection[int], is_file: bool) -> list[Section]:
    return [Section(name, lines, is_file) for lines in merge_ranges([(number, number) for number in numbers])]
