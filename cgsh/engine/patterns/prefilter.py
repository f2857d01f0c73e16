"""Rules out a pattern for all lines of a plan in one pass over their joined text, rather than line by line."""

from cgsh.engine.line import Line, encode_text
from cgsh.engine.patterns.text_search import MIN_STRINGZILLA_SIZE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from cgsh.engine.patterns.literals import RequiredLiterals


class LiteralPrefilter:
    """Cached substring tests on the text of `lines`. A line feed in a literal matches the start or end of a line."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._text: str | bytes | None = None  # bytes if the text is large enough for stringzilla
        self._cached_results: dict[str, bool] = {}

    def contains(self, literal: str) -> bool:
        is_present = self._cached_results.get(literal)
        if is_present is None:
            is_present = self._cached_results[literal] = self._search_text(literal)
        return is_present

    def satisfies(self, required_literals: RequiredLiterals) -> bool:
        """Return whether the text contains an alternative from each tuple of `required_literals`."""
        return all(any(map(self.contains, alternatives)) for alternatives in required_literals)

    def filter_words(self, words: Collection[str]) -> Collection[str]:
        """Return the `words` that may be in the text. For a large text that is all: tokenising would cost too much."""
        text = self._get_text()
        if isinstance(text, bytes):
            return words
        return {"", *text.split()}.intersection(words)

    def invalidate(self) -> None:
        """Clear the cache. Call this after the text of a line has changed."""
        if self._text is not None:
            self._text, self._cached_results = None, {}

    def _get_text(self) -> str | bytes:
        if self._text is None:
            self._text = "\n".join(["", *[line.text for line in self._lines], ""])
            if len(self._text) >= MIN_STRINGZILLA_SIZE:
                self._text = encode_text(self._text)
        return self._text

    def _search_text(self, literal: str) -> bool:
        text = self._get_text()
        if isinstance(text, str):
            return literal in text
        import stringzilla

        # A character that the text lacks costs one pass, and then rules out every literal that has it.
        if len(literal) > 1 and not all(map(self.contains, literal)):
            return False
        return not literal or bool(stringzilla.contains(text, encode_text(literal)))


class PrefilteredLines(list[Line]):
    """A subset of the lines that `prefilter` covers."""

    prefilter: LiteralPrefilter


def attach_prefilter(prefilter: LiteralPrefilter, lines: list[Line]) -> PrefilteredLines:
    """Return a copy of `lines` that refers to `prefilter`, which must cover all of the lines."""
    prefiltered_lines = PrefilteredLines(lines)
    prefiltered_lines.prefilter = prefilter
    return prefiltered_lines
