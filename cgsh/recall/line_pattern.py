"""The regular expression of `cgsh show --grep`, which runs with a time limit and only on lines that may match."""

import time
from itertools import batched

import regex

from cgsh.engine.line import decode_text, encode_text
from cgsh.engine.patterns.literals import parse_required_literals
from cgsh.errors import CgshError

_BATCH_LINES = 200
_TIMEOUT_SECONDS = 0.4  # of CPU time, for one line and for one batch


class LinePattern:
    def __init__(self, source: str) -> None:
        self._source = source
        try:
            self._regex = regex.compile(source)
        except regex.error as error:
            raise CgshError(f"--grep: bad pattern {source!r}: {error}; put \\ before a special character") from None
        # A matching line contains one of these. A literal has LF where the expression has an anchor.
        alternatives = next(iter(parse_required_literals(source)), ("",))
        self._literals = [encode_text(literal.strip("\n")) for literal in alternatives]

    def may_match(self, data: bytes) -> bool:
        return any(literal in data for literal in self._literals)

    def find_matching_indexes(self, rows: list[bytes]) -> list[int]:
        """Return the sorted indexes of the `rows` that match. A row's line ending is not searched."""
        candidates = {index for literal in self._literals for index, row in enumerate(rows) if literal in row}
        try:
            batches = batched(sorted(candidates), _BATCH_LINES, strict=False)
            return [index for batch in batches for index in self._search_batch(rows, batch)]
        except TimeoutError:
            raise CgshError(f"--grep: the pattern {self._source!r} takes too long; try a simpler one") from None

    def _search_batch(self, rows: list[bytes], indexes: tuple[int, ...]) -> list[int]:
        search, matching_indexes = self._regex.search, []
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        cpu_deadline = time.process_time() + _TIMEOUT_SECONDS
        for index in indexes:
            if search(decode_text(rows[index].rstrip(b"\r\n")), timeout=_TIMEOUT_SECONDS):
                matching_indexes.append(index)
            if time.monotonic() > deadline and time.process_time() > cpu_deadline:  # the first clock is much cheaper
                raise TimeoutError
        return matching_indexes
