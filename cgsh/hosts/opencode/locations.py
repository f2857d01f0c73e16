"""Where OpenCode keeps its files. Plain strings, since a hook imports this."""

import os

from cgsh.environment import Environment


def config_dir(environment: Environment) -> str:
    return os.path.join(os.path.dirname(environment.config_dir), "opencode")


def hook_file(environment: Environment) -> str:
    return os.path.join(config_dir(environment), "plugins", "cgsh.js")
