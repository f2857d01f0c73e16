"""The plugin's SessionStart hook. It runs the hook of an installed cgsh, and never waits for an installation."""

import json
import os
import subprocess
import sys
from pathlib import Path

from cgsh.hosts.claude import PLUGIN, env_file
from cgsh.hosts.claude.plugin.environments import PluginEnvironment, PluginEnvironments
from cgsh.hosts.launch import TIME_LIMIT_SECONDS


def main() -> None:
    source = Path(sys.argv[1])
    payload = json.load(sys.stdin)
    env_file_path = os.environ.get("CLAUDE_ENV_FILE")
    if not env_file_path:  # other agents load these plugins too
        return
    venvs = PluginEnvironments(os.environ["CLAUDE_PLUGIN_DATA"])
    current_venv = venvs.get_for_source(source)
    is_up_to_date = current_venv.is_ready()
    usable_venv: PluginEnvironment | None = current_venv
    if not is_up_to_date:
        usable_venv = next(iter(venvs.list_ready()), None)  # after an update, the previous version
    reply = {}
    if usable_venv:
        reply = _run_session_start(usable_venv, payload)
    else:
        env_file.add_lines(Path(env_file_path), PLUGIN)  # the client reads the environment files only at this point
    if not is_up_to_date and venvs.failure_log.exists():
        message = f"cgsh's plugin could not install itself, and is trying again. See {venvs.failure_log}"
        reply["systemMessage"] = message
    if reply:
        print(json.dumps(reply), flush=True)
    if not is_up_to_date and _fork_daemon():
        new_venv = venvs.install_source(source)
        if usable_venv is None and new_venv.is_ready():  # this session is filtered from now on
            _run_session_start(new_venv, payload)


def _run_session_start(venv: PluginEnvironment, payload: dict[str, str]) -> dict[str, object]:
    """Pass `payload` to the SessionStart hook of the cgsh in `venv`, and return the hook's reply."""
    reply = subprocess.run(
        venv.hook_argv,
        input=json.dumps(payload).encode(),
        cwd=payload.get("cwd"),
        capture_output=True,
        timeout=3 * TIME_LIMIT_SECONDS,
        check=False,
    ).stdout
    return dict(json.loads(reply or "{}"))


def _fork_daemon() -> bool:
    """Fork a child that the client neither waits for nor kills. Return True in the child, and False in the parent."""
    if os.fork():
        return False
    os.setsid()
    null_descriptor = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null_descriptor, descriptor)
    os.closerange(3, 256)
    return True
