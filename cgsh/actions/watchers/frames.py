"""Split a watcher's output into frames, and find the rows of earlier frames that the last frame does not supersede.

A watcher is a command that prints a status display repeatedly. A frame is one copy of that display.
"""

from collections import Counter
from itertools import pairwise

from cgsh.actions.watchers.history import build_histories
from cgsh.actions.watchers.rows import Row
from cgsh.engine.digit_mask import mask_digits
from cgsh.engine.line import Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.severity import FAILING_STATUS, find_error_position

_MAX_PREAMBLE_LINES = 40
_MAX_FRAME_LINES = 300
_MAX_HEADING_CANDIDATES = 3
_MIN_OVERLAP = 0.6  # the fraction of a frame's rows that must recur in the next frame
_MIN_FRAMES_PER_REVERSAL = 5  # occasional reversals are allowed, because a job may be retried
_REFRESH_NOTICE = r"(?i)\brefresh\w* .*\b(?:every|\d+ ?s)|\bwatching\b|\bevery [\d.]+ ?(?:m?s|sec|min)|ctrl[-+ ]c\b"


class FrameSequence:
    """`rows`, split into frames at the indexes in `frame_starts`.

    `has_refresh_notice` is true if the first frame identifies itself as one, as with `Refreshing every 3s`.
    """

    def __init__(self, rows: list[Row], frame_starts: list[int], has_refresh_notice: bool) -> None:
        self.frame_count, self.has_refresh_notice = len(frame_starts), has_refresh_notice
        self.earlier_rows, self.last_rows = rows[frame_starts[0] : frame_starts[-1]], rows[frame_starts[-1] :]
        self._heading = self.earlier_rows[0].name
        self._last_states = {row.state for row in self.last_rows}
        self._last_names = {row.name for row in self.last_rows}
        self._last_fields = {(row.name, field) for row in self.last_rows for field in row.subject_fields}
        self._last_name_masks: set[str] = set()  # the numbers in a row's name may change between frames
        is_truncated = len(self.last_rows) < frame_starts[-1] - frame_starts[-2] - 1
        if not is_truncated:
            self._last_name_masks = set(map(mask_digits, self._last_names))
        self._changed_rows = [row for row in self.earlier_rows if row.state not in self._last_states]
        self._measurement_names = {row.name for row in self.last_rows if row.is_measurement}
        self._frames = [rows[start:end] for start, end in pairwise([*frame_starts, len(rows)])]
        self._histories = build_histories(self._frames)

    @property
    def is_plausible(self) -> bool:
        """Whether the frames look like a watcher's. Data records differ in that each has unique content."""
        if self.has_refresh_notice:
            return sum(map(self._is_unmatched, self._changed_rows)) <= (1 - _MIN_OVERLAP) * len(self.earlier_rows)
        if any(history.reversal_count * _MIN_FRAMES_PER_REVERSAL > self.frame_count for history in self._histories):
            return False
        if any(history.spans_days for history in self._histories):
            return False
        unique_texts = {
            row.name if _has_failed(row) else row.state for row in self._changed_rows if self._is_unmatched(row)
        }
        if unique_texts:
            has_progress = any(row.is_in_progress for row in self._changed_rows)
        else:
            has_progress = any(row.is_in_progress for row in self.earlier_rows)
        return has_progress and self.frame_count > max(2, 2 * len(unique_texts))

    @property
    def is_advancing(self) -> bool:
        """Whether there is a refresh notice, or the frames change more than once.

        Data records are often all equal, or of two kinds.
        """
        if self.has_refresh_notice:
            return True
        return len({tuple(row.line.text for row in frame) for frame in self._frames[:-1]}) > 2

    def find_earlier_lines_to_keep(self) -> set[Line]:
        """Return one line for each failure, unmatched row and transient state, plus its parents by indentation."""
        distinct_rows = {row.state: row for row in self._changed_rows}.values()
        kept_lines = {row.line for row in distinct_rows if self._is_unmatched(row) or _has_failed(row)}
        transient_rows = {
            row.state: row for history in self._histories for row in history.find_notable_rows() if not _has_failed(row)
        }
        kept_lines.update(row.line for state, row in transient_rows.items() if state not in self._last_states)
        if not kept_lines:
            return kept_lines
        ancestors: list[Line] = []
        for line in (row.line for row in self.earlier_rows):
            ancestors = [*(parent for parent in ancestors if parent.indent < line.indent), line]
            if line in kept_lines:
                kept_lines.update(ancestors)
        return kept_lines

    def _is_unmatched(self, row: Row) -> bool:
        """Return whether no row of the last frame supersedes `row`."""
        if self.has_refresh_notice:
            return not (
                row.name in self._last_names
                or row.name == self._heading
                or mask_digits(row.name) in self._last_name_masks
            )
        has_same_fields = all((row.name, field) in self._last_fields for field in row.subject_fields)
        is_superseded = row.name in self._last_names and (has_same_fields or row.is_in_progress)
        return not is_superseded or row.name in self._measurement_names


def find_frame_sequence(lines: list[Line]) -> FrameSequence | None:
    """Return the frames in `lines`, or None if `lines` are not a watcher's output."""
    return _detect_frames(lines, use_all_fields=False) or _detect_frames(lines, use_all_fields=True)


def _detect_frames(lines: list[Line], use_all_fields: bool) -> FrameSequence | None:
    """Return the frames in `lines`. Test a prefix first, so that rejecting a long output is cheap."""
    rows = [Row(line, use_all_fields) for line in lines[: _MAX_PREAMBLE_LINES + 3 * _MAX_FRAME_LINES]]
    names = [row.name for row in rows]
    for heading in _find_heading_candidates(names)[:_MAX_HEADING_CANDIDATES]:
        first, second, *_ = (index for index, name in enumerate(names) if name == heading)
        if second - first <= 1 or not _has_overlap(names[first:second], names[second : second + _MAX_FRAME_LINES]):
            continue
        find_notice = compile_builtin_pattern(_REFRESH_NOTICE).search
        has_refresh_notice = any(find_notice(row.line.text) for row in rows[first : first + 2])
        sequence = _split_frames(rows, heading, has_refresh_notice)
        if sequence:
            remaining_rows = [Row(line, use_all_fields) for line in lines[len(rows) :]]
            if remaining_rows:
                return _split_frames(rows + remaining_rows, heading, has_refresh_notice)
            return sequence
    return None


def _find_heading_candidates(names: list[str]) -> list[str]:
    """Return the `names` that may start a frame. Exclude table borders, which occur several times per frame."""
    counts = Counter(names)
    recurring = [name for name in dict.fromkeys(names[:_MAX_PREAMBLE_LINES]) if counts[name] > 1]
    if not recurring:
        return []
    median_count = sorted(counts[name] for name in recurring)[len(recurring) // 2]
    return [name for name in recurring if counts[name] < 2 * median_count or any(map(str.isalpha, name))]


def _split_frames(rows: list[Row], heading: str, has_refresh_notice: bool) -> FrameSequence | None:
    """Split `rows` at each row named `heading`. Return None if the frames are not plausible."""
    frame_starts = [index for index, row in enumerate(rows) if row.name == heading]
    final_start = _find_headless_frame_start(rows, frame_starts)
    if final_start is not None:
        frame_starts.append(final_start)
    sequence = FrameSequence(rows, frame_starts, has_refresh_notice)
    if not sequence.is_plausible:
        return None
    return sequence


def _find_headless_frame_start(rows: list[Row], frame_starts: list[int]) -> int | None:
    """Return the start index of a final frame that lacks the heading of the other frames, if there is one."""
    previous_start, start = frame_starts[-2:]
    names = [row.name for row in rows[start + 1 : start + 2 * _MAX_FRAME_LINES]]
    for index in range(start - previous_start - 1, len(names)):
        if names[index] in names[:index]:
            if _has_overlap(names[:index], names[index:]):
                return start + 1 + index
            break
    return None


def _has_overlap(names: list[str], next_names: list[str]) -> bool:
    return len(set(names).intersection(next_names)) >= _MIN_OVERLAP * len(set(names))


def _has_failed(row: Row) -> bool:
    return find_error_position(row.line.text) is not None or bool(
        compile_builtin_pattern(FAILING_STATUS).search(row.line.text)
    )
