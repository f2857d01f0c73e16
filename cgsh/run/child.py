"""Starts the command as a shell would have: the same program, arguments, environment and signal dispositions."""

import errno
import os
import sys

from cgsh.programs import find_program, join_shell_words
from cgsh.run.signals import IGNORED_BY_PYTHON, signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

_INITIAL_ENVIRONMENT_PATH = "/proc/self/environ"


class Child:
    """The command to run: an argument list, or one shell string if `is_shell_string`."""

    def __init__(self, words: list[str], is_shell_string: bool) -> None:
        self.words, self.is_shell_string = words, is_shell_string
        self.argv = words
        if is_shell_string:
            self.argv = [_find_shell(), "-c", words[0]]

    def get_command_line(self) -> str:

        if self.is_shell_string:
            return self.words[0]
        return join_shell_words(self.words)

    def exec_command(self) -> int:
        """Replace this process with the command. Return an exit status only if the command cannot be started."""
        for signal_number in IGNORED_BY_PYTHON:
            signal.signal(signal_number, signal.SIG_DFL)
        try:
            return self._start(os.execvpe)
        except OSError as error:
            return self.report_start_error(error)

    def spawn(self, redirections: dict[int, int]) -> int:
        """Start the command and return its pid. `redirections` maps child descriptors to this process's."""
        actions = [
            (os.POSIX_SPAWN_DUP2, parent_descriptor, child_descriptor)
            for child_descriptor, parent_descriptor in redirections.items()
        ]
        return self._start(lambda *args: os.posix_spawnp(*args, file_actions=actions, setsigdef=IGNORED_BY_PYTHON))

    def report_start_error(self, error: OSError) -> int:
        """Print why the command could not be started, and return the exit status that a shell would give."""
        is_missing = error.errno == errno.ENOENT
        reason = "command not found" if is_missing and "/" not in self.argv[0] else error.strerror
        os.write(2, os.fsencode(f"cg-run: {self.argv[0]}: {reason}\n"))
        return 127 if is_missing else 126

    def _start(self, start: Callable[[str, list[str], dict[bytes, bytes]], T]) -> T:
        """Call `start` with the program, its arguments and its environment, and return the result."""
        variables = _get_original_environment()
        if not self.argv[0]:
            raise FileNotFoundError(errno.ENOENT, "")
        try:
            return start(self.argv[0], self.argv, variables)
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                raise
        # Shells run a file without a shebang as a shell script.
        return start("/bin/sh", ["sh", "-c", '"$0" "$@"', *self.argv], variables)


def _find_shell() -> str:
    """Return $SHELL if it is bash or zsh; otherwise bash from PATH, or /bin/sh."""
    shell = os.environ.get("SHELL", "")
    if shell.endswith(("/bash", "/zsh")):
        return shell
    return find_program("bash") or "/bin/sh"


def _get_original_environment() -> dict[bytes, bytes]:
    """Return the environment that this process was started with.

    In the C locale, Python sets LC_CTYPE for itself and for its children (PEP 538), which is undone here.
    """
    variables = dict(os.environb)
    if not sys.flags.utf8_mode or variables.get(b"LC_CTYPE") not in (b"C.UTF-8", b"C.utf8", b"UTF-8"):
        return variables
    try:
        with open(_INITIAL_ENVIRONMENT_PATH, "rb") as file:
            original_entries = [entry for entry in file.read().split(b"\0") if entry.startswith(b"LC_CTYPE=")]
    except OSError:
        if not _is_locale_coerced():
            return variables
        original_entries = []
    del variables[b"LC_CTYPE"]
    if original_entries:
        variables[b"LC_CTYPE"] = original_entries[0].partition(b"=")[2]
    return variables


def _is_locale_coerced() -> bool:
    """Return whether Python set LC_CTYPE at start-up. UTF-8 mode does not show that, as it is the default in 3.15."""
    try:
        import ctypes

        get_option = ctypes.pythonapi.PyConfig_Get
    except ImportError, AttributeError:
        return False
    get_option.restype = ctypes.py_object
    return bool(get_option(b"coerce_c_locale"))
