"""Splits text into tokens: runs of letters and digits."""

from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# Tokens are bytes, because `bytes.translate` and `split` are several times as fast as a regular expression.
_SEPARATORS_TO_SPACE = bytes(code if bytes([code]).isalnum() else 0x20 for code in range(256))
_ESCAPE_SEQUENCE = r"(?:\x1b|\^\[|␛)(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|[ -/]*+[0-~])"
_HEX_DIGITS = b"0123456789abcdef"
_MIN_ABBREVIATED_HASH_LENGTH = 7


def split_tokens(text: str) -> list[bytes]:
    if not text.isascii():
        text = text.replace("‘", " ").replace("’", " ")  # often a compiler's only characters outside ASCII
    if text.isascii():
        return text.encode().translate(_SEPARATORS_TO_SPACE).split()
    return " ".join(compile_builtin_pattern(r"[^\W_]+").findall(text)).encode().split()


def remove_supported_tokens(tokens: Iterable[bytes], source: str) -> set[bytes]:
    """Return the `tokens` that are neither tokens of `source` nor abbreviations of a hash in `source`."""
    return {
        token
        for token in set(tokens).difference(split_tokens(source))
        if len(token) < _MIN_ABBREVIATED_HASH_LENGTH or token.strip(_HEX_DIGITS) or token.decode() not in source
    }


def remove_cut_tokens(tokens: set[bytes], text: str, source: str) -> set[bytes]:
    """Return `tokens` without the fragments of tokens of `source` that adjoin an ellipsis in `text`."""
    pieces = compile_builtin_pattern(r" ?\[\.\.\.[^\]]*\] ?|\.\.\.|…").split(text)
    edges = [token for piece in pieces[:-1] for token in split_tokens(piece)[-1:]]
    edges += [token for piece in pieces[1:] for token in split_tokens(piece)[:1]]
    return tokens.difference([token for token in edges if token.decode() in source])


def remove_escape_sequences(text: str) -> str:
    """Return `text` without terminal escape sequences, including those that a CI log spells out."""
    if "\x1b" not in text and "^[" not in text and "␛" not in text:
        return text
    return compile_builtin_pattern(_ESCAPE_SEQUENCE).sub("", text)


def mask_values(text: str) -> str:
    """Return `text` with 0 in place of each token that has a digit, and with its whitespace normalised."""
    return " ".join(compile_builtin_pattern(r"\b[^\W\d]*+\d\w*+").sub("0", text).split())


def format_token(tokens: set[bytes]) -> str:
    """Return the first of `tokens` in sorted order, quoted for a message."""
    return f"`{min(tokens).decode()}`"
