"""Detect whether a line of code contains an identifier that the agent has not been shown."""

from cgsh.engine.line import encode_text
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_SEPARATORS_TO_SPACE = bytes(
    byte if byte > 127 or byte == ord("_") or chr(byte).isalpha() else 32 for byte in range(256)
)
_COMMENT_PREFIXES = ("//", "# ", "* ", "/*")
_IMPORT_PREFIXES = ("import ", "from ")
_MAX_CODE_LINE_LENGTH = 140
_DIGITS = b"0123456789"  # ignored, so that `row_7` is not new after `row_8`
_PATH = r"""["'`][\w./]+\.\w+["'`]|(?<![\w./])[\w.]+/[\w./]+"""
_IMPORT_PATH = r"\S+[./]\S+"


class KnownIdentifiers:
    """The words in the lines that are shown.

    An identifier is a word that the agent could not guess and would have to look up: `tax_rate`, `taxRate`, `tax/rate`,
    `"tax.csv"`. Plain words, as in `items.append`, count as identifiers only in an import statement.
    """

    def __init__(self, shown_texts: Iterable[str]) -> None:
        self._words = set(_split_words("\n".join(shown_texts)))

    def has_new_identifier(self, text: str) -> bool:
        """Return whether `text` is code with an unknown identifier. Comments and prose only mention identifiers."""
        code = text.lstrip()
        if len(text) > _MAX_CODE_LINE_LENGTH or code.startswith(_COMMENT_PREFIXES):
            return False
        unknown_words = set(_split_words(code)).difference(self._words)
        if not unknown_words:
            return False
        if any(map(_is_compound, unknown_words)):
            return True
        path_pattern = _IMPORT_PATH if code.startswith(_IMPORT_PREFIXES) else _PATH
        paths = compile_builtin_pattern(path_pattern).findall(code)
        return not unknown_words.isdisjoint(_split_words(" ".join(paths)))

    def add_words(self, text: str) -> None:
        self._words.update(_split_words(text))


def _is_compound(word: bytes) -> bool:
    """Return whether `word` has several components, as in snake_case or camelCase."""
    word = word.strip(b"_")
    return b"_" in word or not (word[1:] == word[1:].lower() or word.isupper())


def _split_words(text: str) -> list[bytes]:
    return encode_text(text).translate(_SEPARATORS_TO_SPACE, _DIGITS).split()
