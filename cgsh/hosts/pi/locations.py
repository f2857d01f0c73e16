"""The paths of Pi's files. They are strings, because a hook imports this module and pathlib loads slowly."""

import os

from cgsh.environment import Environment


def get_config_dir(environment: Environment) -> str:
    return os.path.expanduser(
        environment.variables.get("PI_CODING_AGENT_DIR") or os.path.join(environment.home, ".pi/agent")
    )


def get_hook_file(environment: Environment) -> str:
    return os.path.join(get_config_dir(environment), "extensions", "cgsh.js")
