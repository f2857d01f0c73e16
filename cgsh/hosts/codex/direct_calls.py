"""Removes the setting with which cgsh 0.1 and 0.2 took shell calls out of code mode.

Only a script can run several commands in one step, so the setting costs steps. Those versions saved a backup of
config.toml only if they added it. Without a backup the setting is the user's own, and stays.
"""

from typing import Any

import tomlkit

from cgsh.environment import Environment
from cgsh.hosts.changes import Change, get_backup_path
from cgsh.hosts.codex.config_file import Config, ConfigFile, read_backup, remove_empty_tables
from cgsh.hosts.json_settings import get_nested

KEY, _NAMESPACE = "direct_only_tool_namespaces", "functions"


def is_enabled(config_file: ConfigFile) -> bool:
    namespaces = get_nested(config_file.parse(), "features", "code_mode", KEY)
    return isinstance(namespaces, list) and _NAMESPACE in namespaces


def remove_setting(config_file: ConfigFile, environment: Environment) -> tuple[ConfigFile, Change]:
    """Return `config_file` without the setting if cgsh added it, and the change that deletes the backup."""
    backup_path = get_backup_path(config_file.path, environment)
    backup = read_backup(backup_path)
    if backup and is_enabled(config_file):
        original_config = backup.parse()
        config_file = config_file.revert(backup, _add_namespace, lambda doc: _remove_namespace(doc, original_config))
    return config_file, Change(backup_path, None, is_internal=True)


def _add_namespace(document: Any) -> None:
    """Repeat the edit of the earlier versions, to detect whether the file has changed since."""
    code_mode = get_nested(document, "features", "code_mode")
    if code_mode is None and "features" not in document:
        document["features"] = {"code_mode": {KEY: [_NAMESPACE]}}
    elif isinstance(code_mode, dict):
        code_mode.setdefault(KEY, [])
        code_mode[KEY].append(_NAMESPACE)
    else:
        table = tomlkit.inline_table()
        if code_mode is not None:
            table["enabled"] = bool(code_mode)
        table[KEY] = [_NAMESPACE]
        document["features"]["code_mode"] = table


def _remove_namespace(document: Any, original_config: Config) -> None:
    """Undo `_add_namespace` in `document`, and delete the keys that become empty unless `original_config` had them."""
    code_mode = document["features"]["code_mode"]
    code_mode[KEY].remove(_NAMESPACE)
    remove_empty_tables(document, ("features", "code_mode", KEY), original_config)
    if isinstance(get_nested(original_config, "features", "code_mode"), bool) and list(code_mode) == ["enabled"]:
        document["features"]["code_mode"] = bool(code_mode["enabled"])
