"""The entries that cgsh adds to Claude Code's settings."""

from cgsh.hosts.claude import TRAP
from cgsh.hosts.json_settings import Entries, Settings, build_hook_group, get_hook_commands
from cgsh.hosts.launch import build_hook_command, has_hook_signature

SHOW_RULE = "Bash(cgsh show:*)"
SESSION_START_MODULE = "cgsh.hosts.claude.session_start"


def build_entries(route: str) -> Entries:
    """Return the hooks and the permission rule that `route` needs."""
    common_entries: Entries = {
        ("hooks", "SessionStart"): [build_hook_group(build_hook_command(SESSION_START_MODULE, route))],
        ("permissions", "allow"): [SHOW_RULE],
    }
    if route == TRAP:
        return common_entries
    post_tool_use_group = build_hook_group(build_hook_command("cgsh.hosts.claude.post_tool_use"), "Bash|Grep|Glob")
    return {**common_entries, ("hooks", "PostToolUse"): [post_tool_use_group]}


def find_installed_hooks(settings: Settings, event: str) -> list[str]:
    """Return the commands of cgsh's hooks for `event` in `settings`, whichever version wrote them."""
    return list(filter(has_hook_signature, get_hook_commands(settings, event)))
