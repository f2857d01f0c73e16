"""Shared code for the hooks of all hosts but Claude Code. A hook receives a finished call's output and replaces it.

A hook's only argument is the path of the `cgsh` program, for use in hints.
"""

import os
import shlex
import sys

from cgsh.engine.call import Budget, Call
from cgsh.environment import Environment
from cgsh.files import read_text_or_empty
from cgsh.hosts.hints import get_raw_rerun_command
from cgsh.hosts.launch import has_hook_signature
from cgsh.pipeline import process_output
from cgsh.programs import find_program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import BinaryIO


def is_installed(hook_file: str) -> bool:
    """Return whether `hook_file` contains a cgsh hook.

    A running host keeps the hooks that it loaded at start-up, so a hook has to detect an uninstall itself.
    """
    return has_hook_signature(read_text_or_empty(hook_file))


def read_command_line(pid: str | None) -> str:
    """Return the arguments of process `pid`, separated by NULs or spaces. Return "" if `pid` is not set."""
    if not pid:
        return ""
    if os.path.isdir("/proc/self"):
        return read_text_or_empty(f"/proc/{pid}/cmdline")
    import subprocess

    return os.fsdecode(subprocess.run(["/bin/ps", "-ww", "-o", "args=", "-p", pid], capture_output=True).stdout)


def encode_lossy(text: str) -> bytes:
    """Return `text` as UTF-8, with "?" for each lone surrogate."""
    return text.encode(errors="replace")


def build_call(
    command: str,
    exit_code: int | None,
    budget: Budget | None,
    *,
    accepts: Callable[[bytes], bool] | None = None,
    search_path: str = "",
    first_line: int = 1,
) -> Call:
    """Return the `Call` for a finished `command`. `search_path` is the PATH of the agent's shell, if known."""
    cgsh, rerun = _get_hint_command(search_path), get_raw_rerun_command(command)
    return Call(command, exit_code, budget=budget, cgsh=cgsh, rerun=rerun, host_accepts=accepts, first_line=first_line)


def filter_original(call: Call, original: BinaryIO, environment: Environment, host: str) -> str | None:
    """Return the text that replaces `original`, or None if the output stays unchanged."""
    result = process_output(call, original, environment, host).text
    if result is None:
        return None
    return result.decode(errors="replace")


def format_host_notice(notice: str) -> str:
    """Return the line that keeps a host's truncation `notice` below a result that was filtered from its saved file."""
    return f"[Filtered from the saved output. Without cgsh: {notice.strip().replace('\n\n', ' ').replace('\n', ' ')}]\n"


def _get_hint_command(search_path: str) -> str:
    """Return the shorter `cgsh` if `search_path` resolves that name to this installation, else the quoted path."""
    cgsh_path = sys.argv[1]
    if search_path:
        resolved_path = find_program("cgsh", search_path)
        if resolved_path and os.path.realpath(resolved_path) == os.path.realpath(cgsh_path):
            return "cgsh"
    return shlex.quote(cgsh_path)
