"""Forwards the user's input to the command's pseudo-terminal.

Input read from the user's terminal is lost to the shell. So a line is read only when the command waits for one, and
single keys only while the command has changed its terminal's modes, as an editor or a password prompt does.
"""

import fcntl
import os
import select
import termios
import tty
from typing import Any

from cgsh.run.buffered_stream import read_available
from cgsh.run.pseudo_terminal import PseudoTerminal

_END_OF_INPUT = b"\x04"


class Keyboard:
    def __init__(self, child_terminal: PseudoTerminal) -> None:
        self._child_terminal = child_terminal
        self.descriptor = _open_keyboard()
        self.pending_input = b""
        self._saved_modes: list[Any] | None = None  # set while the user's terminal is in raw mode
        self._echo = b""  # the expected echo of a line that the user's terminal has already displayed

    @property
    def is_raw(self) -> bool:
        return self._saved_modes is not None

    def has_input(self) -> bool:
        return self.descriptor is not None and is_in_foreground() and _is_readable(self.descriptor)

    def queue_line(self) -> None:
        """Queue one line of the user's input for the command."""
        line = self._read_line()
        self._echo = line.removesuffix(_END_OF_INPUT).replace(b"\n", b"\r\n")
        self.pending_input += line

    def queue_keys(self) -> None:
        """Queue the available keystrokes for the command. At end of file, stop reading."""
        if self.descriptor is not None:
            keys = read_available(self.descriptor, size=256)
            self.pending_input += keys
            if not keys:
                self.descriptor = None

    def send_input(self) -> None:
        self.pending_input = self.pending_input[os.write(self._child_terminal.master, self.pending_input) :]

    def is_input_consumed(self) -> bool:
        """Return whether the command has read all the input queued for it."""
        return not self.pending_input and not _is_readable(self._child_terminal.nonblocking_slave)

    def remove_echo(self, output: bytes) -> bytes:
        """Return `output` without the pseudo-terminal's echo of the last queued line."""
        echo, self._echo = self._echo, b""
        return output.replace(echo, b"", 1)

    def enter_raw_mode(self) -> None:
        if not self.is_raw and is_in_foreground():
            # Whole lines are read first, since leaving line mode would garble a typed Ctrl-D.
            while not self.pending_input.endswith(_END_OF_INPUT) and self.has_input():
                self.pending_input += self._read_line()
            self._saved_modes = termios.tcgetattr(1)
            tty.setraw(1, termios.TCSADRAIN)

    def restore_modes(self) -> None:
        if self._saved_modes:
            termios.tcsetattr(1, termios.TCSADRAIN, self._saved_modes)
            self._saved_modes = None

    def push_back_unread_input(self) -> None:
        """Push the input that the command never read back to the user's terminal, if the system allows TIOCSTI."""
        try:
            tty.setraw(self._child_terminal.nonblocking_slave, termios.TCSANOW)
            for byte in read_available(self._child_terminal.nonblocking_slave) + self.pending_input:
                fcntl.ioctl(1, termios.TIOCSTI, bytes([byte]))
        except OSError, termios.error:
            pass

    def _read_line(self) -> bytes:
        """Read one line. If it has no newline, the user typed Ctrl-D, so append that character."""
        line = b"" if self.descriptor is None else read_available(self.descriptor)
        if line.endswith(b"\n"):
            return line
        return line + _END_OF_INPUT


def is_in_foreground() -> bool:
    try:
        return os.tcgetpgrp(1) == os.getpgrp()
    except OSError:  # not this process's controlling terminal, so there is no job control
        return True


def _is_readable(descriptor: int) -> bool:
    return bool(select.select([descriptor], [], [], 0)[0])


def _open_keyboard() -> int | None:
    try:
        if os.isatty(0):
            return 0
        return os.open("/dev/tty", os.O_RDONLY)
    except OSError:
        return None
