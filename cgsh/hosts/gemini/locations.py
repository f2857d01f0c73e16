"""The paths of Gemini CLI's files. They are strings, because a hook imports this module and pathlib loads slowly."""

import os
import sys

from cgsh.environment import Environment

SYSTEM_DIRECTORY = "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"


def get_config_dir(environment: Environment) -> str:
    return os.path.join(environment.variables.get("GEMINI_CLI_HOME") or environment.home, ".gemini")


def get_hook_file(environment: Environment) -> str:
    return os.path.join(get_config_dir(environment), "settings.json")


def get_project_config_dir(environment: Environment) -> str:
    return os.path.join(environment.cwd, ".gemini")


def get_settings_paths(environment: Environment) -> list[str]:
    """Return the paths of the system, project, user and system-default settings, highest priority first."""
    system_path = environment.variables.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or f"{SYSTEM_DIRECTORY}/settings.json"
    project_path = os.path.join(get_project_config_dir(environment), "settings.json")
    defaults_path = environment.variables.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
    if not defaults_path:
        defaults_path = os.path.join(os.path.dirname(system_path), "system-defaults.json")
    return [system_path, project_path, get_hook_file(environment), defaults_path]
