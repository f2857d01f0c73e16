"""Weighs the next line at one end of a growing block. A block grows fast where the weight is low.

The continuation lines of an error weigh little. Passing tests, and lines like many that are shown already, weigh much.
So a block ends where the log becomes routine.
"""

from cgsh.engine.line import get_indent
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.truncation.evidence import is_diagnostic, is_pass
from cgsh.engine.truncation.seeds import END, ERROR, LABEL, START, Seed

# The weight of a block's first line of context, and the factor by which it grows with each further one.
_WEIGHTS_BY_ROLE = {END: (1.0, 1.0), START: (2.0, 1.0), ERROR: (2.0, 1.3), LABEL: (10.0, 3.0)}
_MAX_WEIGHT = 1000.0
_CONTINUATION_WEIGHT = 0.35
_LEAD_IN_WEIGHT = 1.0  # for the lines above an indented error, up to the line that they are indented under
_PASS_FACTOR = 4
_REPEAT_FACTOR = 3  # for a line that equals a shown one, apart from digits
_MIN_REPEAT_LENGTH = 12
_LINES_PER_FACTOR = 8  # this many shown lines with the same first words double the weight of the next
_MAX_SIMILARITY_FACTOR = 6
_UNINDENTED_CONTINUATION_LINES = 4
_DELETE_DIGITS = str.maketrans("", "", "0123456789")


class ShownTexts:
    """The lines that are shown so far, for telling how much another line would add."""

    def __init__(self) -> None:
        self._masks: set[str] = set()
        self._count_by_start: dict[tuple[str, ...], int] = {}

    def add_text(self, text: str) -> None:
        self._masks.add(text.translate(_DELETE_DIGITS))
        start = _get_first_words(text)
        self._count_by_start[start] = self._count_by_start.get(start, 0) + 1

    def get_repeat_factor(self, text: str) -> float:
        if len(text) > _MIN_REPEAT_LENGTH and text.translate(_DELETE_DIGITS) in self._masks:
            return _REPEAT_FACTOR
        return 1

    def get_similarity_factor(self, text: str) -> float:
        similar_count = self._count_by_start.get(_get_first_words(text), 0)
        return min(1 + similar_count / _LINES_PER_FACTOR, _MAX_SIMILARITY_FACTOR)


class Frontier:
    """The end of the block of `seed`, whose line is `seed_text`, that moves in `direction`: 1 or -1."""

    def __init__(self, seed: Seed, seed_text: str, direction: int) -> None:
        self.index, self.direction, self.span = seed.index, direction, seed.span
        role = seed.role
        if role == END and direction > 0:
            role = LABEL
        self.weight, self._growth_factor = _WEIGHTS_BY_ROLE[role]
        self._is_error_block = role == ERROR
        self.error_indent: int | None = None  # set while the lines continue an error with this indentation
        self._unindented_count = _UNINDENTED_CONTINUATION_LINES  # how many more lines continue it without indentation
        if role == ERROR:
            self.error_indent = get_indent(seed_text)

    def weigh_line(self, text: str, is_error: bool, shown_texts: ShownTexts) -> float:
        """Return the weight of the next line `text`, and move past it."""
        repeat_factor = shown_texts.get_repeat_factor(text)
        if not is_error and is_pass(text):
            self.error_indent = None
            return self._weigh_context() * _PASS_FACTOR
        if self.direction > 0 and self._continue_error(text, is_error):
            return _CONTINUATION_WEIGHT * repeat_factor
        if self.direction < 0 and self.error_indent:
            if text.strip():
                self.error_indent = min(self.error_indent, get_indent(text))
            return _LEAD_IN_WEIGHT * repeat_factor
        if is_error or is_diagnostic(text):
            return min(self.weight, 1) * repeat_factor
        return self._weigh_context() * repeat_factor * shown_texts.get_similarity_factor(text)

    def _weigh_context(self) -> float:
        weight = self.weight
        self.weight = min(weight * self._growth_factor, _MAX_WEIGHT)
        return weight

    def _continue_error(self, text: str, is_error: bool) -> bool:
        """Return whether the line `text` continues an error: it is indented under one, or follows one closely."""
        if is_error and self._is_error_block:
            indent = get_indent(text)
            self.error_indent = indent if self.error_indent is None else min(self.error_indent, indent)
            self._unindented_count = _UNINDENTED_CONTINUATION_LINES
        elif self.error_indent is not None and text.strip() and get_indent(text) <= self.error_indent:
            self._unindented_count -= not is_diagnostic(text)
            if self._unindented_count < 0:
                self.error_indent = None
        return self.error_indent is not None


def _get_first_words(text: str) -> tuple[str, ...]:
    return tuple(compile_builtin_pattern(r"[A-Za-z]{2,}").findall(text, 0, 80)[:2])
