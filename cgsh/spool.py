"""Buffers an output until it is complete: in memory while small, then in an anonymous temporary file."""

import io
import os

from cgsh.engine.size import HUGE_BYTES, VERBATIM_LINES, count_line_ends, count_lines, is_short
from cgsh.environment import RUN_RECORDS_DIRECTORY, Environment
from cgsh.files import read_chunks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import BinaryIO

    from cgsh.engine.call import Call
    from cgsh.store.encoder import BackgroundEncoder

_MAX_PARTIAL_LINE_BYTES = 64 * 1024


class Spool:
    """A buffer whose content is passed to `write`, either filtered or unchanged."""

    def __init__(self, write: Callable[[bytes], object], environment: Environment, host: str) -> None:
        self._write, self._environment, self._host = write, environment, host
        self._buffer: BinaryIO = io.BytesIO()
        self._encoder: BackgroundEncoder | None = None  # follows `_buffer` once that is a file
        self._result: object = None  # retained, so that an exiting process does not spend time freeing its lines
        self.size = 0

    def add(self, chunk: bytes) -> None:
        """Buffer `chunk`. If buffering fails, as on a full disk, write the buffer and `chunk` unfiltered."""
        try:
            if self.size + len(chunk) > HUGE_BYTES and isinstance(self._buffer, io.BytesIO):
                self._move_to_disk()
            _write_all(self._buffer, chunk)
            self.size += len(chunk)
            if self._encoder:
                self._encoder.advance(self.size - _MAX_PARTIAL_LINE_BYTES)
        except OSError:
            self.write_unfiltered()
            self._write(chunk)

    def write_filtered(self, create_call: Callable[[], Call], previous_line_count: int = 0) -> None:
        """Filter and write the buffered output, which follows `previous_line_count` lines of earlier batches.

        `create_call` is called only if needed, so that a short output seldom pays for it.
        """
        if isinstance(self._buffer, io.BytesIO) and _is_too_short(self._buffer.getvalue(), previous_line_count):
            self.write_unfiltered()
            if _may_have_run_records(self._environment):
                _delete_run_record(create_call, self._environment)
            return
        import gc

        gc.disable()  # importing the engine would trigger several collections
        try:
            _retain_freed_memory()
            from cgsh.pipeline import process_output

            if self._encoder:
                self._encoder.finish(self.size)
            self._result = process_output(create_call(), self._buffer, self._environment, self._host, self._encoder)
            text = self._result.text
        except Exception:  # the installation is broken or being replaced
            text = None
        gc.freeze()
        gc.enable()
        if text is None:
            self.write_unfiltered()
        else:
            self._detach_buffer()[0].close()
            self._write(text)

    def count_line_ends(self) -> int:
        """Return the number of buffered line endings. A CRLF that spans two chunks counts once."""
        self._buffer.seek(0)
        count, previous_chunk = 0, b""
        for chunk in read_chunks(self._buffer, self.size):
            count += count_line_ends(chunk) - (previous_chunk.endswith(b"\r") and chunk.startswith(b"\n"))
            previous_chunk = chunk
        return count

    def pop_partial_line(self) -> bytes:
        """Remove and return the bytes after the last line ending. Return b"" if they are more than 64 KB."""
        tail_offset = self._buffer.seek(max(self.size - _MAX_PARTIAL_LINE_BYTES, 0))
        tail = self._buffer.read()
        line_start = max(tail.rfind(b"\n"), tail.rfind(b"\r")) + 1
        if tail_offset and not line_start:
            return b""
        self.size = self._buffer.truncate(self._buffer.seek(tail_offset + line_start))
        return tail[line_start:]

    def write_unfiltered(self) -> None:
        """Write the buffered output unfiltered, and empty the buffer."""
        buffer, size = self._detach_buffer()
        with buffer:
            buffer.seek(0)
            for chunk in read_chunks(buffer, size):
                self._write(chunk)

    def _detach_buffer(self) -> tuple[BinaryIO, int]:
        """Replace the buffer with an empty one. Return the old buffer and its size."""
        if self._encoder:
            self._encoder.close()
            self._encoder = None
        detached = self._buffer, self.size
        self._buffer, self.size = io.BytesIO(), 0
        return detached

    def _move_to_disk(self) -> None:
        import tempfile

        file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._buffer.seek(0)
        _write_all(file, self._buffer.read())
        self._buffer, self._encoder = file, _start_encoder(file)


def _start_encoder(file: BinaryIO) -> BackgroundEncoder | None:
    try:
        from cgsh.store.encoder import BackgroundEncoder

        return BackgroundEncoder(file)
    except Exception:  # the thread limit is reached, or the installation is being replaced
        return None


def _retain_freed_memory() -> None:
    """Make glibc's allocator reuse freed blocks, instead of taking page faults for each new copy of the output.

    Freeing a large block raises the size below which glibc keeps blocks. The block is never touched, so it is free.
    """
    bytes(2 * HUGE_BYTES)


def _is_too_short(output: bytes, previous_line_count: int) -> bool:
    return not output or (is_short(output) and previous_line_count + count_lines(output) < VERBATIM_LINES)


def _may_have_run_records(environment: Environment) -> bool:
    """Return False if no run is recorded, without importing the store. A read-only home keeps records elsewhere."""
    path = records_path = os.path.join(environment.state_dir, RUN_RECORDS_DIRECTORY)
    while not os.path.exists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    if not os.path.isdir(path) or not os.access(path, os.R_OK | os.W_OK):
        return True
    return path == records_path and bool(os.listdir(path))


def _delete_run_record(create_call: Callable[[], Call], environment: Environment) -> None:
    """Delete the record of the command's previous run, since its next run must not be compared with that one."""
    try:
        from cgsh.store.run_records import RunRecord

        RunRecord(create_call(), environment).delete()
    except Exception:  # the installation is broken or being replaced
        return


def _write_all(file: BinaryIO, data: bytes) -> None:
    while data:
        data = data[file.write(data) :]
