"""Supplies fallback values for an invalid config.toml, so that a typo never deletes an original or stores a secret.

Each file's last valid values are saved in the state directory, as JSON.
"""

import json
import os
import re

from cgsh.config.schema import read_config
from cgsh.digest import create_hasher
from cgsh.documents.document import read_file
from cgsh.engine.json_schema import Table
from cgsh.environment import Environment
from cgsh.errors import CgshError
from cgsh.files import make_private_directory, write_atomically
from cgsh.trust import Trust


def read_config_with_fallback(path: str, trust: Trust | None, environment: Environment) -> Table:
    """Return the result of `read_config`, with the last valid `values` if the file at `path` is invalid.

    `values` is None if the file is invalid and no valid version was ever read.
    """
    config_file = read_config(path, trust)
    backup_path = os.path.join(environment.state_dir, "last-good", create_hasher(os.fsencode(path)).hexdigest()[:32])
    if config_file["problems"]:
        return config_file | {"values": _build_fallback_values(backup_path, path)}
    if not config_file["untrusted"]:
        _save_backup(backup_path, config_file["values"])
    elif trust and trust.was_granted():
        # The file was edited after it was trusted. Its exclusions still apply, because they cannot hide any output.
        excluded_commands = _get_excluded_commands(_load_backup(backup_path) or {})
        return config_file | {"values": {"leave_alone": {"commands": excluded_commands}}}
    return config_file


def _build_fallback_values(backup_path: str, invalid_path: str) -> Table | None:
    """Return the values saved at `backup_path`, with each word of the file at `invalid_path` as an excluded command.

    The edit that made the file invalid may also have added a command to `leave_alone.commands`.
    """
    values = _load_backup(backup_path)
    if values is None:
        return None
    try:
        words = re.findall(r"\w[\w.+-]*", read_file(invalid_path).replace(b"\0", b"").decode(errors="replace"))
    except CgshError:
        words = []
    excluded_commands = _get_excluded_commands(values) + sorted(set(words))
    values["leave_alone"] = values.get("leave_alone", {}) | {"commands": excluded_commands}
    return values


def _get_excluded_commands(values: Table) -> list[str]:
    return list(values.get("leave_alone", {}).get("commands", ()))


def _load_backup(backup_path: str) -> Table | None:
    try:
        with open(backup_path, "rb") as file:
            return dict(json.load(file))
    except OSError, ValueError, TypeError:
        return None


def _save_backup(backup_path: str, values: Table) -> None:
    try:
        make_private_directory(os.path.dirname(backup_path))
        write_atomically(backup_path, [json.dumps(values).encode()])
    except OSError:  # the home directory may be read-only
        pass
