"""Runs the command with pipes in place of the streams that the agent reads."""

import errno
import os
import select
import time

from cgsh.environment import Environment
from cgsh.run import signals
from cgsh.run.buffered_stream import BufferedStream, read_available, should_stream_child
from cgsh.run.child import Child
from cgsh.run.job import Job

# A command that exits sooner never pays for loading the catalogue or starting a signal monitor.
_SETUP_DELAY_SECONDS = 0.15
_MAX_PIPE_BYTES = 1024 * 1024


def run_with_pipes(child: Child, streams: list[int], environment: Environment) -> int:
    """Run `child`, filter its output on the descriptors in `streams`, and return its exit status."""
    is_stderr_merged = os.path.sameopenfile(1, 2)
    sources: dict[int, BufferedStream] = {}
    redirections = {}
    if is_stderr_merged:
        streams = [1]
    for stream in streams:
        read_end, redirections[stream] = os.pipe()
        sources[read_end] = BufferedStream(stream, child, environment)
    wakeup_descriptor = signals.listen_for_signals(*signals.FORWARDED_SIGNALS)
    write_ends = list(redirections.values())
    if is_stderr_merged:
        redirections[2] = redirections[1]
    try:
        pid = child.spawn(redirections)
    except OSError as error:
        return child.report_start_error(error)
    for write_end in write_ends:
        os.close(write_end)
    outputs = list(sources.values())
    job = Job(pid, wakeup_descriptor)
    for output in outputs:
        output.wait_until_writable = job.wait_until_writable
    return finish_run(_wait_for_exit(job, sources, child, environment), outputs, sources)


def finish_run(exit_code: int, outputs: list[BufferedStream], sources: dict[int, BufferedStream]) -> int:
    """Flush `outputs` and return the exit status.

    Start a relay for each of `sources` that a background process still has open.
    """
    for source in list(sources):
        # At most one pipe buffer of the command's output is unread; a background process may write forever.
        remaining_size = _MAX_PIPE_BYTES
        while remaining_size > 0 and source in sources and select.select([source], [], [], 0)[0]:
            remaining_size -= _read_chunk(source, sources)
    for output in outputs:
        output.flush(signals.get_shell_status(exit_code))
    for source, output in sources.items():
        from cgsh.run.relay import start_relay

        start_relay(source, output.stream)
    for output in outputs:
        if output.error and output.error.errno != errno.EPIPE and output.stream == 1:
            os.write(2, f"cg-run: cannot write the output: {output.error.strerror}\n".encode())
            exit_code = exit_code or 1
    return signals.mirror_exit(exit_code)


def _wait_for_exit(job: Job, sources: dict[int, BufferedStream], child: Child, environment: Environment) -> int:
    """Read from `sources` and handle signals until `job` exits. Return its exit code."""
    outputs = list(sources.values())
    setup_time: float | None = time.monotonic() + _SETUP_DELAY_SECONDS
    while job.exit_code is None:
        if setup_time:
            timeout = max(setup_time - time.monotonic(), 0)
        else:
            timeout = min(output.get_seconds_until_flush() for output in outputs)
        for descriptor in select.select([*sources, job.wakeup_descriptor], [], [], timeout)[0]:
            if descriptor == job.wakeup_descriptor:
                job.handle_signals()
            else:
                _read_chunk(descriptor, sources)
        if job.exit_code is None and setup_time and time.monotonic() >= setup_time:
            setup_time = None
            job.start_signal_monitor()
            if should_stream_child(child, environment):
                for output in outputs:
                    output.start_streaming()
        for output in outputs:
            if job.exit_code is None and not output.get_seconds_until_flush():
                output.flush()
    return job.exit_code


def _read_chunk(source: int, sources: dict[int, BufferedStream]) -> int:
    """Move one chunk from `source` to its buffer, and return the chunk's size.

    Close `source` at end of file or after a write error, so that the command gets the SIGPIPE that it would get without
    cg-run.
    """
    chunk = read_available(source)
    sources[source].add(chunk)
    if not chunk or sources[source].error:
        del sources[source]
        os.close(source)
    return len(chunk)
