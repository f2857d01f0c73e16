"""Reads a call's output from the pipe of shell/supervisor.sh, up to the trailer that has the exit code."""

import os
import select
import time

from cgsh.engine.size import count_line_ends

_READ_BYTES = 256 * 1024
_STATUS_BYTES = 4  # three digits and a NUL


class CallOutput:
    """The output on `descriptor`, preceded by the `prefix` that the supervisor has already read."""

    def __init__(self, descriptor: int, marker: bytes, prefix: bytes) -> None:
        self._descriptor, self._marker = descriptor, marker
        self.buffer = bytearray()  # the output that is read and not yet written
        self.written_line_count = 0
        self.is_complete = False
        self.exit_code: int | None = None  # stays None if the pipe closes without a trailer
        self.late_output = b""  # what a background job printed after the trailer
        self._undecided = b""  # the last bytes read, if they may be the start of the trailer
        self._add_chunk(prefix)

    def read_chunk(self, deadline: float | None = None) -> bool:
        """Add the next chunk to `buffer`. Return False if the output is complete or the time `deadline` passes."""
        if self.is_complete:
            return False
        if deadline is not None:
            timeout_seconds = deadline - time.time()
            if timeout_seconds <= 0 or not select.select([self._descriptor], [], [], timeout_seconds)[0]:
                return False
        if chunk := os.read(self._descriptor, _READ_BYTES):
            self._add_chunk(chunk)
        else:
            self.buffer += self._undecided
            self.is_complete = True
        return True

    def flush(self) -> None:
        """Write `buffer` to stdout, and empty it."""
        self.written_line_count += count_line_ends(bytes(self.buffer))
        while self.buffer:
            del self.buffer[: os.write(1, self.buffer)]

    def copy_rest(self) -> None:
        """Write `buffer`, then all further output as it arrives."""
        self.flush()
        while self.read_chunk():
            self.flush()
        self.buffer += self.late_output
        self.flush()

    def _add_chunk(self, chunk: bytes) -> None:
        data, trailer_size = self._undecided + chunk, len(self._marker) + _STATUS_BYTES
        self._undecided = b""
        index = data.find(self._marker)
        while 0 <= index <= len(data) - trailer_size:
            status = data[index + len(self._marker) : index + trailer_size]
            if status[:-1].isdigit() and status[-1] == 0:  # `ps` can print the marker, but not a whole trailer
                self.buffer += data[:index]
                self.exit_code, self.is_complete = int(status[:-1]), True
                self.late_output = data[index + trailer_size :]
                return
            index = data.find(self._marker, index + 1)
        index = data.rfind(self._marker[:1], 1 - trailer_size)
        if index >= 0 and self._marker.startswith(data[index : index + len(self._marker)]):
            data, self._undecided = data[:index], data[index:]
        self.buffer += data
