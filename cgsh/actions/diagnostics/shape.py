"""Shows the location, message and suggested fix of each compiler or linter diagnostic, errors first. A repeated path or
message is shown once.

One output has one layout: by file or by message, whichever is shorter, and by file if the sizes are close.

    shop/order.py                                 error: Missing return statement [return]
      3: error: Name "rate" is not defined          shop/{cart.py:12, 40; tax.py:7}
      9, 15: error: Missing return statement      error: Name "rate" is not defined
                                                    shop/order.py:3

Details are indented below the locations that they refer to. If grouping would save little, the tool's own layout is
kept. No diagnostic moves across a line that the rule does not recognise.
"""

from itertools import groupby
from operator import attrgetter

from cgsh.actions.diagnostics.batches import build_batches
from cgsh.actions.diagnostics.details import ADDED_WORDS, extract_details
from cgsh.actions.diagnostics.diagnostic import Diagnostic, Options
from cgsh.actions.diagnostics.kinds import OTHER_KINDS, classify_messages
from cgsh.actions.diagnostics.layout import Layout, is_worth_grouping
from cgsh.actions.diagnostics.locations import find_root_directory
from cgsh.actions.diagnostics.parser import DiagnosticParser
from cgsh.actions.diagnostics.rows import RowFormatter
from cgsh.engine import levels
from cgsh.engine.items import ItemList
from cgsh.engine.line import OPEN, SHOWN, Line
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import Match

LOSSLESS = True  # under the `lossless` preset, every code frame and column is kept

_MAX_RUNS_PER_FILE = 3  # on average, where a run is consecutive diagnostics with one path


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    starts = rule.find_matches(plan, options.start)
    if not starts:
        return
    item_lists = []
    for region in rule.find_regions(plan):
        for _, group in groupby([line for line in region if line.state in SHOWN], attrgetter("headers")):
            lines = list(group)
            if starts.keys().isdisjoint(lines):
                continue
            if item_list := _build_item_list(lines, starts, rule, options):
                item_lists.append(item_list)
    if item_lists:
        levels.show_items(plan, rule, item_lists)
        # Otherwise later rules would treat diagnostics that differ only in numbers as repeats.
        plan.keep([line for item_list in item_lists for line in item_list.sort_keys if line.state == OPEN])


def _build_item_list(
    lines: list[Line], starts: dict[Line, Match[str]], rule: Rule, options: Options
) -> ItemList | None:
    """Return the diagnostics in `lines` as an item list, or None if `lines` hold no diagnostics."""
    parser = DiagnosticParser(lines, starts, options)
    diagnostics = parser.parse_diagnostics()
    if not diagnostics or (options.unless_log and _is_log(diagnostics)):
        return None
    run_anchors: set[tuple[int, ...]] = set()
    if rule.context.has_several_runs or (rule.context.is_loop and rule.context.has_several_inputs):
        run_anchors = _separate_runs(diagnostics)
    kind_by_message = classify_messages(list(dict.fromkeys([diagnostic.message for diagnostic in diagnostics])))
    labels = extract_details(diagnostics, parser, kind_by_message)
    batches = build_batches(diagnostics, kind_by_message, labels, options.error)
    root = find_root_directory(diagnostics, rule.args)
    keep_columns = rule.preset == "lossless"
    is_grouped = parser.has_headings or is_worth_grouping(diagnostics, root)
    layout = Layout(batches, RowFormatter(lines, labels), root, keep_columns, is_grouped, run_anchors)
    if is_grouped:
        change_label = "grouped"
        if diagnostics[0].column and not keep_columns:
            change_label = "grouped without columns"
        if root:
            change_label += ", paths start at the folder above them"
    elif layout.is_reordered:
        change_label = "errors first"
    else:
        change_label = "code frames cut"
    return ItemList(batches, layout.build_rows, change_label, (*ADDED_WORDS, OTHER_KINDS))


def _separate_runs(diagnostics: list[Diagnostic]) -> set[tuple[int, ...]]:
    """Give a new anchor to the `diagnostics` of each further run of a tool that prints no total, and return those.

    A run reports one file after another, so a new run starts where a file or a location comes up again.
    """
    seen_paths: set[str] = set()
    seen_locations: set[tuple[str, ...]] = set()
    previous = diagnostics[0]
    parsed_anchors = {diagnostic.anchor for diagnostic in diagnostics}
    parsed_anchor = anchor = previous.anchor
    for diagnostic in diagnostics:
        location = (diagnostic.path, diagnostic.line, diagnostic.column, diagnostic.message)
        is_path_repeated = diagnostic.path != previous.path and diagnostic.path in seen_paths
        is_line_earlier = diagnostic.path == previous.path and len(seen_paths) == 1 and _is_above(diagnostic, previous)
        if diagnostic.anchor != parsed_anchor or is_path_repeated or is_line_earlier or location in seen_locations:
            parsed_anchor, anchor = diagnostic.anchor, (diagnostic.lead_lines or diagnostic.head)[0].sort_key
            seen_paths, seen_locations = set(), set()
        diagnostic.anchor, previous = anchor, diagnostic
        seen_paths.add(diagnostic.path)
        seen_locations.add(location)
    return {diagnostic.anchor for diagnostic in diagnostics} - parsed_anchors


def _is_above(diagnostic: Diagnostic, other: Diagnostic) -> bool:
    """Return whether `diagnostic` has a lower line number than `other`. Both are strings of digits."""
    return (len(diagnostic.line), diagnostic.line) < (len(other.line), other.line)


def _is_log(diagnostics: list[Diagnostic]) -> bool:
    """Return whether `diagnostics` look like log messages.

    A log repeats locations, or alternates between files as events occur. A checker reports one file after another.
    """
    paths = [diagnostic.path for diagnostic in diagnostics]
    if len(list(groupby(paths))) > max(len(paths) // 2, _MAX_RUNS_PER_FILE * len(set(paths))):
        return True
    locations = {(diagnostic.path, diagnostic.line, diagnostic.column) for diagnostic in diagnostics}
    return 2 * len(locations) <= len(diagnostics)
