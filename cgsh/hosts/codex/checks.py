"""The checks of `cgsh doctor` on config.toml and on the route through the shell's start-up file."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from cgsh.environment import Environment
from cgsh.hosts import sample
from cgsh.hosts.codex import direct_calls, environment_policy, simulated_call
from cgsh.hosts.codex.config_file import ConfigFile
from cgsh.hosts.health_check import CheckResult, create_failure, create_warning
from cgsh.hosts.json_settings import get_nested
from cgsh.programs import find_program

INSTALL_FIX = "run `cgsh install codex`"

_PLUGIN_ID = "cgsh@cgsh"


def check_start_up_route(config_file: ConfigFile, environment: Environment) -> Iterator[CheckResult]:
    """Check that `config_file` has cgsh's variables, and that a script's sample call is filtered in each shell."""
    if names := environment_policy.find_missing_variables(config_file.parse(), environment):
        message = f"{config_file.path} lacks cgsh's {', '.join(names)}, so commands in scripts are not filtered"
        yield create_failure(message, INSTALL_FIX)
        return
    for name in ("bash", "zsh"):
        if shell_path := find_program(name, environment.variables.get("PATH", "")):
            run_sample = partial(_run_sample, shell_path, environment)
            yield sample.check_hook(f"the start-up file for {name}", run_sample, environment, INSTALL_FIX)


def check_code_mode(config_file: ConfigFile, environment: Environment) -> Iterator[CheckResult]:
    """Yield a warning if `config_file` still has the setting with which an earlier cgsh turned code mode off."""
    if direct_calls.remove_setting(config_file, environment)[0].content != config_file.content:
        message = f"an earlier cgsh set {direct_calls.KEY}, which takes shell calls out of code mode and costs steps"
        yield create_warning(message, INSTALL_FIX)


def find_conflicts(config_file: ConfigFile, environment: Environment) -> Iterator[CheckResult]:
    """Yield a result for each of the user's own settings that defeats cgsh. Install changes none of them."""
    config = config_file.parse()
    if get_nested(config, "features", "hooks") is False:
        yield create_failure("features.hooks is off, so no hook runs", f"remove that line from {config_file.path}")
    if get_nested(config, "plugins", _PLUGIN_ID, "enabled"):
        message = "Codex has cgsh's Claude Code plugin, which filters nothing there"
        yield create_warning(message, f"run `codex plugin remove {_PLUGIN_ID}`")
    variables = environment_policy.get_variables(environment)
    if names := [name for name in variables if not environment_policy.is_included(config, name)]:
        message = f"{environment_policy.POLICY} drops {', '.join(names)}, so commands in scripts are not filtered"
        yield create_failure(message, f"include those variables in {config_file.path}")


def _run_sample(shell_path: str, environment: Environment, variables: sample.Variables, directory: Path) -> str:
    """Return what a script would receive from a command in `shell_path` that prints the sample output."""
    (directory / sample.COMMAND).write_text(f"printf %s '{sample.OUTPUT}'")
    command = f"/bin/sh {sample.COMMAND}"
    variables = variables | simulated_call.prepare_call(
        simulated_call.build_print_script(command), directory, environment
    )
    return simulated_call.run_shell([shell_path, "-c", command], variables, directory).stdout.decode(errors="replace")
