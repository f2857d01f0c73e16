"""Finds a background shell's command in Copilot CLI's transcript, since a `read_bash` call has only the shell's id."""

import json
import os

from cgsh.environment import Environment
from cgsh.hosts.copilot.locations import get_config_dir


def find_running_command(environment: Environment, session_id: str, shell_id: str) -> str | None:
    """Return the command of `shell_id`, or None unless the transcript shows that shell as started and not completed.

    The transcript lags by a second or two.
    """
    commands_by_call_id: dict[str, str] = {}
    running_command = None
    transcript_path = os.path.join(get_config_dir(environment), "session-state", session_id, "events.jsonl")
    with open(transcript_path, "rb") as transcript:
        for line in transcript:
            if not line.startswith(b'{"type":"tool.execution_') or not line.endswith(b"\n"):
                continue
            event = json.loads(line)["data"]
            if event.get("toolName") == "bash":
                commands_by_call_id[event["toolCallId"]] = event.get("arguments", {}).get("command")
            last_line = event.get("result", {}).get("content", "").rpartition("\n")[2]
            if last_line.startswith(f"<shellId: {shell_id} completed"):
                running_command = None
            elif f"shellId: {shell_id} " in last_line.replace(">", " "):
                running_command = commands_by_call_id.get(event["toolCallId"], running_command)
    return running_command
