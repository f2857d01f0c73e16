"""Writes the scripts, one for bash and one for zsh, that each Bash call of a session sources first."""

import os
import shlex
import sys
from pathlib import Path

from cgsh.environment import RUN_RECORDS_DIRECTORY, Environment
from cgsh.files import write_atomically
from cgsh.hosts.claude import HOST, PLUGIN, POST_TOOL_USE, installs
from cgsh.hosts.claude.locations import get_script_stem
from cgsh.hosts.claude.preferences import get_output_limit
from cgsh.hosts.launch import TIME_LIMIT_SECONDS, build_python_argv, get_directory_variables
from cgsh.state_directories import get_fallback_name

_DIALECT_FILE_BY_SUFFIX = {"sh": "trap.bash", "zsh": "trap.zsh"}


def write_scripts(session_directory: Path, route: str, transcript_path: str, environment: Environment) -> None:
    """Write the scripts of `route` to `session_directory`."""
    header = [
        "[[ -z ${__cgsh_script-} ]] || return 0",  # another installation of cgsh already handles this call
        _build_cgsh_function(route, environment),
        _read_shell_code("installed.sh"),
        installs.build_uninstall_guard(environment, plugin=route == PLUGIN),
    ]
    for suffix, dialect_file in _DIALECT_FILE_BY_SUFFIX.items():
        if route == POST_TOOL_USE:
            body = [f"export CGSH_HOOK={HOST}"]
        else:
            body = _build_trap_code(dialect_file, transcript_path, environment)
        path = get_script_stem(str(session_directory), route) + suffix
        write_atomically(path, [os.fsencode("\n".join([*header, *body, ""]))])


def clear_scripts(session_directory: Path, route: str) -> None:
    """Empty the existing scripts of `route`. The files must stay, since a resumed session still sources them."""
    for suffix in _DIALECT_FILE_BY_SUFFIX:
        path = get_script_stem(str(session_directory), route) + suffix
        if os.path.exists(path):
            write_atomically(path, [])


def _build_cgsh_function(route: str, environment: Environment) -> str:
    """Return the definition of a shell function `cgsh` that runs this installation for `cgsh show`.

    Hints then work regardless of PATH, and the permission rule for `cgsh show` allows no other program.
    """
    command = (
        f'{shlex.join(build_python_argv("cgsh.cli", get_directory_variables(environment), has_timeout=False))} "$@"'
    )
    if route == PLUGIN:  # the plugin's users have no other cgsh, so the function runs every subcommand
        return f"function cgsh {{ {command}; }}"
    return f'function cgsh {{ if [[ ${{1-}} == show ]]; then {command}; else \\command cgsh "$@"; fi; }}'


def _build_trap_code(dialect_file: str, transcript_path: str, environment: Environment) -> list[str]:
    """Return the pieces of shell code that set the EXIT trap. `dialect_file` has the shell-specific part."""
    argv = build_python_argv("cgsh.hosts.claude.trap", get_directory_variables(environment))
    argv += [transcript_path, str(get_output_limit(environment))]
    tasks_directory = shlex.quote(_get_tasks_directory(environment))
    records_directory = shlex.quote(os.path.join(environment.state_dir, RUN_RECORDS_DIRECTORY))
    fallback_directory = os.path.join(get_fallback_name(environment), RUN_RECORDS_DIRECTORY)
    return [
        f"__cgsh_records_directory={records_directory} __cgsh_fallback_records_directory={fallback_directory}",
        f'__cgsh_run_filter() {{ \\builtin exec {shlex.join(argv)} "$@"; }}',
        f"__cgsh_timeout_seconds={TIME_LIMIT_SECONDS + 2} __cgsh_tasks_directory={tasks_directory}",
        _read_shell_code(dialect_file),
        _read_shell_code("trap.sh"),
    ]


def _read_shell_code(name: str) -> str:
    """Return the code in shell/`name` without comments, blank lines and indentation, which every call would read."""
    lines = (Path(__file__).with_name("shell") / name).read_text().splitlines()
    return "\n".join(line for line in map(str.strip, lines) if line and not line.startswith("#"))


def _get_tasks_directory(environment: Environment) -> str:
    """Return the directory of the session's output files on macOS, and "" elsewhere.

    On macOS the shell cannot reopen its own output file for reading through a descriptor.
    """
    if sys.platform != "darwin":
        return ""
    notes_directory = environment.variables.get("CLAUDE_CODE_CHILD_NOTES_DIR", "/dev/null/unknown")
    return os.path.join(os.path.dirname(notes_directory), "tasks")
