"""Installs the start-up files, their variables in config.toml, and two hooks that the user has to trust."""

import json
from collections.abc import Iterator
from pathlib import Path

from cgsh.environment import Environment
from cgsh.hosts import json_settings, sample
from cgsh.hosts.after_call_setup import (
    HOST_TIMEOUT_SECONDS,
    NEW_SESSIONS_NOTE,
    build_gated_command,
    check_install,
    find_installed_hook,
    reject_project_scope,
)
from cgsh.hosts.changes import Change, InstallPlan, get_pending_changes
from cgsh.hosts.codex import HOST, checks, direct_calls, environment_policy, start_up_files, user_variables
from cgsh.hosts.codex.config_file import ConfigFile, read_config
from cgsh.hosts.codex.hook_trust import is_trusted, update_trust
from cgsh.hosts.codex.locations import get_hook_file, get_start_up_directory
from cgsh.hosts.health_check import CheckResult, create_failure, create_pass, create_warning
from cgsh.hosts.json_settings import build_hook_group
from cgsh.hosts.launch import build_hook_command

TITLE = "Codex"
ROUTES = ("start-up-file",)

_TRUST_INSTRUCTIONS = "start Codex, open /hooks and trust cgsh's hooks"
_TRUST_NOTE = f"One step is left, since Codex runs only trusted hooks: {_TRUST_INSTRUCTIONS}. `cgsh doctor` checks it."
_CODE_MODE_NOTE = f"Removed {direct_calls.KEY}, which an earlier cgsh had set. Shell calls are in code mode again."
_RESTART_NOTE = "Restart Codex if it is running. Until then its shells skip your own BASH_ENV and zsh start-up files."


def install(environment: Environment, project: bool, via: str) -> InstallPlan:
    reject_project_scope(project, TITLE)
    current_file = read_config(environment)
    code_mode_file, backup_removal = direct_calls.remove_setting(current_file, environment)
    hook_changes = _plan_add_hooks(environment)
    trust_file = update_trust(code_mode_file, hook_changes, environment)
    new_file, backup_changes = environment_policy.add_variables(trust_file, environment)
    changes = [  # config.toml refers to the other files only once they exist
        *hook_changes,
        user_variables.plan_write_defaults(code_mode_file, environment),
        *start_up_files.plan_write_files(environment),
        *backup_changes,
        Change(new_file.path, new_file.content),
        backup_removal,
    ]
    notes = [NEW_SESSIONS_NOTE]
    if hook_changes or not is_trusted(new_file, environment, "PostToolUse"):
        notes = [_TRUST_NOTE]
    if code_mode_file.content != current_file.content:
        notes.insert(0, _CODE_MODE_NOTE)
    warnings = [conflict.format_with_fix() for conflict in checks.find_conflicts(new_file, environment)]
    return InstallPlan(changes, notes, warnings)


def uninstall(environment: Environment, project: bool) -> InstallPlan:
    if project:
        return InstallPlan([])
    hook_path, config_file = Path(get_hook_file(environment)), read_config(environment)
    hook_changes = json_settings.plan_remove_entries(hook_path, environment)
    config_file = update_trust(config_file, hook_changes, environment)
    config_file, policy_backup_removal = environment_policy.remove_variables(config_file, environment)
    config_file, code_mode_backup_removal = direct_calls.remove_setting(config_file, environment)
    config_changes = [Change(config_file.path, config_file.content), policy_backup_removal, code_mode_backup_removal]
    file_changes = get_pending_changes(start_up_files.plan_remove_files(environment))
    return InstallPlan([*config_changes, *hook_changes, *file_changes], [_RESTART_NOTE] if file_changes else [])


def check(environment: Environment) -> Iterator[CheckResult]:
    command = find_installed_hook(Path(get_hook_file(environment)), "PostToolUse")
    has_start_up_files = Path(get_start_up_directory(environment), "start.bash").exists()
    if not command and not has_start_up_files:
        return
    config_file = read_config(environment)
    yield from checks.check_start_up_route(config_file, environment)
    yield from checks.check_code_mode(config_file, environment)
    if command:
        changes = _plan_add_hooks(environment)
        if has_start_up_files:
            changes += start_up_files.plan_write_files(environment)
        yield from check_install(HOST, changes, ["/bin/sh", "-c", command], _build_sample_payload, environment)
        yield from _check_trust(config_file, environment)
    else:
        yield create_warning(f"{get_hook_file(environment)} lacks cgsh's hooks", checks.INSTALL_FIX)
    yield from checks.find_conflicts(config_file, environment)


def _check_trust(config_file: ConfigFile, environment: Environment) -> Iterator[CheckResult]:
    if not is_trusted(config_file, environment, "PostToolUse"):
        yield create_failure("the hook is not trusted, or is disabled, so Codex skips it", _TRUST_INSTRUCTIONS)
        return
    yield create_pass("Codex trusts the hook")
    if not is_trusted(config_file, environment, "SessionStart"):
        yield create_warning(
            "Codex skips the hook that records a session's own BASH_ENV and ZDOTDIR", _TRUST_INSTRUCTIONS
        )


def _plan_add_hooks(environment: Environment) -> list[Change]:
    filter_group = build_hook_group(build_gated_command("cgsh.hosts.codex.hook"), "Bash", timeout=HOST_TIMEOUT_SECONDS)
    # The matcher omits resumed and forked sessions, which already have the note.
    note_group = build_hook_group(
        build_hook_command("cgsh.hosts.codex.session_start"), "startup|clear|compact", timeout=HOST_TIMEOUT_SECONDS
    )
    entries: json_settings.Entries = {("hooks", "PostToolUse"): [filter_group], ("hooks", "SessionStart"): [note_group]}
    return json_settings.plan_add_entries(Path(get_hook_file(environment)), entries, environment)


def _build_sample_payload(directory: Path) -> object:
    """Write a transcript of the sample call in `directory`, and return the hook's payload for that call."""
    execution = {"type": "CommandExecution", "id": "sample", "aggregated_output": sample.OUTPUT, "exit_code": 0}
    transcript = directory / "transcript.jsonl"
    transcript.write_text(json.dumps({"payload": {"item": execution}}, separators=(",", ":")) + "\n")
    call = {"tool_use_id": "sample", "tool_input": {"command": sample.COMMAND}, "tool_response": sample.OUTPUT}
    return {"transcript_path": str(transcript), "cwd": str(directory), **call}
