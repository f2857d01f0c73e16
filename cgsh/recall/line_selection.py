"""Selects lines of an original by line number or by pattern, in bounded memory, and formats them as grep does."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator
from operator import itemgetter

from cgsh.recall.blocks import Block, LineRange, merge_ranges

_GROUP_SEPARATOR = b"--\n"


def select_ranges(blocks: Iterable[Block], ranges: list[LineRange]) -> Iterator[Block]:
    """Yield the parts of `blocks` that lie in `ranges`, which are sorted and disjoint."""
    for block in blocks:
        index = bisect_left(ranges, block.first_number, key=itemgetter(1))
        if index == len(ranges):
            return
        rows: list[bytes] = []
        while index < len(ranges) and ranges[index][0] <= block.last_number:
            first, last = max(ranges[index][0], block.first_number), min(ranges[index][1], block.last_number)
            if (first, last) == (block.first_number, block.last_number):
                yield block
            else:
                rows = rows or block.data.splitlines(keepends=True)
                data = b"".join(rows[first - block.first_number : last - block.first_number + 1])
                yield Block(first, last, data, block.is_continuation and first == block.first_number)
            index += 1


def number_lines(blocks: Iterable[Block]) -> Iterator[bytes]:
    """Yield the text of `blocks`, with its number and a colon before each line."""
    for block in blocks:
        rows = block.data.splitlines(keepends=True)
        if block.is_continuation:
            yield rows.pop(0)
        yield b"".join([b"%d:%b" % pair for pair in enumerate(rows, block.first_number + block.is_continuation)])


def search_lines(blocks: Iterable[Block], source: str, context_count: int, is_numbered: bool) -> Iterator[bytes]:
    """Yield the lines of `blocks` that match the pattern `source`, with `context_count` lines on each side.

    With context, `--` separates groups of lines, and a context line's number is followed by `-` instead of `:`.
    """
    previous_number = 0
    for number, row, is_match in _add_context(_find_matches(blocks, source, context_count), context_count):
        if context_count and previous_number and number > previous_number + 1:
            yield _GROUP_SEPARATOR
        previous_number = number
        if is_numbered:
            row = b"%d%b%b" % (number, b":" if is_match else b"-", row)
        yield row


def _find_matches(blocks: Iterable[Block], source: str, margin: int) -> Iterator[tuple[int, bytes, bool]]:
    """Yield the number and the bytes of some lines, and whether each matches `source`.

    These are the lines within `margin` of a match or of an end of their block.
    """
    from cgsh.recall.line_pattern import LinePattern

    pattern = LinePattern(source)
    for block in blocks:
        may_match = pattern.may_match(block.data)
        if not may_match and not margin:
            continue
        rows = block.data.splitlines(keepends=True)
        match_indexes = pattern.find_matching_indexes(rows) if may_match else []
        match_index_set = set(match_indexes)
        for first, last in merge_ranges(
            [(index - margin, index + margin) for index in (-1, *match_indexes, len(rows))]
        ):
            for index in range(max(first, 0), min(last + 1, len(rows))):
                yield block.first_number + index, rows[index], index in match_index_set


def _add_context(lines: Iterable[tuple[int, bytes, bool]], context_count: int) -> Iterator[tuple[int, bytes, bool]]:
    """Yield those of `lines` that match, or whose number is within `context_count` of a match."""
    preceding_lines: deque[tuple[int, bytes, bool]] = deque(maxlen=context_count)
    last_context_number = 0
    for line in lines:
        number, _, is_match = line
        if is_match:
            yield from (earlier for earlier in preceding_lines if earlier[0] >= number - context_count)
            preceding_lines.clear()
            last_context_number = number + context_count
        if number <= last_context_number:
            yield line
        else:
            preceding_lines.append(line)
