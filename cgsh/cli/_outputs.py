"""Helpers with which `filter`, `explain` and `new` read a command and its output."""

import io
import shlex
import sys
from typing import BinaryIO


def join_command_line(arguments: tuple[str, ...]) -> str:
    """Return `arguments` as a shell command line. A single argument is already a whole command line."""
    if len(arguments) == 1:
        return arguments[0]
    return shlex.join(arguments)


def get_stdin() -> BinaryIO:
    """Return stdin as a binary stream, or an empty stream if stdin is closed."""
    return sys.stdin.buffer if sys.stdin else io.BytesIO()
