"""Finds the routine lines that accompany each test: its start line, its end line, its steps."""

from cgsh.actions.test_runs import evidence
from cgsh.actions.test_runs.listing import DETAIL, END, MIN_TEST_COUNT, START, TEXT, Listing
from cgsh.actions.test_runs.marks import GHERKIN_STEP, find_failure_mark, get_depth
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

_SAMPLE_SIZE = 200
_MIN_TEMPLATE_RATIO = 0.8  # of a template's lines that contain a word, for the word to be part of the template
_PASSED_ASSERTION = r"\S+[:(]\d+\)?: (?:PASSED|SUCCESS):"


def mark_start_and_end_lines(listing: Listing, test_indexes: list[int]) -> None:
    """Mark the lines of each other template that repeats the names of the tests at `test_indexes`.

    An example is `[ RUN ] name` before `[ OK ] name`.
    """
    test_words = _get_template_words(listing, test_indexes)
    for marked_indexes in listing.indexes_by_mark.values():
        if 2 * len(marked_indexes) < len(test_indexes):
            continue
        indexes = [index for index in marked_indexes if listing.roles[index] == TEXT]
        if 2 * len(indexes) < len(test_indexes) or evidence.has_result_values(listing.get_texts(indexes)):
            continue
        own_words = _get_template_words(listing, indexes)
        indexes = [index for index in indexes if own_words.issubset(listing.words[index])]
        ignored_words = test_words | own_words
        test_names = {_get_name(listing, index, ignored_words) for index in test_indexes} - {()}
        matching_indexes = [index for index in indexes if _get_name(listing, index, ignored_words) in test_names]
        if 2 * len(matching_indexes) < len(test_indexes):
            continue
        is_start = matching_indexes[0] < test_indexes[0]
        if not is_start:
            indexes = matching_indexes
        indexes = [index for index in indexes if not _reports_problem(listing, index)]
        listing.set_role(indexes, START if is_start else END)
        listing.passed_starts.update(matching_indexes)


def _get_template_words(listing: Listing, indexes: list[int]) -> set[str]:
    """Return the words that nearly all of the lines at `indexes` contain."""
    sample = indexes[:: len(indexes) // _SAMPLE_SIZE + 1]
    line_counts: dict[str, int] = {}
    for index in sample:
        for word in set(listing.words[index]):
            line_counts[word] = line_counts.get(word, 0) + 1
    return {word for word, count in line_counts.items() if count >= _MIN_TEMPLATE_RATIO * len(sample)}


def _get_name(listing: Listing, index: int, ignored_words: set[str]) -> tuple[str, ...]:
    return tuple([word for word in listing.words[index] if word not in ignored_words])


def _reports_problem(listing: Listing, index: int) -> bool:
    text = listing.texts[index]
    return bool(find_failure_mark(text, listing.marks[index])) or evidence.has_remark(text)


def mark_details(listing: Listing, test_indexes: list[int]) -> None:
    """Mark the routine lines below `test_indexes`: steps, a passed assertion's text, a line that many tests share."""
    is_step, is_assertion = (compile_builtin_pattern(pattern).match for pattern in (GHERKIN_STEP, _PASSED_ASSERTION))
    indexes_by_text: dict[str, list[int]] = {}
    for test_index in test_indexes:
        test_text = listing.texts[test_index]
        for index in listing.get_paragraph_below(test_index):
            text = listing.texts[index]
            if listing.roles[index] != TEXT or find_failure_mark(text, listing.marks[index]):
                continue
            is_indented = get_depth(text) > get_depth(test_text)
            if is_step(text) or (is_assertion(test_text) and (is_indented or text == "with expansion:")):
                listing.roles[index] = DETAIL
            elif is_indented:
                indexes_by_text.setdefault(text, []).append(index)
    for text, indexes in indexes_by_text.items():
        if len(indexes) >= MIN_TEST_COUNT and not evidence.is_trouble(text):
            listing.set_role(indexes, DETAIL)
