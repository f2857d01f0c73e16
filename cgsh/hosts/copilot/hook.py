"""The `postToolUse` hook. Copilot's status line, which has the exit code, stays the last line."""

import io
import json
import os
import re
import sys

from cgsh.engine.call import MIN_BUDGET, UTF8_BYTES, Budget
from cgsh.environment import Environment
from cgsh.hosts.after_call import build_call, encode_lossy, filter_original, format_host_notice, is_installed
from cgsh.hosts.copilot.locations import get_hook_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

_STATUS_LINE = re.compile(r"<shellId: .+ completed with exit code (-?\d+)>")
_STATUS_LINE_SIZE = 100  # bytes; an upper bound for a usual shell id
_PREVIEW_HEADER = re.compile(
    r"Output too large to read at once \(.*?\)\. Saved to: (?P<path>/.*/\d+-copilot-tool-output-[\w-]+\.txt)\n"
    r"(?s:.*?)\nPreview \(first \d+ chars\):\n"
)
_SEARCH_TOOLS = ("grep", "rg", "glob")
# Copilot regroups most long search results itself, and then starts them with a summary.
_HEADED_PATHS_PREFIXES = ("[glob: ", "[grep-paths: ")
_CONDENSED_SEARCH_PREFIXES = ("[grep", "[glob", "Output too large")
_DEFAULT_OUTPUT_LIMIT = (
    20 * 1024
)  # above this many bytes, Copilot saves the output and shows a preview of 500 characters
# The size, in bytes, of a truncated result that replaces a preview.
_SUCCESS_TARGET_SIZE, _FAILURE_TARGET_SIZE = 4_000, 10_000


def main() -> None:
    payload = json.load(sys.stdin)
    environment = Environment(cwd=payload["cwd"])
    if not is_installed(get_hook_file(environment)):
        return
    result = payload["toolResult"]
    filter_result = _filter_search_result if payload["toolName"] in _SEARCH_TOOLS else _filter_shell_result
    if text := filter_result(payload, result["textResultForLlm"], environment):
        json.dump({"modifiedResult": {**result, "textResultForLlm": text}}, sys.stdout)


def _filter_search_result(payload: dict[str, Any], output: str, environment: Environment) -> str | None:
    """Return the regrouped `output` of a search tool, or None to keep Copilot's result."""
    search_format = _get_search_format(payload["toolArgs"])
    if output.startswith(_HEADED_PATHS_PREFIXES):
        search_format = "headed paths"
    elif output.startswith(_CONDENSED_SEARCH_PREFIXES):
        return None
    from cgsh.hosts.search_tools import filter_search_result

    return filter_search_result(output, search_format, environment, "copilot")


def _get_search_format(arguments: dict[str, Any]) -> str:
    output_mode = arguments.get("output_mode")
    if output_mode == "count":
        return "counts"
    if output_mode != "content":
        return "paths"
    search_format = "numbered matches" if arguments.get("-n") else "matches"
    if any(map(arguments.get, ("-A", "-B", "-C"))):
        search_format += " with context"
    return search_format


def _filter_shell_result(payload: dict[str, Any], result_text: str, environment: Environment) -> str | None:
    """Return the filtered output with the status line of `result_text`, or None to keep Copilot's result."""
    shown_output, _, last_line = result_text.rpartition("\n")
    status_match = _STATUS_LINE.fullmatch(last_line)
    if not status_match:  # the command is still running
        return None
    command = _find_command(payload, environment)
    if not command:
        return None
    text = _build_replacement(command, int(status_match[1]), shown_output, environment)
    if not text:
        return None
    return text + last_line


def _find_command(payload: dict[str, Any], environment: Environment) -> str | None:
    """Return the command of a `bash` call, or the command of the shell that a `read_bash` call reads."""
    if payload["toolName"] == "bash":
        return str(payload["toolArgs"]["command"])
    from cgsh.hosts.copilot.transcript import find_running_command

    return find_running_command(environment, payload["sessionId"], payload["toolArgs"]["shellId"])


def _build_replacement(command: str, exit_code: int, shown_output: str, environment: Environment) -> str | None:
    """Return the filtered output, or None to keep Copilot's result. For a preview, filter the saved file."""
    budget, notice = None, ""
    original: BinaryIO = io.BytesIO(encode_lossy(shown_output + "\n"))
    if preview_match := _PREVIEW_HEADER.match(shown_output):
        original = open(preview_match["path"], "rb", opener=_open_without_following_symlink)  # noqa: SIM115
        target_size = _FAILURE_TARGET_SIZE if exit_code else _SUCCESS_TARGET_SIZE
        notice = format_host_notice(shown_output.partition("\n")[0])
        reserved_size = len(encode_lossy(notice)) + _STATUS_LINE_SIZE
        limit = max(_read_output_limit(environment) - reserved_size, MIN_BUDGET)
        budget = Budget(
            limit, min(target_size - reserved_size, limit), len(encode_lossy(shown_output)), unit=UTF8_BYTES
        )
    with original:
        text = filter_original(build_call(command, exit_code, budget), original, environment, "copilot")
    if not text:
        return None
    return text + notice


def _read_output_limit(environment: Environment) -> int:
    """Return the size in bytes above which Copilot shows only a preview of an output."""
    threshold = environment.variables.get("COPILOT_LARGE_OUTPUT_THRESHOLD_BYTES", "")
    if threshold.isdecimal() and int(threshold):
        return int(threshold)
    return _DEFAULT_OUTPUT_LIMIT


def _open_without_following_symlink(path: str, flags: int) -> int:
    """Open `path` unless it is a symlink. A sandboxed command could print a forged preview to read another file."""
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
