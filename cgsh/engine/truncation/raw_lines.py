"""Searches and cuts the undecoded lines of a huge output."""

import re
from collections.abc import Iterable

import stringzilla  # searches four times as fast as `bytes` does

from cgsh.engine.severity import ERROR_STEMS, build_stem_regex
from cgsh.engine.truncation.clipping import ELLIPSIS
from cgsh.engine.truncation.evidence import EXTRA_STEMS

MAX_ROW_BYTES = 64 * 1024  # a longer line is clipped before it is decoded

_LOWER_CASE_TABLE = bytes(range(256)).lower()
_ROW_EDGE_BYTES = 2000
_BYTES_BEFORE_ERROR = 100
_BYTES_AFTER_ERROR = 500


def convert_to_lower_case(data: bytes) -> bytes:
    lowered: bytes = stringzilla.translate(data, _LOWER_CASE_TABLE)
    return lowered


def find_stems(lowered: bytes) -> list[bytes]:
    """Return the stems that may mark an error in the lower-cased text `lowered`."""
    stems = _find_error_stems(lowered)
    if stems and not find_literals(lowered, ["\x1b", "^[["]):  # a colour code hides the start of a word
        stems = [stem for stem in stems if _search_stem(lowered, stem)]
    return [stem.encode() for stem in stems + find_literals(lowered, EXTRA_STEMS)]


def find_literals(data: bytes, literals: Iterable[str]) -> list[str]:
    """Return those of `literals` that occur in `data`.

    A search for one byte is several times as fast as that for a literal. So absent bytes rule literals out first.
    """
    absent_bytes: set[int] = set()
    found_literals = []
    for literal in literals:
        encoded = literal.encode()
        if not absent_bytes.isdisjoint(encoded):
            continue
        for byte in encoded:
            if byte not in data:
                absent_bytes.add(byte)
                break
        else:
            if stringzilla.find(data, encoded) >= 0:
                found_literals.append(literal)
    return found_literals


def clip_row(row: bytes) -> bytes:
    """Return the line `row` or, if it is very long, its two ends and the first message with each error word."""
    if len(row) <= MAX_ROW_BYTES:
        return row
    lowered = convert_to_lower_case(row)
    matches = [_search_stem(lowered, stem, _ROW_EDGE_BYTES) for stem in _find_error_stems(lowered)]
    pieces, end = [row[:_ROW_EDGE_BYTES]], _ROW_EDGE_BYTES
    for position in sorted(match.start() for match in matches if match):
        if end <= position < len(row) - _ROW_EDGE_BYTES - _BYTES_AFTER_ERROR:
            start, end = max(position - _BYTES_BEFORE_ERROR, end), position + _BYTES_AFTER_ERROR
            pieces.append(row[start:end])
    return ELLIPSIS.encode().join([*pieces, row[-_ROW_EDGE_BYTES:]])


def find_line_start(block: bytes, position: int) -> int:
    """Return the offset in `block` of the line that contains `position`."""
    position = max(position, 0)
    start = block.rfind(b"\n", 0, position) + 1
    return max(start, block.rfind(b"\r", start, max(position - 1, 0)) + 1)


def _find_error_stems(lowered: bytes) -> list[str]:
    """Return the stems of error words that occur in `lowered`, other than in a flag such as `-Werror`."""
    return [
        stem
        for stem in find_literals(lowered, ERROR_STEMS)
        if stringzilla.count(lowered, stem.encode()) != stringzilla.count(lowered, f"-w{stem}".encode())
    ]


def _search_stem(lowered: bytes, stem: str, start: int = 0) -> re.Match[bytes] | None:
    return re.compile(build_stem_regex(stem).encode()).search(lowered, start)
