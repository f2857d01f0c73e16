"""Selects the lines of a test run to fold: the passing tests, unless a shown line needs one of them as its context."""

from itertools import pairwise

from cgsh.actions.test_runs.evidence import is_trouble
from cgsh.actions.test_runs.headings import find_empty_headings
from cgsh.actions.test_runs.listing import (
    DETAIL,
    END,
    FAILED,
    HEADING,
    OTHER,
    PASSED,
    SEPARATOR,
    START,
    SUMMARY,
    TEST_ROLES,
    TEXT,
    Listing,
)
from cgsh.actions.test_runs.marks import get_depth

_MAX_WARNINGS_WITH_CONTEXT = 10


def select_folded_indexes(listing: Listing, failure_indexes: set[int]) -> set[int]:
    """Return the indexes of the passing tests with their routine lines, empty headings and adjacent separators.

    The lines at `failure_indexes` belong to failed tests and are never selected.
    """
    roles = listing.roles
    kept_indexes = _find_context(listing, failure_indexes) | failure_indexes
    folded_indexes: set[int] = set()
    is_test_folded = False
    for index, role in enumerate(roles):
        if role in TEST_ROLES:
            is_test_folded = role == PASSED and index not in kept_indexes
        is_routine = role == END or (role == START and index in listing.passed_starts)
        if (is_routine or (is_test_folded and role in (PASSED, DETAIL))) and index not in kept_indexes:
            folded_indexes.add(index)
    folded_indexes |= find_empty_headings(listing, folded_indexes)
    separators = [index for index in listing.find_indexes(SEPARATOR) if index not in failure_indexes]
    for indexes, step in ((separators, -1), (separators[::-1], 1)):
        for index in indexes:
            divides_text = index > 0 and roles[index - 1] == TEXT and listing.texts[index].strip()
            if index + step in folded_indexes and not divides_text:
                folded_indexes.add(index)
    return folded_indexes


def _find_context(listing: Listing, failure_indexes: set[int]) -> set[int]:
    """Return the indexes of the routine lines without which a shown line would read as another test's."""
    indexes = [index for index, role in enumerate(listing.roles) if role not in (SEPARATOR, DETAIL, END)]
    last_pass = listing.find_indexes(PASSED)[-1]
    context_indexes: set[int] = set()
    if listing.summary.last_outcome_index < last_pass:
        context_indexes.add(last_pass)  # shows how far the run got
    warning_count = 0
    is_below_shown_test = False  # further text would read as the output of the last test that did not pass
    shown_depth = 0  # of the last line of that test, or of its output
    for previous, current in pairwise(indexes):
        previous_role, role = listing.roles[previous], listing.roles[current]
        if previous_role != PASSED:
            shown_depth = get_depth(listing.texts[previous])
        is_below_shown_test &= previous_role not in (HEADING, SUMMARY) and previous not in context_indexes
        is_below_shown_test |= previous_role in (FAILED, OTHER)
        if role == TEXT and previous_role == START:
            context_indexes.update((previous, listing.get_paragraph_below(current).stop))
        elif role == TEXT and previous_role == PASSED and current not in failure_indexes:
            is_attached = all(text.strip() for text in listing.texts[previous:current])
            if is_attached and is_trouble(listing.texts[current]) and warning_count < _MAX_WARNINGS_WITH_CONTEXT:
                warning_count += 1  # some runners print a test's output before its status line, and others after
                context_indexes.update((previous, listing.get_paragraph_below(current).stop))
            continues_output = is_below_shown_test and get_depth(listing.texts[current]) >= shown_depth
            if (is_attached and _is_nested(listing, current, previous)) or (continues_output and current < last_pass):
                context_indexes.add(previous)
            is_below_shown_test = False
        elif role == PASSED and previous_role == FAILED and _is_nested(listing, current, previous):
            context_indexes.add(current)  # may be a line of the failure's message
    return context_indexes


def _is_nested(listing: Listing, index: int, parent_index: int) -> bool:
    return get_depth(listing.texts[index]) > get_depth(listing.texts[parent_index]) + 1
