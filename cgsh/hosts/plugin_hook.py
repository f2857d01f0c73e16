"""The Python side of the plugins for OpenCode, Kilo and Pi. `bridge.js` is the JavaScript side."""

import io
import json
import os
import re
import sys

from cgsh.engine.call import MIN_BUDGET, UTF8_BYTES, Budget, Call
from cgsh.environment import Environment
from cgsh.hosts.after_call import build_call, encode_lossy, filter_original, format_host_notice, is_installed
from cgsh.store.run_records import RunRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, BinaryIO

# OpenCode 1 and Kilo put their notice before the end of the output that they show, and OpenCode 2 and Pi after it.
_TRUNCATION_NOTICE = r"\A\.\.\.output truncated\.\.\.\n\nFull output saved to: .*\n\n|\n\n\[[Ss]howing .*\]\Z"
_MAX_BROKEN_CHARACTERS = 3  # a host that truncates inside a character replaces each remaining byte
_MAX_TRAILING_NEWLINES = 4096


def handle_request(host: str, get_hook_file: Callable[[Environment], str], exit_code_template: str) -> None:
    """Read a plugin's JSON request from stdin, and print the filtered output. For no `output`, print the agent note.

    Print nothing if the output stays unchanged. `exit_code_template` formats a nonzero exit code for the model, unless
    the request has `isExitReported`.
    """
    request = json.load(sys.stdin)
    environment = Environment(cwd=os.path.join(request["directory"], request.get("workdir") or ""))
    if not is_installed(get_hook_file(environment)):
        return
    if "output" not in request:
        from cgsh.hosts.note import get_agent_note

        sys.stdout.write(get_agent_note(environment) or "")
        return
    if "command" in request and not request.get("followsLongRun"):
        RunRecord(Call(request["command"]), environment).delete()
    status_line = ""
    if request.get("exit") and not request.get("isExitReported"):
        status_line = exit_code_template.format(request["exit"])
    if text := _filter_request(request, len(status_line), environment, host):
        sys.stdout.write(text + status_line)


def _filter_request(request: dict[str, Any], status_size: int, environment: Environment, host: str) -> str | None:
    """Return the filtered output of `request`, or None if the output stays unchanged."""
    search_path = environment.variables.get("PATH", "")
    if search_format := request.get("searchFormat"):
        from cgsh.hosts.search_tools import filter_search_result

        return filter_search_result(request["output"], search_format, environment, host, search_path)
    if request.get("outputPath"):
        return _filter_saved_output(request, status_size, environment, host)
    call = build_call(request["command"], request["exit"], None, search_path=search_path)
    return filter_original(call, io.BytesIO(encode_lossy(request["output"])), environment, host)


def _filter_saved_output(request: dict[str, Any], status_size: int, environment: Environment, host: str) -> str | None:
    """Return the filtered content of the file at `outputPath` with the host's notice, or None to keep the result.

    These hosts show only the end of a large output, and save all of it. They do not truncate a plugin's result, so it
    is truncated here to the size of the host's own result.
    """
    shown_output, notice = request["output"], ""
    if notice_match := re.search(_TRUNCATION_NOTICE, shown_output):
        shown_output = shown_output[: notice_match.start()] + shown_output[notice_match.end() :]
        notice = format_host_notice(notice_match[0])
    max_size = len(encode_lossy(request["output"])) - len(encode_lossy(notice)) - status_size
    with open(request["outputPath"], "rb") as original:
        # OpenCode 1 may stop writing the file early, and an earlier plugin may have edited the output.
        if max_size < MIN_BUDGET or not _ends_with(original, shown_output):
            return None
        call = build_call(
            request["command"],
            request["exit"],
            Budget(max_size, unit=UTF8_BYTES),
            accepts=lambda text: len(text) <= max_size,
            search_path=environment.variables.get("PATH", ""),
        )
        text = filter_original(call, original, environment, host)
    if not text:
        return None
    return text + notice


def _ends_with(file: BinaryIO, suffix: str) -> bool:
    """Return whether the content of `file` ends with `suffix`, ignoring trailing newlines."""
    file_size = file.seek(0, os.SEEK_END)
    file.seek(max(file_size - len(encode_lossy(suffix)) - _MAX_TRAILING_NEWLINES, 0))
    return file.read().decode(errors="replace").rstrip("\n").endswith(suffix[_MAX_BROKEN_CHARACTERS:].rstrip("\n"))
