"""Keeps the errors of a huge output with their context, and the end of each CI step that failed."""

import re
from collections import deque
from itertools import takewhile

import stringzilla  # searches four times as fast as `bytes` does

from cgsh.engine.digit_mask import DIGITS_TO_ZERO
from cgsh.engine.line import decode_text
from cgsh.engine.size import count_line_ends
from cgsh.engine.truncation.decorations import strip_decorations
from cgsh.engine.truncation.evidence import MENTION, Evidence, find_evidence
from cgsh.engine.truncation.raw_lines import convert_to_lower_case, find_line_start, find_literals, find_stems
from cgsh.engine.truncation.steps import ERROR_ANNOTATION, EXIT_LINE_LITERALS, STEP_START_LITERALS

type Excerpt = tuple[int, bytes]  # whole lines, with the number of the first

_ESCAPE = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]")
_STEP_LITERALS = (*STEP_START_LITERALS, EXIT_LINE_LITERALS[0])
_FAILED_EXIT = re.compile(rb'" (?:failed and )?exited with [1-9]')

_LEADING_LINES = 4
_TRAILING_LINES = 40  # for a stack trace; an error of a kind that was seen often gets `_LEADING_LINES`
_MAX_DETAILED_ERRORS_PER_KIND = 2
_MAX_ERRORS_PER_KIND = 20
_MAX_EXCERPT_BYTES = 16 * 1024

# These limits hold for each grade, so that mentions of errors do not displace verdicts.
_MAX_ERROR_KINDS = 400
_MAX_REPEATED_ERRORS = 400
_MAX_RECENT_ERRORS = 50

# Grading a line takes 10 microseconds. After this many, lines count as alike if they have the same error stem,
# punctuation and capital letters.
_MAX_GRADED_LINES = 50_000
_LOWER_CASE_AND_DIGITS = b"abcdefghijklmnopqrstuvwxyz0123456789"

_MAX_STEPS = 5000
_MAX_FAILED_STEPS = 20
_STEP_END_BYTES = 48 * 1024


class ErrorSample:
    """Keeps the first errors of each kind, and the most recent ones at the end of a failed step or of the output."""

    def __init__(self) -> None:
        self._excerpts: list[Excerpt] = []
        self._counts_by_kind: list[dict[str, int]] = [{} for _ in range(MENTION + 1)]
        self._repeat_counts = [0] * (MENTION + 1)
        self._recent_excerpts: list[deque[Excerpt]] = [deque(maxlen=_MAX_RECENT_ERRORS) for _ in range(MENTION + 1)]
        self._graded_count = self._step_count = self._failed_step_count = 0
        self._has_annotation = False  # the current step has an error annotation

    def get_excerpts(self) -> list[Excerpt]:
        return [*self._excerpts, *(excerpt for recent in self._recent_excerpts for excerpt in recent)]

    def add_window(self, window: bytes, first_number: int, start: int, stop: int) -> None:
        """Sample the lines of `window` from the offset `start` to `stop`. Its other lines serve as context."""
        for offset in self._find_step_markers(window, start, stop):
            self._add_errors(window, first_number, start, offset)
            self._add_step_marker(window, first_number, start, offset)
            start = offset
        self._add_errors(window, first_number, start, stop)
        self._has_annotation |= bool(find_literals(window[start:stop], [ERROR_ANNOTATION]))

    def _find_step_markers(self, window: bytes, start: int, stop: int) -> list[int]:
        """Return the offsets of the lines from `start` to `stop` that may start or end a step."""
        offsets = set()
        for literal in map(str.encode, find_literals(window, _STEP_LITERALS)):
            offset = stringzilla.find(window, literal, start, stop)
            while offset >= 0 and self._step_count < _MAX_STEPS:
                self._step_count += 1
                offsets.add(find_line_start(window, offset))
                offset = stringzilla.find(window, literal, offset + 1, stop)
        return sorted(offsets)

    def _add_step_marker(self, window: bytes, first_number: int, previous_offset: int, offset: int) -> None:
        """Keep the marker line at `offset`, and the end of the step before it if that failed."""
        stop = _skip_lines(window, offset, _LEADING_LINES)
        has_failed = (
            self._has_annotation
            or window.find(ERROR_ANNOTATION.encode(), previous_offset, offset) >= 0
            or _FAILED_EXIT.search(_ESCAPE.sub(b"", window[offset:stop]))
            or b"section_end:" in window[max(offset - 200, 0) : stop]
        )
        self._has_annotation = False
        if has_failed and self._failed_step_count < _MAX_FAILED_STEPS:
            self._failed_step_count += 1
            self._excerpts = self.get_excerpts()
            offset = find_line_start(window, offset - _STEP_END_BYTES)
        self._excerpts.append((first_number + count_line_ends(window[:offset]), window[offset:stop]))

    def _add_errors(self, window: bytes, first_number: int, start: int, stop: int) -> None:
        """Keep the errors from the offset `start` to `stop`. Of lines that differ only in digits, the first counts."""
        lowered = convert_to_lower_case(window[start:stop])
        stems = find_stems(lowered)
        if not stems:
            return
        if self._graded_count < _MAX_GRADED_LINES:
            candidates = _select_by_digit_mask(lowered, stems)
        else:
            candidates = _select_by_skeleton(window[start:stop], lowered, stems)
        self._graded_count += len(candidates)
        context_start = find_line_start(window, start - 1000)
        rows = window[context_start : _skip_lines(window, stop, _TRAILING_LINES)].splitlines(keepends=True)
        skipped_count = count_line_ends(window[context_start:start])
        first_number += count_line_ends(window[:context_start])
        texts = [_decode_row(rows[skipped_count + index]) for index in candidates]
        for position, error in find_evidence(texts).items():
            self._add_error(error, rows, skipped_count + candidates[position], first_number)

    def _add_error(self, error: Evidence, rows: list[bytes], index: int, first_number: int) -> None:
        counts_by_kind = self._counts_by_kind[error.grade]
        seen_count = counts_by_kind.get(error.kind, 0)
        if seen_count:
            is_kept = seen_count < _MAX_ERRORS_PER_KIND and self._repeat_counts[error.grade] < _MAX_REPEATED_ERRORS
            self._repeat_counts[error.grade] += is_kept
        else:
            is_kept = len(counts_by_kind) < _MAX_ERROR_KINDS
        trailing_count = _TRAILING_LINES if seen_count < _MAX_DETAILED_ERRORS_PER_KIND else _LEADING_LINES
        start = max(index - _LEADING_LINES, 0)
        data = b"".join(rows[start : index + trailing_count + 1])
        if len(data) > _MAX_EXCERPT_BYTES:  # the context consists of long lines, which the budget would not admit
            trailing_rows = list(takewhile(_is_short, rows[index + 1 : index + trailing_count + 1]))
            start, data = index, b"".join([rows[index], *trailing_rows])
        excerpt = (first_number + start, data)
        if is_kept:
            counts_by_kind[error.kind] = seen_count + 1
            self._excerpts.append(excerpt)
        else:
            self._recent_excerpts[error.grade].append(excerpt)


def _select_by_digit_mask(lowered: bytes, stems: list[bytes]) -> list[int]:
    """Return the indexes of the lines that have one of `stems`, and differ from earlier lines in more than digits."""
    rows, masks = lowered.splitlines(), lowered.translate(DIGITS_TO_ZERO).splitlines()
    first_indexes = dict(zip(reversed(masks), range(len(masks) - 1, -1, -1), strict=True)).values()
    return sorted({index for stem in stems for index in first_indexes if stem in rows[index]})


def _select_by_skeleton(block: bytes, lowered: bytes, stems: list[bytes]) -> list[int]:
    """Return the index of the first line for each of `stems` and each skeleton of punctuation and capitals."""
    rows = lowered.splitlines()
    # With one kind of line ending, the deletion cannot join a CR and an LF.
    skeletons = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n").translate(None, _LOWER_CASE_AND_DIGITS)
    reversed_lines = list(zip(range(len(rows)), rows, skeletons.split(b"\n"), strict=False))[::-1]
    indexes: set[int] = set()
    for stem in stems:
        indexes.update({skeleton: index for index, row, skeleton in reversed_lines if row.find(stem) >= 0}.values())
    return sorted(indexes)


def _skip_lines(block: bytes, offset: int, count: int) -> int:
    """Return the offset in `block` that is `count` lines after `offset`, or fewer if the lines are long."""
    rows = block[offset : offset + _MAX_EXCERPT_BYTES].splitlines(keepends=True)
    if offset + _MAX_EXCERPT_BYTES < len(block):
        del rows[-1:]
    return offset + sum(map(len, rows[:count]))


def _is_short(row: bytes) -> bool:
    return len(row) <= _MAX_EXCERPT_BYTES // _LEADING_LINES


def _decode_row(row: bytes) -> str:
    return strip_decorations(decode_text(_ESCAPE.sub(b"", row.rstrip(b"\r\n"))))
