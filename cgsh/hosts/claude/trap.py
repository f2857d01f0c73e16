"""The process that the EXIT trap starts for a long output. It rewrites the client's output file, on descriptor 3."""

import os
import sys
import time

from cgsh.engine.call import Call
from cgsh.environment import Environment
from cgsh.hosts.claude import HOST, background, limits, output_file, wrapper
from cgsh.hosts.hints import get_raw_rerun_command
from cgsh.pipeline import process_output

_OUTPUT_FD = 3
_SHELL_PIPE_FD = 1  # the shell waits for the end of this pipe
_CLOCK_TICK_SECONDS = 0.01  # how far a file's timestamps may lag behind the clock


def main() -> None:
    # `scripts` supplies the first two arguments, and shell/trap.sh the rest. Running sessions depend on this order.
    transcript_path, limit, status, elapsed_seconds, tmpdir, script, start_directory, shell_time = sys.argv[1:]
    environment = Environment({**os.environ, "TMPDIR": tmpdir})
    script = wrapper.resolve_script(script, os.getppid())
    command = wrapper.extract_command(script)
    output_path = output_file.get_path(_OUTPUT_FD)
    if command is None or not output_file.is_append_mode(_OUTPUT_FD):
        return
    if background.is_possibly_read_by_agent(output_path, transcript_path, int(elapsed_seconds)):
        return
    exit_code = _get_exit_code(status, script, command)
    call = Call(
        command,
        exit_code,
        start_time=_get_start_time(shell_time, int(elapsed_seconds)),
        budget=limits.get_budget(command, exit_code, int(limit)),
        rerun=get_raw_rerun_command(command),
        working_directory=start_directory,
    )
    with output_file.open_for_reading(_OUTPUT_FD) as original:
        original_size = os.fstat(_OUTPUT_FD).st_size
        text = process_output(call, original, environment, HOST).text
    # The call may have timed out while its output was being filtered.
    if text is not None and not background.is_possibly_read_by_agent(output_path, transcript_path, elapsed_seconds=0):
        os.write(_SHELL_PIPE_FD, b".")  # fails if the shell stopped waiting, and the client has therefore read the file
        output_file.replace_content(_OUTPUT_FD, original_size, text)
    os.close(_SHELL_PIPE_FD)  # so that the shell does not wait while the kernel frees this process's memory
    os._exit(0)


def _get_exit_code(status: str, script: str, command: str) -> int | None:
    """Return the shell's `status` as a number, or None if a signal is killing the shell.

    Such a shell reports the status of the previous command, so 0 counts only if `script` completed or may have exited.
    """
    if status == "0" and not wrapper.has_completed(script) and "exit" not in command:
        return None
    return int(status)


def _get_start_time(shell_time: str, elapsed_seconds: int) -> float:
    """Return a Unix time no later than the call's start.

    `shell_time` is the shell's clock at the start, with the locale's decimal separator. It is empty in bash 3 and 4.
    """
    if shell_time:
        return float(shell_time.replace(",", ".")) - _CLOCK_TICK_SECONDS
    return time.time() - elapsed_seconds - 2
