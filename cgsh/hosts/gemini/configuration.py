"""Reads Gemini CLI's settings, which may contain comments."""

import json

from cgsh.environment import Environment
from cgsh.files import read_text_or_empty
from cgsh.hosts.commented_json import blank_comments
from cgsh.hosts.gemini.locations import get_settings_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DEFAULT_OUTPUT_LIMIT = 40_000


def read_output_limit(environment: Environment) -> int:
    """Return how many characters of a shell call's result Gemini shows, or 0 if the user has disabled the limit."""
    limit = read_setting(get_settings_paths(environment), "tools", "truncateToolOutputThreshold")
    if not isinstance(limit, int | float):
        return _DEFAULT_OUTPUT_LIMIT
    return max(int(limit), 0)


def read_setting(paths: list[str], *keys: str) -> Any:
    """Return the value at key path `keys` in the first of `paths` that has one. Skip missing and invalid files."""
    for path in paths:
        try:
            value = json.loads(blank_comments(read_text_or_empty(path)))
            for key in keys:
                value = value[key]
        except ValueError, LookupError, TypeError:
            continue
        return value
    return None
