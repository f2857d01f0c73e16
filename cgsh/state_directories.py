"""Locates the state directory: under the user's home, or a private temporary directory if home is read-only."""

import os
import stat

from cgsh.digest import create_hasher
from cgsh.environment import Environment
from cgsh.files import make_private_directory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def iterate_writable_state_dirs(environment: Environment) -> Iterator[str]:
    """Yield state directories in order of preference, creating each only when the caller asks for it."""
    for directory in _get_candidate_directories(environment, _get_temporary_directories(environment, "TMPDIR")):
        try:
            make_private_directory(directory)
        except OSError:
            continue
        if _is_safe(directory, environment):
            yield directory


def find_existing_state_dirs(environment: Environment) -> list[str]:
    """Return the existing state directories, including those on the other side of Claude Code's sandbox.

    The sandbox's $TMPDIR is the subdirectory `claude-<uid>` of the outer $TMPDIR.
    """
    bases = _get_temporary_directories(environment, "TMPDIR", "CLAUDE_CODE_TMPDIR")
    directories = _get_candidate_directories(environment, bases + [_get_sandbox_counterpart(base) for base in bases])
    return [directory for directory in directories if os.path.isdir(directory) and _is_safe(directory, environment)]


def get_fallback_name(environment: Environment) -> str:
    """Return the name of the state directory under a temporary directory.

    The name depends on the home: one account may have several, as in a trial run, each with its own state.
    """
    home_key = create_hasher(os.fsencode(environment.state_dir)).hexdigest()[:8]
    return f"cgsh-{os.geteuid()}-{home_key}"


def _get_sandbox_counterpart(temporary_directory: str) -> str:
    """Return the outer $TMPDIR if `temporary_directory` is the sandbox's, and otherwise the sandbox's."""
    sandbox_name = f"claude-{os.geteuid()}"
    if os.path.basename(temporary_directory) == sandbox_name:
        return os.path.dirname(temporary_directory)
    return os.path.join(temporary_directory, sandbox_name)


def _get_temporary_directories(environment: Environment, *variables: str) -> list[str]:
    values = [environment.variables.get(variable, "") for variable in variables]
    return [os.path.normpath(base) for base in (*values, "/tmp") if os.path.isabs(base)]


def _get_candidate_directories(environment: Environment, bases: list[str]) -> list[str]:
    """Return the home state directory, then its fallback in each of `bases`."""
    name = get_fallback_name(environment)
    return list(dict.fromkeys([environment.state_dir, *(os.path.join(base, name) for base in bases)]))


def _is_safe(directory: str, environment: Environment) -> bool:
    """Return whether `directory` is the home state directory, or a real directory private to this user.

    Anyone can create a directory or a symlink of that name in a shared temporary directory.
    """
    if directory == environment.state_dir:
        return True
    status = os.lstat(directory)
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid() and not status.st_mode & 0o077
