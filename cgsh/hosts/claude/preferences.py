"""Reads the client's own settings that cgsh has to follow."""

import json
import os
import re

from cgsh.environment import Environment
from cgsh.files import read_text_or_empty
from cgsh.hosts.after_call import read_command_line
from cgsh.hosts.claude.limits import DEFAULT_LIMIT
from cgsh.hosts.claude.locations import list_all_settings_files, list_managed_settings_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from cgsh.hosts.json_settings import Settings

# The client clamps `bashOutputMaxChars` to this range.
_MIN_OUTPUT_LIMIT = 4_000
_MAX_OUTPUT_LIMIT = 128_000

_SETTINGS_OPTION = r"\0--settings[\0=]([^\0]*)"
_SETTINGS_OPTION_AMONG_SPACES = r" --settings[ =](\{.*|\S*)"  # macOS's `ps` does not delimit arguments


def read_settings_files(environment: Environment) -> Iterator[tuple[str, Settings]]:
    """Yield `(path, settings)` for each file, lowest precedence first. Like the client, skip an unreadable file."""
    for path in list_all_settings_files(environment):
        try:
            with open(path, "rb") as file:
                settings = json.load(file)
        except OSError, ValueError, RecursionError:
            continue
        if isinstance(settings, dict):
            yield path, settings


def get_setting(environment: Environment, key: str) -> object:
    """Return the effective value of `key`, or None if it is not set. Only managed settings override `--settings`."""
    settings_by_path = dict(read_settings_files(environment))
    managed_settings = [settings_by_path.pop(path, {}) for path in list_managed_settings_files(environment)]
    value = None
    for settings in (*settings_by_path.values(), _read_settings_option(environment), *managed_settings):
        value = settings.get(key, value)
    return value


def _read_settings_option(environment: Environment) -> Settings:
    """Return the settings in the client's `--settings` option, whose value is JSON or the path of a JSON file."""
    command_line = read_command_line(environment.variables.get("CLAUDE_PID"))
    pattern = _SETTINGS_OPTION if "\0" in command_line else _SETTINGS_OPTION_AMONG_SPACES
    values = re.findall(pattern, command_line)
    if not values:
        return {}
    text = values[-1].strip()
    if not text.startswith("{"):
        start_directory = environment.variables.get("CLAUDE_PROJECT_DIR") or environment.cwd
        text = read_text_or_empty(os.path.join(start_directory, text)).strip()
    try:
        settings, _ = json.JSONDecoder().raw_decode(text)
    except ValueError, RecursionError:
        return {}
    if not isinstance(settings, dict):
        return {}
    return settings


def get_output_limit(environment: Environment) -> int:
    """Return the maximum number of bytes that the client shows of a successful call's output."""
    value = get_setting(environment, "bashOutputMaxChars")
    if isinstance(value, int | float) and not isinstance(value, bool) and value > 0 and value % 1 == 0:
        return min(max(int(value), _MIN_OUTPUT_LIMIT), _MAX_OUTPUT_LIMIT)
    max_length = environment.variables.get("BASH_MAX_OUTPUT_LENGTH", "")
    if max_length.isdecimal() and int(max_length):
        return min(int(max_length), DEFAULT_LIMIT)  # this variable can only lower the limit
    return DEFAULT_LIMIT
