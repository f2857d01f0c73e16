"""The paths of Codex's files. They are strings, because a hook imports this module and pathlib loads slowly."""

import os

from cgsh.environment import Environment

START_UP_DIRECTORY_NAME = "cgsh-shell"


def get_config_dir(environment: Environment) -> str:
    return environment.variables.get("CODEX_HOME") or os.path.join(environment.home, ".codex")


def get_hook_file(environment: Environment) -> str:
    return os.path.join(get_config_dir(environment), "hooks.json")


def get_start_up_directory(environment: Environment) -> str:
    """Return the directory of cgsh's shell code. No sandboxed command can write there."""
    return os.path.join(os.path.abspath(get_config_dir(environment)), START_UP_DIRECTORY_NAME)
