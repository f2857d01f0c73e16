"""The `SessionStart` hook, which gives the model the note about bare test runs."""

import json
import sys

from cgsh.environment import Environment
from cgsh.hosts.gemini.restrictions import find_read_restriction
from cgsh.hosts.note import get_agent_note


def main() -> None:
    environment = Environment(cwd=json.load(sys.stdin)["cwd"])
    if find_read_restriction(environment):
        return
    if note := get_agent_note(environment):
        json.dump({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": note}}, sys.stdout)
