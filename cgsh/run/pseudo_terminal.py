"""Runs the command in a pseudo-terminal, under a session leader that does job control as a shell would.

If the command itself were the session leader, Ctrl-Z would not stop it, and its exit would send SIGHUP to the processes
that it left in the background.
"""

import fcntl
import os
import termios

from cgsh.run import signals
from cgsh.run.child import Child
from cgsh.run.signals import signal

_FIELD_BYTES = 4
_LOCAL_MODES_INDEX = 3
_KEYBOARD_SIGNALS = (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP)


class PseudoTerminal:
    """A pseudo-terminal in which `child` has been started."""

    def __init__(self, child: Child) -> None:
        self.master, slave = os.openpty()
        termios.tcsetattr(slave, termios.TCSANOW, termios.tcgetattr(1))
        self.copy_window_size()
        self._initial_modes = termios.tcgetattr(self.master)[_LOCAL_MODES_INDEX]
        # The slave side, reopened so that only this descriptor is non-blocking.
        self.nonblocking_slave = os.open(os.ttyname(slave), os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
        self.status_reader, status_writer = os.pipe()
        self.leader_pid = os.fork()
        if not self.leader_pid:
            try:
                _run_session_leader(child, slave, status_writer)
            finally:
                os._exit(0)
        os.close(slave)
        os.close(status_writer)
        self.pid = int.from_bytes(os.read(self.status_reader, _FIELD_BYTES), "big")
        if not self.pid:
            raise OSError("the session leader could not start the command")

    def read_wait_status(self) -> int:
        """Return the command's next wait status. If the session leader is gone, report the command as killed."""
        field = os.read(self.status_reader, _FIELD_BYTES)
        if not field:
            return signal.SIGKILL
        return int.from_bytes(field, "big")

    def send_signal(self, signal_number: int) -> None:
        """Send `signal_number` to the command's process group.

        Keyboard signals such as SIGINT go to the foreground group instead: a command that is a shell puts its own jobs
        there.
        """
        try:
            process_group = os.tcgetpgrp(self.master) if signal_number in _KEYBOARD_SIGNALS else self.pid
        except OSError:
            process_group = self.pid
        if process_group <= 0:
            process_group = self.pid
        signals.send_signal(-process_group, signal_number)

    def has_changed_modes(self) -> bool:
        """Return whether the command has changed the terminal's echo or line editing (canonical) mode."""
        modes = termios.tcgetattr(self.master)[_LOCAL_MODES_INDEX]
        return bool((modes ^ self._initial_modes) & (termios.ICANON | termios.ECHO))

    def copy_window_size(self) -> None:
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, fcntl.ioctl(1, termios.TIOCGWINSZ, bytes(8)))


def _run_session_leader(child: Child, slave: int, status_writer: int) -> None:
    """Start `child` in a new session on `slave`. Write its pid, then each wait status, to `status_writer`."""
    signals.stop_listening()
    terminal_streams = [stream for stream in (0, 1, 2) if os.isatty(stream)]
    os.setsid()
    fcntl.ioctl(slave, termios.TIOCSCTTY, 0)
    for stream in terminal_streams:
        os.dup2(slave, stream)
    pid = os.fork()
    if not pid:
        os.setpgid(0, 0)
        _take_foreground(slave)
        os.write(status_writer, os.getpid().to_bytes(_FIELD_BYTES, "big"))
        os._exit(child.exec_command())
    signals.close_descriptors_except(slave, status_writer)
    while True:
        status = os.waitpid(pid, os.WUNTRACED)[1]
        if not os.WIFSTOPPED(status):
            _take_foreground(slave)  # the leader's exit sends SIGHUP to the foreground group
            os.close(slave)
        os.write(status_writer, status.to_bytes(_FIELD_BYTES, "big"))
        if not os.WIFSTOPPED(status):
            return


def _take_foreground(slave: int) -> None:
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTOU])
    os.tcsetpgrp(slave, os.getpid())
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
