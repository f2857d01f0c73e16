"""Sends a sample output through an installed hook for `cgsh doctor`, without writing to the user's store or ledger."""

import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from cgsh import config
from cgsh.environment import Environment
from cgsh.hosts.health_check import CheckResult, create_failure, create_pass, create_warning
from cgsh.hosts.launch import TIME_LIMIT_SECONDS, build_python_argv
from cgsh.hosts.launch_check import find_start_error

COMMAND = "sample-build"
OUTPUT = "building\n" + "waiting for the lock\n" * 300 + "done\n"

type Variables = dict[str, str]


def run_process(argv: list[str], variables: Variables, stdin: str = "") -> str:
    """Run `argv` with `variables` as its whole environment, and return its stdout."""
    process = subprocess.run(
        argv, input=stdin.encode(), env=variables, capture_output=True, timeout=2 * TIME_LIMIT_SECONDS, check=False
    )
    return process.stdout.decode(errors="replace")


def check_start(hook_argv: list[str], fix: str) -> CheckResult | None:
    """Return a failure that names the cause if `hook_argv` cannot start cgsh, otherwise None."""
    if error_message := find_start_error(hook_argv):
        return create_failure(f"the hook is broken, so nothing is filtered: {error_message}", fix)
    return None


def check_hook(
    hook_name: str, run_hook: Callable[[Variables, Path], str], environment: Environment, fix: str
) -> CheckResult:
    """Check that a hook filters the sample, and that `cgsh show` restores the original.

    `run_hook(variables, temporary_directory)` runs the hook on COMMAND and OUTPUT, and returns what the agent reads.
    """
    configuration = config.load_config(environment)
    with tempfile.TemporaryDirectory() as directory:
        variables = {**environment.variables, "XDG_STATE_HOME": directory, "CGSH": "", "CGSH_PRESET": "balanced"}
        try:
            hint_match = re.search(r" show ([0-9a-f]+)", run_hook(variables, Path(directory)))
            if not hint_match and configuration.has_invalid_file:
                return create_warning(
                    f"{hook_name} cannot be checked while config.toml is invalid",
                    "fix config.toml as shown above, then run `cgsh doctor` again",
                )
            if not hint_match:
                return create_failure(f"{hook_name} left a sample of 300 identical lines unfiltered", fix)
            recalled_output = run_process([*build_python_argv("cgsh.cli"), "show", hint_match[1]], variables)
        except (OSError, subprocess.TimeoutExpired) as error:
            return create_failure(f"{hook_name} could not run: {error}", fix)
    if recalled_output.strip() != OUTPUT.strip():
        return create_failure(f"{hook_name} filtered a sample, but `cgsh show` did not restore it", fix)
    return create_pass(f"{hook_name} filtered a sample, and `cgsh show` restored it")
