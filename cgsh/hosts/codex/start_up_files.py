"""Assembles the shell code in shell/ into the files that Codex's shells read. They keep working if cgsh is deleted."""

import os
import shlex
from pathlib import Path

from cgsh.environment import Environment
from cgsh.hosts.after_call_setup import MARK, get_cgsh_path
from cgsh.hosts.changes import Change
from cgsh.hosts.codex.environment_policy import get_variables
from cgsh.hosts.codex.locations import get_start_up_directory
from cgsh.hosts.launch import build_python_argv

_START_FILE_BY_DIALECT = {"bash": "start.bash", "zsh": ".zshenv"}


def plan_write_files(environment: Environment) -> list[Change]:
    """Return the changes that write the start-up file and the supervisor for each shell."""
    directory = get_start_up_directory(environment)
    bash_env = get_variables(environment)["BASH_ENV"]
    start_header = f"__cgsh_directory={shlex.quote(directory)} __cgsh_bash_env={shlex.quote(bash_env)}"
    relay_argv = [*build_python_argv("cgsh.hosts.codex.relay"), get_cgsh_path(), os.path.dirname(directory)]
    supervisor_header = f'__cgsh_run_relay() {{ {shlex.join(relay_argv)} "$@"; }}'
    changes = []
    for dialect, start_file in _START_FILE_BY_DIALECT.items():
        supervisor_code = _assemble_code(supervisor_header, "supervisor", dialect)
        changes.append(Change(Path(directory, f"supervisor.{dialect}"), supervisor_code))
        changes.append(Change(Path(directory, start_file), _assemble_code(start_header, "start", dialect)))
    return changes


def plan_remove_files(environment: Environment) -> list[Change]:
    """Return the changes that remove the start-up files, and then the supervisors and the records that they use."""
    directory = Path(get_start_up_directory(environment))
    names = [*_START_FILE_BY_DIALECT.values(), *(f"supervisor.{dialect}" for dialect in _START_FILE_BY_DIALECT)]
    records = [directory / "variables.sh", *directory.glob("sessions/*.sh")]
    return [
        *(Change(directory / name, None) for name in names),
        *(Change(path, None, is_internal=True) for path in records),
    ]


def _assemble_code(header: str, stem: str, dialect: str) -> bytes:
    source_directory = Path(__file__).with_name("shell")
    sources = [(source_directory / f"{stem}.{suffix}").read_text() for suffix in (dialect, "sh")]
    return os.fsencode("\n".join([f"# {MARK}", header, *sources]))
