"""Merges the entries in a runner's lists of failing tests into the tests' reports, so that each name is shown once.

____ TestCart.test_total ____                               the title of a report
FAILED tests/test_cart.py::TestCart::test_total - asse...   an entry, which adds the file
"""

from itertools import takewhile

from cgsh.actions.failures.body import get_file_name
from cgsh.actions.failures.options import Options
from cgsh.actions.failures.reports import DEFAULT_VERDICT, Report
from cgsh.engine.line import OPEN, Line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_DUPLICATE_MESSAGE_LABEL = "messages given twice"


def parse_entries(lines: list[Line], reports: list[Report], options: Options) -> list[Report]:
    """Return one entry for each test that `lines` list outside `reports`, in the order of the last list.

    Indented lines below an entry continue its message.
    """
    if not options.entry:
        return []
    report_lines = {line for report in reports for line in (report.title, *report.body)}
    candidates = [line for line in lines if line.state == OPEN and line not in report_lines]
    matches = options.entry.scan(candidates)
    entries: dict[tuple[str, ...], Report] = {}
    for index, line in enumerate(candidates):
        if line not in matches:
            continue
        entry = Report(line, [], matches[line].groupdict(""))
        if entry.message:
            next_lines = map(candidates.__getitem__, range(index + 1, len(candidates)))
            entry.body = list(takewhile(lambda other: other.text.startswith(" ") and other not in matches, next_lines))
        key = (entry.verdict, entry.file, entry.suite, entry.name, entry.line, entry.selector)
        if earlier_entry := entries.pop(key, None):
            entry.absorb_report(earlier_entry, "")
        entries[key] = entry
    return list(entries.values())


def merge_entries(
    reports: list[Report], entries: list[Report], separator: str, get_file_names: Callable[[Report], list[str]]
) -> list[Report]:
    """Merge each of `entries` into its report, and return the entries that have no report.

    `get_file_names` returns the file names in the stack frames of a report.
    """
    entries_by_name = _group_by_name(entries, separator)
    reports_by_name = _group_by_name(reports, separator)
    unnamed_reports = reports_by_name.pop("", [])
    report_by_entry: dict[Report, Report] = {}
    for name, named_reports in reports_by_name.items():
        report_by_entry.update(_pair_same_name(named_reports, entries_by_name.get(name, []), get_file_names))
    unpaired_entries = [entry for entry in entries if entry not in report_by_entry]
    unnamed_reports, unpaired_entries = _align_order(unnamed_reports, unpaired_entries)
    pairs = dict(zip(reversed(unpaired_entries), reversed(unnamed_reports), strict=False))
    if len(pairs) == len(unnamed_reports) and all(_has_entry_message(report, entry) for entry, report in pairs.items()):
        report_by_entry.update(pairs)
    for entry, report in report_by_entry.items():
        _merge_entry(report, entry)
    return [entry for entry in entries if entry not in report_by_entry]


def identify_partial_report(
    partial_report: Report, entries: list[Report], unreported_entries: list[Report], file_names: list[str]
) -> bool:
    """Merge into `partial_report` the last entry before the entries that have a report. Return whether that succeeded.

    Not every runner lists entries in report order, so the entry's file must be in `file_names` or its message must be
    in `partial_report`. On success, remove the entry from `unreported_entries`.
    """
    unreported = set(unreported_entries)
    leading_entries = list(
        takewhile(lambda entry: entry in unreported and entry.verdict == entries[0].verdict, entries)
    )
    if not leading_entries:
        return False
    entry = leading_entries[-1]
    has_file = get_file_name(entry.file) in file_names
    if not has_file and not (entry.message and _has_entry_message(partial_report, entry)):
        return False
    unreported_entries.remove(entry)
    _merge_entry(partial_report, entry)
    partial_report.title = entry.title
    return True


def _has_entry_message(report: Report, entry: Report) -> bool:
    """Return whether `report` contains the message of `entry`, which the runner may have truncated."""
    message_prefix = entry.message.removesuffix("...")
    return any(message_prefix in line.text for line in (report.title, *report.body))


def _group_by_name(reports: list[Report], separator: str) -> dict[str, list[Report]]:
    """Group `reports` by full name, with `separator` normalised to a dot."""
    groups: dict[str, list[Report]] = {}
    for report in reports:
        groups.setdefault(report.get_full_name(separator).replace(separator, "."), []).append(report)
    return groups


def _pair_same_name(
    reports: list[Report], entries: list[Report], get_file_names: Callable[[Report], list[str]]
) -> dict[Report, Report]:
    """Map `entries` to `reports`, all of which have the same test name.

    Pair by file if possible, and otherwise by order.
    """
    reports, entries = _align_order(reports, entries)
    entries_by_file: dict[str, list[Report]] = {}
    for entry in entries:
        entries_by_file.setdefault(get_file_name(entry.file), []).append(entry)
    pairs, unpaired_reports = {}, []
    for report in reversed(reports):
        candidates = next(filter(None, map(entries_by_file.get, get_file_names(report))), None)
        if candidates:
            pairs[_pop_matching_entry(candidates, report)] = report
        else:
            unpaired_reports.append(report)
    unpaired_entries = [entry for entry in entries if entry not in pairs]
    for report in unpaired_reports[: len(unpaired_entries)]:
        pairs[_pop_matching_entry(unpaired_entries, report)] = report
    return pairs


def _align_order(reports: list[Report], entries: list[Report]) -> tuple[list[Report], list[Report]]:
    """Return `reports` and `entries` in an order in which their last elements correspond.

    A runner prints both in the same order, but `head` or `tail` may have cut one of the two. If the one that is printed
    later is shorter, its end is missing, so both are reversed.
    """
    if len(entries) + len(reports) <= 2 or not reports:
        return reports, entries
    first_numbers = {entry: min(line.number for line in (entry.title, *entry.absorbed_lines)) for entry in entries}
    is_end_missing = len(entries) < len(reports)
    if all(number < reports[0].title.number for number in first_numbers.values()):
        entries = sorted(entries, key=first_numbers.__getitem__)
        is_end_missing = len(reports) < len(entries)
    if is_end_missing:
        return reports[::-1], entries[::-1]
    return reports, entries


def _pop_matching_entry(entries: list[Report], report: Report) -> Report:
    """Remove and return the last of `entries` with the verdict of `report`, or the last entry if there is none.

    The verdict matters because one test may both fail and have an error in its teardown.
    """
    verdict = report.verdict or DEFAULT_VERDICT
    indexes = (index for index in reversed(range(len(entries))) if verdict.startswith(entries[index].verdict))
    return entries.pop(next(indexes, -1))


def _merge_entry(report: Report, entry: Report) -> None:
    if report.line and entry.file and get_file_name(report.file) != get_file_name(entry.file):
        report.raise_location, report.line = f"{report.file}:{report.line}", ""
    report.file, report.suite, report.name = entry.file or report.file, entry.suite, entry.name
    report.is_listed, report.selector, report.line = True, entry.selector, report.line or entry.line
    report.verdict, report.message = report.verdict or entry.verdict, report.message or entry.message
    report.absorbed_lines.update({**entry.absorbed_lines, entry.title: ""})
    if entry.body:
        report_text = "\n".join(line.text for line in report.body)
        report.absorbed_lines.update(
            (line, _DUPLICATE_MESSAGE_LABEL) for line in entry.body if line.text.strip() in report_text
        )
