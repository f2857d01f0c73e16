"""Starts a shell as Codex does for a script's call, for `cgsh doctor` and benchmarks."""

import json
import subprocess
from collections.abc import Mapping
from pathlib import Path

from cgsh.environment import Environment
from cgsh.hosts.codex.environment_policy import get_variables
from cgsh.hosts.launch import TIME_LIMIT_SECONDS
from cgsh.transcripts.codex_format import SCRIPT_CALL_ID_PREFIX

_THREAD_ID = "simulated"


def prepare_call(script: str, directory: Path, environment: Environment) -> dict[str, str]:
    """Write a rollout under `directory` in which `script` is running. Return the variables that Codex would add."""
    payload = {"type": "custom_tool_call", "call_id": "call", "name": "exec", "input": script}
    rollout_path = directory / "sessions" / "2000" / "01" / "01" / f"rollout-{_THREAD_ID}.jsonl"
    rollout_path.parent.mkdir(parents=True, exist_ok=True)
    record = {"timestamp": "2000-01-01T00:00:00.000Z", "type": "response_item", "payload": payload}
    rollout_path.write_text(json.dumps(record, separators=(",", ":")) + "\n")
    identifiers = {"CODEX_THREAD_ID": _THREAD_ID, "CODEX_TOOL_CALL_ID": f"{SCRIPT_CALL_ID_PREFIX}{_THREAD_ID}"}
    return get_variables(environment) | identifiers | {"CODEX_HOME": str(directory)}


def build_print_script(command: str) -> str:
    """Return the usual script: one that runs `command` and prints its output."""
    return f"const result = await tools.exec_command({json.dumps({'cmd': command})});\ntext(result.output);"


def run_shell(argv: list[str], variables: Mapping[str, str], cwd: Path) -> subprocess.CompletedProcess[bytes]:
    """Run the shell `argv` in its own session, with no stdin and two pipes."""
    return subprocess.run(
        argv,
        env=variables,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        start_new_session=True,
        timeout=2 * TIME_LIMIT_SECONDS,
    )
