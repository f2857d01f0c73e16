"""The paths of the client's files. They are strings, since hooks import this module and pathlib is slow to import."""

import os
import sys

from cgsh.environment import Environment

_LOCAL_SETTINGS_NAME = "settings.local.json"
_MANAGED_DIR = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"


def get_config_dir(environment: Environment) -> str:
    return environment.variables.get("CLAUDE_CONFIG_DIR") or os.path.join(environment.home, ".claude")


def get_session_dir(environment: Environment, session_id: str) -> str:
    """Return the directory of `$CLAUDE_ENV_FILE` in the session `session_id`."""
    return os.path.join(get_config_dir(environment), "session-env", session_id)


def get_plugin_data_dir(environment: Environment, plugin_id: str) -> str:
    """Return the value of `$CLAUDE_PLUGIN_DATA` in the hooks of the plugin `plugin_id`."""
    plugins_root = environment.variables.get("CLAUDE_CODE_PLUGIN_CACHE_DIR")
    if not plugins_root:
        plugins_root = os.path.join(get_config_dir(environment), "plugins")
    return os.path.join(plugins_root, "data", plugin_id.replace("@", "-").replace(".", "-"))


def get_script_stem(session_directory: str, route: str) -> str:
    """Return the path of cgsh's script for `route` in `session_directory`, without the final "sh" or "zsh"."""
    return os.path.join(session_directory, f"cgsh-{route}.")


def has_script(session_directory: str, *routes: str) -> bool:
    """Return whether `session_directory` has the script of one of `routes`. An empty file is only a placeholder."""
    paths = (get_script_stem(session_directory, route) + "sh" for route in routes)
    return any(os.path.exists(path) and os.path.getsize(path) for path in paths)


def list_settings_files(environment: Environment) -> tuple[str, str, str]:
    """Return the user's, the project's shared and the project's local settings file. Each overrides those before it."""
    project_root = environment.variables.get("CLAUDE_PROJECT_DIR") or environment.find_project_root()
    return (
        os.path.join(get_config_dir(environment), "settings.json"),
        os.path.join(project_root, ".claude", "settings.json"),
        os.path.join(project_root, ".claude", _LOCAL_SETTINGS_NAME),
    )


def list_managed_settings_files(environment: Environment) -> list[str]:
    """Return the administrator's files on this machine, then the client's copy of its organisation's settings."""
    drop_in_directory = os.path.join(_MANAGED_DIR, "managed-settings.d")
    paths = [os.path.join(_MANAGED_DIR, "managed-settings.json")]
    if os.path.isdir(drop_in_directory) and os.access(drop_in_directory, os.R_OK):
        for name in sorted(os.listdir(drop_in_directory)):
            if name.endswith(".json") and not name.startswith("."):
                paths.append(os.path.join(drop_in_directory, name))
    paths.append(os.path.join(get_config_dir(environment), "remote-settings.json"))
    return paths


def list_all_settings_files(environment: Environment) -> list[str]:
    """Return each settings file that the client reads, once, with the lowest precedence first.

    That includes the local settings file of the repository's main checkout.
    """
    paths = list(list_settings_files(environment))
    checkout_root = _find_main_checkout(os.path.dirname(paths[-1]))
    if checkout_root:
        paths.append(os.path.join(checkout_root, ".claude", _LOCAL_SETTINGS_NAME))
    return list(dict.fromkeys(paths + list_managed_settings_files(environment)))


def _find_main_checkout(directory: str) -> str | None:
    """Return the root of the repository that contains `directory`. For a linked worktree, return the main one's."""
    while not os.path.exists(os.path.join(directory, ".git")):
        parent = os.path.dirname(directory)
        if parent == directory:
            return None
        directory = parent
    git_path = os.path.join(directory, ".git")
    if not os.path.isfile(git_path) or not os.access(git_path, os.R_OK):
        return directory
    with open(git_path, "rb") as file:
        git_directory = os.fsdecode(file.readline()).removeprefix("gitdir: ")
    main_root, separator, _ = git_directory.rpartition("/.git/worktrees/")
    if not separator:
        return directory
    return os.path.normpath(os.path.join(directory, main_root))
