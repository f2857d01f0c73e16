"""A built-in expression with many alternatives, for testing single lines."""

from cgsh.engine.patterns.compile_cache import compile_builtin_pattern


class SplitPattern:
    """The alternatives `at_start`, which match only at the start of a line, and the values of `by_literal`.

    Each value is searched for only in a line that contains its key, so each of its matches must contain that key.
    This is several times as fast as one expression, in which `re` tries every alternative at every offset.
    """

    def __init__(self, at_start: str, by_literal: dict[str, str]) -> None:
        self._at_start, self._by_literal = at_start, by_literal

    def occurs_in(self, text: str) -> bool:
        for literal in self._by_literal:
            if literal in text and compile_builtin_pattern(self._by_literal[literal]).search(text):
                return True
        return bool(compile_builtin_pattern(self._at_start).match(text))
