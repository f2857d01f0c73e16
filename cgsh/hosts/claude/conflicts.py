"""Finds the Claude Code settings that disable cgsh's hook or interfere with it."""

import re
from collections.abc import Iterator

from cgsh.environment import Environment
from cgsh.hosts import json_settings
from cgsh.hosts.claude.entries import SHOW_RULE
from cgsh.hosts.claude.installs import find_install_markers
from cgsh.hosts.claude.locations import list_managed_settings_files
from cgsh.hosts.claude.preferences import get_setting, read_settings_files
from cgsh.hosts.health_check import CheckResult, create_failure, create_warning


def find_conflicts(environment: Environment) -> Iterator[CheckResult]:
    """Yield a failure or a warning for each conflicting setting."""
    if get_setting(environment, "disableAllHooks"):
        yield create_failure("disableAllHooks is set, so no hook runs", "remove it from Claude Code's settings")
    yield from _check_policies(environment)
    for path, settings in read_settings_files(environment):
        commands = json_settings.get_hook_commands(settings, "PreToolUse")
        if any(re.search(r"\brtk(['\"]? hook|-rewrite)\b", command) for command in commands):
            problem = f"rtk's hook is in {path} too: it rewrites commands and truncates output before cgsh sees it"
            yield create_warning(problem, "run `rtk init --global --uninstall`, or delete that hook")


def _check_policies(environment: Environment) -> Iterator[CheckResult]:
    """Check the keys that the client applies only in managed settings."""
    managed_paths = list_managed_settings_files(environment)
    managed_settings = {path: settings for path, settings in read_settings_files(environment) if path in managed_paths}
    markers = find_install_markers(environment) + find_install_markers(environment, plugin=True)
    has_managed_install = any(path in managed_paths for path, _ in markers)

    policy_path = _find_enabling_file(managed_settings, "allowManagedHooksOnly")
    if policy_path and not has_managed_install:
        fix = "ask your administrator to put cgsh's hook there, or to enable its plugin there"
        yield create_failure(f"{policy_path} sets allowManagedHooksOnly, so cgsh's hook does not run", fix)

    policy_path = _find_enabling_file(managed_settings, "allowManagedPermissionRulesOnly")
    if policy_path and SHOW_RULE not in str(managed_settings):
        fix = f"ask your administrator to allow {SHOW_RULE} there"
        yield create_warning(
            f"{policy_path} sets allowManagedPermissionRulesOnly, so `cgsh show` may need approval", fix
        )


def _find_enabling_file(settings_by_path: dict[str, json_settings.Settings], key: str) -> str | None:
    """Return the path of the last file that sets `key`, or None unless that file sets a true value."""
    for path, settings in reversed(settings_by_path.items()):
        if key in settings:
            return path if settings[key] else None
    return None
