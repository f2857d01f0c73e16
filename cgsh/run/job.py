"""The running command: forwards signals to it and detects its exit, even while the output is blocked."""

import os
import select

from cgsh.run import signals
from cgsh.run.signals import signal

_TERMINATING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_WRITE_TIMEOUT_SECONDS = 2


class Job:
    """The child process `pid`. `wakeup_descriptor` is the result of `signals.listen_for_signals`."""

    def __init__(self, pid: int, wakeup_descriptor: int) -> None:
        self._pid, self.wakeup_descriptor = pid, wakeup_descriptor
        self.exit_code: int | None = None
        self._monitor: signals.SignalMonitor | None = None
        self._terminating_signal = 0  # the last terminating signal received, or 0
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])  # only now, since the command inherits the mask

    def start_signal_monitor(self) -> None:
        try:
            self._monitor = signals.SignalMonitor(self._pid)
        except OSError:  # the process limit is reached
            pass

    def handle_signals(self) -> None:
        """Forward pending signals to the command, and set `exit_code` if the command has exited."""
        if not select.select([self.wakeup_descriptor], [], [], 0)[0]:
            return
        signal_numbers = os.read(self.wakeup_descriptor, 64)
        for signal_number in signal_numbers:
            if signal_number in _TERMINATING_SIGNALS:
                self._terminating_signal = signal_number
            should_forward = self.exit_code is None and signal_number in signals.FORWARDED_SIGNALS
            if should_forward and not (self._monitor and self._monitor.has_received(signal_number)):
                signals.send_signal(self._pid, signal_number)
        if signal_numbers and self.exit_code is None:
            exited_pid, status = os.waitpid(self._pid, os.WNOHANG)
            if exited_pid:
                self.exit_code = os.waitstatus_to_exitcode(status)
                if self._monitor:
                    self._monitor.stop()

    def wait_until_writable(self, stream: int) -> int | None:
        """Handle signals until `stream` is writable. Return the maximum size of the next write, or None for no limit.

        A signal interrupts a blocked write. After a terminating signal, writes are limited to a size that cannot block.
        If the command has exited too and `stream` stays full, exit: the consumer is waiting for cg-run to end.
        """
        while True:
            self.handle_signals()
            is_terminated = self._terminating_signal and self.exit_code is not None
            timeout = _WRITE_TIMEOUT_SECONDS if is_terminated else None
            readable, writable, _ = select.select([self.wakeup_descriptor], [stream], [], timeout)
            if not readable and not writable:
                os._exit(signals.mirror_exit(self.exit_code or -self._terminating_signal))
            if not readable:
                return select.PIPE_BUF if self._terminating_signal else None
