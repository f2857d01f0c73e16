"""Inspects other processes: names and parents on any system, descriptors only through /proc."""

import os


def get_name_and_parent(pid: int) -> tuple[str, int]:
    """Return the program name and the parent pid of `pid`. The name is empty if the process is not visible."""
    if not os.path.isdir("/proc/self/fd"):
        return _query_ps(pid)
    pid_and_name, _, other_fields = read_proc_file(pid, "stat").rpartition(b")")
    if not other_fields:
        return "", 0
    try:
        name = os.readlink(f"/proc/{pid}/exe").removesuffix(" (deleted)")  # `stat` would give a script's own name
    except OSError:
        name = os.fsdecode(pid_and_name.partition(b"(")[2])
    return os.path.basename(name), int(other_fields.split()[1])


def list_descriptors(pid: int) -> list[int]:
    try:
        return [int(name) for name in os.listdir(f"/proc/{pid}/fd")]
    except OSError:
        return []


def stat_descriptor(pid: int, descriptor: int) -> os.stat_result | None:
    """Return the status of the file that `pid` has open as `descriptor`, or None if it is not visible."""
    try:
        if pid == os.getpid():
            return os.fstat(descriptor)
        return os.stat(f"/proc/{pid}/fd/{descriptor}")
    except OSError:
        return None


def is_same_file(first: os.stat_result | None, second: os.stat_result | None) -> bool:
    return first is not None and second is not None and os.path.samestat(first, second)


def get_open_flags(pid: int, descriptor: int) -> int:
    fields = read_proc_file(pid, f"fdinfo/{descriptor}").split()
    if b"flags:" not in fields:
        return 0
    return int(fields[fields.index(b"flags:") + 1], 8)


def get_arguments(pid: int) -> list[bytes]:
    return read_proc_file(pid, "cmdline").split(b"\0")


def read_proc_file(pid: int, name: str, start: int = 0, size: int = -1) -> bytes:
    """Return `size` bytes of /proc/`pid`/`name` from offset `start`, or b"" if the file is unreadable."""
    try:
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
            file.seek(start)
            return file.read(size)
    except OSError:
        return b""


def _query_ps(pid: int) -> tuple[str, int]:
    import subprocess

    argv = ["/bin/ps", "-o", "ppid=", "-o", "comm=", "-p", str(pid)]
    output = os.fsdecode(subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True).stdout)
    parent, _, name = output.strip().partition(" ")
    return os.path.basename(name.strip()).lstrip("-"), int(parent or 0)
