"""The `PostToolUse` hook. Qwen Code lets no hook replace the result of a failing call."""

import io
import json
import os
import re
import sys

from cgsh.engine.call import MIN_BUDGET, UTF16_UNITS, Budget
from cgsh.environment import Environment
from cgsh.hosts.after_call import build_call, encode_lossy, filter_original, format_host_notice, is_installed
from cgsh.hosts.qwen.locations import get_hook_file

_SCRIPT_CALL_MARK = ":code:"  # in the id of a call from a script, which would receive the replacement
_TRUNCATION_NOTICE = re.compile(
    r"Tool output was too large and has been truncated\.\nThe full output has been saved to: (?P<path>.+)\n"
)
# Qwen Code wraps a command's output in a prefix and a suffix. Its own advice may follow the suffix.
_PREFIX = re.compile(r"(?:.*Command: .*\n)?Directory: .*\nOutput \(stdout and stderr combined\): ")
_SUFFIX_START = "\nExecution Error: "
_SUFFIX = re.compile(r"\nExecution Error: \(none\)\nExit Code: (?P<exit>\d+)\nSignal: \(none\)\n")


def main() -> None:
    payload = json.load(sys.stdin)
    environment = Environment(cwd=payload["cwd"])
    content = payload["tool_response"]["llmContent"]
    if _SCRIPT_CALL_MARK in payload.get("tool_call_id", "") or not is_installed(get_hook_file(environment)):
        return
    if text := _build_replacement(payload["tool_input"], content, environment):
        response = {"hookEventName": "PostToolUse", "updatedToolOutput": {"llmContent": text}}
        json.dump({"hookSpecificOutput": response}, sys.stdout)


def _build_replacement(tool_input: dict[str, str], shown_content: str, environment: Environment) -> str | None:
    """Return `shown_content` with the output between its prefix and suffix filtered, or None to keep it.

    If Qwen Code truncated the content, filter its saved copy, and truncate the result to the same size.
    """
    content, notice = shown_content, ""
    if notice_match := _TRUNCATION_NOTICE.match(shown_content):
        with open(notice_match["path"], encoding="utf-8", errors="replace", newline="") as file:
            content, notice = file.read(), format_host_notice(notice_match[0])
    prefix = _PREFIX.match(content)
    suffix_match = _SUFFIX.match(content, content.rfind(_SUFFIX_START))
    shown_suffix_start = shown_content.rfind(_SUFFIX_START)
    if not prefix or not suffix_match or shown_suffix_start < 0:  # cancelled and background calls have another format
        return None
    suffix = notice + shown_content[shown_suffix_start + 1 :]
    max_size = len(shown_content) - len(prefix[0] + suffix)
    if max_size < MIN_BUDGET:
        return None
    budget = None
    if notice:
        budget = Budget(max_size, unit=UTF16_UNITS)
    call = build_call(
        tool_input["command"],
        int(suffix_match["exit"]),
        budget,
        accepts=lambda text: len(text.decode(errors="replace")) <= max_size,
        search_path=environment.variables.get("PATH", ""),
    )
    call.compares_runs = False  # this hook never sees a failing call, so it cannot know the previous run
    original = io.BytesIO(encode_lossy(content[prefix.end() : suffix_match.start() + 1]))
    command_environment = Environment(cwd=os.path.join(environment.cwd, tool_input.get("directory") or ""))
    text = filter_original(call, original, command_environment, "qwen")
    if not text:
        return None
    return prefix[0] + text + suffix
