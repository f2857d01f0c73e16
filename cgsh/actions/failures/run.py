"""Builds the failures of one test run from its reports and list entries."""

from itertools import takewhile

from cgsh.actions.failures.body import DETAIL, LIBRARY, MARKED, MESSAGE, OUTPUT, REPEATED, SOURCE, Body, PatternMatches
from cgsh.actions.failures.entries import identify_partial_report, merge_entries, parse_entries
from cgsh.actions.failures.excerpts import strip_gutter
from cgsh.actions.failures.failure import Failure
from cgsh.actions.failures.options import Options
from cgsh.actions.failures.reports import Report
from cgsh.engine.items import CAUSE
from cgsh.engine.line import OPEN, Line
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule


def parse_run(
    plan: Plan, lines: list[Line], reports: list[Report], partial_report: Report | None, rule: Rule, options: Options
) -> list[Failure]:
    """Return the failures of the test run that consists of `lines` and contains `reports`.

    `partial_report` is the report without a title at the start of truncated output, if there is one.
    """
    separator = options.separator or " "
    entries = parse_entries(lines, reports, options)
    matches = PatternMatches([line for report in (*reports, *entries) for line in report.body], options)
    for report in reports:
        report.truncate_after_trace(matches.locations)
    bodies = {report: Body(report.body, matches) for report in (*reports, *entries)}
    unreported_entries = merge_entries(
        [report for report in reports if report is not partial_report],
        entries,
        separator,
        lambda report: bodies[report].get_frame_file_names(),
    )
    if partial_report and partial_report in bodies:
        partial_body = bodies[partial_report]
        if not identify_partial_report(
            partial_report, entries, unreported_entries, partial_body.get_frame_file_names()
        ):
            reports.remove(partial_report)
            if rule.preset != "lossless":
                _fold_trace_details(plan, partial_body)
    reports = [report for report in reports if _is_failure_report(report, matches, options)]
    reports = _absorb_suite_reports([*reports, *unreported_entries], bodies, separator)
    failures = [Failure(report, bodies[report.shared_report or report], options) for report in reports]
    _link_shared_causes(failures, options)
    for failure in failures:
        if failure.report is partial_report:  # the start of the report is missing, so it cannot be shown whole
            failure.max_detail_level = CAUSE
    _set_segment_indexes(failures, lines, options)
    return failures


def _set_segment_indexes(failures: list[Failure], lines: list[Line], options: Options) -> None:
    """Set each failure's `segment_index` to the number of preceding `lines` that belong to no failure or heading."""
    failure_lines = {line for failure in failures for line in failure.lines}
    other_lines = [line for line in lines if line not in failure_lines and line.is_shown and line.text.strip()]
    headings = options.under.scan(other_lines)
    sort_keys = sorted([line.sort_key for line in other_lines if line not in headings])
    preceding_count = 0
    for failure in sorted(failures, key=lambda failure: failure.sort_key):
        while preceding_count < len(sort_keys) and sort_keys[preceding_count] <= failure.sort_key:
            preceding_count += 1
        failure.segment_index = preceding_count


def _is_failure_report(report: Report, matches: PatternMatches, options: Options) -> bool:
    """Return whether `report` describes a failure, rather than being text that resembles a title.

    If the runner lists its failures, a real report has an entry, a location or an error message.
    """
    if options.entry and not report.is_listed and not report.message:
        lines_before_output = takewhile(lambda line: line not in matches.outputs, report.body)
        return any(line in matches.locations or line in matches.messages for line in lines_before_output)
    return bool(report.name) or any(line.text.strip() for line in report.body)


def _fold_trace_details(plan: Plan, body: Body) -> None:
    """Fold the source listings, traceback details and library frames of `body`, except the test's parameters."""
    for kind in (SOURCE, DETAIL, LIBRARY):
        lines = [line for line in body.get_lines(kind) if line.state == OPEN and line not in body.matches.parameters]
        plan.fold(lines, kind)


def _absorb_suite_reports(reports: list[Report], bodies: dict[Report, Body], separator: str) -> list[Report]:
    """Return `reports` without the suites that failed only because their tests did. One such test absorbs each."""
    member_by_suite: dict[str, Report] = {}
    for report in reports:
        if report.suite:
            components = report.get_full_name(separator).split(separator)
            member_by_suite.update((separator.join(components[:end]), report) for end in range(1, len(components)))
    absorbed_reports = set()
    for report in sorted(reports, key=lambda report: len(report.get_full_name(separator))):
        member = member_by_suite.get(report.get_full_name(separator))
        if member and not (report.shared_report or report.message or bodies[report].get_lines(MESSAGE, OUTPUT)):
            member.absorb_report(report, "")
            absorbed_reports.add(report)
    return [report for report in reports if report not in absorbed_reports]


def _link_shared_causes(failures: list[Failure], options: Options) -> None:
    """Link each of `failures` to the first failure with the same message.

    A failure that differs from an earlier one only in its name and line number has no details to show.
    """
    first_by_cause: dict[tuple[str, ...], Failure] = {}
    seen_details: set[tuple[str, ...]] = set()
    for failure in failures:
        body = failure.body
        message_texts = map(body.get_message_text, body.get_lines(MESSAGE))
        cause = tuple(options.ignore.substitute(lambda _: "", text) for text in message_texts)
        if not cause or failure.report.shared_report:
            continue
        first = first_by_cause.setdefault(cause, failure)
        if first is not failure:
            failure.first_with_same_cause = first
            failure.lines.update(dict.fromkeys(body.get_lines(MESSAGE, MARKED), REPEATED))
        details = (
            *cause,
            failure.raise_location,
            *(strip_gutter(body.texts[line]) for line in body.get_lines(MARKED)),
            *(body.texts[line] for line in body.get_lines(OUTPUT)),
        )
        if details in seen_details and not (failure.is_verbatim or failure.kept_lines or failure.hidden_parameters):
            failure.has_details = False
        seen_details.add(details)
