"""Installs a file of hooks in Copilot CLI's user-wide hooks directory."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from cgsh.environment import Environment
from cgsh.files import read_text_or_empty
from cgsh.hosts import sample
from cgsh.hosts.after_call import is_installed
from cgsh.hosts.after_call_setup import (
    ALLOWED_SHOW_NOTE,
    HOST_TIMEOUT_SECONDS,
    MARK,
    NEW_SESSIONS_NOTE,
    build_gated_command,
    check_install,
    get_cgsh_path,
    plan_remove_owned_file,
    plan_write_owned_file,
    reject_project_scope,
)
from cgsh.hosts.changes import InstallPlan
from cgsh.hosts.copilot.locations import get_config_dir, get_hook_file
from cgsh.hosts.copilot.permission import PID_VARIABLE
from cgsh.hosts.health_check import CheckResult, create_failure
from cgsh.hosts.json_settings import get_nested, load_settings
from cgsh.hosts.launch import build_hook_command

TITLE = "Copilot CLI"
ROUTES = ("post-tool-use",)

_DISABLE_ALL_HOOKS = r'(?m)^(?!\s*//).*?"disableAllHooks"\s*:\s*(true|false)'


def install(environment: Environment, project: bool, via: str) -> InstallPlan:
    reject_project_scope(project, TITLE)
    hooks = {
        "postToolUse": [
            _build_hook(build_gated_command("cgsh.hosts.copilot.hook"), matcher="bash|read_bash|grep|rg|glob")
        ],
        "permissionRequest": [_build_hook(_build_permission_command(), matcher="bash")],
        "sessionStart": [_build_hook(build_hook_command("cgsh.hosts.copilot.session_start"))],
    }
    text = json.dumps({"description": MARK, "version": 1, "hooks": hooks}, indent=2) + "\n"
    warnings = [conflict.format_with_fix() for conflict in _find_conflicts(environment)]
    change = plan_write_owned_file(Path(get_hook_file(environment)), text)
    return InstallPlan([change], [ALLOWED_SHOW_NOTE, NEW_SESSIONS_NOTE], warnings)


def uninstall(environment: Environment, project: bool) -> InstallPlan:
    if project:
        return InstallPlan([])
    return InstallPlan([plan_remove_owned_file(Path(get_hook_file(environment)))])


def check(environment: Environment) -> Iterator[CheckResult]:
    hook_file = get_hook_file(environment)
    if not is_installed(hook_file):
        return
    hooks = get_nested(load_settings(Path(hook_file)), "hooks", "postToolUse")
    command = ""
    if hooks and isinstance(hooks, list):
        command = str(get_nested(hooks[0], "bash"))
    changes = install(environment, project=False, via=ROUTES[0]).changes
    yield from check_install("copilot", changes, ["bash", "-c", command], _build_sample_payload, environment)
    yield from _find_conflicts(environment)


def _build_hook(command: str, **options: str) -> dict[str, object]:
    return {"type": "command", **options, "bash": command, "timeoutSec": HOST_TIMEOUT_SECONDS}


def _build_permission_command() -> str:
    """Return the `permissionRequest` hook. It runs before every command, so it starts Python only for a likely hint."""
    python_command = build_hook_command("cgsh.hosts.copilot.permission", get_cgsh_path())
    gate = """IFS= read -r request; case $request in *cgsh*' show '*)"""
    return f'{gate} printf %s "$request" | {PID_VARIABLE}=$PPID {python_command};; esac'


def _find_conflicts(environment: Environment) -> Iterator[CheckResult]:
    """Yield a failure if `disableAllHooks` is true in the highest-priority settings file that sets it."""
    project_directory = Path(environment.find_project_root(), ".github", "copilot")
    user_paths = (Path(get_config_dir(environment), name) for name in ("settings.json", "config.json"))
    for path in (project_directory / "settings.local.json", project_directory / "settings.json", *user_paths):
        if setting_match := re.search(_DISABLE_ALL_HOOKS, read_text_or_empty(str(path))):
            if setting_match[1] == "true":
                yield create_failure("disableAllHooks is set, so no hook runs", f"remove it from {path}")
            return


def _build_sample_payload(directory: Path) -> object:
    result = {"resultType": "success", "textResultForLlm": f"{sample.OUTPUT}<shellId: 0 completed with exit code 0>"}
    return {"cwd": str(directory), "toolName": "bash", "toolArgs": {"command": sample.COMMAND}, "toolResult": result}
