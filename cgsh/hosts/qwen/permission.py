"""The `PermissionRequest` hook, which lets a hint run without a prompt.

An allow rule for `cgsh show *` is no alternative: Qwen Code also applies it to `cgsh show $(anything)`.
"""

import json
import shlex
import sys

from cgsh.hosts.plain_show import is_plain_show


def main() -> None:
    if is_plain_show(json.load(sys.stdin)["tool_input"]["command"], shlex.quote(sys.argv[1])):
        response = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
        json.dump({"hookSpecificOutput": response}, sys.stdout)
