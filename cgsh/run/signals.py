"""Delivers signals to the command as if cg-run were absent, and makes cg-run exit the way the command did."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal as signal
else:
    import _signal as signal  # the `signal` wrapper imports enum, which would double cg-run's own time

FORWARDED_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)
IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)


def listen_for_signals(*signal_numbers: int) -> int:
    """Return a descriptor that yields one byte for each of `signal_numbers` or SIGCHLD received.

    Ignored signals, except SIGCHLD, stay ignored.
    """
    read_end, write_end = os.pipe()
    os.set_blocking(write_end, False)
    signal.set_wakeup_fd(write_end, warn_on_full_buffer=False)
    for signal_number in (signal.SIGCHLD, *signal_numbers):
        if signal_number == signal.SIGCHLD or signal.getsignal(signal_number) != signal.SIG_IGN:
            signal.signal(signal_number, lambda *_: None)
    return read_end


def stop_listening() -> None:
    """Restore the default action of every handled signal, as a forked process needs."""
    signal.set_wakeup_fd(-1)
    for signal_number in range(1, signal.NSIG):
        if callable(signal.getsignal(signal_number)):
            signal.signal(signal_number, signal.SIG_DFL)


def send_signal(pid: int, signal_number: int) -> None:
    try:
        os.kill(pid, signal_number)
    except OSError:  # the process has exited, or has changed its user
        pass


def mirror_exit(exit_code: int) -> int:
    """Return the shell status for `exit_code`; if `exit_code` is negative, first kill this process with that signal.

    Shells distinguish death by signal N from an exit status of 128 + N.
    """
    if exit_code < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # do not overwrite the command's core dump
        stop_listening()
        if -exit_code != signal.SIGKILL:
            signal.signal(-exit_code, signal.SIG_DFL)
        os.kill(os.getpid(), -exit_code)
    return get_shell_status(exit_code)


def get_shell_status(exit_code: int) -> int:
    """Return `exit_code` as a shell reports it: 128 + N for death by signal N."""
    if exit_code < 0:
        return 128 - exit_code
    return exit_code


class SignalMonitor:
    """A helper process in the command's process group, which detects signals sent to the whole group.

    The command has already received such a signal, and must not get it twice. If cg-run is killed with SIGKILL, the
    monitor survives and kills the command too.
    """

    def __init__(self, command_pid: int) -> None:
        query_reader, self._query_writer = os.pipe()
        self._reply_reader, reply_writer = os.pipe()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, FORWARDED_SIGNALS)
        try:
            self._pid = os.fork()
            if not self._pid:
                _run_monitor(command_pid, query_reader, reply_writer)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            os.close(query_reader)
            os.close(reply_writer)

    def has_received(self, signal_number: int) -> bool:
        """Return whether the monitor has received `signal_number`, and consume that signal."""
        try:
            os.write(self._query_writer, bytes([signal_number]))
        except OSError:
            return False
        return os.read(self._reply_reader, 1) == b"y"

    def stop(self) -> None:
        os.kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)


def close_descriptors_except(*kept_descriptors: int) -> None:
    for name in os.listdir("/dev/fd"):
        if int(name) not in kept_descriptors:
            os.closerange(int(name), int(name) + 1)  # unlike `close`, ignores the listing's closed descriptor


def _run_monitor(command_pid: int, query_reader: int, reply_writer: int) -> None:
    """Answer queries about pending signals. When cg-run dies and the query pipe closes, kill `command_pid`."""
    try:
        signal.set_wakeup_fd(-1)
        close_descriptors_except(query_reader, reply_writer)
        while query := os.read(query_reader, 1):
            is_pending = query[0] in signal.sigpending()
            if is_pending:
                signal.sigwait([query[0]])
            os.write(reply_writer, b"y" if is_pending else b"n")
        os.kill(command_pid, signal.SIGKILL)
    finally:
        os._exit(0)
