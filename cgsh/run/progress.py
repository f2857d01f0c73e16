"""The transient status line that shows, in a terminal, that a command with buffered output is still running."""

import os
import re
import time

from cgsh.run.buffered_stream import BufferedStream

_INITIAL_DELAY_SECONDS = 0.4
_REDRAW_INTERVAL_SECONDS = 0.1
_TAIL_BYTES = 2048
_ESCAPES = r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x09\x0b\x0c\x0e-\x1f]"
_PROMPT = r"(?:[?:>#$›]|(?<![%\d])[])]) ?$"


class Progress:
    def __init__(self, output: BufferedStream, can_draw: bool) -> None:
        self._output, self._can_draw = output, can_draw
        self._start_time = self._last_output_time = time.monotonic()
        self._next_draw_time = self._start_time + _INITIAL_DELAY_SECONDS
        self._tail = b""
        self._is_drawn = False

    def add(self, chunk: bytes) -> None:
        self._tail = (self._tail + chunk)[-_TAIL_BYTES:]
        self._last_output_time = time.monotonic()

    @property
    def idle_seconds(self) -> float:
        return time.monotonic() - self._last_output_time

    @property
    def partial_line(self) -> str:
        return self._get_tail_lines()[-1]

    @property
    def ends_with_prompt(self) -> bool:
        return bool(re.search(_PROMPT, self.partial_line))

    @property
    def ends_with_question(self) -> bool:
        return self.ends_with_prompt and "?" in self.partial_line

    @property
    def is_empty(self) -> bool:
        return not self._tail

    def draw(self) -> None:
        now = time.monotonic()
        if self._can_draw and now >= self._next_draw_time:
            last_line = next((line.strip() for line in reversed(self._get_tail_lines()) if line.strip()), "")
            width = os.get_terminal_size(1).columns or 80
            # A line has no more columns than bytes, so it never wraps to a row that `erase` cannot clear.
            text = f"[cg-run {now - self._start_time:.0f}s] {last_line}".encode()[: width - 1]
            self._output.write(b"\r\x1b[K" + text.decode(errors="ignore").encode())
            self._is_drawn, self._next_draw_time = True, now + _REDRAW_INTERVAL_SECONDS

    def pause(self) -> None:
        """Stop drawing. Use this when the last row of the screen holds the command's output."""
        self._can_draw = False

    def erase(self) -> None:
        if self._is_drawn:
            self._output.write(b"\r\x1b[K")
            self._is_drawn = False

    def _get_tail_lines(self) -> list[str]:
        return re.split(r"[\r\n]", re.sub(_ESCAPES, "", self._tail.decode(errors="replace")))
