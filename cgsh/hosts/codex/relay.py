"""The process to which shell/supervisor.sh hands an output that is long, or whose command is still running.

The relay holds the output only while the model alone can receive it, and releases it before the call yields.
It exits with status 0 once it has taken over. Until then the supervisor can still print the output itself.
"""

import _signal  # type: ignore[import-not-found]  # `signal` imports `enum`
import io
import os
import sys
import time

from cgsh.engine.size import is_short
from cgsh.environment import Environment
from cgsh.hosts.codex import HOST
from cgsh.hosts.codex.call_output import CallOutput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.hosts.codex.recipient import Recipient

_PIPE_FD = 3
_MAX_HELD_BYTES = 256 * 1024 * 1024  # in memory, since a sandbox may allow no temporary file
_QUICK_EXIT_SECONDS = 0.005
_MAX_PROFILE_SECONDS = 10
_CLOCK_ERROR_SECONDS = 0.2  # less than the time after which a call can first yield
# Codex takes a failure for a sandbox denial, and may ask for approval to retry, if its output has one of these.
_DENIAL_KEYWORDS = (
    *(b"operation not permitted", b"permission denied", b"read-only file system"),
    *(b"seccomp", b"sandbox", b"landlock", b"failed to write file"),
)


class _DeadlineError(BaseException):
    """Filtering took too long. No handler in the pipeline catches this."""


def main() -> None:
    # The supervisor files of an earlier install depend on this order. `after_call` reads the first argument.
    _, config_dir, marker, supervisor_pid, shell_time, elapsed_seconds = sys.argv[1:]
    output = CallOutput(_PIPE_FD, os.fsencode(marker), sys.stdin.buffer.read())
    try:
        start_times = _estimate_start_time(int(supervisor_pid), shell_time, float(elapsed_seconds))
        _signal.signal(_signal.SIGALRM, _raise_deadline_error)
        _filter_output(output, os.environ.get("CODEX_HOME") or config_dir, *start_times)
        _signal.setitimer(_signal.ITIMER_REAL, 0)  # in the `finally` block, the timer would skip the output
    except Exception:
        from cgsh.pipeline import log_crash

        log_crash(Environment())
    finally:
        try:
            _signal.signal(_signal.SIGALRM, _signal.SIG_IGN)
            output.copy_rest()
        finally:
            os._exit(0)


def _raise_deadline_error(*_: object) -> None:
    raise _DeadlineError


def _filter_output(output: CallOutput, config_dir: str, start_time: float, latest_start_time: float) -> None:
    """Replace the buffer of `output` with the filtered text, if the command ends during a call that only prints it."""
    quick_exit_deadline = time.time() + _QUICK_EXIT_SECONDS
    while output.read_chunk(quick_exit_deadline):
        pass
    if output.is_complete and is_short(bytes(output.buffer)):
        return
    from cgsh.hosts.codex.recipient import find_poll_recipient, find_recipient
    from cgsh.hosts.codex.rollout import Rollout, find_rollout

    rollout_path = find_rollout(config_dir, os.environ["CODEX_THREAD_ID"])
    if not rollout_path:
        return
    rollout, shell_script = Rollout(rollout_path), os.environ["__CGSH_SCRIPT"]
    rollout.refresh(end_time=latest_start_time)  # a later script may run the same command
    owner = find_recipient(rollout, _get_call_id(), shell_script, start_time)
    if not owner:
        return
    _signal.alarm(0)
    recipient: Recipient | None = owner
    while True:
        if rollout.refresh():
            if rollout.read_script_answer(owner.sole_script_id):
                recipient = find_poll_recipient(rollout, owner.sole_script_id)
            elif not find_recipient(rollout, _get_call_id(), shell_script, start_time):
                recipient = None  # the script has ended, or one that is not print-only has started
        if output.is_complete:
            break
        if recipient and len(output.buffer) < _MAX_HELD_BYTES and output.read_chunk(recipient.deadline):
            continue
        output.flush()
        if not owner.sole_script_id:
            return
        output.read_chunk()
    if recipient:
        _replace_buffer(output, owner.command, recipient, rollout_path, start_time)


def _get_call_id() -> str:
    return os.environ["CODEX_TOOL_CALL_ID"]


def _replace_buffer(
    output: CallOutput, command: str, recipient: Recipient, rollout_path: str, start_time: float
) -> None:
    """Filter the buffer of the complete `output`. Raise _DeadlineError at the deadline of `recipient`."""
    original, remaining_seconds = bytes(output.buffer), recipient.deadline - time.time()
    if output.exit_code is None or remaining_seconds <= 0 or is_short(original):
        return
    from cgsh.hosts.launch import TIME_LIMIT_SECONDS

    _signal.setitimer(_signal.ITIMER_REAL, min(remaining_seconds, TIME_LIMIT_SECONDS))
    from cgsh.engine import guard
    from cgsh.hosts.after_call import build_call
    from cgsh.hosts.codex.handled_calls import mark_handled
    from cgsh.hosts.codex.rollout import was_previous_run_long
    from cgsh.pipeline import process_output

    budget = recipient.get_budget(original)
    if not budget:
        return
    call = build_call(command, output.exit_code, budget, first_line=output.written_line_count + 1)
    call.start_time = start_time
    call.was_previous_run_long = lambda: was_previous_run_long(rollout_path, _get_call_id(), command)
    if output.exit_code:
        call.host_accepts = lambda text: _reports_denial(text) == _reports_denial(original)
    environment = Environment()
    result = process_output(call, io.BytesIO(original), environment, HOST)
    if result.verdict != guard.UNRECOVERABLE:  # the hook runs outside the sandbox, where it can store the original
        mark_handled(_get_call_id(), environment)
    if result.text:
        output.buffer = bytearray(result.text)


def _reports_denial(output: bytes) -> bool:
    lowercase_output = output.lower()
    return any(keyword in lowercase_output for keyword in _DENIAL_KEYWORDS)


def _estimate_start_time(supervisor_pid: int, shell_time: str, elapsed_seconds: float) -> tuple[float, float]:
    """Return the earliest and the latest `time.time` at which Codex may have started the call.

    `shell_time` is the supervisor's clock at its start, with the locale's decimal separator. It is empty in bash 3 and
    4, which give only the whole `elapsed_seconds`. Linux also tells how long the sandbox and a profile took before.
    """
    start_time, error_seconds = time.time() - elapsed_seconds - 1, 2.0
    if shell_time:
        start_time, error_seconds = float(shell_time.replace(",", ".")), _CLOCK_ERROR_SECONDS
    first_pid = 1 if supervisor_pid == 2 else supervisor_pid  # in the sandbox, process 1 sets up the mounts
    process_time = _read_process_start_time(first_pid)
    if abs(start_time - process_time) < _MAX_PROFILE_SECONDS:  # /proc may be missing, or belong to another namespace
        start_time, error_seconds = process_time, _CLOCK_ERROR_SECONDS
    return start_time, start_time + error_seconds


def _read_process_start_time(pid: int) -> float:
    """Return the `time.time` at which process `pid` started, or 0 if that is unknown."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            start_ticks = int(file.read().rpartition(b")")[2].split()[19])
    except OSError:
        return 0
    return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + start_ticks / os.sysconf("SC_CLK_TCK")
