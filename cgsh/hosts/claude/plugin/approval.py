"""The plugin's PreToolUse hook, which approves a plain `cgsh show`, since a plugin cannot add a permission rule.

The client also runs this hook for `cgsh show ID; anything`, so the hook has to validate the whole command.
"""

import json
import sys

from cgsh.environment import Environment
from cgsh.hosts.claude import PLUGIN, TRAP, locations
from cgsh.hosts.plain_show import is_plain_show


def main() -> None:
    payload = json.load(sys.stdin)
    session_directory = locations.get_session_dir(Environment(), payload["session_id"])
    # Without cgsh's script, the name `cgsh` could resolve to any program on PATH.
    if is_plain_show(payload["tool_input"]["command"]) and locations.has_script(session_directory, PLUGIN, TRAP):
        print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}))
