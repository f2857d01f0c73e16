"""Runs the command in a terminal. Output is buffered until the command becomes interactive, then streamed."""

import os
import select
import termios
import time

from cgsh import config
from cgsh.environment import Environment
from cgsh.run import input_wait, signals
from cgsh.run.buffered_stream import BufferedStream, read_available, should_stream_child
from cgsh.run.child import Child
from cgsh.run.keyboard import Keyboard, is_in_foreground
from cgsh.run.pipes import finish_run
from cgsh.run.progress import Progress
from cgsh.run.pseudo_terminal import PseudoTerminal
from cgsh.run.signals import signal

_TICK_SECONDS = 0.04
_PASTING_TICK_SECONDS = 0.002
_PROMPT_IDLE_SECONDS = 0.1
_SILENT_READ_IDLE_SECONDS = 1.0
_MAX_CHECK_INTERVAL_SECONDS = 0.25
_FULL_SCREEN_SEQUENCES = (b"\x1b[?1049h", b"\x1b[?47h", b"\x1b[6n")  # the last queries the cursor position


def run_in_terminal(child: Child, environment: Environment) -> int:
    """Run `child` in a pseudo-terminal, filter its output, and return its exit status."""
    if should_stream_child(child, environment):
        return child.exec_command()
    configuration = config.load_config(environment)
    if os.isatty(2):
        for problem in configuration.problems:
            os.write(2, os.fsencode(f"cg-run: {problem} ({configuration.fallback_description})\n"))
    wakeup_descriptor = signals.listen_for_signals(*signals.FORWARDED_SIGNALS, signal.SIGWINCH, signal.SIGTSTP)
    try:
        child_terminal = PseudoTerminal(child)
    except OSError, termios.error:  # no pseudo-terminal is available
        return child.exec_command()
    session = _TerminalSession(
        child_terminal, _TerminalOutput(1, child, environment), environment.variables.get("TERM") != "dumb"
    )
    try:
        exit_code = session.wait_for_exit(wakeup_descriptor)
    finally:
        session.restore()
    session.keyboard.push_back_unread_input()
    os.close(child_terminal.nonblocking_slave)
    return finish_run(exit_code, [session.output], session.sources)


class _TerminalOutput(BufferedStream):
    """A buffered stream that converts CRLF back to LF.

    The pseudo-terminal turned each LF into CRLF, and the user's terminal will do so again unless it is in raw mode.
    """

    is_raw = False
    _pending_cr = b""

    def add(self, chunk: bytes) -> None:
        data, self._pending_cr = self._pending_cr + chunk, b""
        if chunk.endswith(b"\r") and not self.is_streaming:
            data, self._pending_cr = data[:-1], b"\r"
        if not self.is_raw:
            data = data.replace(b"\r\n", b"\n")
        super().add(data)

    def flush(self, exit_code: int | None = None) -> None:
        super().add(self._pending_cr)
        self._pending_cr = b""
        super().flush(exit_code)


class _TerminalSession:
    """The event loop between the user's terminal and the command's pseudo-terminal."""

    def __init__(self, child_terminal: PseudoTerminal, output: _TerminalOutput, can_draw: bool) -> None:
        self.child_terminal, self.output = child_terminal, output
        self.sources: dict[int, BufferedStream] = {child_terminal.master: output}
        self.progress = Progress(output, can_draw)
        self.keyboard = Keyboard(child_terminal)
        self._last_input_time = self._next_check_time = 0.0

    def wait_for_exit(self, wakeup_descriptor: int) -> int:
        """Forward output, input and signals until the command exits. Return its exit code."""
        master, keyboard = self.child_terminal.master, self.keyboard
        while True:
            watched = [*self.sources, self.child_terminal.status_reader, wakeup_descriptor]
            key_descriptor = None
            if keyboard.is_raw and not keyboard.pending_input and keyboard.descriptor is not None:
                key_descriptor = keyboard.descriptor
                watched.append(key_descriptor)
            timeout = _TICK_SECONDS
            if time.monotonic() - self._last_input_time < _TICK_SECONDS:
                timeout = _PASTING_TICK_SECONDS
            ready, writable, _ = select.select(watched, [master] if keyboard.pending_input else [], [], timeout)
            if master in ready:
                self._read_output()
            if writable:
                keyboard.send_input()
            if wakeup_descriptor in ready:
                self._forward_signals(os.read(wakeup_descriptor, 64))
            if self.child_terminal.status_reader in ready:
                status = self.child_terminal.read_wait_status()
                if not os.WIFSTOPPED(status):
                    return os.waitstatus_to_exitcode(status)
                self._suspend()
            elif key_descriptor in ready and keyboard.is_raw:
                keyboard.queue_keys()
            self._handle_tick()

    def restore(self) -> None:
        self.progress.erase()
        self.keyboard.restore_modes()
        self.output.is_raw = False

    def _forward_signals(self, signal_numbers: bytes) -> None:
        for signal_number in signal_numbers:
            if signal_number == signal.SIGWINCH:
                self.child_terminal.copy_window_size()
            elif signal_number != signal.SIGCHLD:
                self.child_terminal.send_signal(signal_number)

    def _read_output(self) -> None:
        chunk = read_available(self.child_terminal.master)
        if not chunk:
            self.sources.clear()
        self._sync_modes()
        if any(sequence in chunk for sequence in _FULL_SCREEN_SEQUENCES):
            self._start_streaming()
        self.output.add(self.keyboard.remove_echo(chunk))
        self.progress.add(chunk)

    def _handle_tick(self) -> None:
        """Do the next periodic step: forward a line, start streaming, flush a batch or draw the status line."""
        self._sync_modes()
        if not self.keyboard.is_raw and self.keyboard.has_input() and self._is_waiting_for_line():
            self._start_streaming()
            self.keyboard.queue_line()
            self._last_input_time = self._next_check_time = time.monotonic()
        elif self.output.is_streaming or self._is_prompting():
            self._start_streaming()
        elif not self.output.get_seconds_until_flush():
            self.progress.erase()
            self.output.flush()
            if self.progress.partial_line:
                self.progress.pause()
        elif is_in_foreground():
            self.progress.draw()

    def _sync_modes(self) -> None:
        """Keep the user's terminal in raw mode while the command has changed the pseudo-terminal's modes."""
        if self.child_terminal.has_changed_modes():
            self._start_streaming()
            self.keyboard.enter_raw_mode()
        elif self.keyboard.is_raw and self.keyboard.is_input_consumed():
            self.keyboard.restore_modes()
        self.output.is_raw = self.keyboard.is_raw

    def _is_prompting(self) -> bool:
        if self.progress.idle_seconds < _PROMPT_IDLE_SECONDS or self.progress.is_empty:
            return False
        return self.progress.ends_with_prompt or input_wait.has_blocked_read(self.child_terminal.nonblocking_slave)

    def _is_waiting_for_line(self) -> bool:
        """Return whether the command appears to be waiting for a line of input."""
        if not self.keyboard.is_input_consumed():
            return False
        if input_wait.has_blocked_read(self.child_terminal.nonblocking_slave):
            return True
        idle_seconds, now = self.progress.idle_seconds, time.monotonic()
        if not input_wait.can_inspect_syscalls():
            if self.progress.partial_line:
                return idle_seconds > _PROMPT_IDLE_SECONDS
            return idle_seconds > _SILENT_READ_IDLE_SECONDS
        if idle_seconds > _SILENT_READ_IDLE_SECONDS and self.progress.ends_with_question:
            return True  # a program that polls for input between sleeps is never seen blocking
        if now < self._next_check_time:
            return False
        self._next_check_time = now + min(now - self._last_input_time, _MAX_CHECK_INTERVAL_SECONDS)
        return input_wait.is_being_polled(self.child_terminal.nonblocking_slave, self.child_terminal.leader_pid)

    def _start_streaming(self) -> None:
        self.progress.erase()
        self.output.start_streaming()

    def _suspend(self) -> None:
        """Suspend cg-run because the command was stopped, and resume the command when cg-run continues."""
        self.restore()
        self.output.flush()
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.kill(os.getpid(), signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, handler)
        self.child_terminal.copy_window_size()
        self.child_terminal.send_signal(signal.SIGCONT)
