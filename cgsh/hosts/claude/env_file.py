"""Adds cgsh's lines to a session's environment files, which the client puts at the start of each Bash call's script.

The lines only call cgsh's scripts, because their text becomes part of every shell's command line.
This module imports no third-party library, since the plugin uses it before any is installed.
"""

import os
import shlex
from pathlib import Path

from cgsh.hosts.claude import POST_TOOL_USE
from cgsh.hosts.claude.locations import get_script_stem

# The client concatenates a session's files in numeric order, so this one comes after every other hook's.
LAST_ENV_FILE = "sessionstart-hook-9999.sh"


def add_lines(env_file: Path, route: str) -> None:
    """Make each call source the script of `route` for its shell. A script that is not written yet does nothing."""
    stem = get_script_stem(str(env_file.parent), route)
    for suffix in ("sh", "zsh"):
        Path(stem + suffix).open("a").close()  # in POSIX mode, bash exits if a sourced file is missing
    _add_line(env_file, f"\\builtin source {shlex.quote(stem)}${{ZSH_VERSION:+z}}sh")
    if route != POST_TOOL_USE:
        _add_line(env_file.with_name(LAST_ENV_FILE), '\\builtin eval "${__cgsh_last_step-}"')


def _add_line(path: Path, command: str) -> None:
    """Append a line that runs `command` silently to the file at `path`, unless the file has that line."""
    # The added line moves the call's command down, which would show in bash's own messages ("line 2: ...").
    # So it decrements LINENO, within a redirection: only there does the assignment outlast the command.
    line = os.fsencode(f"{{ {command} || :; }} 2>/dev/null <&$((${{BASH_VERSION:+LINENO-=1,}}0))\n")
    with path.open("a+b") as file:
        file.seek(0)
        content = file.read()
        if line in content:  # SessionStart runs again when a session is resumed or compacted
            return
        if content and not content.endswith(b"\n"):
            line = b"\n" + line
        file.write(line)
