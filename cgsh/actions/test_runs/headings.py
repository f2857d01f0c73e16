"""Finds the lines of a test run that name a suite, and decides which of them still have a shown line below."""

from cgsh.actions.test_runs import evidence
from cgsh.actions.test_runs.listing import (
    DETAIL,
    END,
    HEADING,
    MIN_TEST_COUNT,
    PASSED,
    SEPARATOR,
    START,
    SUMMARY,
    TEST_ROLES,
    TEXT,
    Listing,
)
from cgsh.actions.test_runs.marks import get_depth
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

_SUITE_START = (
    r"\W*(?i:feature|suite|test suite|test case|describe|context|group|module|fixture):\s+\S"
    r"|.*\b(?:Entering|Running|Starting) (?i:(?:test )?(?:suite|module|group)|(?:\d+ )?tests? from)\b"
    r"|(?:Test )?Suite \S+(?: \S+)? started\b"
    r"|\s*(?:Running |module )?'?[\w./-]*(?:[Tt]est|[Ss]pec)[\w./-]*[':]?\s*$"
    r"|\s*(?:\[Suite\]|\* Suite|Describing) \S"
)
_SUITE_END = r".*\bLeaving test (?:suite|module) |(?:Test )?Suite \S+ passed\b"
_KEYWORD = r"(?i)\b(?:feature|suite|module|group|case)(?=:| [\"'])"
_LOCATION = r"\S+\.\w+[:(]\d+\)?:?"
_TAP_STATUSES = ("ok ", "not ok ")
_MAX_BANNER_LINES = 8
_MAX_LINE_LENGTH = 300


def mark_headings(listing: Listing) -> None:
    """Mark the lines that name the suite or the test case of the tests directly below."""
    is_suite_start, is_suite_end = (compile_builtin_pattern(pattern).match for pattern in (_SUITE_START, _SUITE_END))
    listing.set_role(_find_banners(listing), HEADING)
    roles = listing.roles
    comments = []
    depth_below = None  # of the next test or heading, unless other text lies between
    role_below = TEXT
    for index in reversed(range(len(roles))):
        text = listing.texts[index][:_MAX_LINE_LENGTH]
        if roles[index] in (SEPARATOR, DETAIL, END):
            continue
        depth = get_depth(text)
        if roles[index] == PASSED and depth_below is not None and depth_below > depth + 1:
            if role_below in (PASSED, HEADING) or "─" in text:
                roles[index] = HEADING  # a node of a tree
        elif roles[index] == TEXT and is_suite_end(text):
            roles[index] = END
        elif roles[index] in (TEXT, SUMMARY) and depth_below is not None and not evidence.has_remark(text):
            is_parent = roles[index] == TEXT and depth < depth_below and _may_be_parent(listing, index)
            if is_parent or is_suite_start(text):
                roles[index] = HEADING
            elif roles[index] == TEXT and text.startswith("# ") and listing.texts[index + 1].startswith(_TAP_STATUSES):
                comments.append(index)
        role_below = roles[index]
        depth_below = depth if role_below in (*TEST_ROLES, HEADING, START) else None
    if len(comments) >= MIN_TEST_COUNT and not evidence.has_result_values(listing.get_texts(comments)):
        listing.set_role(comments, HEADING)  # this is how the Test Anything Protocol names a group of assertions


def _may_be_parent(listing: Listing, index: int) -> bool:
    """Return whether the line at `index`, which has deeper tests below, is unlike the last line of a test's output."""
    text, depth = listing.texts[index], get_depth(listing.texts[index])
    role_above = listing.roles[index - 1] if index else SEPARATOR
    if depth == 0:
        is_plain = compile_builtin_pattern(r"[^\W\d][^\d:=]*").fullmatch(text) and not evidence.is_trouble(text)
        return role_above == SEPARATOR and bool(is_plain)
    return role_above != TEXT or get_depth(listing.texts[index - 1]) < depth


def _find_banners(listing: Listing) -> list[int]:
    """Return the text of each paragraph that starts with a rule and has a source location on a line of its own."""
    is_location = compile_builtin_pattern(_LOCATION).fullmatch
    banner_indexes: list[int] = []
    for index in listing.find_indexes(SEPARATOR):
        if listing.texts[index].strip():
            paragraph = listing.get_paragraph_below(index, _MAX_BANNER_LINES)
            is_closed = paragraph.stop < len(listing.texts) and not listing.texts[paragraph.stop].strip()
            if is_closed and any(is_location(listing.texts[member]) for member in paragraph):
                banner_indexes += [member for member in paragraph if listing.roles[member] == TEXT]
    return banner_indexes


def find_empty_headings(listing: Listing, folded_indexes: set[int]) -> set[int]:
    """Return the indexes of the headings that have a passing test below, and no line outside `folded_indexes`."""
    roles, summary = listing.roles, listing.summary
    last_pass = listing.find_indexes(PASSED)[-1]
    has_subtotals = any(
        roles[index] == SUMMARY and roles.index(PASSED) < index < last_pass for index in summary.indexes
    )
    open_headings: list[int] = []
    used_headings, needed_headings = set(), set()
    previous_role = TEXT
    for index, role in enumerate(roles):
        if role == HEADING:
            _close_headings(listing, open_headings, index, is_after_test=previous_role != HEADING)
            open_headings.append(index)
        elif index in folded_indexes:
            used_headings.update(open_headings)
        elif role != SEPARATOR:
            is_detached = roles[index - 1] == SEPARATOR or index - 1 in folded_indexes
            is_final_text = role == TEXT or (role == SUMMARY and not has_subtotals)
            if index > last_pass and previous_role != HEADING and is_final_text and is_detached:
                open_headings.clear()  # the reports and the summary of the whole run follow
            elif role == TEXT and is_detached and get_depth(listing.texts[index]):
                _close_headings(listing, open_headings, index, is_after_test=True)
            needed_headings.update(open_headings)
        if role != SEPARATOR:
            previous_role = role
    return used_headings - needed_headings


def _close_headings(listing: Listing, open_headings: list[int], index: int, is_after_test: bool) -> None:
    """Remove from `open_headings` those whose scope ends at the heading at `index`.

    These are the deeper ones and, `is_after_test`, those of the same depth and keyword.
    """
    depth = get_depth(listing.texts[index])
    while open_headings and get_depth(listing.texts[open_headings[-1]]) > depth:
        open_headings.pop()
    if is_after_test:
        level = (depth, _get_keyword(listing.texts[index]))
        levels = [(get_depth(text), _get_keyword(text)) for text in listing.get_texts(open_headings)]
        if level in levels:
            del open_headings[levels.index(level) :]


def _get_keyword(text: str) -> list[str]:
    """Return the words, such as `Feature`, that tell the level of the heading `text`."""
    return compile_builtin_pattern(_KEYWORD).findall(text)
