"""Finds the template of a run's tests: the mark that is on as many lines as the summary counts.

✓ adds item         A known pass status, whose count has to be near the summary's.
adds item: GOOD     Any other mark that is on exactly as many lines as tests passed.
TEST(Cart, adds)    A mark on exactly as many lines as tests ran. The lines below such a test tell its status.
"""

from itertools import pairwise

from cgsh.actions.test_runs import evidence
from cgsh.actions.test_runs.listing import MIN_TEST_COUNT, Listing
from cgsh.actions.test_runs.marks import (
    BULLET,
    FAILURE_WORDS,
    GHERKIN_STEP,
    HEAD,
    INDENT,
    PHRASE,
    SKIP_WORDS,
    START_WORDS,
    STEM,
    TAIL,
    Mark,
    find_failure_mark,
    is_pass_mark,
    is_set_apart,
)
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

_MAX_EXCESS_RATIO = 1.5  # of status lines to passed tests, because suites can have a status too
_MIN_ADJACENT_RATIO = 0.6
_MIN_UNCOUNTED_TESTS = 20
_MIN_UNCOUNTED_RATIO = 1 / 3  # of the lines that have words
_TEST_KEYWORDS = START_WORDS | {"test", "scenario", "example", "case", "it", "spec", "check", "checking"}
_NON_PASS_WORDS = FAILURE_WORDS | SKIP_WORDS | {"not", "warn", "warning", "info", "debug", "trace", "log", "note"}


class Template:
    """The lines at `indexes` have `mark`. If `has_status`, they are passes; otherwise they are tests of any status."""

    def __init__(self, mark: Mark, indexes: list[int], has_status: bool) -> None:
        self.mark, self.indexes, self.has_status = mark, indexes, has_status


def find_template(listing: Listing, invocation: str, is_partial: bool) -> Template | None:
    """Return the template of the tests in `listing`, or None. `recognise_run` describes the other parameters."""
    frequent_marks = [mark for mark, indexes in listing.indexes_by_mark.items() if len(indexes) >= MIN_TEST_COUNT]
    is_test_command = evidence.is_test_command(invocation)
    template = _find_known_status(listing, frequent_marks, is_test_command, is_partial)
    if not template:
        template = _find_counted_mark(listing, frequent_marks, is_test_command)
    elif compile_builtin_pattern(GHERKIN_STEP).match(listing.texts[template.indexes[0]]):
        # The passing steps of a failed scenario state its input, so the unit to fold is the scenario.
        template = _find_counted_mark(listing, [mark for mark in frequent_marks if mark[2] == "Scenario"], True)
    if not template or evidence.is_data(listing, template.indexes, template.mark[2], invocation):
        return None
    return template


def _find_known_status(listing: Listing, marks: list[Mark], is_test_command: bool, is_partial: bool) -> Template | None:
    """Return the template of the most frequent of `marks` that is a pass status, if the evidence suffices."""
    pass_marks = [mark for mark in marks if is_pass_mark(mark)]
    for mark in sorted(pass_marks, key=lambda mark: -len(listing.indexes_by_mark[mark])):
        indexes = [
            index
            for index in listing.indexes_by_mark[mark]
            if listing.texts[index].strip() != mark[2]
            and not _has_overriding_failure(listing.texts[index], listing.marks[index], mark)
        ]
        if indexes and _agrees_with_summary(len(indexes), listing, is_partial):
            return Template(mark, indexes, has_status=True)
        line_count = sum(map(bool, listing.words))
        if len(indexes) < max(_MIN_UNCOUNTED_TESTS, _MIN_UNCOUNTED_RATIO * line_count):
            continue
        is_contradicted = listing.summary.last_outcome_index > indexes[-1] and listing.summary.has_test_noun
        if (is_test_command and not is_contradicted) or evidence.has_test_names(listing.get_texts(indexes)):
            return Template(mark, indexes, has_status=True)
    return None


def _has_overriding_failure(text: str, marks: list[Mark], pass_mark: Mark) -> bool:
    """Return whether the line `text` reports a failure although it has `pass_mark`, as `not ok 3 - is ok` does."""
    failure_mark = find_failure_mark(text, marks)
    if not failure_mark:
        return False
    # A name may start or end with any word, as in `✓ handles .error`, but it rarely has one in upper case.
    word = failure_mark[2]
    return word == word.upper() or (failure_mark[0] == HEAD and pass_mark[2].islower())


def _agrees_with_summary(line_count: int, listing: Listing, is_partial: bool) -> bool:
    """Return whether `line_count` pass lines are about as many as the summary states."""
    return any(
        line_count <= _MAX_EXCESS_RATIO * pass_count and (is_partial or pass_count <= _MAX_EXCESS_RATIO * line_count)
        for pass_count in listing.summary.pass_counts
    )


def _find_counted_mark(listing: Listing, marks: list[Mark], is_test_command: bool) -> Template | None:
    """Return the template of the one of `marks` whose line count the summary states exactly."""
    summary = listing.summary
    templates = []
    for mark in marks:
        indexes = listing.indexes_by_mark[mark]
        if mark[2].lower() in _NON_PASS_WORDS:
            continue
        # Without failures, a status cannot be told from a mark that every test has. The latter is the safer reading.
        if len(indexes) in summary.pass_counts and _may_be_status(listing, mark):
            is_ambiguous = len(indexes) in summary.failure_counts
            if not is_ambiguous and (summary.failure_counts or mark[0] == TAIL):
                templates.append(Template(mark, indexes, has_status=True))
                continue
        if (indexes := _limit_to_listing(listing, mark)) and _may_name_tests(listing, mark, indexes):
            templates.append(Template(mark, indexes, has_status=False))
    for template in sorted(templates, key=lambda each: (not each.has_status, each.mark[0] == INDENT, each.indexes[0])):
        texts = listing.get_texts(template.indexes)
        has_names = len(set(texts)) >= MIN_TEST_COUNT
        if has_names and (summary.has_test_noun or is_test_command or evidence.has_test_names(texts)):
            return template
    return None


def _limit_to_listing(listing: Listing, mark: Mark) -> list[int]:
    """Return the indexes of the lines with `mark` if they are as many as the tests that ran, or else an empty list.

    Failure reports after the list of tests may have the same indentation. An unindented line then ends the list.
    """
    indexes, run_counts = listing.indexes_by_mark[mark], listing.summary.run_counts
    if len(indexes) in run_counts:
        return indexes
    if mark[0] == INDENT:
        for count in sorted(run_counts):
            if len(indexes) > count >= len(indexes) // 2 and not listing.texts[indexes[count - 1] + 1].strip():
                return indexes[:count]
    return []


def _may_be_status(listing: Listing, mark: Mark) -> bool:
    return is_set_apart(listing.texts[listing.indexes_by_mark[mark][0]], mark)


def _may_name_tests(listing: Listing, mark: Mark, indexes: list[int]) -> bool:
    """Return whether the lines with `mark` may be the runner's, rather than something that each test printed."""
    if mark[0] in (PHRASE, STEM) or mark[2].lower() in _TEST_KEYWORDS:
        return True
    if mark[0] in (BULLET, INDENT):
        return _is_list(listing, indexes)
    is_status = mark[0] == HEAD and not listing.summary.failure_counts and _may_be_status(listing, mark)
    return is_status or evidence.has_test_names(listing.get_texts(indexes))


def _is_list(listing: Listing, indexes: list[int]) -> bool:
    """Return whether the lines at `indexes` are mostly adjacent and distinct, unlike the lines of several reports."""
    adjacent_count = sum(second == first + 1 for first, second in pairwise(indexes))
    distinct_count = len(set(listing.get_texts(indexes)))
    return adjacent_count >= _MIN_ADJACENT_RATIO * len(indexes) and 3 * distinct_count > len(indexes)
