"""Reads and writes the file that lists the backed-off filters, so that a call does not have to open the ledger."""

import os
import time

from cgsh.environment import Environment
from cgsh.files import format_tsv_field, write_atomically

BackOff = tuple[str, str, float]  # project, filter name and end time


def read_back_offs(environment: Environment) -> dict[str, float]:
    """Return the end time of each active back-off in the current project, by filter name."""
    try:
        with open(_get_path(environment), "rb") as file:
            rows = [line.split("\t") for line in file.read().decode().splitlines()]
        if not rows:
            return {}
        current_project = format_tsv_field(environment.find_project_root())
        return {
            filter_name: float(end_time)
            for project, filter_name, end_time in rows
            if project == current_project and float(end_time) > time.time()
        }
    except OSError, ValueError:
        return {}


def write_back_offs(back_offs: list[BackOff], environment: Environment) -> None:
    """Replace the file's content with `back_offs`. An empty list creates no file."""
    path = _get_path(environment)
    if back_offs or os.path.exists(path):
        lines = [f"{project}\t{filter_name}\t{end_time}\n".encode() for project, filter_name, end_time in back_offs]
        write_atomically(path, lines)


def _get_path(environment: Environment) -> str:
    return os.path.join(environment.state_dir, "backed-off")
