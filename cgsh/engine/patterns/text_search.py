"""Finds the few lines of a large text that contain a literal, without a step in Python for each other line."""

from cgsh.engine.line import decode_text, encode_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

MIN_STRINGZILLA_SIZE = 150_000  # stringzilla searches ten times as fast, but takes time to import


def find_lines_containing(text: str, literals: Iterable[str]) -> set[str]:
    """Return the lines of `text` that contain any of `literals`. A literal that starts with LF must start a line."""
    data = encode_text(f"\n{text}\n")
    find: Callable[[bytes, bytes, int], int] = bytes.find
    if len(data) >= MIN_STRINGZILLA_SIZE:
        import stringzilla

        find = stringzilla.find
    lines = set()
    for literal in map(encode_text, literals):
        position = find(data, literal, 0)
        while position >= 0:
            end = data.index(b"\n", position + 1)
            lines.add(data[data.rfind(b"\n", 0, position + 1) + 1 : end])
            position = find(data, literal, end)
    return set(map(decode_text, lines))
