"""Reads an original in numbered blocks of lines, so that a reader can skip a block without splitting it."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from cgsh.engine.size import count_line_ends

type LineRange = tuple[int, int]  # the first and last line number, inclusive

_CHUNK_BYTES = 256 * 1024
_MAX_LINE_BYTES = 1024 * 1024


class Block(NamedTuple):
    first_number: int
    last_number: int
    data: bytes
    is_continuation: bool  # the first line began in the previous block


def read_blocks(original: BinaryIO, first_number: int, split_long_lines: bool = True) -> Iterator[Block]:
    """Yield the rest of `original` in blocks. With `split_long_lines`, a block's size is bounded, whatever a line's."""
    is_continuation = False
    for data in _read_whole_lines(original, split_long_lines):
        next_number = first_number + count_line_ends(data)
        ends_line = data.endswith((b"\n", b"\r"))
        yield Block(first_number, next_number - ends_line, data, is_continuation)
        first_number, is_continuation = next_number, not ends_line


def merge_ranges(ranges: list[LineRange]) -> list[LineRange]:
    """Return sorted ranges that cover the same lines as `ranges`, and that neither overlap nor touch."""
    merged: list[LineRange] = []
    for first, last in sorted(ranges):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
        else:
            merged.append((first, last))
    return merged


def _read_whole_lines(original: BinaryIO, split_long_lines: bool) -> Iterator[bytes]:
    pending = bytearray()
    while chunk := original.read(_CHUNK_BYTES):
        search_start = max(len(pending) - 1, 0)
        pending += chunk
        # A CR in the last byte may be the first half of a CRLF.
        end = pending.rfind(b"\n", search_start) + 1 or pending.rfind(b"\r", search_start, -1) + 1
        if not end and split_long_lines and len(pending) > _MAX_LINE_BYTES:
            end = len(pending) - 1
        if end:
            yield bytes(pending[:end])
            del pending[:end]
    if pending:
        yield bytes(pending)
