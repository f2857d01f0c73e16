"""The paths of Copilot CLI's files. They are strings, because a hook imports this module and pathlib loads slowly."""

import os

from cgsh.environment import Environment


def get_config_dir(environment: Environment) -> str:
    return environment.variables.get("COPILOT_HOME") or os.path.join(environment.home, ".copilot")


def get_hook_file(environment: Environment) -> str:
    return os.path.join(get_config_dir(environment), "hooks", "cgsh.json")
