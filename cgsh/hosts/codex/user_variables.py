"""Records the values that BASH_ENV, ZDOTDIR and SHLVL would have without cgsh, for shell/start.sh to restore.

Codex drops a variable that config.toml sets, both from its environment and from its snapshot of the user's profile.
Install records its own environment as the default. The `SessionStart` hook records that of each session that differs.
"""

import os
import shlex
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from cgsh.environment import Environment
from cgsh.files import read_text_or_empty
from cgsh.hosts.changes import Change, apply_change, read_if_exists
from cgsh.hosts.codex import environment_policy
from cgsh.hosts.codex.config_file import ConfigFile, read_config
from cgsh.hosts.codex.locations import get_start_up_directory
from cgsh.hosts.json_settings import get_nested

_BASH_PROFILES = (".bash_profile", ".bash_login", ".profile", ".bashrc")
_PRINT_BASH_ENV = '[ -n "${BASH_ENV-}" ] || . ~/.bashrc; printf "\\0%s\\0" "$(printenv BASH_ENV)"'
_PROFILE_TIMEOUT_SECONDS = 5
_SESSION_RETENTION_SECONDS = 90 * 24 * 3600


def plan_write_defaults(config_file: ConfigFile, environment: Environment) -> Change:
    """Return the change that records the user's values. `config_file` may have cgsh's variables."""
    content = _format_values(config_file, environment, environment.variables.get("SHLVL", ""))
    return Change(Path(get_start_up_directory(environment), "variables.sh"), content, is_internal=True)


def record_session(session_id: str, environment: Environment) -> None:
    """Record the values for `session_id`, from the `environment` of a hook, and delete the records of old sessions."""
    directory = Path(get_start_up_directory(environment))
    default_content = read_if_exists(directory / "variables.sh")
    if default_content is None or not session_id.replace("-", "").isalnum():
        return
    shell_level = ""
    with suppress(KeyError, ValueError):
        shell_level = str(int(environment.variables["SHLVL"]) - 1)  # the hook's own shell has added a level
    content = _format_values(read_config(environment), environment, shell_level)
    path = directory / "sessions" / f"{session_id}.sh"
    if content == default_content and not path.exists():
        return
    apply_change(Change(path, content))
    for old_path in path.parent.iterdir():
        if old_path.stat().st_mtime < time.time() - _SESSION_RETENTION_SECONDS:
            old_path.unlink(missing_ok=True)


def _format_values(config_file: ConfigFile, environment: Environment, shell_level: str) -> bytes:
    config = environment_policy.remove_variables(config_file, environment)[0].parse()
    values = {
        "BASH_ENV": _read_bash_env(environment),
        "ZDOTDIR": environment.variables.get("ZDOTDIR", ""),
        "SHLVL": shell_level,
    }
    lines = []
    for name, value in values.items():
        if environment_policy.is_cgsh_path(value) or not environment_policy.is_inherited(config, name):
            value = ""
        value = str(get_nested(config, environment_policy.POLICY, "set", name) or value)
        if name == "SHLVL" and not (value.isdecimal() and int(value)):  # start.sh computes with it
            continue
        if value:
            lines.append(f"__cgsh_user_{name}={shlex.quote(value)}\n")
    return os.fsencode("".join(lines))


def _read_bash_env(environment: Environment) -> str:
    """Return BASH_ENV from `environment`, or else as the user's profile exports it in Codex's snapshot."""
    if value := environment.variables.get("BASH_ENV"):
        return value
    if not any("BASH_ENV" in read_text_or_empty(os.path.join(environment.home, name)) for name in _BASH_PROFILES):
        return ""
    try:
        process = subprocess.run(
            ["bash", "-lc", _PRINT_BASH_ENV],
            env=environment.variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PROFILE_TIMEOUT_SECONDS,
        )
        return os.fsdecode(process.stdout.split(b"\0")[-2])
    except OSError, subprocess.TimeoutExpired, IndexError:
        return ""
