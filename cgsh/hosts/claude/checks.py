"""The `cgsh doctor` checks of each step from Claude Code's settings to a filtered call."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cgsh
from cgsh.environment import Environment
from cgsh.errors import CgshError
from cgsh.hosts import json_settings
from cgsh.hosts.claude import PLUGIN, POST_TOOL_USE, TRAP, locations, shell_check, simulated_client
from cgsh.hosts.claude.conflicts import find_conflicts
from cgsh.hosts.claude.entries import SESSION_START_MODULE, SHOW_RULE, build_entries, find_installed_hooks
from cgsh.hosts.claude.installs import find_install_markers
from cgsh.hosts.claude.latest_session import check_latest_session
from cgsh.hosts.claude.plugin.environments import PluginEnvironments
from cgsh.hosts.health_check import CheckResult, create_failure, create_pass, create_warning
from cgsh.hosts.launch_check import locate_package
from cgsh.hosts.sample import check_hook, check_start


def run_checks(environment: Environment) -> Iterator[CheckResult]:
    """Yield the check results for each installed hook and for the plugin. Yield none where cgsh is not installed."""
    install_paths = []
    for path in map(Path, locations.list_all_settings_files(environment)):
        try:
            settings = json_settings.load_settings(path)
        except CgshError as error:
            yield create_failure(f"Claude Code cannot use {path}", str(error))
            continue
        if find_installed_hooks(settings, "SessionStart") or find_installed_hooks(settings, "PostToolUse"):
            install_paths.append(path)
            yield from _check_install(path, settings, environment)
    plugin_markers = find_install_markers(environment, plugin=True)
    if plugin_markers:
        settings_path, marker = plugin_markers[0]
        install_paths.append(Path(settings_path))
        plugin_id = marker.split('"')[1]
        yield from _check_plugin(PluginEnvironments(locations.get_plugin_data_dir(environment, plugin_id)), environment)
    if install_paths:
        yield from find_conflicts(environment)
        yield from check_latest_session(install_paths, environment)


def _check_install(path: Path, settings: json_settings.Settings, environment: Environment) -> Iterator[CheckResult]:
    """Check cgsh's entries in `settings`, the content of the file at `path`, then run the hook on a sample."""
    start_hooks = find_installed_hooks(settings, "SessionStart")
    post_hooks = find_installed_hooks(settings, "PostToolUse")
    route, filtering_hooks = TRAP, start_hooks
    if post_hooks:
        route, filtering_hooks = POST_TOOL_USE, post_hooks
    fix = _describe_reinstall(str(path), route, environment)
    is_up_to_date = not json_settings.plan_add_entries(path, build_entries(route), environment)
    has_start_hook = any(SESSION_START_MODULE in hook for hook in start_hooks)
    if not _has_show_rule(settings):
        yield create_warning(f"{path} lacks {SHOW_RULE}", fix)
    elif is_up_to_date or (has_start_hook and all(map(_is_hook_of_this_installation, start_hooks + post_hooks))):
        yield create_pass(f"{path} has the hook ({route}) and allows {SHOW_RULE}")
    else:
        yield create_warning(f"{path} has the hook of another copy of cgsh, or only a part of it", fix)
    yield _check_hook(route, filtering_hooks[0], environment, fix)


def _has_show_rule(settings: json_settings.Settings) -> bool:
    allow_rules = json_settings.get_nested(settings, "permissions", "allow")
    return isinstance(allow_rules, list) and SHOW_RULE in allow_rules


def _is_hook_of_this_installation(hook: str) -> bool:
    """Return whether the command `hook` runs this cgsh package.

    The rest of the command is ignored, since an earlier version may have written a different one that still works.
    """
    try:
        return locate_package(["sh", "-c", hook]) == os.path.realpath(cgsh.__path__[0])
    except CgshError:
        return False


def _describe_reinstall(path: str, route: str, environment: Environment) -> str:
    """Return the instruction for reinstalling the hook of `route` in the settings file at `path`."""
    is_user_file = path == locations.list_settings_files(environment)[0]
    is_managed_file = path in locations.list_managed_settings_files(environment)
    command = "cgsh install claude"
    if not is_user_file and not is_managed_file:
        command += " --project"
    if route != TRAP:
        command += f" --via {route}"
    if is_managed_file:
        return f"copy what `{command} --dry-run` shows into that file"
    return f"run `{command}`"


def _check_plugin(venvs: PluginEnvironments, environment: Environment) -> Iterator[CheckResult]:
    """Check that the plugin has installed cgsh, then run the newest installation's hook on a sample."""
    has_failed = venvs.failure_log.exists()
    if has_failed:
        fix = f"fix the error in {venvs.failure_log}; each new session tries again"
        yield create_failure("the plugin could not install its copy of cgsh", fix)
    ready_venvs = venvs.list_ready()
    if ready_venvs:
        newest = ready_venvs[0]
        yield create_pass(f"the plugin is enabled, and its copy of cgsh is in {newest.directory}")
        fix = f"delete {newest.directory}; the next session installs it again"
        yield _check_hook(PLUGIN, newest.hook_command, environment, fix)
    elif not has_failed:
        yield create_warning(
            "the plugin has not installed its copy of cgsh yet", "start Claude Code, and wait a minute"
        )


def _check_hook(route: str, hook: str, environment: Environment, fix: str) -> CheckResult:
    """Run the command `hook` on a sample output. `fix` is the advice to give if the sample is not filtered."""
    if start_failure := check_start(["sh", "-c", hook], fix):
        return start_failure
    shell = shell_check.find_user_shell(environment)
    if incompatibility := shell_check.find_incompatibility(route, environment):
        problem = f"sessions do not get cgsh's script, because with it in {shell} {incompatibility}"
        return create_failure(problem, "set CLAUDE_CODE_SHELL to another bash or zsh, and report this shell's version")
    if route == POST_TOOL_USE:
        return check_hook("the PostToolUse hook", partial(simulated_client.run_post_tool_use, hook), environment, fix)
    return check_hook(f"the trap, in {shell},", partial(simulated_client.run_trap, hook, shell), environment, fix)
