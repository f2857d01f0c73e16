"""Reads and rewrites the file in which the client collects a call's output. The trap has a write-only descriptor."""

import fcntl
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO


def get_path(descriptor: int) -> str:
    if sys.platform == "darwin":
        return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    return os.readlink(f"/proc/self/fd/{descriptor}")


def open_for_reading(descriptor: int) -> BinaryIO:
    if sys.platform == "darwin":
        return open(get_path(descriptor), "rb")
    return open(f"/proc/self/fd/{descriptor}", "rb")


def is_append_mode(descriptor: int) -> bool:
    return bool(fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_APPEND)


def replace_content(descriptor: int, original_size: int, text: bytes) -> None:
    """Replace the file's `original_size` bytes with `text`, unless a child process has since appended more.

    A file that cannot be truncated stays unchanged.

    The client holds the file open, so a rename cannot replace it. Instead a backup of `text` is appended first.
    Whenever this process is killed, the file then holds the whole original or the whole text, and a full disk stops
    the rewrite before the original is touched.
    """
    if os.fstat(descriptor).st_size != original_size or len(text) > original_size:
        return
    try:
        os.ftruncate(descriptor, original_size)  # changes nothing, but fails if the file may only grow
    except OSError:
        return
    try:
        _write_all(descriptor, b"\n" + text)
    except OSError:
        os.ftruncate(descriptor, original_size)
        return
    flags = fcntl.fcntl(descriptor, fcntl.F_GETFL)
    fcntl.fcntl(descriptor, fcntl.F_SETFL, flags & ~os.O_APPEND)
    try:
        _write_all(descriptor, text, offset=0)
    finally:
        fcntl.fcntl(descriptor, fcntl.F_SETFL, flags)
    os.ftruncate(descriptor, len(text))


def _write_all(descriptor: int, data: bytes, offset: int | None = None) -> None:
    """Write all of `data` at `offset`, or at the descriptor's own position if `offset` is None."""
    written_size = 0
    while written_size < len(data):
        if offset is None:
            written_size += os.write(descriptor, data[written_size:])
        else:
            written_size += os.pwrite(descriptor, data[written_size:], offset + written_size)
