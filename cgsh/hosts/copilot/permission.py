"""The `permissionRequest` hook, which lets a hint run without a prompt. Copilot CLI has no setting for that."""

import json
import os
import re
import shlex
import sys

from cgsh.hosts.after_call import read_command_line
from cgsh.hosts.plain_show import is_plain_show

PID_VARIABLE = "CGSH_COPILOT_PID"

_DENY_OPTION = r"[\0 ]--deny-tool[\0 =](?:(?![\0 ]-).)*?(cgsh|shell(?!\())"


def main() -> None:
    command = json.load(sys.stdin)["toolInput"]["command"]
    # A hook's response overrides the user's `--deny-tool`, so the hook has to check for that option.
    is_denied = re.search(_DENY_OPTION, read_command_line(os.environ.get(PID_VARIABLE)))
    if is_plain_show(command, shlex.quote(sys.argv[1])) and not is_denied:
        json.dump({"behavior": "allow"}, sys.stdout)
