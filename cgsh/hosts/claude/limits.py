"""The sizes at which the client truncates an output by position, so that cgsh can truncate it by importance first."""

from cgsh.engine.call import UTF8_BYTES, UTF16_UNITS, Budget
from cgsh.shell.parser import TooDeepError, parse_command
from cgsh.shell.program import unwrap_program

# The client measures a success in UTF-8 bytes, and a failure in UTF-16 units.
DEFAULT_LIMIT = 30_000

_FAILURE_LIMIT = 10_000
_CLIENT_NOTES_SIZE = 200  # "Exit code 1", "Shell cwd was reset to ..."
_PREVIEW_SIZE = 2_000  # what the client shows of a successful call's output that exceeds the limit
_SUCCESS_TARGET_SIZE = 4_000  # what cgsh shows instead of that preview
_STATUS_1_SUCCESS_PROGRAMS = {"grep", "egrep", "fgrep", "rg", "find", "diff", "test", "["}


def get_budget(command: str, exit_code: int | None, limit: int) -> Budget:
    """Return the budget for the output of `command`. `limit` is the client's `bashOutputMaxChars`."""
    if exit_code == 0 or (exit_code == 1 and _is_status_1_success(command)):
        return Budget(limit, min(limit, _SUCCESS_TARGET_SIZE), _PREVIEW_SIZE, unit=UTF8_BYTES)
    # The client first reads `limit` bytes of a failure. At the default, that is enough for any text that it shows.
    unit = UTF8_BYTES if limit < DEFAULT_LIMIT else UTF16_UNITS
    limit = min(limit, _FAILURE_LIMIT)
    return Budget(limit, limit - _CLIENT_NOTES_SIZE, unit=unit)


def _is_status_1_success(command: str) -> bool:
    """Return whether the client treats exit status 1 of `command` as a success, as when grep finds no match.

    The client looks at the last simple command in the string, whether or not that command ran.
    """
    try:
        words = next((pipeline[-1].words for pipeline in reversed(parse_command(command).pipelines) if pipeline), [])
    except TooDeepError:
        return False
    program = unwrap_program(words)
    if program.name not in words or not all("=" in wrapper for wrapper in program.wrappers):
        return False
    if program.name == "git":
        return program.args[:1] in (["diff"], ["grep"])
    return program.name in _STATUS_1_SUCCESS_PROGRAMS
