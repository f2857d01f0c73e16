"""Lays out the failures of one test run at their levels of detail.

    FAILED in tests/test_cart.py: TestCart::
     test_total:14 assert 90 == 100
       > assert cart.total() == 100
     test_add:21, test_remove:30 KeyError: 'mug' at shop/cart.py:8
     test_clear, test_copy
     [12 more]

A test id consists of the file and suite in the heading, and the test name. The number after a name is the line of that
file at which the test failed.
"""

from cgsh.actions.failures.details import DetailSelector
from cgsh.actions.failures.differences import DifferenceFinder
from cgsh.actions.failures.excerpts import should_inline_headline
from cgsh.actions.failures.failure import Failure
from cgsh.actions.failures.options import Options
from cgsh.actions.failures.reports import DEFAULT_VERDICT
from cgsh.actions.failures.rows import create_row, format_counts_by_file, format_head, format_raise_location, join_names
from cgsh.actions.failures.summary import BRIEF_HEADLINE_WIDTH
from cgsh.engine.comparisons import clip_around
from cgsh.engine.items import BRIEF, CAUSE, COUNT, LINE, NAME, TOTAL, WHOLE, Row
from cgsh.engine.line import Line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

# The words that the layout adds to the output, which the verifier must allow.
ADDED_WORDS = (DEFAULT_VERDICT, "in", "at", "via")

_DETAIL_INDENT = "   "
_MAX_PARAMETERS_WIDTH = 100
_MIN_FAILURES_FOR_SUITE_HEADING = 3  # or 2, if no other suite in the file fails; otherwise each name includes the suite


class Layout:
    """Builds the rows of `failures`.

    A verbatim trace keeps `frame_limit` locations at each end. `hunk_lines` are never indented.
    """

    def __init__(
        self, failures: list[Failure], options: Options, frame_limit: int, hunk_lines: Container[Line]
    ) -> None:
        self.failures, self.hunk_lines = failures, hunk_lines
        self.detail_selector = DetailSelector(frame_limit)
        self.difference_finder = DifferenceFinder(failures, options.ignore, hunk_lines)
        separator = options.separator or " "
        failure_counts: dict[object, int] = {}  # by (file, suite), and by file
        for failure in failures:
            for key in (failure.group, failure.file):
                failure_counts[key] = failure_counts.get(key, 0) + 1
        self.first_message_by_location = {failure.raise_location: failure.brief_text for failure in reversed(failures)}
        self.headings: dict[Failure, tuple[str, ...]] = {}
        self.names: dict[Failure, str] = {}
        for failure in failures:
            report, suite_count = failure.report, failure_counts[failure.group]
            heading = report.verdict or DEFAULT_VERDICT
            if failure.file not in ("", failure.short_name):
                heading += f" in {failure.file}"
            heading += ":"
            self.names[failure] = report.get_full_name(separator) or failure.short_name
            is_only_suite = 1 < suite_count == failure_counts[failure.file]
            if report.suite and (suite_count >= _MIN_FAILURES_FOR_SUITE_HEADING or is_only_suite):
                heading = f"{heading} {report.suite}{separator}".rstrip()
                self.names[failure] = failure.short_name
            self.headings[failure] = () if failure.is_verbatim else (heading,)

    def build_rows(self) -> list[Row]:
        """Return the rows for the current level of each failure.

        Failures share a heading only if no other line lies between them, unless the budget is tight.
        """
        is_budget_tight = any(failure.level > LINE for failure in self.failures)
        groups: dict[tuple[object, ...], list[Failure]] = {}
        for failure in self.failures:
            if failure.level < TOTAL:
                segment_index = 0 if is_budget_tight else failure.segment_index
                groups.setdefault((segment_index, self.headings[failure]), []).append(failure)
        row_groups = [self._group_by_content(group) for group in groups.values()]
        cause_numbers = self._number_causes([failures[0] for row_group in row_groups for failures in row_group])
        rows: list[Row] = []
        counted_failures: list[Failure] = []
        for group, row_group in zip(groups.values(), row_groups, strict=True):
            if group[0].file and not group[0].is_verbatim and all(failure.level == COUNT for failure in group):
                counted_failures += group
            else:
                rows += self._format_group(group, row_group, cause_numbers)
        last_sort_key = max((row.sort_key for row in rows), default=self.failures[0].sort_key)
        return rows + format_counts_by_file(counted_failures, last_sort_key)

    def _group_by_content(self, group: list[Failure]) -> list[list[Failure]]:
        """Partition the failures of `group` that show a message. Those that share a row have the same content."""
        by_content: dict[object, list[Failure]] = {}
        for failure in group:
            if self._is_detailed(failure):
                by_content[failure] = [failure]
            elif failure.level < NAME:
                signature = failure.level < BRIEF and self.difference_finder.get_signature(failure)
                by_content.setdefault((self._format_message(failure), signature), []).append(failure)
        return list(by_content.values())

    def _is_detailed(self, failure: Failure) -> bool:
        """Return whether `failure` is shown in detail, rather than as a row with the lines in which it differs.

        The cause of a failure that has only located messages is complete in the second form, without its repeats.
        """
        if failure.level > CAUSE or not failure.has_details:
            return False
        if failure.level == WHOLE or not failure.has_only_short_messages:
            return True
        remainder = self.difference_finder.get_remainder(failure)
        return not (remainder.reference and remainder.is_complete)

    def _find_reference(self, failure: Failure) -> Failure | None:
        """Return the failure that shows the message lines that `failure` omits at its level, or None."""
        if not self._is_detailed(failure) and failure.level < BRIEF:
            return self.difference_finder.get_remainder(failure).reference
        if failure.level == CAUSE and self.detail_selector.find_repeated_lines(failure):
            return failure.first_with_same_cause
        return None

    def _number_causes(self, failures: list[Failure]) -> dict[Failure, int]:
        """Return a number for each failure that one of `failures` refers to."""
        references = dict.fromkeys(filter(None, map(self._find_reference, failures)))
        return {reference: number for number, reference in enumerate(references, 1)}

    def _format_cause_note(self, failure: Failure, cause_numbers: dict[Failure, int]) -> str:
        """Return the note that numbers the cause of `failure`, or that refers to another failure's, or ""."""
        notes = []
        if failure in cause_numbers:
            notes.append(f"cause {cause_numbers[failure]}")
        if reference := self._find_reference(failure):
            get_signature = self.difference_finder.get_signature
            is_same = self._is_detailed(failure) or get_signature(failure) == get_signature(reference)
            notes.append(f"{'see' if is_same else 'otherwise like'} cause {cause_numbers[reference]}")
        return ", ".join(notes)

    def _format_group(
        self, group: list[Failure], row_group: list[list[Failure]], cause_numbers: dict[Failure, int]
    ) -> list[Row]:
        """Return the rows of `group`, whose failures share a heading. `row_group` is its partition by content."""
        rows: list[Row] = []
        for failures in row_group:
            note = self._format_cause_note(failures[0], cause_numbers)
            if self._is_detailed(failures[0]):
                rows += self._format_in_detail(failures[0], group[0].sort_key, note)
            else:
                rows += self._format_briefly(failures, _get_sort_key(group, failures[0]), note)
        last_sort_key = _get_sort_key(group, group[-1])
        rows += self._format_name_rows([failure for failure in group if failure.level == NAME], "", last_sort_key)
        counted_failures = [failure for failure in group if failure.level == COUNT]
        if counted_failures:
            note = f"{len(counted_failures)} {'more' if rows else 'not shown'}"
            rows.append(create_row(counted_failures, "", self.headings[group[0]], note, last_sort_key))
        return rows

    def _format_briefly(self, failures: list[Failure], sort_key: tuple[int, ...], note: str) -> list[Row]:
        """Return the rows that name the equal `failures` with their message, then the lines in which they differ."""
        first = next((failure for failure in failures if not failure.report.shared_report), failures[0])
        message, texts = self._format_message(first), {}
        if first.level < BRIEF:
            texts = self.difference_finder.format_remainder(first, has_locations=len(failures) == 1)
            if first.body.has_peer_errors and first.body.headline in texts:
                message = ""
            if not self.difference_finder.get_remainder(first).is_complete:
                note = ", ".join(filter(None, [note, "more lines differ"]))
        rows = self._format_name_rows(failures, message, sort_key)
        if len(failures) == 1 and not message and first.body.has_peer_errors:
            rows[0].text = format_head(first, self._format_name(first, has_line=False), "")
        rows[-1].note = note
        return rows + self._indent_rows(first, texts, sort_key)

    def _indent_rows(self, failure: Failure, texts: dict[Line, str], sort_key: tuple[int, ...]) -> list[Row]:
        """Return a row for each of `texts`, to go below the name of `failure`."""
        rows = []
        for line, text in texts.items():
            if line in self.hunk_lines:
                text = failure.body.texts[line]
            elif text:
                text = _DETAIL_INDENT + text
            note, repeats = failure.body.notes.get(line, ""), failure.body.repeats.get(line, ())
            rows.append(Row(line, text, self.headings[failure], note, sort_key, repeats))
        return rows

    def _format_message(self, failure: Failure) -> str:
        """Return the one-line message of `failure`.

        At the level `BRIEF`, only the first message from each raise location includes that location.
        """
        if failure.is_verbatim and failure.report.message:
            return ""  # the title contains the message
        if failure.level < BRIEF:
            location = format_raise_location(failure) or failure.quoted_location
            return f"{failure.line_text} {location}".strip()
        message = failure.brief_text
        if other_error := self.difference_finder.get_last_change(failure):
            message = f"{clip_around(other_error, (), BRIEF_HEADLINE_WIDTH)} | {message}"
        if self.first_message_by_location[failure.raise_location] == failure.brief_text:
            message += f" {format_raise_location(failure)}"
        return message.strip()

    def _format_name_rows(self, failures: list[Failure], message: str, sort_key: tuple[int, ...]) -> list[Row]:
        """Return rows that each list as many names of `failures` as fit, followed by `message`."""
        return [
            create_row(named, format_head(named[0], names, message), self.headings[named[0]], "", sort_key)
            for named, names in join_names({failure: self._format_name(failure) for failure in failures})
        ]

    def _format_name(self, failure: Failure, has_line: bool = True) -> str:
        """Return the name of `failure` with its failing line number and, at the level `LINE`, its hidden parameters.

        `has_line` is false if several located messages follow, since the format does not tell which one failed.
        """
        name = f"{self.names[failure]} {failure.report.selector}".rstrip()
        if has_line and failure.line and failure.level < NAME and not failure.is_verbatim:
            name += f":{failure.line}"
        if failure.level == LINE and failure.hidden_parameters:
            name += f" ({clip_around(', '.join(failure.hidden_parameters.values()), (), _MAX_PARAMETERS_WIDTH)})"
        return name

    def _format_in_detail(self, failure: Failure, sort_key: tuple[int, ...], note: str) -> list[Row]:
        """Return the rows of `failure` at the level `WHOLE` or `CAUSE`."""
        body, notes = failure.body, failure.body.notes
        texts = self.detail_selector.get_texts(failure, failure.level)
        if self._find_reference(failure):
            repeated_lines = self.detail_selector.find_repeated_lines(failure)
            texts = {line: text for line, text in texts.items() if line not in repeated_lines}
        if failure.is_verbatim:
            notes = notes | {failure.report.title: note} | self.detail_selector.build_gap_notes(failure)
            texts = failure.title_texts | texts
            return [
                Row(line, text, (), notes.get(line, ""), (), body.repeats.get(line, ())) for line, text in texts.items()
            ]
        message = failure.summary.headline
        if body.headline in texts or (failure.level == CAUSE and not should_inline_headline(failure)):
            message = ""  # a row below the name shows the headline
        if body.headline in failure.summary.equal_lines:
            message = ""
        location = format_raise_location(failure)
        if body.frames and body.frames[-1] in texts and failure.level == WHOLE:
            location = ""  # a row below the name shows the frame that raised
        heading = self.headings[failure]
        name = self._format_name(failure, has_line=bool(message) or not body.has_peer_errors)
        head = format_head(failure, name, f"{message} {location}".strip())
        return [create_row([failure], head, heading, note, sort_key), *self._indent_rows(failure, texts, sort_key)]


def _get_sort_key(group: list[Failure], failure: Failure) -> tuple[int, ...]:
    """Return the sort key for a row of `failure`: its own if it is verbatim, else that of the first in `group`."""
    if failure.is_verbatim:
        return failure.sort_key
    return group[0].sort_key
