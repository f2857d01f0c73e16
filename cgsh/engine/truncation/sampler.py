"""Reduces a huge output, chunk by chunk and in bounded memory, to the lines that truncation could select."""

import stringzilla  # counts four times as fast as `bytes` does

from cgsh.engine.line import FOLDED, Line, split_lines
from cgsh.engine.plan import Plan
from cgsh.engine.size import count_line_ends
from cgsh.engine.truncation.clipping import ELLIPSIS, LINES_CLIPPED, clip_line
from cgsh.engine.truncation.error_sample import ErrorSample, Excerpt
from cgsh.engine.truncation.file_counts import FileCounter
from cgsh.engine.truncation.raw_lines import MAX_ROW_BYTES, clip_row, find_line_start
from cgsh.engine.truncation.sizes import OVER_BUDGET

_MIN_BLOCK_BYTES = 256 * 1024
_HEAD_BYTES = 128 * 1024
_TAIL_BYTES = 64 * 1024
_LOOKAHEAD_BYTES = 16 * 1024  # the lines after an error must have arrived before the error is sampled
_MIN_DIFF_FRACTION = 0.3  # of the lines; a smaller diff is part of a log
_MAX_LINE_LENGTH = 2000
_MAX_PARTIAL_LINE_BYTES = 1024 * 1024


class OutputSampler:
    """Keeps the start of an output, its end, its errors and its files' counts. A block is a run of whole lines."""

    def __init__(self, first_line: int = 1) -> None:
        self.size = 0  # of the whole output so far, in bytes
        self.first_chunk = b""
        self.file_counter = FileCounter()
        self._error_sample = ErrorSample()
        self._excerpts: list[Excerpt] = []
        self._next_number = first_line
        self._pending = b""  # the bytes after the last block
        self._tail = b""  # the last lines of the last block
        self._unsearched_size = 0  # the end of `_tail` that was not yet searched for errors

    def add_chunk(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self.first_chunk = self.first_chunk or chunk
        data = self._pending = self._pending + chunk
        if len(data) < _MIN_BLOCK_BYTES:
            return
        block_end = data.rfind(b"\n") + 1
        # A CR in the last byte may be the first half of a CRLF.
        block_end = max(block_end, data.rfind(b"\r", block_end, -1) + 1)
        self._pending = data[block_end:]
        if len(self._pending) > _MAX_PARTIAL_LINE_BYTES:
            self._pending = clip_row(self._pending)
        if block_end:
            self._add_block(data[:block_end], is_last=False)

    def build_plan(self) -> Plan:
        """Return a plan with the sampled lines, and one folded line for each range that was not sampled."""
        if self._pending or self._unsearched_size:
            self._add_block(self._pending, is_last=True)
            self._pending = b""
        tail = (self._next_number - count_line_ends(self._tail), self._tail)
        line_by_number = {
            line.number: line
            for first_number, data in {*self._excerpts, *self._error_sample.get_excerpts(), tail}
            for line in split_lines(data, first_number)
        }
        lines: list[Line] = []
        for number, line in sorted(line_by_number.items()):
            if lines and lines[-1].number < number - 1:
                gap = Line(lines[-1].number + 1, "", "\n")
                gap.last_number, gap.state, gap.label = number - 1, FOLDED, OVER_BUDGET
                lines.append(gap)
            if len(line.text) > _MAX_LINE_LENGTH:
                line.text = line.source = clip_line(line.text, _MAX_LINE_LENGTH)
            lines.append(line)
        plan = Plan(lines)
        plan.in_place_labels.add(OVER_BUDGET)
        diff_files = self.file_counter.get_diff_files()
        if sum(file.last_number - file.first_number for file in diff_files) >= _MIN_DIFF_FRACTION * lines[-1].number:
            plan.sampled_diff_files = diff_files
        if any(ELLIPSIS in line.text for line in lines):
            plan.add_remark(LINES_CLIPPED)
        return plan

    def _add_block(self, block: bytes, is_last: bool) -> None:
        first_number = self._next_number
        self._next_number += _count_line_ends_quickly(block)
        if len(block) > (self._next_number - first_number) * MAX_ROW_BYTES // 4:
            block = b"".join(map(clip_row, block.splitlines(keepends=True)))
        if not self._excerpts:
            self._excerpts.append((first_number, block[: find_line_start(block, _HEAD_BYTES) or len(block)]))
        if block and (ranges := self.file_counter.add_block(block, first_number)):
            rows = block.splitlines(keepends=True)
            self._excerpts += [(first_number + start, b"".join(rows[start:stop])) for start, stop in ranges]
        window = self._tail + block
        start, stop = len(self._tail) - self._unsearched_size, len(window)
        if not is_last:
            stop = max(find_line_start(window, len(window) - _LOOKAHEAD_BYTES), start)
        if not self.file_counter.is_in_diff(self._next_number - 1):  # an error word in a diff is part of the code
            self._error_sample.add_window(window, first_number - _count_line_ends_quickly(self._tail), start, stop)
        self._tail = window[find_line_start(window, stop - _TAIL_BYTES) :]
        self._unsearched_size = len(window) - stop


def _count_line_ends_quickly(data: bytes) -> int:
    if b"\r" in data:
        return count_line_ends(data)
    line_feed_count: int = stringzilla.count(data, b"\n")
    return line_feed_count
