"""Detects whether a command is waiting for input from its terminal, as far as Linux exposes that."""

import os
import re
import select
import struct

from cgsh.run import processes

# For each architecture, the numbers of the poll-like and of the select-like system calls.
_SYSCALL_NUMBERS = {"x86_64": ((7, 271), (23, 270)), "aarch64": ((73,), (72,))}
_MAX_DESCRIPTORS = 1024


def can_inspect_syscalls() -> bool:
    return os.uname().machine in _SYSCALL_NUMBERS and os.path.exists("/proc/self/syscall")


def has_blocked_read(terminal: int) -> bool:
    """Return whether a process is blocked reading the terminal, given its non-blocking descriptor `terminal`.

    A zero-byte read consumes nothing, but fails while another read is waiting.
    """
    try:
        os.read(terminal, 0)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def is_being_polled(terminal: int, leader_pid: int) -> bool:
    """Return whether a process in the session of `leader_pid` waits for `terminal` in `select`, `poll` or `epoll`."""
    devices = {os.fstat(terminal).st_rdev, os.stat("/dev/tty").st_rdev}
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        try:
            if os.getsid(pid) != leader_pid:
                continue
            files = [processes.stat_descriptor(pid, descriptor) for descriptor in _get_polled_descriptors(pid)]
        except OSError, struct.error:  # the process has exited, or belongs to another user
            continue
        if any(file and file.st_rdev in devices for file in files):
            return True
    return False


def _get_polled_descriptors(pid: int) -> list[int]:
    """Return the descriptors that `pid` is polling for input."""
    polled = []
    for descriptor in processes.list_descriptors(pid):
        registered = re.findall(rb"tfd: +(\d+) events: +(\w+)", processes.read_proc_file(pid, f"fdinfo/{descriptor}"))
        polled += [int(target) for target, events in registered if int(events, 16) & select.POLLIN]
    poll_numbers, select_numbers = _SYSCALL_NUMBERS[os.uname().machine]
    for thread in os.listdir(f"/proc/{pid}/task"):
        syscall = [
            int(word, 0)
            for word in processes.read_proc_file(pid, f"task/{thread}/syscall").split()
            if word != b"running"
        ]
        if syscall and syscall[0] in poll_numbers:
            entries = struct.iter_unpack(
                "ihh", processes.read_proc_file(pid, "mem", syscall[1], 8 * min(syscall[2], _MAX_DESCRIPTORS))
            )
            polled += [descriptor for descriptor, events, _ in entries if events & select.POLLIN]
        elif syscall and syscall[0] in select_numbers:
            bits = int.from_bytes(processes.read_proc_file(pid, "mem", syscall[2], _MAX_DESCRIPTORS // 8), "little")
            polled += [descriptor for descriptor in range(min(syscall[1], _MAX_DESCRIPTORS)) if bits >> descriptor & 1]
    return polled
