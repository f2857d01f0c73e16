"""Verifies in the user's own shell that a command still works with cgsh's script, before a session gets that script."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from cgsh.environment import Environment
from cgsh.hosts.claude import env_file, scripts, simulated_client

_SAMPLE_STATUS = 3
_SAMPLE_OUTPUT = "a line\n" * 60  # long, so that all of the trap's shell code runs
_FILTER_STUB = "__cgsh_run_filter() { :; }"  # so that no Python starts
_TIMEOUT_SECONDS = 6


def find_user_shell(environment: Environment) -> str:
    """Return the shell that the client selects for Bash calls."""
    configured_shells = (environment.variables.get(name, "") for name in ("CLAUDE_CODE_SHELL", "SHELL"))
    candidates = [*(shell for shell in configured_shells if "bash" in shell or "zsh" in shell), "zsh", "bash"]
    return next(filter(None, map(shutil.which, candidates)), "bash")


def find_incompatibility(route: str, environment: Environment) -> str | None:
    """Return a description of how the script of `route` breaks a command in the user's shell.

    Return None if the command runs, prints its output and keeps its exit status.
    """
    try:
        with tempfile.TemporaryDirectory() as temporary_directory:
            status, output = _run_sample(Path(temporary_directory), route, environment)
    except subprocess.TimeoutExpired:
        return f"a command takes more than {_TIMEOUT_SECONDS} seconds"
    except OSError as error:
        return f"no command could be tried ({error})"
    if _SAMPLE_OUTPUT not in output:
        return f"a command does not run, or loses its output (status {status})"
    if status != _SAMPLE_STATUS:
        return f"a command's status {_SAMPLE_STATUS} becomes {status}"
    return None


def _run_sample(directory: Path, route: str, environment: Environment) -> tuple[int, str]:
    """Run the sample command in a simulated session in `directory`, and return its exit status and output."""
    scripts.write_scripts(directory, route, "", environment)
    env_file.add_lines(directory / simulated_client.ENV_FILE, route)
    preamble = f"{simulated_client.read_preamble(directory)}\n{_FILTER_STUB}"
    call_script = simulated_client.build_script(
        preamble, f"printf '{_SAMPLE_OUTPUT}'; (exit {_SAMPLE_STATUS})", directory
    )
    shell = find_user_shell(environment)
    return simulated_client.run_script(shell, call_script, dict(environment.variables), directory, _TIMEOUT_SECONDS)
