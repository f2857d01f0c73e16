"""Validates a file's patterns by compiling them. Compilation has no timeout, so their size is checked first."""

import re

from cgsh.documents.limits import MAX_PATTERN_CHARACTERS
from cgsh.engine.patterns.pattern import compile_user_pattern

_TOO_LARGE = f"it repeats something too often, or takes the file's patterns past {MAX_PATTERN_CHARACTERS} characters"
_TOKEN = r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]?|\(\?#[^)]*\)?|\{(?P<min_count>\d{1,20})[\d,]*\}?|."
_VERBOSE_FLAG = r"\(\?[\w-]{0,20}x[\w-]{0,20}[:)]"
_IGNORED_IF_VERBOSE = r"(\\.|\[(?:\\.|[^\]\\])*\]?)|\s+|#[^\n]*"


class PatternChecker:
    """A jsonschema format checker for the patterns of one file, which share one size limit."""

    def __init__(self) -> None:
        self._remaining_size = MAX_PATTERN_CHARACTERS

    def __call__(self, value: object) -> bool:
        if isinstance(value, str):
            size = len(value)
            if size <= self._remaining_size:
                size = max(size, _measure_unrolled_size(value))
            if size > self._remaining_size:
                raise ValueError(_TOO_LARGE)
            self._remaining_size -= size
            compile_user_pattern(value)
        return True


def _measure_unrolled_size(source: str) -> int:
    """Return the approximate number of tokens in the pattern `source` after its repetitions are unrolled.

    `regex` copies a repeated subpattern as often as it must match, and once more. Nested counts multiply.
    """
    if re.search(_VERBOSE_FLAG, source):
        source = re.sub(_IGNORED_IF_VERBOSE, r"\1", source, flags=re.DOTALL)
    operand_size = 0  # of the subpattern that a quantifier at this position would repeat
    open_group_sizes = [0]
    for token in re.finditer(_TOKEN, source, re.DOTALL):
        if token[0] == "(":
            open_group_sizes.append(0)
            operand_size = 0
        elif token[0] == ")" and len(open_group_sizes) > 1:
            operand_size = open_group_sizes.pop()
            open_group_sizes[-1] += operand_size
        elif token[0] == "+" or token["min_count"]:
            copied_size = operand_size * int(token["min_count"] or 1)
            open_group_sizes[-1] += copied_size
            operand_size += copied_size
        elif not token[0].startswith("(?#"):
            operand_size = 1
            open_group_sizes[-1] += 1
        if open_group_sizes[-1] > MAX_PATTERN_CHARACTERS:
            break
    return sum(open_group_sizes)
