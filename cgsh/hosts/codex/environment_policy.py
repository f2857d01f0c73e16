"""Sets the variables in config.toml's `shell_environment_policy` that make its shells read cgsh's start-up files."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import tomlkit

from cgsh.environment import Environment
from cgsh.errors import CgshError
from cgsh.hosts.changes import Change, get_backup_path
from cgsh.hosts.codex.config_file import Config, ConfigFile, read_backup, remove_empty_tables
from cgsh.hosts.codex.locations import START_UP_DIRECTORY_NAME, get_start_up_directory
from cgsh.hosts.json_settings import get_nested

POLICY = "shell_environment_policy"

_SHELL_LEVEL = "1"  # at level 0, bash in the Linux sandbox reads ~/.bashrc instead of BASH_ENV


def get_variables(environment: Environment) -> dict[str, str]:
    """Return the variables that cgsh sets. bash expands BASH_ENV as if it were in double quotes."""
    directory = get_start_up_directory(environment)
    bash_env = re.sub(r"[$`\\]", r"\\\g<0>", os.path.join(directory, "start.bash"))
    return {"BASH_ENV": bash_env, "ZDOTDIR": directory, "SHLVL": _SHELL_LEVEL}


def is_cgsh_path(value: str) -> bool:
    """Return whether `value` names the start-up files of any installation of cgsh."""
    return os.path.basename(value.removesuffix("/start.bash")) == START_UP_DIRECTORY_NAME


def find_missing_variables(config: Config, environment: Environment) -> list[str]:
    """Return the names of cgsh's variables that `config` does not set to cgsh's values."""
    variables = get_variables(environment)
    return [name for name, value in variables.items() if get_nested(config, POLICY, "set", name) != value]


def add_variables(config_file: ConfigFile, environment: Environment) -> tuple[ConfigFile, list[Change]]:
    """Return `config_file` with cgsh's variables, and the change that saves the user's own values, if needed."""
    config = config_file.parse()
    for table in (config.get(POLICY, {}), get_nested(config, POLICY, "set")):
        if table is not None and not isinstance(table, dict):
            raise CgshError(f"In {config_file.path}, {POLICY} has a form that Codex does not accept. Fix it.")
    if not find_missing_variables(config, environment):
        return config_file, []
    original_file, backup_removal = remove_variables(config_file, environment)
    variables = get_variables(environment)
    new_file = original_file.edit(lambda document: _set_variables(document, variables))
    return new_file, [original_file.plan_backup(backup_removal.path)]


def remove_variables(config_file: ConfigFile, environment: Environment) -> tuple[ConfigFile, Change]:
    """Return `config_file` with the user's own values again, and the change that deletes the backup."""
    backup_path = _get_backup_path(config_file.path, environment)
    backup = read_backup(backup_path)
    current_values = get_nested(config_file.parse(), POLICY, "set")
    names = [name for name in ("BASH_ENV", "ZDOTDIR") if is_cgsh_path(str(get_nested(current_values, name)))]
    if (names or backup) and get_nested(current_values, "SHLVL") == _SHELL_LEVEL:
        names.append("SHLVL")
    if names:
        backup = backup or ConfigFile(backup_path, None)
        original_config, variables = backup.parse(), get_variables(environment)
        config_file = config_file.revert(
            backup,
            lambda document: _set_variables(document, variables),
            lambda document: _restore_variables(document, names, original_config),
        )
    return config_file, Change(backup_path, None, is_internal=True)


def is_inherited(config: Config, name: str) -> bool:
    """Return whether the policy in `config` passes on `name`, one of cgsh's variables, from Codex's environment."""
    inherits_all = get_nested(config, POLICY, "inherit") in (None, "all")
    return inherits_all and not _matches_any(name, _get_patterns(config, "exclude", "exclude"))


def is_included(config: Config, name: str) -> bool:
    """Return whether `name` passes the policy's allow-list, which also applies to variables that it sets."""
    patterns = _get_patterns(config, "include_only", "include")
    return not patterns or _matches_any(name, patterns)


def _get_patterns(config: Config, list_key: str, filter_action: str) -> list[str]:
    """Return the policy's patterns from the list `list_key`, and those with `filter_action` in the table `filters`."""
    filters = get_nested(config, POLICY, "filters") or {}
    patterns = [pattern for pattern, action in filters.items() if action == filter_action]
    return [*patterns, *(get_nested(config, POLICY, list_key) or ())]


def _matches_any(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name, pattern.upper()) for pattern in patterns)


def _get_backup_path(config_path: Path, environment: Environment) -> Path:
    return get_backup_path(config_path, environment).with_suffix(".policy.toml")  # `direct_calls` has the plain name


def _set_variables(document: Any, variables: dict[str, str]) -> None:
    if POLICY not in document:
        document[POLICY] = {"set": variables}
        return
    if "set" not in document[POLICY]:
        document[POLICY]["set"] = tomlkit.inline_table()  # valid wherever the policy is defined, and in any syntax
    for name, value in variables.items():
        document[POLICY]["set"][name] = value


def _restore_variables(document: Any, names: list[str], original_config: Config) -> None:
    for name in names:
        original_value = get_nested(original_config, POLICY, "set", name)
        if original_value is None:
            del document[POLICY]["set"][name]
        else:
            document[POLICY]["set"][name] = original_value
    remove_empty_tables(document, (POLICY, "set"), original_config)
