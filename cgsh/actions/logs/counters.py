"""Detect counters: consecutive lines that can all be reconstructed from the first and the last."""

from itertools import pairwise
from operator import sub

from cgsh.engine.line import Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.patterns.pattern import MAX_RECOGNISED_LINE_LENGTH
from cgsh.engine.severity import NEEDS_REVIEW, find_error_position

_PROSE = r"[^\W\d_]{2}.* | .*[^\W\d_]{2}"
_ROW_OR_CODE = r"[\t|│]|[^\s\[(]  +\S|^\s*[\"'(<{+-]|[;{,]$|,\S| [-+=:]?= |\w\(|\.[A-Za-z]\w*(?::\[?|\", line )\d"
_WAITING = r"(?i)\b(?:(?:wait|still \w+|pend|poll|retry|runn)ing|queued|in[ _]progress|not (?:yet|ready))\b"
_CLOCK = r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[.\d]*"
_TIME = _CLOCK + r"|\b(?:\d{1,9}[hm]){0,2}\d[.\d]{0,9} ?(?:m?s|m|sec\w*)\b"


def is_counter(lines: list[Line]) -> bool:
    """Return whether each number in `lines` is constant, or steps up or down by one per line.

    `lines` must differ only in digits. If any number changes in another way, the lines are results, even if some of
    the other numbers look like a counter.
    """
    texts = [line.text for line in lines]
    if not is_prose(texts[0]) or not _is_routine(texts[-1]):
        return False
    if compile_builtin_pattern(_WAITING).search(texts[0]) and compile_builtin_pattern(_TIME).search(texts[0]):
        # A polling loop prints times that increase in steps of any size. Times that fluctuate are measurements.
        times = [_parse_numbers(" ".join(matches)) for matches in map(compile_builtin_pattern(_TIME).findall, texts)]
        if times != sorted(times):
            return False
        remove_times = compile_builtin_pattern(_TIME).sub
        texts = [f"{index} {remove_times('', text)}" for index, text in enumerate(texts)]
    elif compile_builtin_pattern(_CLOCK).search(texts[0]):
        return False
    steps = (list(map(sub, after, before, strict=False)) for before, after in pairwise(map(_parse_numbers, texts)))
    first_step = next(steps)
    return any(first_step) and set(first_step) <= {-1, 0, 1} and all(step == first_step for step in steps)


def _parse_numbers(text: str) -> list[int]:
    return list(map(int, compile_builtin_pattern(r"[0-9]{1,18}").findall(text)))


def is_prose(text: str) -> bool:
    """Return whether `text` is natural language, as opposed to a table row, source code or a file location."""
    return (
        len(text) <= MAX_RECOGNISED_LINE_LENGTH
        and bool(compile_builtin_pattern(_PROSE).search(text[:200]))
        and not compile_builtin_pattern(_ROW_OR_CODE).search(text)
    )


def _is_routine(text: str) -> bool:
    """Return whether `text` has no error, warning, dry-run step or HTTP error status."""
    return find_error_position(text) is None and not compile_builtin_pattern(NEEDS_REVIEW).search(text)
