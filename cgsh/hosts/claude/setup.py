"""Implements `registry.Host` for Claude Code: plans the changes to its settings, and checks them."""

from pathlib import Path

from cgsh.environment import Environment
from cgsh.hosts import json_settings
from cgsh.hosts.changes import InstallPlan
from cgsh.hosts.claude import POST_TOOL_USE, TRAP, checks
from cgsh.hosts.claude.conflicts import find_conflicts
from cgsh.hosts.claude.entries import SHOW_RULE, build_entries
from cgsh.hosts.claude.installs import find_install_markers
from cgsh.hosts.claude.locations import list_settings_files

TITLE = "Claude Code"
ROUTES = (TRAP, POST_TOOL_USE)

check = checks.run_checks


def install(environment: Environment, project: bool, via: str) -> InstallPlan:
    """Return the plan that adds the hooks of the route `via`, for this project or user-wide."""
    notes = [
        f"Allowed {SHOW_RULE}, so that the agent can recall a stored output without a prompt.",
        "It takes effect in new sessions. `cgsh doctor` checks it.",
    ]
    changes = json_settings.plan_add_entries(_get_settings_path(environment, project), build_entries(via), environment)
    return InstallPlan(changes, notes, [conflict.format_with_fix() for conflict in find_conflicts(environment)])


def uninstall(environment: Environment, project: bool) -> InstallPlan:
    """Return the plan that removes the hooks, with a warning for each other installation that keeps filtering."""
    settings_path = _get_settings_path(environment, project)
    changes = json_settings.plan_remove_entries(settings_path, environment, extra_items=[SHOW_RULE])
    other_paths = [path for path, _ in find_install_markers(environment) if Path(path) != settings_path]
    warnings = [f"cgsh's hook is also in {path}, and goes on filtering." for path in other_paths]
    if find_install_markers(environment, plugin=True):
        warnings.append("cgsh's plugin goes on filtering. To remove it, run `claude plugin uninstall cgsh`.")
    notes = []
    if not warnings:
        notes.append("Filtering ends now, also in running sessions.")
    return InstallPlan(changes, notes, warnings)


def _get_settings_path(environment: Environment, project: bool) -> Path:
    """Return the file to edit. For a `project` that is the local file, since the hook has this machine's paths."""
    user_path, _, local_path = list_settings_files(environment)
    if project:
        return Path(local_path)
    return Path(user_path)
