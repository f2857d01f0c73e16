"""Checks, for `cgsh doctor`, whether an installed hook can still start Python and import cgsh.

A hook discards its errors so that it never disturbs the agent. This module reruns the start-up alone to see them.
"""

import os
import shlex
import subprocess
from collections.abc import Iterator

from cgsh.errors import CgshError
from cgsh.hosts.launch import TIME_LIMIT_SECONDS, has_hook_signature


def locate_package(hook_argv: list[str]) -> str:
    """Return the real path of the cgsh package that `hook_argv` imports. Raise CgshError if it cannot start."""
    words = list(_split_words(hook_argv))
    code = next(filter(has_hook_signature, words), None)
    if code is None or "-I" not in words:
        raise CgshError("its command was not written by `cgsh install`")
    interpreter_index = words.index("-I") - 1
    for path in words[: interpreter_index + 1]:
        if os.path.isabs(path) and not os.path.exists(path):
            raise CgshError(f"{path} does not exist")
    probe_code = code.removesuffix("main()") + "import cgsh; print(cgsh.__path__[0])"
    try:
        process = subprocess.run(
            [*words[interpreter_index : words.index(code)], probe_code],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIME_LIMIT_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CgshError(str(error)) from error
    if process.returncode:
        last_line = process.stderr.strip().rpartition("\n")[2]
        raise CgshError(f"{words[interpreter_index]} cannot load cgsh ({last_line})")
    return os.path.realpath(process.stdout.removesuffix("\n"))


def find_start_error(hook_argv: list[str]) -> str | None:
    """Return why `hook_argv` cannot start cgsh, or None if it can."""
    try:
        locate_package(hook_argv)
    except CgshError as error:
        return str(error)
    return None


def _split_words(argv: list[str]) -> Iterator[str]:
    """Yield the words of the command that `argv` runs, which may be a shell's `-c` argument."""
    if len(argv) != 3 or argv[1] != "-c":
        yield from argv
        return
    try:
        yield from shlex.split(argv[2])
    except ValueError as error:
        raise CgshError(f"its command cannot be parsed: {error}") from error
