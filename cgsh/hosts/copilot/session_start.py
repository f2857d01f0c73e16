"""The `sessionStart` hook, which gives the model the note about bare test runs."""

import json
import sys

from cgsh.environment import Environment
from cgsh.hosts.note import get_agent_note


def main() -> None:
    if note := get_agent_note(Environment(cwd=json.load(sys.stdin)["cwd"])):
        json.dump({"additionalContext": note}, sys.stdout)
