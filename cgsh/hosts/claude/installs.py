"""Finds install markers: the text in the client's settings that is cgsh's hook, or that enables cgsh's plugin."""

import re
import shlex

from cgsh.environment import Environment
from cgsh.files import read_text_or_empty
from cgsh.hosts.claude import locations
from cgsh.hosts.launch import SIGNATURE

_PLUGIN_ENABLED_PATTERN = r'"cgsh@[\w.-]+": ?true'
_MARKER_TEST_FUNCTION = "__cgsh_holds"  # defined in shell/installed.sh


def find_install_markers(environment: Environment, plugin: bool = False) -> list[tuple[str, str]]:
    """Return `(path, marker)` for each settings file that has the hook or, if `plugin` is true, enables the plugin.

    The marker is text that an uninstall removes from the file.
    """
    pattern = _PLUGIN_ENABLED_PATTERN if plugin else re.escape(SIGNATURE)
    matches = (
        (path, re.search(pattern, read_text_or_empty(path))) for path in locations.list_all_settings_files(environment)
    )
    return [(path, match[0]) for path, match in matches if match]


def build_uninstall_guard(environment: Environment, plugin: bool) -> str:
    """Return the shell line that ends a session's script once all current install markers are gone.

    Return "" if no settings file has a marker, as for a hook that is passed with `--settings`.
    """
    markers = find_install_markers(environment, plugin)
    if not markers:
        return ""
    tests = [shlex.join([_MARKER_TEST_FUNCTION, path, marker]) for path, marker in markers]
    return " || ".join([*tests, "return 0"])


def is_uninstalled_since(script_path: str, environment: Environment) -> bool:
    """Return whether there were install markers when `script_path` was written, and there are none now."""
    return not find_install_markers(environment) and f"\n{_MARKER_TEST_FUNCTION} " in read_text_or_empty(script_path)
