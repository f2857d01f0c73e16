"""`cg-run`: runs a command as typed, and filters the output that goes to the agent or the terminal.

Most outputs are short, so this package imports neither the engine nor `re` until an output proves long.
"""

import os

from cgsh.environment import Environment
from cgsh.run.agent_streams import get_agent_streams
from cgsh.run.child import Child

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# A `cgsh shell-init` wrapper passes an open file. Seeking to its end tells the wrapper that cg-run has started.
WRAPPER_FLAG = "--from-a-wrapper"
WRAPPER_DESCRIPTOR = 7

USAGE = """\
Usage: cg-run [--raw] [--force] COMMAND [ARGUMENT]...
       cg-run [--raw] [--force] -c 'COMMAND LINE'

Run a command and shrink its output. Output under 50 lines, and output that
goes to a pipe or a file, is not changed.

  --raw    Do not filter.
  --force  Filter also into a pipe or a file.
"""


def main(args: list[str]) -> int:
    """Run `cg-run` with the command-line arguments `args`, and return the exit status."""
    if args[:1] == [WRAPPER_FLAG] and _notify_wrapper():
        args = args[1:]
    flags = set()
    while args and args[0] in ("--raw", "--force"):
        flags.add(args.pop(0))
    is_shell_string = args[:1] == ["-c"]
    words = args[1:] if is_shell_string or args[:1] == ["--"] else args
    if args[:1] in (["-h"], ["--help"]):
        os.write(1, USAGE.encode())
        return 0
    error_message = None
    if is_shell_string and len(words) != 1:
        error_message = "-c takes one string"
    elif not words:
        error_message = "no command given"
    elif words is args and words[0].startswith("-"):
        error_message = f"unknown option {args[0]}"
    if error_message:
        os.write(2, os.fsencode(f"cg-run: {error_message}\n{USAGE}"))
        return 2
    child, environment = Child(words, is_shell_string), Environment()
    try:
        run_command = _select_runner(child, flags, environment)
    except Exception:  # the installation is broken or being replaced
        run_command = child.exec_command
    return run_command()


def _notify_wrapper() -> bool:
    """Tell the shell wrapper that cg-run has started. Return False if no wrapper passed a descriptor."""
    try:
        os.lseek(WRAPPER_DESCRIPTOR, 0, os.SEEK_END)
    except OSError:
        return False
    os.close(WRAPPER_DESCRIPTOR)
    return True


def _select_runner(child: Child, flags: set[str], environment: Environment) -> Callable[[], int]:
    """Return a function that runs `child` (by exec, in a pseudo-terminal or with pipes) and returns its status."""
    if environment.variables.get("CGSH_HOOK"):
        return child.exec_command  # the hook filters later, once
    if "--raw" in flags or environment.is_disabled:
        from cgsh.ledger.recording import record_rerun

        record_rerun(child.get_command_line(), environment)
        return child.exec_command
    streams = get_agent_streams(environment, "--force" in flags)
    if not streams:
        return child.exec_command
    if os.isatty(1):
        from cgsh.run.terminal import run_in_terminal

        return lambda: run_in_terminal(child, environment)
    from cgsh.run.pipes import run_with_pipes

    return lambda: run_with_pipes(child, streams, environment)
