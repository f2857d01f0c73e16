"""Collects the lines of each failed test: those around its status line, and its report after the list of tests."""

from cgsh.actions.test_runs.listing import FAILED, HEADING, OTHER, PASSED, SEPARATOR, START, SUMMARY, TEXT, Listing
from cgsh.actions.test_runs.marks import HEAD, find_failure_mark, get_words
from cgsh.engine.line import get_indent
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

_BEFORE_NAME = (
    r"^(?:\W*\d+(?:/\d+)?\b|\S+[:(]\d+\)?(?::(?:[A-Z]:)?| |$)|\W|[A-Z]+[:\] ] "
    r"|(?:Scenario|Test(?: +#\d+)?|TEST CASE):|\w+ test case\b|Test Case\b)*"
)
_AFTER_NAME = r" +# \S+:\d+$| [\[(] *\d| (?:- )?\d+ ?ms\b| [=-]> | \.\.\.|\s\s| : |:\d+: |: \(|: [A-Z]+\b"
_SAMPLE_SIZE = 100
_MIN_REPEATS = 5
_MIN_LEADING_RATIO = 0.8  # of the failures
_MAX_HEADING_DISTANCE = 100
_MAX_NAMESAKES = 50  # failures that one word of a line is compared with


class Section:
    """Consecutive lines about one failed test. `title` is the index of the one that names the test."""

    def __init__(self, title: int, indexes: list[int]) -> None:
        self.title, self.indexes = title, indexes


class Failure:
    """A failed test. The first of its `sections` is in the list of tests, and any others are later reports."""

    def __init__(self, name: str, section: Section) -> None:
        self.name, self.sections = name, [section]
        self.name_words = set(get_words(name))

    @property
    def indexes(self) -> list[int]:
        return [index for section in self.sections for index in section.indexes]


def find_failures(listing: Listing) -> list[Failure]:
    """Return the failures of `listing`, whose roles are assigned."""
    collector = _FailureCollector(listing)
    start = 0
    for index, role in enumerate((*listing.roles, SUMMARY)):
        if role in (PASSED, SUMMARY):
            if index > start:
                collector.read_gap(range(start, index), ends_list=role == SUMMARY)
            start = index + 1
    return collector.failures


class _FailureCollector:
    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.failures: list[Failure] = []
        self._failures_by_word: dict[str, list[Failure]] = {}  # by the longest word of the name
        passes = listing.find_indexes(PASSED)
        self._last_pass = passes[-1]
        # Assertions share a few texts, such as `should be equal`, and a heading above them names the test.
        sample = passes[:_SAMPLE_SIZE]
        self._lists_assertions = _MIN_REPEATS * len({tuple(listing.words[index]) for index in sample}) <= len(sample)
        self._last_owned_index = -1
        self._has_leading_messages = _has_leading_messages(listing)

    def read_gap(self, gap: range, ends_list: bool) -> None:
        """Read the lines at `gap`, which lie between passes or summary lines. `ends_list`: no pass follows them."""
        roles = self.listing.roles
        is_after_summary = gap.start > 0 and roles[gap.start - 1] == SUMMARY
        is_in_list = not is_after_summary  # a status line here is that of a new test
        section = start_index = None
        for index in gap:
            role = roles[index]
            if ends_list and role in (TEXT, FAILED) and not (section or start_index):
                if (role == TEXT or not is_in_list) and self._find_named_failure(index):
                    self._read_reports(range(index, gap.stop), gap.start)
                    return
                is_in_list &= role == FAILED or roles[index - 1] != SEPARATOR
            if role == FAILED and not (section and self._is_closing_line(index)):
                if is_after_summary and index > self._last_pass:
                    continue
                if self._has_leading_messages:
                    self._add_failure(index, self._find_message_start(index))
                else:
                    section, start_index = self._add_failure(index, start_index), None
            elif role in (START, OTHER, HEADING):
                section = start_index = None
                if role == START:
                    start_index = index
            elif section and ends_list and self._ends_message(index, section):
                section, is_in_list = None, is_in_list and self._is_next_test(index, gap)
            elif section:
                section.indexes.append(index)
                self._last_owned_index = index

    def _find_message_start(self, index: int) -> int | None:
        """Return the index of the first line of the text directly above `index`, or None if there is no such text."""
        start = index
        while start and self.listing.roles[start - 1] == TEXT:
            start -= 1
        return start if start < index else None

    def _ends_message(self, index: int, section: Section) -> bool:
        """Return whether the line at `index` is a blank line after which the text is no longer indented."""
        texts = self.listing.texts
        if texts[index].strip() or index + 1 == len(texts):
            return False
        return get_indent(texts[index + 1]) <= get_indent(texts[section.title]) + 1

    def _is_next_test(self, index: int, gap: range) -> bool:
        """Return whether only separators lie between `index` and the status line of another test."""
        roles = (self.listing.roles[each] for each in range(index, gap.stop))
        return next((role for role in roles if role != SEPARATOR), None) != TEXT

    def _is_closing_line(self, index: int) -> bool:
        """Return whether the failure status at `index` repeats a part of the last failure's name."""
        return set(get_words(self._get_name(index))) < self.failures[-1].name_words

    def _add_failure(self, index: int, start_index: int | None) -> Section:
        """Add the failure whose status line is at `index`. `start_index` is that of its start line, if it has one."""
        name, indexes = self._get_name(index), [index]
        if start_index is not None:
            indexes = list(range(start_index, index + 1))
        elif (self._lists_assertions or not name) and (heading := self._find_naming_heading(index)):
            name = self._get_name(heading)
            if heading > self._last_owned_index:
                between = [each for each in range(heading + 1, index) if self.listing.roles[each] == SEPARATOR]
                indexes = [heading, *between, index]
        section = Section(index, indexes)
        failure = Failure(name, section)
        self.failures.append(failure)
        self._last_owned_index = index
        if failure.name_words:
            self._failures_by_word.setdefault(max(sorted(failure.name_words), key=len), []).append(failure)
        return section

    def _get_name(self, index: int) -> str:
        """Return the name of the test in the line at `index`."""
        text = self.listing.texts[index]
        mark = find_failure_mark(text, self.listing.marks[index])
        if mark and mark[0] == HEAD:
            text = text.partition(mark[2])[2].removeprefix(" ok")
        elif mark and mark[2]:
            text = text.rpartition(mark[2])[0]
        text = compile_builtin_pattern(_BEFORE_NAME).sub("", text, count=1)
        return compile_builtin_pattern(_AFTER_NAME).split(text, maxsplit=1)[0].rstrip(" :.|[(*'\"")

    def _find_naming_heading(self, index: int) -> int | None:
        """Return the nearest heading with a name above `index`, for a failed assertion that does not name its test."""
        indexes = range(index, max(index - _MAX_HEADING_DISTANCE, -1), -1)
        headings = (above for above in indexes if self.listing.roles[above] == HEADING)
        return next(filter(self._get_name, headings), None)

    def _find_named_failure(self, index: int) -> Failure | None:
        """Return the failure whose name is in the line at `index`. Of namesakes, prefer one that has no report yet."""
        words = set(self.listing.words[index])
        named_failures = [
            failure
            for word in words & self._failures_by_word.keys()
            for failure in self._failures_by_word[word][-_MAX_NAMESAKES:]
            if failure.name_words <= words
        ]
        return min(named_failures, key=_get_report_priority, default=None)

    def _read_reports(self, region: range, gap_start: int) -> None:
        """Attach each report in `region` to the failure that it names. The first line of `region` names one."""
        for block in self._split_reports(region, max(gap_start, self._last_owned_index + 1)):
            for index in block:
                if failure := self._find_named_failure(index):
                    failure.sections.append(Section(index, list(block)))
                    break

    def _split_reports(self, region: range, min_start: int) -> list[range]:
        """Split `region` at the rule that precedes each report, or else at the lines that look like its first line.

        The first report's rule may precede `region`, from the index `min_start` on.
        """
        texts, roles = self.listing.texts, self.listing.roles
        rules = [index for index in range(min_start, region.stop) if roles[index] == SEPARATOR and texts[index].strip()]
        starts = [index for index in rules if rules[0] < region.start and texts[index] == texts[rules[0]]]
        if len(starts) < 2:
            opening = _get_opening(texts[region.start])
            starts = [index for index in region if _get_opening(texts[index]) == opening]
            starts = list(filter(self._find_named_failure, starts))
        blocks = list(map(range, starts, [*starts[1:], region.stop], strict=False))
        if len(blocks) > 1:
            # Other text may follow the last report, so that report gets no more paragraphs than the others have.
            *other_breaks, last_breaks = ([index for index in block if not texts[index].strip()] for block in blocks)
            if extra_breaks := last_breaks[max(map(len, other_breaks)) :]:
                blocks[-1] = range(blocks[-1].start, extra_breaks[0])
        return blocks


def _has_leading_messages(listing: Listing) -> bool:
    """Return whether the runner prints a failure's message above its status line, without a start line above that.

    Then text precedes nearly every failure, and follows fewer of them.
    """
    roles = [SEPARATOR, *listing.roles, SEPARATOR]
    if START in roles:
        return False
    indexes = [index for index, role in enumerate(roles) if role == FAILED]
    leading_count, trailing_count = (sum(roles[index + step] == TEXT for index in indexes) for step in (-1, 1))
    return leading_count > trailing_count and leading_count >= _MIN_LEADING_RATIO * len(indexes)


def _get_report_priority(failure: Failure) -> tuple[int, int, int]:
    return -len(failure.name_words), len(failure.sections), failure.sections[0].title


def _get_opening(text: str) -> str:
    """Return what precedes the first letter of `text`, with each number as `0` and each rule as one character."""
    opening = compile_builtin_pattern(r"[\W\d]*").findall(text[:100])[0]
    return compile_builtin_pattern(r"(\S)\1+").sub(r"\1", compile_builtin_pattern(r" *\d+").sub("0", opening))
