"""Estimates tokens from counts of character classes, in a few passes over the bytes. bench/tokens.py checks it."""

from cgsh.engine.call import Budget

# The largest limit of any known host. It applies when the host is unknown.
_DEFAULT_HOST_LIMIT = 50 * 1024

# Tokens per occurrence of a class or a sequence of classes: a least-squares fit to cl100k on the filters' tests.
# The classes: lowercase, uppercase, digit, punctuation, space, newline, control code (e) and non-ASCII byte (x).
_WEIGHTS = {
    b"a": 0.07,
    b"A": 0.16,
    b"0": 0.26,
    b"e": 2.65,
    b"x": 0.26,
    b"\n": 0.72,
    b" .": 1.64,
    b"0.": 1.62,
    b"a.": 1.13,
    b" 0": 1.87,
    b"a0": 1.39,
    b" a": 0.61,
    b"\n.": 1.18,
    b" A": 0.79,
    b"a\n": 0.95,
}


def _classify_byte(byte: int) -> str:
    """Return the character that represents the class of `byte` in `_WEIGHTS`."""
    character = chr(byte)
    if character == "\n":
        return "\n"
    if character in " \t\r":
        return " "
    if byte > 127:
        return "x"
    if byte < 32 or byte == 127:
        return "e"
    if character.isdigit():
        return "0"
    if character.islower():
        return "a"
    if character.isupper():
        return "A"
    return "."


_CLASS_TABLE = "".join(map(_classify_byte, range(256))).encode()


def estimate_tokens(data: bytes) -> int:
    classes = data.translate(_CLASS_TABLE)
    return round(sum(classes.count(sequence) * weight for sequence, weight in _WEIGHTS.items()))


def estimate_shown_tokens(output: bytes, budget: Budget | None) -> int:
    """Return the estimated token count of the part of `output` that the host would show.

    `output` may be only a prefix of the real output, provided that the prefix exceeds the host's limit.
    """
    budget = budget or Budget(_DEFAULT_HOST_LIMIT)
    if not budget.is_exceeded_by(output):
        return estimate_tokens(output)
    size = budget.host_truncation_size
    text = output[: 4 * size].decode("utf-8", "surrogateescape")[:size]  # a character has at most 4 bytes
    shown_text = text[: size * len(text) // budget.measure(text)]
    return estimate_tokens(shown_text.encode("utf-8", "surrogateescape"))
