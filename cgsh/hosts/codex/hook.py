"""The `PostToolUse` hook, for direct calls that the relay cannot filter: a last poll, a terminal, a read-only sandbox.

Its text also replaces Codex's header, so it restores the exit code from the rollout.
"""

import io
import json
import sys
import time

from cgsh.engine.call import MIN_BUDGET, UTF8_BYTES, Budget
from cgsh.engine.size import count_lines, is_short
from cgsh.environment import Environment
from cgsh.hosts.codex import HOST
from cgsh.hosts.codex.handled_calls import pop_handled
from cgsh.hosts.codex.locations import get_hook_file
from cgsh.transcripts.codex_format import (
    MAX_REPLACEMENT_BYTES,
    ROLLOUT_TRUNCATION_NOTICE,
    SCRIPT_CALL_ID_PREFIX,
    TRUNCATION_NOTICE,
    format_result_header,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_RECORD_TIMEOUT_SECONDS = 1
_POLL_INTERVAL_SECONDS = 0.01
_ANCHOR_CHARACTERS = 1000


def main() -> None:
    payload = json.load(sys.stdin)
    call_id, rollout_path, environment = payload["tool_use_id"], payload["transcript_path"], Environment()
    if call_id.startswith(SCRIPT_CALL_ID_PREFIX) or not rollout_path or pop_handled(call_id, environment):
        return
    from cgsh.hosts.after_call import is_installed

    if not is_installed(get_hook_file(environment)):
        return
    execution = _wait_for_execution(rollout_path, call_id)
    if not execution or not isinstance(execution.get("exit_code"), int):
        return
    if text := _build_replacement(payload, execution):
        # Despite its name, "continue" only stops the original result. "decision": "block" would report a failure.
        json.dump({"continue": False, "stopReason": "cgsh shortened the output", "reason": text}, sys.stdout)


def _wait_for_execution(rollout_path: str, call_id: str) -> dict[str, Any] | None:
    """Return the `CommandExecution` record of `call_id`, which Codex may write only after it has started the hook."""
    from cgsh.hosts.codex.rollout import find_execution, records_executions

    deadline = time.monotonic() + _RECORD_TIMEOUT_SECONDS
    while not (execution := find_execution(rollout_path, call_id)):
        if time.monotonic() > deadline or not records_executions(rollout_path):
            return None
        time.sleep(_POLL_INTERVAL_SECONDS)
    return execution


def _build_replacement(payload: dict[str, Any], execution: dict[str, Any]) -> str | None:
    """Return the header and the filtered output, or None to keep Codex's result.

    `payload` has the last chunk of the output as Codex would show it. `execution` has all chunks, as recorded.
    """
    from cgsh.hosts.after_call import build_call, encode_lossy, filter_original
    from cgsh.hosts.codex.rollout import was_previous_run_long

    shown_output, recorded_output = payload["tool_response"], execution["aggregated_output"]
    exit_code, shown_size = execution["exit_code"], len(encode_lossy(shown_output))
    notice, chunk = _select_original(shown_output, recorded_output)
    header, original = format_result_header(exit_code) + notice, encode_lossy(chunk)
    max_bytes = min(MAX_REPLACEMENT_BYTES, shown_size) - len(header)
    if max_bytes < MIN_BUDGET or is_short(original):  # the first if the model has requested only a few tokens
        return None
    budget = None
    if shown_output.startswith(TRUNCATION_NOTICE):
        # Codex shows four times as much as a hook may return, so only a failure is truncated to `max_bytes`.
        limit = max_bytes if exit_code else shown_size - len(header)
        budget = Budget(limit, host_truncation_size=shown_size, unit=UTF8_BYTES)
    first_line = 1
    if recorded_output.endswith(chunk):
        first_line += count_lines(encode_lossy(recorded_output.removesuffix(chunk)))
    command = payload["tool_input"]["command"]
    call = build_call(command, exit_code, budget, accepts=lambda text: len(text) <= max_bytes, first_line=first_line)
    call.was_previous_run_long = lambda: was_previous_run_long(payload["transcript_path"], execution["id"], command)
    environment = Environment(cwd=_get_working_directory(execution) or payload["cwd"])
    text = filter_original(call, io.BytesIO(original), environment, HOST)
    if not text:
        return None
    return header + text


def _select_original(shown_output: str, recorded_output: str) -> tuple[str, str]:
    """Return Codex's truncation notice if it still applies, and the most complete text of the last chunk.

    The rollout has the first and last 32 KiB of all chunks together. So it may have lines that `shown_output` lacks,
    and after earlier polls it may lack lines that `shown_output` has.
    """
    if not shown_output.startswith(TRUNCATION_NOTICE):
        return "", shown_output
    notice, shown_chunk = shown_output[: shown_output.index("\n") + 1], shown_output.partition("\n\n")[2]
    token_count = int("".join(filter(str.isdigit, notice)))
    recorded_bytes = recorded_output.encode(errors="replace")
    shown_head = shown_chunk[:_ANCHOR_CHARACTERS].partition("…")[0]
    for size in range(4 * token_count, 4 * token_count - 4, -1):  # Codex counts a token for each 4 bytes, rounded up
        chunk = recorded_bytes[-size:].decode(errors="replace")
        if size <= len(recorded_bytes) and chunk.startswith(shown_head) and ROLLOUT_TRUNCATION_NOTICE not in chunk:
            return "", chunk
    shown_half = shown_chunk[: len(shown_chunk) * 2 // 5]
    if recorded_output.startswith(shown_half) and len(recorded_output) > len(shown_output):
        return notice, recorded_output
    return notice, shown_chunk


def _get_working_directory(execution: dict[str, Any]) -> str:
    """Return the directory in which `execution` ran, or "" if it is not recorded.

    The model may choose a directory for each call, and the payload has only the session's directory.
    """
    directory: str = execution.get("cwd", "").removeprefix("file://")
    if "%" not in directory:
        return directory
    from urllib.parse import unquote

    return unquote(directory)
