"""Assigns a role to each line of a test run, given the template of its tests."""

from cgsh.actions.test_runs import companions, evidence
from cgsh.actions.test_runs.headings import mark_headings
from cgsh.actions.test_runs.listing import (
    DETAIL,
    FAILED,
    OTHER,
    PASSED,
    SEPARATOR,
    START,
    SUMMARY,
    TEST_ROLES,
    TEXT,
    Listing,
)
from cgsh.actions.test_runs.marks import (
    BULLET,
    HEAD,
    MIDDLE,
    SKIP_WORDS,
    TAIL,
    find_failure_mark,
    find_status_mark,
    is_set_apart,
)
from cgsh.actions.test_runs.template import Template
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

_LEADING_POSITIONS = (HEAD, BULLET)
_SAMPLE_SIZE = 200
_OUTLINE_LENGTH = 6
_MIN_PASS_RATIO = 0.5  # of the tests that passed, which must be recognised as such
_MAX_FAILURE_RATIO = 2  # of apparent failures to counted ones
_MIN_TOTAL_RATIO = 0.8  # of the status lines, some of which may be those of suites


def assign_roles(listing: Listing, template: Template) -> bool:
    """Set `listing.roles`. Return False if no test passed, or if the failures cannot be told from the passes."""
    listing.set_role(template.indexes, PASSED)
    companions.mark_start_and_end_lines(listing, template.indexes)
    companions.mark_details(listing, template.indexes)
    if template.has_status:
        _mark_other_statuses(listing, template)
        if listing.summary.failure_counts and FAILED not in listing.roles:
            listing.set_role(_find_unnamed_failures(listing, template), FAILED)
        _unmark_messages(listing)
    mark_headings(listing)
    if not template.has_status and not _infer_statuses(listing):
        return False
    passes = listing.find_indexes(PASSED)
    listing.set_role([index for index in passes if evidence.has_remark(listing.texts[index])], OTHER)
    _mark_suite_totals(listing)
    return PASSED in listing.roles


def _mark_other_statuses(listing: Listing, template: Template) -> None:
    """Mark the lines that have a failure or skip status on the same side of the name as the pass status."""
    is_leading = template.mark[0] in _LEADING_POSITIONS
    is_upper_case = template.mark[2] == template.mark[2].upper()
    indexes_by_word: dict[str, list[int]] = {}
    upper_case_indexes = set()
    for index in listing.find_indexes(TEXT):
        text, marks = listing.texts[index], listing.marks[index]
        failure_mark = find_failure_mark(text, marks)
        if len(listing.words[index]) < 2:
            continue  # a lone word is the verdict of the run
        if find_status_mark(text, marks, SKIP_WORDS):
            listing.roles[index] = OTHER
        elif failure_mark and (failure_mark[0] == MIDDLE or (failure_mark[0] in _LEADING_POSITIONS) == is_leading):
            is_title = is_upper_case and failure_mark[1:] == ("", "Failed")  # such as `Failed tests:`
            if not is_title:
                indexes_by_word.setdefault(failure_mark[2].lower(), []).append(index)
            if failure_mark[2].isupper():
                upper_case_indexes.add(index)
    errors = indexes_by_word.pop("error", [])
    indexes = [index for indexes in indexes_by_word.values() for index in indexes]
    if not indexes or len(indexes) < max(listing.summary.failure_counts, default=0):
        indexes += errors  # otherwise they are the messages of those failures
    statuses = [index for index in indexes if index in upper_case_indexes]
    if template.mark[2].isupper() and len(statuses) >= max(listing.summary.failure_counts, default=len(indexes)):
        indexes = statuses  # the others are messages, such as `a == b... failed`
    listing.set_role(indexes, FAILED)


def _find_unnamed_failures(listing: Listing, template: Template) -> list[int]:
    """Return the status lines of failures that have no known word, as in `adds item : assertion`.

    They have a mark that is on as many lines as tests failed, or else the same punctuation as the passes.
    """
    failure_counts = listing.summary.failure_counts
    stop = listing.get_paragraph_below(template.indexes[-1]).stop
    candidates = {index for index in listing.find_indexes(TEXT) if template.indexes[0] - 1 <= index < stop}
    positions = _LEADING_POSITIONS if template.mark[0] in _LEADING_POSITIONS else (TAIL,)
    for mark, marked_indexes in listing.indexes_by_mark.items():
        if mark[0] in positions:
            indexes = [index for index in marked_indexes if index in candidates]
            is_status = len(indexes) in failure_counts and is_set_apart(listing.texts[indexes[0]], mark)
            if is_status and not _has_warning(listing, indexes):
                return indexes
    if template.mark[0] in _LEADING_POSITIONS:
        return []
    outlines = list(map(_get_outline, listing.get_texts(template.indexes[:_SAMPLE_SIZE])))
    usual_outline = max(outlines, key=outlines.count)
    indexes = [index for index in sorted(candidates) if _get_outline(listing.texts[index]) == usual_outline]
    if len(indexes) > max(failure_counts) or _has_warning(listing, indexes):
        return []
    return indexes


def _has_warning(listing: Listing, indexes: list[int]) -> bool:
    return any("warn" in text.lower() for text in listing.get_texts(indexes))


def _get_outline(text: str) -> str:
    """Return the start of `text` with each run of words replaced by one letter."""
    return compile_builtin_pattern(r"\w[\w /.-]*").sub("w", text[:200])[:_OUTLINE_LENGTH]


def _unmark_messages(listing: Listing) -> None:
    """Between a start line and the next, leave the failure role only to the last line that has it.

    The earlier lines are messages, such as `[ ERROR ] 3 != 4`. A start line that such a status follows is no pass.
    """
    start_index = failure_index = None
    for index, role in enumerate(listing.roles):
        if role == FAILED and start_index is not None:
            if failure_index is not None:
                listing.roles[failure_index] = TEXT
            listing.passed_starts.discard(start_index)
            failure_index = index
            if _repeats_name(listing, index, start_index):
                start_index = None
        elif role in (START, PASSED, OTHER, SUMMARY):
            start_index = failure_index = None
            if role == START:
                start_index = index


def _repeats_name(listing: Listing, index: int, start_index: int) -> bool:
    return max(listing.words[start_index], key=len) in listing.words[index]


def _infer_statuses(listing: Listing) -> bool:
    """Derive each test's status from its own line and those below. Return whether the result fits the summary."""
    error_count = 0
    for test_index in listing.find_indexes(PASSED):
        text, marks = listing.texts[test_index], listing.marks[test_index]
        output = [index for index in listing.get_paragraph_below(test_index) if listing.roles[index] == TEXT]
        errors = [
            index
            for index in output
            if evidence.is_trouble(listing.texts[index]) and not _has_warning(listing, [index])
        ]
        if errors or find_failure_mark(text, marks):
            listing.roles[test_index] = FAILED
            error_count += max(len(errors), 1)
        elif output or find_status_mark(text, marks, SKIP_WORDS):
            listing.roles[test_index] = OTHER
    summary = listing.summary
    pass_count = len(listing.find_indexes(PASSED))
    has_expected_passes = any(_MIN_PASS_RATIO * count <= pass_count for count in summary.pass_counts if count > 0)
    if not summary.failure_counts:
        listing.set_role(listing.find_indexes(FAILED), OTHER)  # tests that passed may log errors
        return has_expected_passes
    if len(listing.find_indexes(FAILED)) > _MAX_FAILURE_RATIO * max(summary.failure_counts):
        return False
    return has_expected_passes and error_count >= min(summary.failure_counts)


def _mark_suite_totals(listing: Listing) -> None:
    """Mark the lines that close a suite, if a later summary covers the whole run.

    Counts without failures are details. A status line directly above counts that stay is that of the suite.
    """
    roles, summary = listing.roles, listing.summary
    test_count = len(listing.find_indexes(*TEST_ROLES))
    last_test = listing.find_indexes(*TEST_ROLES)[-1]
    subtotals = {index for index in summary.clean_subtotal_indexes if index < last_test}
    for index in summary.indexes:
        if roles[index] != SUMMARY or index < 2:
            continue
        if summary.last_total >= _MIN_TOTAL_RATIO * test_count and index in subtotals:
            roles[index] = DETAIL
        elif roles[index - 1] in TEST_ROLES and roles[index - 2] == SEPARATOR and listing.texts[index - 2].strip():
            roles[index - 1] = SUMMARY
