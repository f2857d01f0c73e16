"""Counts the files of a huge diff or search while it streams by, so that its index is exact."""

import re
from itertools import groupby

from cgsh.engine.line import decode_text
from cgsh.engine.truncation.diff_counter import COLOUR_CODE, DiffCounter, DiffFile
from cgsh.engine.truncation.index import IndexEntry
from cgsh.engine.truncation.searches import TOOL_MESSAGE

_MAX_FILES = 100_000  # beyond this the counts are dropped, so that memory stays bounded
_MAX_PREAMBLE_BYTES = 128 * 1024  # such as a commit message or `--stat`
_MAX_SAMPLED_FILES = 400
_SAMPLED_MATCHES_PER_FILE = 5
_COLOUR = re.compile(COLOUR_CODE.encode())
_DIFF_START = re.compile(rb"^(?:diff --git |--- .*\n\+\+\+ .*\n@@ -)", re.MULTILINE)
_PATH = re.compile(r"(?=.*[./])(?!.*-\d+-\s)(?![\d./ -]+T?\d*$)\S(?:.*\S)?")


class FileCounter:
    """Counts blocks of whole lines. It gives up on a format as soon as the output contradicts it."""

    def __init__(self) -> None:
        self._diff_counter: DiffCounter | None = None
        self._is_first_block = True
        self._is_search = True
        self.search_entries: list[IndexEntry] = []  # one for each run of lines with the same path

    def is_in_diff(self, last_number: int) -> bool:
        """Return whether the output line `last_number`, the last that was counted, belongs to a diff."""
        files = self._diff_counter.files if self._diff_counter else []
        return bool(files) and files[-1].last_number >= last_number

    def get_diff_files(self) -> list[DiffFile]:
        return self._diff_counter.get_named_files() if self._diff_counter else []

    def add_block(self, block: bytes, first_number: int) -> list[tuple[int, int]]:
        """Count `block`. Return the first matches of new files, as start and stop indexes of its lines."""
        if not (self._is_first_block or self._diff_counter or self._is_search):
            return []
        if self._is_first_block and _DIFF_START.search(_COLOUR.sub(b"", block[:_MAX_PREAMBLE_BYTES])):
            self._diff_counter, self._is_search = DiffCounter(), False
        self._is_first_block = False
        if self._diff_counter:
            self._diff_counter.add_block(block, first_number)
            if len(self._diff_counter.files) > _MAX_FILES:
                self._diff_counter = None
        if not self._is_search:
            return []
        rows = block.splitlines()
        if b"\x1b" in block:
            rows = [_COLOUR.sub(b"", row) for row in rows]
        ranges = self._count_matches(rows, first_number)
        if ranges is None or len(self.search_entries) > _MAX_FILES:
            self._is_search, self.search_entries = False, []
        return ranges or []

    def _count_matches(self, rows: list[bytes], first_number: int) -> list[tuple[int, int]] | None:
        """Count `rows` by path. Return the ranges to sample, or None if a row is neither a match nor a message."""
        entries, ranges, stop = self.search_entries, [], 0
        for prefix, group in groupby([row[: row.find(b":") + 1] for row in rows]):
            start, stop = stop, stop + len(list(group))
            path = decode_text(prefix[:-1])
            if not _PATH.fullmatch(path):
                texts = set(map(decode_text, rows[start:stop]))
                if "--" in texts or not all(re.match(TOOL_MESSAGE, text) for text in texts):
                    return None  # context lines cannot be told from matches without the command's options
                continue
            if not entries or entries[-1].name != path:
                entries.append(IndexEntry(path, (0,), []))
                if len(entries) <= _MAX_SAMPLED_FILES:
                    ranges.append((start, min(stop, start + _SAMPLED_MATCHES_PER_FILE)))
            entries[-1].counts = (entries[-1].counts[0] + stop - start,)
            entries[-1].ranges.append((first_number + start, first_number + stop - 1))
        return ranges
