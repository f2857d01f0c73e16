"""Tells a test run from data that has the same layout, such as a health check or a table of permissions."""

from itertools import pairwise

from cgsh.actions.test_runs.listing import Listing
from cgsh.actions.test_runs.marks import DURATION, get_words
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.patterns.split_pattern import SplitPattern
from cgsh.engine.severity import find_error_position

_SAMPLE_SIZE = 300
_MIN_VALUE_RATIO = 1 / 3  # of the lines

_TEST_WORD = (
    r"(?<![a-z])(?:unit|py|self)?(?:tests?|specs?)(?![a-z])|(?<![A-Z])(?:Test|Spec|TEST)(?![a-rt-z])|\btest[A-Z]"
)
_DATA_WORD = (
    r"(?i)health|(?<![a-z])(?:status|audit|permissions?|acl|ping|probes?|uptime|monitor|doctor|inventory"
    r"|hosts?|nodes|servers|services|endpoints|urls|links|users|accounts|certificates|backups|replicas)(?![a-z])"
)
_ADDRESS = r"://|\b\d+\.\d+\.\d+\.\d+\b|\w\.(?:com|net|org|io|internal|local|example)\b"
# These are not results: a duration, a time, a test's arguments, a line number, a counter and a runner's own timings.
_NOT_A_VALUE = (
    rf"(?<![\w=.]){DURATION}|\d+:\d\d[\d:.]*|(?<=\w)(?:\([^()]*\)|\[[^\[\]]*\])|(?<=\w):\d+|#\d+|^\W*\d+/\d+"
    r"|\(\d+\.\d{3,}\)$|\(\d+ ticks,|\[ [\d.]+ / [\d.]+ CPU \]|\(cached\)"
)
_NUMBER = r"(?<![\w.-])\d{1,15}(?:\.\d{1,15})?"
_REMARK = SplitPattern(
    at_start=r"\W*(?i:expected|actual|got|received|want|left|right)\b ?[:=]",
    by_literal={
        **{word: rf"\b{word}" for word in ("WARN", "SKIP", "TODO", "XFAIL", "FLAKY", "SLOW", "LEAK", "warning:")},
        "": r"[(\[#] ?(?i:skip|todo|warn|flak|retr|slow|attempt)",
        "=": r"\w=\S",
        ".": r"[=:] ?-?\d+\.\d",
        "%": r"\d%.*\w",
        " passed": r"\b\d+ passed\b",
        " failed": r"\b\d+ failed\b",
        " tests": r"\b\d+ tests\b(?! from)",
        " checks": r"\b\d+ checks\b(?! from)",
    },
)


def has_remark(text: str) -> bool:
    """Return whether the line `text` states more than a name and a status, such as a retry or a measurement."""
    return _REMARK.occurs_in(text) and _REMARK.occurs_in(_remove_non_values(text))


def is_trouble(text: str) -> bool:
    """Return whether `text` reads as an error, a warning or a failed assertion."""
    search = compile_builtin_pattern(r"(?i)warn|deprecat|assert|expected|\bleak").search
    return bool(search(text)) or find_error_position(text) is not None


def has_result_values(texts: list[str]) -> bool:
    """Return whether many of `texts` contain a number that is a result.

    A counter only increases or restarts, so a number that decreases to more than 1 is taken for a result.
    """
    find_numbers = compile_builtin_pattern(_NUMBER).findall
    numbers = [list(map(float, find_numbers(_remove_non_values(text)))) for text in texts[:_SAMPLE_SIZE]]
    decrease_count = sum(
        any(new < old and new not in (0, 1) for old, new in zip(previous, current, strict=False))
        for previous, current in pairwise(numbers)
    )
    return decrease_count >= _MIN_VALUE_RATIO * len(numbers)


def has_test_names(texts: list[str]) -> bool:
    """Return whether most of `texts` contain a word such as `test`, as in `test_total` or `CartTest`."""
    sample = texts[:_SAMPLE_SIZE]
    return 2 * _count_matches(rf"{_TEST_WORD}|\b(?:should|Scenario)\b", sample) > len(sample)


def is_test_command(invocation: str) -> bool:
    return bool(compile_builtin_pattern(rf"{_TEST_WORD}|runtests|\bg?make\b.* check\b").search(invocation))


def is_data(listing: Listing, indexes: list[int], status: str, invocation: str) -> bool:
    """Return whether the lines at `indexes`, with the word `status`, hold values that the command may be run for."""
    sample, summary = listing.get_texts(indexes[:_SAMPLE_SIZE]), listing.summary
    if has_result_values(sample):
        return True
    max_cell_count = 1 + summary.has_test_noun  # a runner may have a column for the suite
    if 2 * sum(_count_text_cells(text, status) > max_cell_count for text in sample) > len(sample):
        return True
    if summary.has_test_noun or has_test_names(sample):
        return False
    return 2 * _count_matches(_ADDRESS, sample) > len(sample) or bool(
        _count_matches(_DATA_WORD, [invocation, *listing.get_texts(summary.indexes)])
    )


def _count_text_cells(text: str, status: str) -> int:
    """Return how many columns of `text` have a word other than `status`."""
    cells = compile_builtin_pattern(r"\t|  +| \| ").split(_remove_non_values(text))
    return sum(any(word != status for word in get_words(cell)) for cell in cells)


def _count_matches(pattern: str, texts: list[str]) -> int:
    return len(list(filter(compile_builtin_pattern(pattern).search, texts)))


def _remove_non_values(text: str) -> str:
    return compile_builtin_pattern(_NOT_A_VALUE).sub("", text)
