"""Simulates the client, so that the installed hooks can be tested without a model.

In every function, `directory` holds the simulated session's files.
"""

import json
import shlex
import subprocess
import uuid
from pathlib import Path

from cgsh.hosts import sample
from cgsh.hosts.launch import TIME_LIMIT_SECONDS

ENV_FILE = "sessionstart-hook-0.sh"
TRANSCRIPT = "projects/sample/session.jsonl"


def start_session(hook: str, variables: sample.Variables, directory: Path) -> str:
    """Run the SessionStart command `hook`, and return the session's preamble."""
    transcript_path = directory / TRANSCRIPT
    transcript_path.parent.mkdir(parents=True, exist_ok=True)
    transcript_path.touch()
    payload = {"hook_event_name": "SessionStart", "transcript_path": str(transcript_path)}
    hook_variables = {**variables, "CLAUDE_ENV_FILE": str(directory / ENV_FILE)}
    sample.run_process(["/bin/sh", "-c", hook], hook_variables, json.dumps(payload))
    return read_preamble(directory)


def read_preamble(directory: Path) -> str:
    """Return the preamble: the session's environment files, with which each Bash call's script begins."""
    paths = sorted(directory.glob("sessionstart-hook-*.sh"))
    return "\n".join(path.read_text(errors="surrogateescape").strip() for path in paths)


def build_script(preamble: str, command: str, directory: Path) -> str:
    """Return the script that the client passes to `bash -c` in order to run `command`."""
    cwd_file = shlex.quote(str(directory / f"{uuid.uuid4()}-cwd"))
    return f"{preamble}\n: && eval {shlex.quote(command)} < /dev/null && pwd -P >| {cwd_file}"


def run_script(
    shell: str, call_script: str, variables: sample.Variables, directory: Path, timeout_seconds: int
) -> tuple[int, str]:
    """Run `call_script` in `shell`, and return the exit status and the output that the client would read."""
    output_path = directory / "sample.output"
    with output_path.open("ab") as file:
        argv = [shell, "-c", call_script]
        status = subprocess.call(
            argv, env=variables, stdin=subprocess.DEVNULL, stdout=file, stderr=file, timeout=timeout_seconds
        )
    return status, output_path.read_text(errors="replace")


def run_trap(hook: str, shell: str, variables: sample.Variables, directory: Path) -> str:
    """Run the sample command in a session that `hook` starts, and return the output that the model would read."""
    sample_function = f"{sample.COMMAND}() {{ printf %s {shlex.quote(sample.OUTPUT)}; }}"
    preamble = start_session(hook, variables, directory)
    call_script = build_script(f"{preamble}\n{sample_function}", sample.COMMAND, directory)
    _, output = run_script(shell, call_script, variables, directory, 2 * TIME_LIMIT_SECONDS)
    return output


def run_post_tool_use(hook: str, variables: sample.Variables, directory: Path) -> str:
    """Pass the sample output to the PostToolUse command `hook`, and return the hook's reply."""
    payload = {
        "hook_event_name": "PostToolUse",
        "session_id": directory.name,
        "tool_name": "Bash",
        "tool_input": {"command": sample.COMMAND},
        "tool_response": {"stdout": sample.OUTPUT, "stderr": "", "interrupted": False, "isImage": False},
    }
    return sample.run_process(["/bin/sh", "-c", hook], variables, json.dumps(payload))
