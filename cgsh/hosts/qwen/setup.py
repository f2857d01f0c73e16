"""Installs two hooks into Qwen Code's user-wide settings: one filters, and one lets hints run."""

from collections.abc import Iterator
from pathlib import Path

from cgsh.environment import Environment
from cgsh.hosts import json_settings, sample
from cgsh.hosts.after_call_setup import (
    ALLOWED_SHOW_NOTE,
    HOST_TIMEOUT_SECONDS,
    NEW_SESSIONS_NOTE,
    build_gated_command,
    check_install,
    find_installed_hook,
    get_cgsh_path,
    reject_project_scope,
)
from cgsh.hosts.changes import InstallPlan
from cgsh.hosts.gemini.configuration import read_setting
from cgsh.hosts.health_check import CheckResult, create_failure
from cgsh.hosts.launch import build_hook_command
from cgsh.hosts.qwen.locations import get_hook_file

TITLE = "Qwen Code"
ROUTES = ("post-tool-use",)

_EVENT = "PostToolUse"
_FAILURES_NOTE = "Only successful commands are filtered: Qwen Code lets no hook replace the output of a failure."


def install(environment: Environment, project: bool, via: str) -> InstallPlan:
    reject_project_scope(project, TITLE)
    entries: json_settings.Entries = {
        ("hooks", _EVENT): [_build_group(build_gated_command("cgsh.hosts.qwen.hook"))],
        ("hooks", "PermissionRequest"): [
            _build_group(build_hook_command("cgsh.hosts.qwen.permission", get_cgsh_path()))
        ],
    }
    settings_path = Path(get_hook_file(environment))
    changes = json_settings.plan_add_entries(settings_path, entries, environment, allow_comments=True)
    warnings = [conflict.format_with_fix() for conflict in _find_conflicts(environment)]
    return InstallPlan(changes, [_FAILURES_NOTE, ALLOWED_SHOW_NOTE, NEW_SESSIONS_NOTE], warnings)


def uninstall(environment: Environment, project: bool) -> InstallPlan:
    if project:
        return InstallPlan([])
    path = Path(get_hook_file(environment))
    return InstallPlan(json_settings.plan_remove_entries(path, environment, allow_comments=True))


def check(environment: Environment) -> Iterator[CheckResult]:
    if command := find_installed_hook(Path(get_hook_file(environment)), _EVENT, allow_comments=True):
        changes = install(environment, project=False, via=ROUTES[0]).changes
        yield from check_install("qwen", changes, ["bash", "-c", command], _build_sample_payload, environment)
        yield from _find_conflicts(environment)


def _build_group(command: str) -> json_settings.Settings:
    return json_settings.build_hook_group(command, "run_shell_command", name="cgsh", timeout=HOST_TIMEOUT_SECONDS)


def _find_conflicts(environment: Environment) -> Iterator[CheckResult]:
    """Yield a failure if `disableAllHooks` is true in the project's settings or, failing that, in the user's."""
    paths = [str(Path(environment.cwd, ".qwen", "settings.json")), get_hook_file(environment)]
    if read_setting(paths, "disableAllHooks") is True:
        path = next(path for path in paths if read_setting([path], "disableAllHooks"))
        yield create_failure("disableAllHooks is set, so no hook runs", f"remove it from {path}")


def _build_sample_payload(directory: Path) -> object:
    content = (
        f"Directory: (root)\nOutput (stdout and stderr combined): {sample.OUTPUT}"
        "Execution Error: (none)\nExit Code: 0\nSignal: (none)\nProcess Group PGID: (none)"
    )
    return {"cwd": str(directory), "tool_input": {"command": sample.COMMAND}, "tool_response": {"llmContent": content}}
