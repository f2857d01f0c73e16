"""One output stream of the command, buffered until the command exits or the buffer times out."""

import os
import select
import stat
import time

from cgsh.environment import Environment
from cgsh.programs import get_hint_command, join_shell_words
from cgsh.run.child import Child
from cgsh.spool import Spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from cgsh.engine.call import Call

MAX_BUFFER_SECONDS = 29.0  # leaves a second for filtering
MAX_BATCH_BYTES = 512 * 1024 * 1024


class BufferedStream:
    """Buffers the output for the descriptor `stream`, and writes it filtered, in one or more batches."""

    def __init__(self, stream: int, child: Child, environment: Environment) -> None:
        self.stream, self._child = stream, child
        self.error: OSError | None = None  # the write error, after which output is discarded
        self.is_streaming = False
        self.wait_until_writable: Callable[[int], int | None] = _wait_until_writable
        self._spool = Spool(self.write, environment, host="cg-run")
        self._start_time, self._batch_start_time = time.time(), 0.0
        self._is_first_batch = True
        self._previous_line_count = 0  # in earlier batches
        self._is_mid_line = False  # the start of the current line has already been written

    def add(self, chunk: bytes) -> None:
        """Buffer `chunk`. When streaming, or to complete a partly written line, write it directly."""
        if self.is_streaming:
            self.write(chunk)
            return
        if self._is_mid_line and chunk:
            line_remainder = chunk.splitlines(keepends=True)[0]
            self.write(line_remainder)
            chunk, self._is_mid_line = chunk[len(line_remainder) :], not line_remainder.endswith((b"\n", b"\r"))
            self._previous_line_count += not self._is_mid_line
        if not self._spool.size:
            self._batch_start_time = time.monotonic()
        self._spool.add(chunk)

    def get_seconds_until_flush(self) -> float:
        """Return the number of seconds until the current batch must be flushed."""
        if self._spool.size >= MAX_BATCH_BYTES:
            return 0
        if not self._spool.size:
            return MAX_BUFFER_SECONDS
        return max(MAX_BUFFER_SECONDS - (time.monotonic() - self._batch_start_time), 0)

    def flush(self, exit_code: int | None = None) -> None:
        """Filter and write the buffered output.

        If `exit_code` is None, more output may follow, so a trailing partial line bypasses the filters.
        """
        is_complete_output = self._is_first_batch and exit_code is not None
        self._is_first_batch = False
        partial_line, line_count = b"", 0
        if exit_code is None:
            partial_line = self._spool.pop_partial_line()
            line_count = self._spool.count_line_ends()
        self._spool.write_filtered(lambda: self._create_call(exit_code, is_complete_output), self._previous_line_count)
        self._previous_line_count += line_count
        self.write(partial_line)
        self._is_mid_line |= bool(partial_line)

    def start_streaming(self) -> None:
        """Write the buffered output and all later output unfiltered."""
        self._spool.write_unfiltered()
        self.is_streaming = True

    def write(self, data: bytes) -> None:
        if not self.error:
            try:
                write_all(self.stream, data, self.wait_until_writable)
            except OSError as error:
                self.error = error

    def _create_call(self, exit_code: int | None, is_complete_output: bool) -> Call:
        """Describe the command for the engine. Offer a re-run hint only if the batch is the complete output."""
        from cgsh.engine.call import Call

        rerun = None
        if is_complete_output:
            words = self._child.words
            if self._child.is_shell_string:
                words = ["-c", *words]
            rerun = f"{get_hint_command('cg-run')} --raw {join_shell_words(words)}"
        stdin_mode = os.fstat(0).st_mode
        return Call(
            self._child.get_command_line(),
            exit_code,
            cgsh=get_hint_command("cgsh"),
            rerun=rerun,
            has_stdin=stat.S_ISFIFO(stdin_mode) or stat.S_ISREG(stdin_mode) or stat.S_ISSOCK(stdin_mode),
            first_line=self._previous_line_count + 1,
            start_time=self._start_time,
            is_running=exit_code is None,
            is_stderr=self.stream == 2,
        )


def read_available(descriptor: int, size: int = 64 * 1024) -> bytes:
    """Read up to `size` bytes from `descriptor`. Return b"" at end of file or on an error."""
    try:
        return os.read(descriptor, size)
    except OSError:  # Linux reports EIO once the other side of a terminal has closed
        return b""


def _wait_until_writable(descriptor: int) -> None:
    select.select([], [descriptor], [])


def write_all(
    descriptor: int, data: bytes, wait_until_writable: Callable[[int], int | None] = _wait_until_writable
) -> None:
    """Write all of `data` to `descriptor`.

    `wait_until_writable` blocks before each write, and returns its maximum size, or None for no limit.
    """
    view = memoryview(data)
    while view:
        max_bytes = wait_until_writable(descriptor)
        try:
            view = view[os.write(descriptor, view[:max_bytes]) :]
        except BlockingIOError:  # another process that shares the descriptor made it non-blocking
            continue


def should_stream_child(child: Child, environment: Environment) -> bool:
    """Return whether buffering would gain nothing: `child` never exits, reads a file, or is excluded from filtering."""
    try:
        from cgsh import catalogue, config
        from cgsh.catalogue.pattern_cache import PatternCache
        from cgsh.filtering.shrink import should_stream_output

        # Without a terminal, a pipe on stdin may just be how a harness starts all its commands.
        in_pipeline = os.isatty(1) and stat.S_ISFIFO(os.fstat(0).st_mode)
        with PatternCache(environment):
            filters, settings = catalogue.load_catalogue(environment), config.load_config(environment).settings
            return should_stream_output(child.get_command_line(), filters, settings, in_pipeline)
    except Exception:
        return True
