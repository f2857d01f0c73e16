"""Finds configuration that may make Gemini CLI refuse `read_file`.

A refused tail call replaces the output with an error, so the hook does nothing if a restriction might apply. The hook
is not told which agent ran the command, so a restriction on any agent counts.
"""

import json
import os
import re

from cgsh.environment import Environment
from cgsh.files import read_text_or_empty
from cgsh.hosts.after_call import read_command_line
from cgsh.hosts.commented_json import blank_comments
from cgsh.hosts.gemini.locations import (
    SYSTEM_DIRECTORY,
    get_config_dir,
    get_project_config_dir,
    get_settings_paths,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

PID_VARIABLE = "CGSH_GEMINI_PID"

_READ_FILE = r'"(read_file|ReadFileTool)"'
_EXCLUDED = rf'"(exclude|excludeTools|confirmationRequired)"\s*:\s*\[[^]]*{_READ_FILE}'
_NOT_IN_CORE = rf'"core"\s*:\s*\[(?![^]]*{_READ_FILE})'
_EXTRA_POLICY_PATHS = r'"(adminP|p)olicyPaths"\s*:\s*\[\s*"'
_POLICY_OPTION = r"[\0 ]--(admin-?)?[Pp]olicy[\0 =]"


def find_read_restriction(environment: Environment) -> str | None:
    """Return the path or a description of the first thing that may restrict `read_file`, or None."""
    return next(_iterate_restrictions(environment), None)


def _iterate_restrictions(environment: Environment) -> Iterator[str]:
    user_directory, settings_paths = get_config_dir(environment), get_settings_paths(environment)
    extensions = _list_entries([user_directory], "extensions")
    for path in [*settings_paths, *(os.path.join(extension, "gemini-extension.json") for extension in extensions)]:
        text = blank_comments(read_text_or_empty(path))
        if text and re.search(f"{_EXCLUDED}|{_NOT_IN_CORE}|{_EXTRA_POLICY_PATHS}", text):
            yield path
    for path in [*settings_paths, *_list_entries(extensions, "hooks", "hooks.json")]:
        if _has_read_file_hook(blank_comments(read_text_or_empty(path))):
            yield f"a BeforeTool hook in {path}"
    agent_parents = [user_directory, get_project_config_dir(environment), *extensions]
    for path in _list_entries(agent_parents, "agents", ".md"):
        front_matter = read_text_or_empty(path).partition("\n---")[0]
        if "run_shell_command" in front_matter and "read_file" not in front_matter:
            yield path
    for path in _list_entries([SYSTEM_DIRECTORY, user_directory, *extensions], "policies", ".toml"):
        if _is_restrictive_policy(read_text_or_empty(path), user_directory):
            yield path
    project_root = os.path.realpath(environment.cwd)
    if os.path.commonpath([project_root, os.path.realpath(user_directory)]) == project_root:
        # The result file is inside the project, so the project's ignore rules apply to it.
        yield from filter(os.path.exists, (os.path.join(project_root, name) for name in (".git", ".geminiignore")))
    if re.search(_POLICY_OPTION, read_command_line(environment.variables.get(PID_VARIABLE))):
        yield "a policy on the command line"


def _has_read_file_hook(settings_json: str) -> bool:
    """Return whether a `BeforeTool` hook in `settings_json` may match `read_file`. A malformed one counts."""
    if '"BeforeTool"' not in settings_json:
        return False
    try:
        groups = json.loads(settings_json)["hooks"]["BeforeTool"]
        return any(_may_match(group.get("matcher", "").strip(), "read_file") for group in groups)
    except ValueError, LookupError, TypeError, AttributeError:
        return True


def _is_restrictive_policy(policy_toml: str, user_directory: str) -> bool:
    """Return whether the highest-priority rule in `policy_toml` for reading a result file is not "allow"."""
    if not re.search(r"""["'](read_file|\*)["']""", policy_toml):
        return False
    import tomli

    try:
        rules = tomli.loads(policy_toml).get("rule", [])
    except tomli.TOMLDecodeError:  # Gemini skips the file too
        return False
    sample_path = f"{user_directory}/tmp/project/tool-outputs/session-0/cgsh-0.txt"
    arguments_json = json.dumps({"end_line": 1, "file_path": sample_path, "start_line": 1}, separators=(",", ":"))
    decisions = [
        (rule.get("priority", 0), rule.get("decision") != "allow")
        for rule in rules
        if _is_read_file_rule(rule, arguments_json)
    ]
    _, is_restricted = max(decisions, default=(0, False))
    return bool(is_restricted)


def _is_read_file_rule(rule: dict[str, Any], arguments_json: str) -> bool:
    """Return whether the policy `rule` may apply to a `read_file` call with `arguments_json`."""
    tool_names = rule.get("toolName")
    if not isinstance(tool_names, list):
        tool_names = [tool_names]
    names_read_file = any(name in ("read_file", "*") for name in tool_names)
    return names_read_file and "mcpName" not in rule and _may_match(rule.get("argsPattern", ""), arguments_json)


def _may_match(pattern: str, text: str) -> bool:
    """Return whether `pattern` matches in `text`, or True if Python cannot compile `pattern`."""
    try:
        return bool(re.search(pattern, text))
    except re.error:  # a lone `*`, or syntax that only JavaScript has
        return True


def _list_entries(parents: list[str], subdirectory: str, suffix: str = "") -> list[str]:
    """Return the paths that match `<parent>/<subdirectory>/*<suffix>`, for each of `parents`."""
    directories = filter(os.path.isdir, (os.path.join(parent, subdirectory) for parent in parents))
    return [
        os.path.join(directory, name)
        for directory in directories
        for name in os.listdir(directory)
        if name.endswith(suffix)
    ]
