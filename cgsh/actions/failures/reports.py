"""Finds the report of each failing test, and reads the test's name from the title and the surrounding lines."""

from itertools import pairwise

from cgsh.actions.failures.options import Options
from cgsh.engine.line import OPEN, Line
from cgsh.engine.rule import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Container

DEFAULT_VERDICT = "FAILED"
_EARLIER_ATTEMPT_LABEL = "earlier attempts"
_DUPLICATE_REPORT_LABEL = "reports given twice"


class Report:
    """The lines that a runner prints about one failure, or one entry in its list of failures."""

    def __init__(self, title: Line, body: list[Line], groups: dict[str, str]) -> None:
        self.title = title  # the row with the test's name replaces this line
        self.body = body
        self.sort_key = title.sort_key
        self.raise_location = ""  # set if the title gives a location outside the test's file
        self.verdict, self.file, self.line, self.suite, self.name = (
            groups.get(key, "") for key in ("verdict", "file", "line", "suite", "name")
        )
        if case := groups.get("case", "").strip():
            self.name += f" {case}"
        self.selector = groups.get("selector", "")  # the runner's argument for this one test
        self.is_listed = False  # an entry confirms that the test failed
        self.message = groups.get("message", "")  # used if the body has no message
        self.name_lines: list[Line] = []
        self.heading_lines: list[Line] = []  # the `under` headings that gave the file and the suite
        self.absorbed_lines: dict[Line, str] = {}  # other lines that this report replaces, with their marker labels
        self.shared_report: Report | None = None  # the report whose body this report shares

    def get_full_name(self, separator: str) -> str:
        if self.suite:
            return f"{self.suite}{separator}{self.name}"
        return self.name

    def truncate_after_trace(self, locations: Container[Line]) -> None:
        """End the body at the first unindented line below an indented title and stack trace.

        Such a line is unrelated text, such as the output of the next program.
        """
        if not self.title.text.startswith("  "):
            return
        has_trace = False
        for index, line in enumerate(self.body):
            if line in locations:
                has_trace = line.text.startswith("    ")
            elif has_trace and line.text[:1].strip():
                del self.body[index:]
                return

    def absorb_report(self, other: Report, label: str) -> None:
        """Make this report replace all lines of `other`, which are folded with `label`."""
        self.absorbed_lines.update(other.absorbed_lines)
        self.heading_lines += other.heading_lines
        self.absorbed_lines.update(dict.fromkeys([other.title, *other.name_lines, *other.body], label))


def find_reports(lines: list[Line], regions: list[list[Line]], rule: Rule, options: Options) -> list[Report]:
    """Return a report for each of the `regions` of `rule`, except those whose title an earlier rule has handled."""
    titles = rule.scope.from_.scan([region[0] for region in regions])
    if options.title_last:
        regions = _find_regions_above_titles(lines, titles, rule.scope.until.scan(lines))
    reports = []
    for title, *body in regions:
        if title.state == OPEN:
            groups = titles[title].groupdict("") if title in titles else {}
            reports.append(Report(title, _select_body_lines(body, title), groups))
    if options.name:
        _parse_name_lines(reports, options)
    if options.nested:
        _reassign_parent_lines(reports)
    if options.under:
        _apply_headings(lines, reports, options)
    if options.aside:
        _attach_preceding_output(lines, reports, {*titles, *rule.scope.until.scan(lines)}, options)
    if options.stacked:
        for next_report, report in pairwise(reversed(reports)):
            if not report.body and report.title.number + 1 == next_report.title.number:
                report.shared_report = next_report.shared_report or next_report
    if options.retried:
        reports = _merge_attempts(reports, options)
    if options.reprinted:
        return _deduplicate_reports(reports)
    return reports


def _select_body_lines(lines: list[Line], title: Line) -> list[Line]:
    """Return the `lines` that are shown and have the same headers as `title`."""
    headers = title.headers
    return [line for line in lines if line.is_shown and line.headers == headers]


def _find_regions_above_titles(
    lines: list[Line], titles: Container[Line], terminators: Container[Line]
) -> list[list[Line]]:
    """Return a region for each of `titles`: the title, then the lines since the previous title or terminator."""
    boundaries = [-1, *(index for index, line in enumerate(lines) if line in titles or line in terminators)]
    return [[lines[end], *lines[start + 1 : end]] for start, end in pairwise(boundaries) if lines[end] in titles]


def _parse_name_lines(reports: list[Report], options: Options) -> None:
    """Move the leading body lines that match the `name` key to each report's `name_lines`, and update its name."""
    for report in reports:
        while report.body and (match := options.name.search(report.body[0].text)):
            report.name_lines.append(report.body.pop(0))
            groups = match.groupdict("")
            if groups.get("name"):
                report.suite = groups.get("suite") or report.get_full_name(options.separator or " ")
                report.name, report.file, report.line = groups["name"], groups.get("file", ""), groups.get("line", "")


def _reassign_parent_lines(reports: list[Report]) -> None:
    """Move a nested report's lines to the enclosing report, from the first line indented no deeper than its title."""
    stack: list[Report] = []
    for report in reports:
        stack = [*(parent for parent in stack if parent.title.indent < report.title.indent), report]
        lines, report.body = report.body, []
        for line in lines:
            while len(stack) > 1 and 0 < line.indent <= stack[-1].title.indent and line.text.strip():
                stack.pop()
            stack[-1].body.append(line)


def _apply_headings(lines: list[Line], reports: list[Report], options: Options) -> None:
    """Set the file, line and suite of each report from the `under` headings above its title."""
    headings, report_by_title = options.under.scan(lines), {report.title: report for report in reports}
    file_match: re.Match[str] | None = None
    pending_heading: Line | None = None  # a file heading that no report has absorbed yet
    suite_stack: list[tuple[Line, str]] = []  # each heading, with its suite
    file_headings: list[Line] = []  # the line of `file_match`
    for line in [line for line in lines if line in headings or line in report_by_title]:
        while suite_stack and suite_stack[-1][0].indent >= line.indent:
            suite_stack.pop()
        if report := report_by_title.get(line):
            report.suite = report.suite or (options.separator or " ").join(name for _, name in suite_stack)
            report.heading_lines += [heading for heading, _ in suite_stack]
            if file_match:
                report.heading_lines += file_headings
                report.file, report.line = file_match["file"], file_match.groupdict("").get("line", "")
                if pending_heading and pending_heading.is_shown:
                    report.absorbed_lines[pending_heading] = ""
                pending_heading = None
                if report.line:  # a heading with a line number applies to one report only
                    file_match = None
        elif "file" in headings[line].re.groupindex:
            file_match, pending_heading, file_headings = headings[line], line, [line]
        else:
            suite_stack.append((line, headings[line].groupdict("").get("suite", "")))


def _attach_preceding_output(
    lines: list[Line], reports: list[Report], terminators: set[Line], options: Options
) -> None:
    """Prepend the output below each `aside` line to the next report with the same name in the same run.

    The output ends at the next `aside` line, `end` line or one of `terminators`.
    """
    output_starts, run_ends = options.aside.scan(lines), options.end.scan(lines)
    report_by_title = {report.title: report for report in reports}
    boundaries = [
        index for index, line in enumerate(lines) if line in output_starts or line in terminators or line in run_ends
    ]
    next_report_by_name: dict[str, Report] = {}
    for start, end in reversed(list(pairwise([*boundaries, len(lines)]))):
        line = lines[start]
        if line in run_ends:
            next_report_by_name = {}
        elif line in report_by_title:
            next_report_by_name[report_by_title[line].get_full_name(options.separator or " ")] = report_by_title[line]
        elif line in output_starts and line.state == OPEN:
            report = next_report_by_name.get(output_starts[line]["name"])
            if report:
                report.body[:0] = _select_body_lines(lines[start + 1 : end], report.title)
                report.absorbed_lines[line] = ""


def _merge_attempts(reports: list[Report], options: Options) -> list[Report]:
    """Return `reports` without those that a later report of the same test repeats. The later one absorbs them."""
    last_by_content: dict[tuple[str, ...], Report] = {}
    for report in reports:
        texts = (options.ignore.substitute(lambda _: "", line.text) for line in report.body)
        content = (*report.title.headers, report.suite, report.name, *texts)
        if earlier_report := last_by_content.pop(content, None):
            report.absorb_report(earlier_report, _EARLIER_ATTEMPT_LABEL)
        last_by_content[content] = report
    return list(last_by_content.values())


def _deduplicate_reports(reports: list[Report]) -> list[Report]:
    """Return `reports` without the earlier copies of reprinted reports. The later copy absorbs the earlier one.

    Possibly only the later copy names the file, and only the earlier copy names the suite. The earlier
    copy may also be a title alone.
    """
    copies_by_key: dict[tuple[str, ...], list[Report]] = {}
    absorbed_reports: set[Report] = set()
    for report in reports:
        texts = filter(None, (line.text.strip() for line in (report.title, *report.body)))
        content = (*report.title.headers, *texts)
        copies = copies_by_key.setdefault((report.file, *content), [])
        title_key = ("", *report.title.headers, report.title.text.strip())
        earlier_copies = copies or copies_by_key.get(("", *content)) or copies_by_key.get(title_key)
        if earlier_copies and report.body:
            earlier_copy = earlier_copies.pop(0)
            report.suite = report.suite or earlier_copy.suite
            report.absorb_report(earlier_copy, _DUPLICATE_REPORT_LABEL)
            absorbed_reports.add(earlier_copy)
        copies.append(report)
    return [report for report in reports if report not in absorbed_reports]
