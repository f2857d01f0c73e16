"""Adds cgsh's entries to lists in a host's JSON settings, and removes exactly those entries.

A private backup from before the first install identifies the user's own entries, and restores the file's exact bytes.
`allow_comments` is true for a host that accepts comments in the file.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from cgsh.environment import Environment
from cgsh.errors import CgshError
from cgsh.hosts.changes import Change, get_backup_path, read_if_exists
from cgsh.hosts.commented_json import blank_comments, edit_json
from cgsh.hosts.launch import has_hook_signature

type Settings = dict[str, Any]
type Entries = Mapping[tuple[str, ...], list[Any]]  # maps the key path of a list to the items to add to that list
_NO_FILE = b"null"  # the content of the backup if the settings file did not exist


def load_settings(path: Path, allow_comments: bool = False) -> Settings:
    """Return the settings at `path`, or {} for a missing or empty file. Raise CgshError for an invalid file."""
    return _parse_settings(read_if_exists(path), path, allow_comments)


def get_nested(value: object, *keys: str) -> Any:
    """Return `value[keys[0]][keys[1]]...`, or None if a key is missing or a level is not a dict."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def build_hook_group(command: str, matcher: str | None = None, **options: object) -> Settings:
    """Return an item for a list under `hooks`, in the format that Claude Code, Codex and Gemini CLI share."""
    group = {"hooks": [{"type": "command", "command": command, **options}]}
    if matcher is None:
        return group
    return {"matcher": matcher, **group}


def get_hook_commands(settings: Settings, event: str) -> list[str]:
    """Return the command of every hook for `event` in `settings`. Skip malformed entries."""
    groups = _get_nested_list(settings, "hooks", event)
    commands = (get_nested(hook, "command") for group in groups for hook in _get_nested_list(group, "hooks"))
    return [command for command in commands if isinstance(command, str)]


def plan_add_entries(
    path: Path, entries: Entries, environment: Environment, allow_comments: bool = False
) -> list[Change]:
    """Return the changes that add `entries` to the file at `path`, replacing the hooks of an earlier install."""
    content = read_if_exists(path)
    current_settings = _parse_settings(content, path, allow_comments)
    installed_hooks = _find_cgsh_hooks(current_settings)
    if installed_hooks == _find_cgsh_hooks(_insert_entries({}, entries, path)):
        # The hooks are up to date, and stay wherever the user has moved them.
        other_entries = {keys: items for keys, items in entries.items() if not _find_cgsh_hooks(items)}
        desired_settings = _insert_entries(deepcopy(current_settings), other_entries, path)
    else:
        updated = _insert_entries(_remove_items(deepcopy(current_settings), _is_cgsh_hook, {}), entries, path)
        # Keep the user's order of keys.
        desired_settings = {key: updated[key] for key in (*current_settings, *updated) if key in updated}
    if desired_settings == current_settings:
        return []
    settings_change = Change(path, _format_settings(desired_settings, content))
    if installed_hooks:
        return [settings_change]
    backup = _NO_FILE if content is None else content
    return [Change(get_backup_path(path, environment), backup, is_internal=True), settings_change]


def plan_remove_entries(
    path: Path, environment: Environment, extra_items: Sequence[object] = (), allow_comments: bool = False
) -> list[Change]:
    """Return the changes that remove cgsh's hooks from the file at `path`.

    Also remove the list items in `extra_items`, unless the user had them before the install.
    """
    content = read_if_exists(path)
    current_settings = _parse_settings(content, path, allow_comments)
    backup_path = get_backup_path(path, environment)
    backup = read_if_exists(backup_path)
    if not _find_cgsh_hooks(current_settings) and backup is None:
        return []
    original_content = None if backup == _NO_FILE else backup
    original_settings = _parse_settings(original_content, backup_path, allow_comments)
    desired_settings = _remove_items(
        current_settings, lambda item: _is_cgsh_hook(item) or item in extra_items, original_settings
    )
    backup_removal = Change(backup_path, None, is_internal=True)
    if desired_settings == current_settings:
        return [backup_removal]
    if desired_settings == original_settings and backup is not None:
        return [Change(path, original_content), backup_removal]
    return [Change(path, _format_settings(desired_settings, content)), backup_removal]


def _parse_settings(content: bytes | None, path: Path, allow_comments: bool) -> Settings:
    """Parse `content` as a JSON object. `path` is only for error messages."""
    try:
        if content and allow_comments:
            content = blank_comments(content.decode("utf-8-sig")).encode()
        if not content or not content.strip():
            return {}
        settings = json.loads(content, parse_constant=_reject_constant)
    except (ValueError, RecursionError) as error:
        raise CgshError(f"{path} is not valid JSON ({error}), so it was not changed. Fix it and try again.") from error
    if not isinstance(settings, dict):
        raise CgshError(f"{path} is not a JSON object, so it was not changed. Fix it and try again.")
    return settings


def _reject_constant(constant: str) -> None:
    """Raise ValueError for NaN or Infinity, which Python accepts and JSON does not."""
    raise ValueError(f"it contains {constant}")


def _format_settings(settings: Settings, old_content: bytes | None) -> bytes:
    """Serialise `settings`, keeping the comments, indentation and line endings of `old_content`."""
    old_content = old_content or b""
    old_text = old_content.decode("utf-8-sig", errors="replace")
    plain_json = blank_comments(old_text)
    if plain_json != old_text:
        if not plain_json.strip():  # the file has only comments
            old_text += "\n{}\n"
        return edit_json(old_text, settings).encode(errors="backslashreplace")
    indent = "  "
    if indent_match := re.search(rb'\n([ \t]+)"', old_content):
        indent = indent_match[1].decode()
    text = json.dumps(settings, indent=indent, ensure_ascii=False) + "\n"
    if b"\r\n" in old_content:
        text = text.replace("\n", "\r\n")
    return text.encode(errors="backslashreplace")


def _get_nested_list(value: object, *keys: str) -> list[Any]:
    """Return the list at the key path `keys` in `value`, or [] if there is no list there."""
    nested_value = get_nested(value, *keys)
    if isinstance(nested_value, list):
        return nested_value
    return []


def _is_cgsh_hook(item: object) -> bool:
    return has_hook_signature(str(get_nested(item, "command")))


def _find_cgsh_hooks(value: object) -> list[str]:
    """Return cgsh's hooks at any depth of `value`, as a sorted list of canonical JSON strings."""
    if _is_cgsh_hook(value):
        return [json.dumps(value, sort_keys=True)]
    children: Iterable[object] = ()
    if isinstance(value, dict):
        children = value.values()
    elif isinstance(value, list):
        children = value
    return sorted(hook for child in children for hook in _find_cgsh_hooks(child))


def _insert_entries(settings: Settings, entries: Entries, path: Path) -> Settings:
    """Add the missing items of `entries` to `settings` in place, and return `settings`. `path` is for errors."""
    for keys, items in entries.items():
        container: Any = settings
        for depth, key in enumerate(keys, 1):
            expected_type: type = dict
            type_name = "an object"
            if depth == len(keys):
                expected_type, type_name = list, "a list"
            container = container.setdefault(key, expected_type())
            if not isinstance(container, expected_type):
                key_path = ".".join(keys[:depth])
                raise CgshError(
                    f"In {path}, {key_path} is not {type_name}, so the file was not changed. Fix it and try again."
                )
        container += [item for item in items if item not in container]
    return settings


def _remove_items(value: Any, should_remove: Callable[[Any], bool], original_value: Any) -> Any:
    """Return a copy of `value` without the list items that match `should_remove`.

    Also drop a container that becomes empty. Items and containers that the user had in `original_value` are kept.
    """
    if isinstance(value, dict):
        remaining = {}
        for key, child in value.items():
            original_child = get_nested(original_value, key)
            new_child = _remove_items(child, should_remove, original_child)
            became_empty = child and not new_child
            if not became_empty or original_child is not None:
                remaining[key] = new_child
        return remaining
    if not isinstance(value, list):
        return value
    user_items = [item for item in _get_nested_list(original_value) if not _find_cgsh_hooks(item)]
    items = []
    for item in value:
        if _find_cgsh_hooks(get_nested(item, "hooks")):  # cgsh's group, to which the user may have added hooks
            if other_hooks := _remove_items(item["hooks"], should_remove, None):
                items.append({**item, "hooks": other_hooks})
        elif item in user_items or not should_remove(item):
            items.append(item)
    return items
