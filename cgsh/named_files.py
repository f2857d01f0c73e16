"""Reads the files that a command list printed, so that the engine can separate their lines from other parts' output."""

import os
import stat

from cgsh.engine.call import Call
from cgsh.engine.size import HUGE_BYTES
from cgsh.environment import Environment


def read_named_files(call: Call, environment: Environment) -> dict[str, bytes]:
    """Return the content of each file that `call` printed, keyed by the path as written in the command.

    The total is limited to 8 MB. Omitting a file is safe: segmentation just has one constraint fewer.
    """
    command = call.get_parsed_command()
    if command.is_requested_text:
        return {}
    contents: dict[str, bytes] = {}
    remaining_size = HUGE_BYTES
    for path in dict.fromkeys(path for part in command.parts for path in part.files):
        full_path = os.path.join(environment.home, path[2:]) if path.startswith("~/") else path
        content = _read_regular_file(
            os.path.join(call.working_directory or environment.cwd, full_path), remaining_size, call.start_time
        )
        if content is not None:
            contents[path] = content
            remaining_size -= len(content)
    return contents


def _read_regular_file(path: str, max_bytes: int, start_time: float | None) -> bytes | None:
    """Return the content of `path` if it is a regular file of 1 to `max_bytes` bytes, unchanged since `start_time`.

    Reading a pipe or a device again could consume another process's data, or block forever.
    """
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or not 0 < status.st_size <= max_bytes:
            return None
        if start_time is not None and status.st_ctime >= start_time:
            return None  # the file may have been truncated since the command read it
        with open(path, "rb") as file:
            return file.read(status.st_size)
    except OSError, ValueError:
        return None
