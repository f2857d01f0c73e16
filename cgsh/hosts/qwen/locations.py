"""The paths of Qwen Code's files. They are strings, because a hook imports this module and pathlib loads slowly."""

import os

from cgsh.environment import Environment


def get_config_dir(environment: Environment) -> str:
    return os.path.expanduser(environment.variables.get("QWEN_HOME") or os.path.join(environment.home, ".qwen"))


def get_hook_file(environment: Environment) -> str:
    return os.path.join(get_config_dir(environment), "settings.json")
