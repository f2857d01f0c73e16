"""Forwards the output of a process that the command left in the background, after cg-run has exited."""

import os
import select
import stat

from cgsh.run import signals
from cgsh.run.buffered_stream import read_available, write_all

_IDLE_TIMEOUT_SECONDS = 2


def start_relay(source: int, stream: int) -> None:
    """Fork a daemon that copies `source` to `stream`.

    The daemon runs as long as the background process has `source` open, so that process never writes to a closed pipe.
    """
    try:
        if os.fork():
            return
    except OSError:
        return
    try:
        signals.stop_listening()
        os.setsid()
        os.chdir("/")
        signals.close_descriptors_except(source, stream)
        _relay_output(source, stream)
    finally:
        os._exit(0)


def _relay_output(source: int, stream: int) -> None:
    can_reopen = hasattr(os, "O_PATH") and stat.S_ISFIFO(os.fstat(stream).st_mode)
    path_handle = None
    while True:
        if can_reopen and path_handle is None and not select.select([source], [], [], _IDLE_TIMEOUT_SECONDS)[0]:
            # A consumer that waits for EOF must not wait for an idle process. An O_PATH handle is not a writer.
            path_handle = os.open(f"/proc/self/fd/{stream}", os.O_PATH)
            os.close(stream)
        if not (chunk := read_available(source)):
            return
        try:
            if path_handle is None:
                write_all(stream, chunk)
            else:
                with open(os.open(f"/proc/self/fd/{path_handle}", os.O_WRONLY | os.O_NONBLOCK), "wb") as reopened:
                    write_all(reopened.fileno(), chunk)
        except OSError:
            pass  # the consumer has closed the stream
