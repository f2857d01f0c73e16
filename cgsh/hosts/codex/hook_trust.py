"""Reads and updates the user's trust in cgsh's hooks. config.toml records it by file, position and digest."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from cgsh.environment import Environment
from cgsh.hosts.changes import Change
from cgsh.hosts.codex.config_file import ConfigFile, remove_empty_tables
from cgsh.hosts.codex.locations import get_config_dir, get_hook_file
from cgsh.hosts.json_settings import Settings, get_nested, load_settings
from cgsh.hosts.launch import has_hook_signature


def is_trusted(config_file: ConfigFile, environment: Environment, event: str) -> bool:
    """Return whether all of cgsh's hooks for `event` are trusted and enabled."""
    states = get_nested(config_file.parse(), "hooks", "state")
    hook_settings = load_settings(Path(get_hook_file(environment)))
    return all(
        get_nested(states, key, "trusted_hash") == _compute_digest(event, group, hook)
        and get_nested(states, key, "enabled") is not False
        for key, group, hook in _iterate_hooks(hook_settings, event, environment)
        if _is_cgsh_hook(hook)
    )


def update_trust(config_file: ConfigFile, hook_changes: list[Change], environment: Environment) -> ConfigFile:
    """Return `config_file` for after `hook_changes`: a moved hook keeps its state, and a removed hook's is deleted."""
    hook_path = Path(get_hook_file(environment))
    new_contents = [change.content for change in hook_changes if change.path == hook_path]
    if not new_contents:
        return config_file
    old_settings, new_settings = load_settings(hook_path), json.loads(new_contents[0] or b"{}")
    new_keys: dict[str, str | None] = {}
    for event, is_own in product(get_nested(old_settings, "hooks") or (), (True, False)):
        old_event_keys, new_event_keys = (
            [key for key, _, hook in _iterate_hooks(settings, event, environment) if _is_cgsh_hook(hook) == is_own]
            for settings in (old_settings, new_settings)
        )
        new_keys |= dict.fromkeys(old_event_keys) | dict(zip(old_event_keys, new_event_keys, strict=False))
    states = get_nested(config_file.parse(), "hooks", "state")
    changed_keys = [key for key, new_key in new_keys.items() if key != new_key and get_nested(states, key) is not None]
    if not changed_keys:
        return config_file

    def move_states(document: Any) -> None:
        for key in changed_keys:
            del document["hooks"]["state"][key]
        for key in changed_keys:
            if new_key := new_keys[key]:
                document["hooks"]["state"][new_key] = states[key]
        remove_empty_tables(document, ("hooks", "state"), {})

    return config_file.edit(move_states)


def _iterate_hooks(hook_settings: Settings, event: str, environment: Environment) -> Iterator[tuple[str, Any, Any]]:
    """Yield the key in `hooks.state`, the group and the definition of each hook for `event`."""
    config_dir = get_config_dir(environment)
    if environment.variables.get("CODEX_HOME"):
        config_dir = os.path.realpath(config_dir)  # Codex resolves links only in this case
    key_prefix = f"{os.path.normpath(config_dir)}/hooks.json:{_convert_to_snake_case(event)}"
    for group_index, group in enumerate(get_nested(hook_settings, "hooks", event) or ()):
        for hook_index, hook in enumerate(get_nested(group, "hooks") or ()):
            yield f"{key_prefix}:{group_index}:{hook_index}", group, hook


def _is_cgsh_hook(hook: object) -> bool:
    return has_hook_signature(str(get_nested(hook, "command")))


def _convert_to_snake_case(event: str) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "_", event).lower()


def _compute_digest(event: str, group: dict[str, Any], hook: dict[str, Any]) -> str:
    """Return the digest of `group` as compact JSON, with `hook` as its only hook and the defaults filled in."""
    identity = {"event_name": _convert_to_snake_case(event), **group, "hooks": [{"async": False, **hook}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"
