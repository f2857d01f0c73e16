"""The item that represents one failing test."""

from itertools import takewhile

from cgsh.actions.failures.body import BLANK, LIBRARY, MARKED, MESSAGE, OUTPUT, Body, get_file_name
from cgsh.actions.failures.options import Options
from cgsh.actions.failures.reports import Report
from cgsh.actions.failures.summary import MAX_HEADLINE_WIDTH, MessageSummary
from cgsh.engine.items import Item
from cgsh.engine.line import KEPT, Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.severity import find_error_position, get_error_kind

_NUMBERED_PARAMETER = compile_builtin_pattern(r"([A-Za-z_]\w*?)\d+\b")
_PARAMETER_SEPARATOR = compile_builtin_pattern(r", (?=\w+ = )")
_SUITE_NAME = compile_builtin_pattern(r"\w*(?:test|spec)\w*")
_TEST_FILE_NAME = compile_builtin_pattern(r"(?:[._](?:test|spec)|[a-z]Tests?)\.\w+$|^test_(?!helper|util|case|support)")
_PROTECTED_MESSAGE_LINES = 5  # a budget may truncate the lines of a message after these
_MAX_LINES_SEARCHED_FOR_ERRORS = 200


class Failure(Item):
    """A failing test. If `report` shares another report's body, `body` is the body of that other report."""

    def __init__(self, report: Report, body: Body, options: Options) -> None:
        self.report, self.body = report, body
        self.title_texts = {line: line.text for line in (report.title, *report.name_lines)}
        self.is_verbatim = not report.name  # the filter captures no name, so the report keeps its original layout
        self.short_name = report.name or " ".join(text.strip() for text in self.title_texts.values())
        self.sort_key = report.sort_key
        self.segment_index = 0  # the number of preceding lines that belong to no failure
        self.first_with_same_cause: Failure | None = None
        self._set_locations()
        self.summary = summary = MessageSummary(body, report.message, options)
        self.line_text = summary.format_one_line(is_brief=False)
        self.brief_text = summary.format_one_line(is_brief=True)
        labels = {} if report.shared_report else body.kinds
        words = summary.get_words()
        kinds = (
            summary.error_type or " ".join(words[:1]),
            (self.raise_location, *words[:2], self._find_other_error_kinds()),
            " ".join(words),
            self.line_text,
        )
        lines = dict.fromkeys(self.title_texts, "") | labels | report.absorbed_lines
        super().__init__(lines, kinds, "failures", self._format_full_name(options.separator or " "))
        self.kept_lines = {line for line in labels if line.state == KEPT}
        has_only_headline = all(line is body.headline or kind == BLANK for line, kind in labels.items())
        fits_one_line = has_only_headline and len(summary.headline) <= MAX_HEADLINE_WIDTH and not body.notes
        self.has_details = bool(labels) and (self.is_verbatim or bool(self.kept_lines) or not fits_one_line)
        self.has_only_short_messages = (
            body.has_peer_errors
            and not (self.kept_lines or self.is_verbatim or body.notes)
            and all(line in body.matches.locations and len(line.text) <= MAX_HEADLINE_WIDTH for line in labels)
        )
        self.hidden_parameters = self._find_hidden_parameters()
        self.group = (self.file, report.suite)
        message_lines = body.get_lines(MESSAGE)
        self.free_text = {
            *body.get_lines(OUTPUT),
            *message_lines[_PROTECTED_MESSAGE_LINES:],
            *(line for line in message_lines if len(line.text) > MAX_HEADLINE_WIDTH),
        }

    def _format_full_name(self, separator: str) -> str:
        """Return the file that the runner names for the test, the suite and the test name, joined by `separator`."""
        components = [self.report.suite, self.short_name]
        if self.report.file != self.short_name:
            components.insert(0, self.report.file)
        return separator.join(filter(None, components))

    def get_related_lines(self, line: Line) -> list[Line]:
        """Return the failure's own lines, its headings, and the body that it shares with another failure."""
        return [*(self.lines | self.body.kinds), *self.report.heading_lines]

    def _set_locations(self) -> None:
        """Set the attributes that locate the failure.

        `file` is the test's file, and `line` is the line of that file at which the test failed. `raise_location` is the
        innermost project frame, if that is a different location. `quoted_location` is a marked line, for a report whose
        `place` patterns capture no location.
        """
        report, body, matches = self.report, self.body, self.body.matches
        get_group = matches.get_group
        self.file, self.line = report.file, report.line
        definition = next((line for line in body.kinds if line in matches.locations and get_group(line, "file")), None)
        if definition:
            self.file = self.file or get_group(definition, "file")
            self.line = self.line or get_group(definition, "line")
        frames = [line for line in body.frames if body.kinds[line] != LIBRARY]
        if self.file:
            test_frames = [
                line for line in frames if get_file_name(get_group(line, "path")) == get_file_name(self.file)
            ]
        else:
            test_frames = self._find_test_frames(frames)
        test_location = None
        if test_frames:
            self.file = self.file or get_group(test_frames[0], "path")
            self.line = get_group(test_frames[0], "line")
            test_location = matches.format_location(test_frames[0])
        self.raise_location = report.raise_location
        if frames:
            innermost_location = matches.format_location(frames[-1])
            if innermost_location != test_location:
                self.raise_location = innermost_location
        self.quoted_location = ""
        if not body.frames and not self.line:
            marked_lines = body.get_lines(MARKED)
            if marked_lines:
                raising_line = marked_lines[-1 if matches.raises_last else 0]
                self.quoted_location = " ".join(body.texts[raising_line].split())

    def _find_test_frames(self, frames: list[Line]) -> list[Line]:
        """Return the project `frames` that are most likely in the test's file, which the runner does not name.

        The outermost frame may be in a helper that defines or wraps the test. So prefer a frame of the test's function,
        then a file that is named after the suite, then a file that is named like a test file.
        """
        body = self.body
        if named_frames := [line for line in frames if body.texts[line].endswith(f" {self.short_name}")]:
            return named_frames
        if len(frames) < 2:
            return frames
        file_names = {line: get_file_name(body.matches.get_group(line, "path")) for line in frames}
        suite_names = _SUITE_NAME.findall(self.report.suite.replace("_", "").lower())
        return (
            [line for line in frames if file_names[line].partition(".")[0].replace("_", "").lower() in suite_names]
            or [line for line in frames if _TEST_FILE_NAME.search(file_names[line])]
            or frames
        )

    def _find_hidden_parameters(self) -> dict[Line, str]:
        """Return, by line, the parameters that the test's name shows only as a number, as `test_sum[value14]` does.

        The test's own parameters precede the first location line.
        """
        if "[" not in self.short_name:
            return {}
        names = _NUMBERED_PARAMETER.findall(self.short_name.partition("[")[2])
        if not names:
            return {}
        body, parameters = self.body, {}
        for line in takewhile(lambda line: line not in body.matches.locations, body.kinds):
            if line in body.matches.parameters:
                assignments = _PARAMETER_SEPARATOR.split(body.texts[line])
                text = ", ".join(assignment for assignment in assignments if assignment.partition(" ")[0] in names)
                if text:
                    parameters[line] = text
        return parameters

    def _find_other_error_kinds(self) -> frozenset[str]:
        """Return the kinds of error in the captured output and in the message lines that the summary omits.

        Failures that differ in these are classified as different kinds.
        """
        body = self.body
        summary_lines = {body.headline, *self.summary.value_lines}
        texts = [body.get_message_text(line) for line in body.get_lines(MESSAGE, OUTPUT) if line not in summary_lines]
        positions = ((text, find_error_position(text)) for text in texts[-_MAX_LINES_SEARCHED_FOR_ERRORS:])
        return frozenset(get_error_kind(text, position) for text, position in positions if position is not None)
