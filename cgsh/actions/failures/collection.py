"""Adds one list of failures to the plan for each test run in the output."""

from cgsh.actions.failures.inner_runs import find_inner_lines, find_outer_regions
from cgsh.actions.failures.layout import ADDED_WORDS, Layout
from cgsh.actions.failures.options import Options
from cgsh.actions.failures.reports import Report, find_reports
from cgsh.actions.failures.run import parse_run
from cgsh.engine import levels
from cgsh.engine.items import ItemList
from cgsh.engine.line import OPEN, Line
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

_MAX_UNGROUPED_NAMES = 3  # up to this many failures of one line each are clearest as printed


def list_failures(plan: Plan, regions: list[list[Line]], rule: Rule, options: Options) -> None:
    """Parse the failures in `regions` and in the runner's lists, and lay them out in `plan`."""
    lines = plan.get_unmerged_lines()
    if options.inner_run and (inner_lines := find_inner_lines(lines, options)):
        regions = find_outer_regions(lines, inner_lines, rule)
        lines = [line for line in lines if line not in inner_lines]
    reports = find_reports(lines, regions, rule, options)
    # Skip a report that already contains items, such as compiler errors in a file that the runner could not load.
    item_lines = {line for item_list in plan.item_lists for line in item_list.sort_keys}
    if item_lines:
        reports = [report for report in reports if item_lines.isdisjoint(report.body)]
    partial_report = None
    if options.entry or any(report.name for report in reports):
        partial_report = _find_partial_report(lines, regions, rule, options)
    if partial_report:
        reports = [partial_report, *reports]
    hunk_lines = {line for hunk in plan.hunks for line in hunk.lines}
    item_lists = []
    for run_lines, run_reports in _split_into_runs(lines, reports, options):
        failures = parse_run(plan, run_lines, run_reports, partial_report, rule, options)
        if len(failures) > _MAX_UNGROUPED_NAMES or any(len(failure.lines) > 1 for failure in failures):
            for failure in failures:  # hunk lines are in the state `KEPT` although no rule asked to keep them
                failure.is_kept = not failure.kept_lines <= hunk_lines
            layout = Layout(failures, options, max(rule.get_cap("list"), 1), hunk_lines)
            item_list = ItemList(failures, layout.build_rows, "grouped", ADDED_WORDS)
            item_lists.append(item_list)
            if rule.preset != "lossless":
                titles = {failure.report.title for failure in failures if failure.is_verbatim}
                plan.keep(line for line in item_list.sort_keys if line not in titles)
    levels.show_items(plan, rule, item_lists)


def _find_partial_report(lines: list[Line], regions: list[list[Line]], rule: Rule, options: Options) -> Report | None:
    """Return the report without a title at the start of truncated output, such as that of `| tail`, or None."""
    if not rule.context.is_truncated or options.title_last or options.aside:
        return None
    if not rule.context.is_single_program and rule.attribution.filter_name != rule.context.first_filter_name:
        return None  # the first lines may be another program's
    if regions:
        lines = lines[: lines.index(regions[0][0])]
    terminators = {*rule.scope.until.scan(lines), *options.under.scan(lines), *options.entry.scan(lines)}
    end = next((index for index, line in enumerate(lines) if line in terminators), len(lines))
    body = [line for line in lines[:end] if line.is_shown]
    if len(body) < 2 or body[0].state != OPEN or not options.place.matches_any(body):
        return None
    return Report(body[0], body, {})


def _split_into_runs(
    lines: list[Line], reports: list[Report], options: Options
) -> list[tuple[list[Line], list[Report]]]:
    """Return the shown lines and the reports of each test run. Lines under different headers are different runs."""
    run_ends, report_by_title = options.end.scan(lines), {report.title: report for report in reports}
    test_runs: dict[tuple[object, ...], tuple[list[Line], list[Report]]] = {}
    run_index = 0
    for line in lines:
        if line.is_shown:
            run_lines, run_reports = test_runs.setdefault((run_index, line.headers), ([], []))
            run_lines.append(line)
            if line in report_by_title:
                run_reports.append(report_by_title[line])
        if line in run_ends:
            run_index += 1
    return list(test_runs.values())
