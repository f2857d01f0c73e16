"""Installs two hooks into Gemini CLI's user-wide settings, and a policy that lets hints run."""

from collections.abc import Iterator
from pathlib import Path

import tomlkit

from cgsh.environment import Environment
from cgsh.hosts import json_settings, sample
from cgsh.hosts.after_call_setup import (
    ALLOWED_SHOW_NOTE,
    HOST_TIMEOUT_SECONDS,
    MARK,
    NEW_SESSIONS_NOTE,
    build_gated_command,
    check_install,
    find_installed_hook,
    get_recall_prefixes,
    plan_remove_owned_file,
    plan_write_owned_file,
    reject_project_scope,
)
from cgsh.hosts.changes import InstallPlan
from cgsh.hosts.gemini.configuration import read_setting
from cgsh.hosts.gemini.directory_trust import is_trusted
from cgsh.hosts.gemini.locations import get_config_dir, get_hook_file, get_settings_paths
from cgsh.hosts.gemini.restrictions import PID_VARIABLE, find_read_restriction
from cgsh.hosts.health_check import CheckResult, create_failure, create_warning
from cgsh.hosts.launch import build_hook_command

TITLE = "Gemini CLI"
ROUTES = ("after-tool",)

_FILTER_EVENT, _SHELL_TOOL, _HOOK_NAME = "AfterTool", "run_shell_command", "cgsh"
# Just above the denial of all other commands that `tools.allowed` implies (290), and below explicit restrictions.
_POLICY_PRIORITY = 295


def install(environment: Environment, project: bool, via: str) -> InstallPlan:
    reject_project_scope(project, TITLE)
    entries: json_settings.Entries = {
        ("hooks", _FILTER_EVENT): [_build_group(build_gated_command("cgsh.hosts.gemini.hook"), _SHELL_TOOL)],
        ("hooks", "SessionStart"): [_build_group(build_hook_command("cgsh.hosts.gemini.session_start"), "startup")],
    }
    rule = {
        "toolName": _SHELL_TOOL,
        "commandPrefix": get_recall_prefixes(),
        "decision": "allow",
        "priority": _POLICY_PRIORITY,
    }
    policy = f"# {MARK}\n{tomlkit.dumps({'rule': [rule]})}"
    settings_path = Path(get_hook_file(environment))
    changes = json_settings.plan_add_entries(settings_path, entries, environment, allow_comments=True)
    changes.append(plan_write_owned_file(_get_policy_path(environment), policy))
    warnings = [conflict.format_with_fix() for conflict in _find_conflicts(environment)]
    return InstallPlan(changes, [ALLOWED_SHOW_NOTE, NEW_SESSIONS_NOTE], warnings)


def uninstall(environment: Environment, project: bool) -> InstallPlan:
    if project:
        return InstallPlan([])
    changes = json_settings.plan_remove_entries(Path(get_hook_file(environment)), environment, allow_comments=True)
    return InstallPlan([*changes, plan_remove_owned_file(_get_policy_path(environment))])


def check(environment: Environment) -> Iterator[CheckResult]:
    command = find_installed_hook(Path(get_hook_file(environment)), _FILTER_EVENT, allow_comments=True)
    if not command:
        return
    if conflicts := list(_find_conflicts(environment)):
        yield from conflicts
    else:
        changes = install(environment, project=False, via=ROUTES[0]).changes
        yield from check_install("gemini", changes, ["bash", "-c", command], _build_sample_payload, environment)
    yield from _check_directory_trust(environment)


def _check_directory_trust(environment: Environment) -> Iterator[CheckResult]:
    """Yield a warning if the user has not decided whether to trust `environment.cwd`, or a failure if untrusted."""
    trust = is_trusted(environment)
    message = f"Gemini CLI does not trust {environment.cwd}, so it runs no hook there and nothing is filtered"
    fix = "start Gemini CLI in that directory, and trust the directory at the prompt or with /permissions"
    if trust is None:
        yield create_warning(message, fix)
    elif not trust:
        yield create_failure(message, fix)


def _build_group(command: str, matcher: str) -> json_settings.Settings:
    """Return a hook group that runs `command` with Gemini's process id in PID_VARIABLE."""
    return json_settings.build_hook_group(
        f"{PID_VARIABLE}=$PPID {command}", matcher, name=_HOOK_NAME, timeout=HOST_TIMEOUT_SECONDS * 1000
    )


def _get_policy_path(environment: Environment) -> Path:
    return Path(get_config_dir(environment), "policies", "cgsh.toml")


def _find_conflicts(environment: Environment) -> Iterator[CheckResult]:
    """Yield a failure for each file that disables the hook, and one if `read_file` may be restricted."""
    settings_paths = get_settings_paths(environment)
    are_hooks_disabled = read_setting(settings_paths, "hooksConfig", "enabled") is False
    for path in settings_paths:
        disables_all_hooks = are_hooks_disabled and read_setting([path], "hooksConfig", "enabled") is False
        if disables_all_hooks or _HOOK_NAME in (read_setting([path], "hooksConfig", "disabled") or ()):
            yield create_failure("hooksConfig turns the hook off", f"remove that from {path}")
    if cause := find_read_restriction(environment):
        message = f"filtered text arrives through read_file, which {cause} may restrict, so nothing is filtered here"
        yield create_failure(message, "remove that restriction, or have the agent use `cg-run`")


def _build_sample_payload(directory: Path) -> object:
    content = f"<untrusted_context>\nOutput: {sample.OUTPUT.strip()}\n</untrusted_context>"
    call = {"tool_input": {"command": sample.COMMAND}, "tool_response": {"llmContent": content}}
    transcript_path = str(directory / "chats" / "sample")
    return {"session_id": "sample", "transcript_path": transcript_path, "cwd": str(directory), **call}
