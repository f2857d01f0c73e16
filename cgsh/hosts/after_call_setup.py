"""Shared code for installing and checking the hooks of all hosts but Claude Code."""

import json
import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from cgsh.environment import Environment
from cgsh.errors import CgshError
from cgsh.hosts import json_settings, sample
from cgsh.hosts.changes import Change, get_pending_changes, read_if_exists
from cgsh.hosts.health_check import CheckResult, create_pass, create_warning
from cgsh.hosts.launch import TIME_LIMIT_SECONDS, build_hook_command, get_script_path, has_hook_signature
from cgsh.programs import find_installed_script

MARK = "Written by `cgsh install`, and removed by `cgsh uninstall`."  # identifies a file that cgsh owns
HOST_TIMEOUT_SECONDS = TIME_LIMIT_SECONDS + 2  # longer than cgsh's own timeout, which expires silently

ALLOWED_SHOW_NOTE = "Allowed `cgsh show`, so that the agent can recall a stored output without a prompt."
NEW_SESSIONS_NOTE = "It takes effect in new sessions. `cgsh doctor` checks it."


def get_cgsh_path() -> str:
    """Return the absolute path of the `cgsh` program, which may not be on the agent's PATH."""
    script = find_installed_script("cgsh")
    if not os.path.isfile(script):
        raise CgshError(
            "The cgsh command is not installed, so hints could not run. Install the package with pip or uv."
        )
    return script


def get_recall_prefixes() -> list[str]:
    """Return each command prefix that a hint may start with."""
    return ["cgsh show", f"{shlex.quote(get_cgsh_path())} show"]


def build_gated_command(module: str) -> str:
    """Return a hook command that runs `module` through if_long.sh, so that a short output starts no Python."""
    gate_script = shlex.quote(get_script_path("if_long.sh"))
    return f"/bin/sh {gate_script} {build_hook_command(module, get_cgsh_path())}"


def reject_project_scope(project: bool, host_title: str) -> None:
    """Raise CgshError if `project` is set: these hosts support only a user-wide install."""
    if project:
        raise CgshError(
            f"{host_title}'s project settings are shared, and the hook names this machine's paths. Leave out --project."
        )


def plan_write_owned_file(path: Path, text: str) -> Change:
    """Return the change that writes `text` to `path`. Raise CgshError if the user has a file there."""
    if _is_user_file(read_if_exists(path)):
        raise CgshError(f"cgsh did not write {path}, so it was not changed. Rename it and try again.")
    return Change(path, text.encode())


def plan_remove_owned_file(path: Path) -> Change:
    """Return the change that removes `path`. For a file that the user wrote, the change has no effect."""
    content = read_if_exists(path)
    if _is_user_file(content):
        return Change(path, content)
    return Change(path, None)


def _is_user_file(content: bytes | None) -> bool:
    return content is not None and MARK.encode() not in content


def find_installed_hook(path: Path, event: str, allow_comments: bool = False) -> str | None:
    """Return cgsh's hook command for `event` in the settings file at `path`, or None.

    A file without cgsh's hook is not parsed, because the host may accept more than JSON there.
    """
    text = (read_if_exists(path) or b"").decode(errors="replace")
    if not has_hook_signature(text):
        return None
    settings = json_settings.load_settings(path, allow_comments)
    return next(filter(has_hook_signature, json_settings.get_hook_commands(settings, event)), None)


def check_install(
    host: str,
    changes: Sequence[Change],
    hook_argv: list[str],
    build_payload: Callable[[Path], object],
    environment: Environment,
) -> Iterator[CheckResult]:
    """Check that the installed files are up to date and that `hook_argv` filters the sample output.

    `changes` are those of a fresh install. `build_payload(temporary_directory)` returns the JSON value that the host
    would send to the hook for the sample call.
    """
    fix = f"run `cgsh install {host}`"
    stale_paths = [change.path for change in get_pending_changes(changes) if not change.is_internal]
    for path in stale_paths:
        yield create_warning(f"{path} differs from what this installation of cgsh would write", fix)
    if not stale_paths:
        yield create_pass("the install is up to date")

    def run_hook(variables: sample.Variables, directory: Path) -> str:
        response = sample.run_process(hook_argv, variables, json.dumps(build_payload(directory)))
        result_files = directory.glob("tool-outputs/*/*")  # Gemini CLI's hook writes its result to a file
        return response + "".join(file.read_text(errors="replace") for file in result_files)

    yield sample.check_start(hook_argv, fix) or sample.check_hook("the hook", run_hook, environment, fix)
