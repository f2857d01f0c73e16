"""The PostToolUse hook: the route that Claude Code documents, which receives only successful calls.

Each `_filter_TOOL` function returns the replacement for `payload["tool_response"]`, or None to leave it unchanged.
"""

import io
import json
import sys
import time

from cgsh.engine.call import Call
from cgsh.engine.size import is_short
from cgsh.environment import Environment
from cgsh.hosts.claude import HOST, PLUGIN, POST_TOOL_USE, TRAP, installs, locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

    type JsonObject = dict[str, Any]

_MAX_HOOK_DELAY_SECONDS = 1  # between a call's end and the start of its hook


def main() -> None:
    payload = json.load(sys.stdin)
    filter_response = {"Bash": _filter_bash, "Grep": _filter_grep, "Glob": _filter_glob}.get(payload.get("tool_name"))
    # Other agents read these settings too, and send payloads in their own formats.
    if not filter_response or payload.get("hook_event_name") != "PostToolUse":
        return
    if not isinstance(payload.get("tool_response"), dict):
        return
    environment = Environment(cwd=payload.get("cwd"))
    if _is_uninstalled(payload, environment):
        return
    if response := filter_response(payload, environment):
        json.dump({"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": response}}, sys.stdout)


def _is_uninstalled(payload: JsonObject, environment: Environment) -> bool:
    """Return whether cgsh was uninstalled during the session. A running client keeps the hooks that it started with."""
    session_directory = locations.get_session_dir(environment, payload["session_id"])
    script_path = locations.get_script_stem(session_directory, POST_TOOL_USE) + "sh"
    return installs.is_uninstalled_since(script_path, environment)


def _filter_bash(payload: JsonObject, environment: Environment) -> JsonObject | None:
    command = payload["tool_input"]["command"]
    response = dict(payload["tool_response"])
    has_trap = locations.has_script(locations.get_session_dir(environment, payload["session_id"]), TRAP, PLUGIN)
    if any(map(response.get, ("backgroundTaskId", "interrupted", "isImage"))) or has_trap:
        return None
    # If either key stayed, the client would format the new text as a preview.
    full_output_path = response.pop("persistedOutputPath", None)
    response.pop("persistedOutputSize", None)
    if not full_output_path and is_short(response["stdout"].encode(errors="replace")):
        return None
    from cgsh.hosts.claude import limits
    from cgsh.hosts.claude.preferences import get_output_limit
    from cgsh.hosts.hints import get_raw_rerun_command

    exit_code = 0
    if response.get("returnCodeInterpretation"):  # status 1 that the client treats as a success
        exit_code = 1
    output_budget = limits.get_budget(command, 0, get_output_limit(environment))
    start_time = time.time() - payload.get("duration_ms", 0) / 1000 - _MAX_HOOK_DELAY_SECONDS
    call = Call(command, exit_code, budget=output_budget, rerun=get_raw_rerun_command(command), start_time=start_time)
    call.compares_runs = False  # this hook never sees a failing call, so it cannot know the previous run
    if full_output_path:
        with open(full_output_path, "rb") as file:
            text = _filter_stream(call, file, environment)
    else:
        text = _filter_text(call, response["stdout"], environment)
    if not text:
        return None
    return {**response, "stdout": text}


def _filter_grep(payload: JsonObject, environment: Environment) -> JsonObject | None:
    response = payload["tool_response"]
    if response.get("mode") == "files_with_matches":
        return _filter_glob(payload, environment)
    if response.get("mode") == "count":
        equivalent_command = "rg --count pattern"
    elif payload["tool_input"].get("-n", True):
        equivalent_command = "rg -n pattern"
    else:
        equivalent_command = "rg pattern"
    text = _filter_text(Call(equivalent_command, 0), response.get("content", ""), environment)
    if not text:
        return None
    return {**response, "content": text}


def _filter_glob(payload: JsonObject, environment: Environment) -> JsonObject | None:
    response = payload["tool_response"]
    text = _filter_text(Call("rg --files", 0), "\n".join(response["filenames"]), environment)
    if not text:
        return None
    return {**response, "filenames": text.split("\n")}


def _filter_text(call: Call, output: str, environment: Environment) -> str | None:
    """Return the filtered `output`, or None if `output` is short or stays unchanged."""
    original = output.encode(errors="replace")
    if is_short(original):
        return None
    return _filter_stream(call, io.BytesIO(original), environment)


def _filter_stream(call: Call, original: BinaryIO, environment: Environment) -> str | None:
    """Return the filtered content of `original` without its final newline, or None if it stays unchanged."""
    from cgsh.pipeline import process_output

    text = process_output(call, original, environment, HOST).text
    if not text:
        return None
    return text.decode(errors="replace").removesuffix("\n")
