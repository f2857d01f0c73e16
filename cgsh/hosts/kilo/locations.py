"""The paths of Kilo's files. They are strings, because a hook imports this module and pathlib loads slowly."""

import os

from cgsh.environment import Environment


def get_config_dir(environment: Environment) -> str:
    return os.path.join(os.path.dirname(environment.config_dir), "kilo")


def get_hook_file(environment: Environment) -> str:
    return os.path.join(get_config_dir(environment), "plugins", "cgsh.js")
