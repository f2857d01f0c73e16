"""Decides whether a stream goes to the agent, or to a pipe, a file or `$(...)` that must get the original bytes.

The agent is a terminal or a capturing program: a process that is not a shell and gave its child a stdout other than its
own. Shells, and programs that only pass their stdout on, are transparent. A stream goes to the agent if it is still the
one that the capturing program gave to the outermost transparent ancestor.
"""

import os
import stat

from cgsh.environment import Environment
from cgsh.run import processes
from cgsh.run.processes import is_same_file, stat_descriptor

IDENTITY_VARIABLE = "CGSH_READER"  # a shell's pid, then device:inode of its stdout and of its stderr

_SHELLS = {
    *("sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "fish", "csh", "tcsh", "nu", "busybox", "yash"),
    *("make", "gmake", "just"),  # what these capture is a substitution too, as in `$(shell ...)`
}
_FIRST_SAVED_DESCRIPTOR = 10  # a shell saves a stream here or above while `{ ...; } > file` runs


def get_agent_streams(environment: Environment, is_forced: bool) -> list[int]:
    """Return which of the descriptors 1 and 2 to filter: none unless stdout is known to go to the agent."""
    if not all(stat_descriptor(os.getpid(), descriptor) for descriptor in (0, 1, 2)):
        return []  # a new pipe would take the closed descriptor's number
    if is_forced or os.isatty(1):
        return [1, 2]
    try:
        outermost_pid, launcher_pid = _find_outermost_ancestor()
    except OSError:
        return []
    shell_pid, *identities = environment.variables.get(IDENTITY_VARIABLE, "").split(" ")
    launcher_descriptors = processes.list_descriptors(launcher_pid)
    if (
        not launcher_descriptors and shell_pid == str(outermost_pid) and len(identities) == 2
    ):  # the launcher is not visible
        streams = [stream for stream in (1, 2) if identities[stream - 1] == _get_file_identity(stream)]
    elif not launcher_pid and "CODEX_TOOL_CALL_ID" in environment.variables:
        # Codex's sandbox hides Codex, which reads what the sandbox's first process prints.
        streams = [
            stream for stream in (1, 2) if is_same_file(os.fstat(stream), stat_descriptor(outermost_pid, stream))
        ]
    else:
        captured_files = _get_captured_files(launcher_pid, launcher_descriptors)
        streams = [stream for stream in (1, 2) if _is_original_stream(stream, outermost_pid, captured_files)]
    return streams if 1 in streams else []


def _get_file_identity(stream: int) -> str:
    status = os.fstat(stream)
    return f"{status.st_dev}:{status.st_ino}"


def _is_shell(name: str) -> bool:
    return name.rstrip("0123456789.-") in _SHELLS


def _find_outermost_ancestor() -> tuple[int, int]:
    """Return the pid of the outermost consecutive transparent ancestor (or of this process), and its parent's."""
    pid, parent = os.getpid(), os.getppid()
    while parent:
        name, grandparent = processes.get_name_and_parent(parent)
        if not _is_shell(name) and not is_same_file(stat_descriptor(parent, 1), stat_descriptor(pid, 1)):
            break
        pid, parent = parent, grandparent
    return pid, parent


def _get_captured_files(launcher_pid: int, descriptors: list[int]) -> list[os.stat_result]:
    """Return the files that `launcher_pid` has open, except those inherited as a shell's pipe or redirection.

    A shell may replace itself with its last command, which then is the parent of its own producer: through stdin
    in `a | b`, or through an argument in `b <(a)`.
    """
    open_files = {descriptor: stat_descriptor(launcher_pid, descriptor) for descriptor in descriptors}
    named_descriptors = [
        argument.rpartition(b"/fd/")[2] for argument in processes.get_arguments(launcher_pid) if b"/fd/" in argument
    ]
    inherited_files = [
        open_files.get(descriptor)
        for descriptor in (0, 1, 2, *(int(word) for word in named_descriptors if word.isdigit()))
    ]
    return [
        file for file in open_files.values() if file and not any(is_same_file(file, other) for other in inherited_files)
    ]


def _is_original_stream(stream: int, outermost_pid: int, captured_files: list[os.stat_result]) -> bool:
    """Return whether `stream` is still the file that the capturing program gave to `outermost_pid`."""
    stream_file = os.fstat(stream)
    if not is_same_file(stream_file, stat_descriptor(outermost_pid, stream)):
        return False
    is_captured = any(is_same_file(stream_file, file) for file in captured_files)
    if is_captured and stat.S_ISFIFO(stream_file.st_mode):
        return True  # regardless of saved streams: dash saves one even for `2>&1`
    is_shell = outermost_pid != os.getpid() and _is_shell(processes.get_name_and_parent(outermost_pid)[0])
    if is_shell and _has_saved_stream(outermost_pid, stream_file):
        return False
    # Node starts its children with sockets, which no redirection makes.
    return is_captured or stat.S_ISSOCK(stream_file.st_mode) or (is_shell and _is_host_log(outermost_pid))


def _has_saved_stream(shell_pid: int, stream_file: os.stat_result) -> bool:
    """Return whether `shell_pid` has saved an output other than `stream_file`, as it does during a redirection."""
    bidirectional_count = 0
    for descriptor in processes.list_descriptors(shell_pid):
        if descriptor < _FIRST_SAVED_DESCRIPTOR:
            continue
        saved_file = stat_descriptor(shell_pid, descriptor)
        if (
            not saved_file
            or is_same_file(saved_file, stream_file)
            or is_same_file(saved_file, stat_descriptor(os.getpid(), descriptor))
        ):
            continue
        if processes.get_open_flags(shell_pid, descriptor) & os.O_ACCMODE != os.O_RDONLY:
            if stat.S_ISREG(saved_file.st_mode) or stat.S_ISFIFO(saved_file.st_mode):
                return True
            bidirectional_count += 1
    return bidirectional_count > 1  # one socket or terminal may be stdin


def _is_host_log(shell_pid: int) -> bool:
    """Return whether the stdout of `shell_pid` is a log file that the host reads.

    Claude Code gives `sh -c '... eval ...'` one file to append both streams to, and keeps no descriptor of the file. A
    command line with `>>` never qualifies, since its own `exec >> f 2>&1` would look the same.
    """
    arguments = processes.get_arguments(shell_pid)
    return (
        b"-c" in arguments
        and any(b"eval " in argument for argument in arguments)
        and not any(b">>" in argument for argument in arguments)
        and is_same_file(stat_descriptor(shell_pid, 1), stat_descriptor(shell_pid, 2))
        and bool(processes.get_open_flags(shell_pid, 1) & os.O_APPEND)
    )
