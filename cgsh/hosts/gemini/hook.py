"""The `AfterTool` hook.

A hook's own text reaches the model only as an error. So this hook saves the filtered result beside Gemini's saved
outputs and requests a tail call to `read_file`, whose text Gemini sends as the shell call's result.
"""

import codecs
import io
import json
import os
import re
import sys

from cgsh.engine.call import UTF16_UNITS, Budget
from cgsh.environment import Environment
from cgsh.files import make_private_directory, write_atomically
from cgsh.hosts.after_call import build_call, encode_lossy, filter_original, is_installed
from cgsh.hosts.gemini.configuration import read_output_limit
from cgsh.hosts.gemini.locations import get_hook_file
from cgsh.hosts.gemini.restrictions import find_read_restriction

# Gemini wraps a command's output in a prefix and a suffix.
_CLOSING_TAG = "</untrusted_context>"
_PREFIX = re.compile(r"<untrusted_context[^>\n]*>\nOutput: ")
_SUFFIX = re.compile(
    r"(\nExit Code: (?P<exit>\d+))?(?P<signal>\nSignal: \w+)?(\nBackground PIDs: [\d, ]+)?"
    rf"(\nProcess Group PGID: \d+)?\n{_CLOSING_TAG}\Z"
)
_MAX_SUFFIX_LENGTH = 2000  # searching all of a large output for the suffix would double the hook's time
# `read_file` truncates above these sizes.
_MAX_LINE_LENGTH = 2000
_MAX_RESULT_SIZE = 64 * 1024


def main() -> None:
    payload = json.load(sys.stdin)
    environment = Environment(cwd=payload["cwd"])
    response = payload["tool_response"]
    if response.get("error") or not payload["transcript_path"]:
        return
    if not is_installed(get_hook_file(environment)) or find_read_restriction(environment):
        return
    if text := _build_replacement(payload["tool_input"], response["llmContent"], environment):
        path = _save_result(text, payload["transcript_path"], payload["session_id"])
        arguments = {"file_path": path, "start_line": 1, "end_line": text.count("\n") + 1}
        json.dump({"hookSpecificOutput": {"tailToolCallRequest": {"name": "read_file", "args": arguments}}}, sys.stdout)


def _build_replacement(tool_input: dict[str, str], content: str, environment: Environment) -> str | None:
    """Return `content` with the output between its prefix and suffix filtered, or None to keep Gemini's result."""
    prefix, suffix = _PREFIX.match(content), _SUFFIX.search(content, len(content) - _MAX_SUFFIX_LENGTH)
    if not prefix or not suffix:  # cancelled and background calls have another format
        return None

    def wrap_result(text: str) -> str:
        # The footer goes outside the tags: Gemini tells the model to ignore commands inside them, and refuses to run
        # a path that appeared there.
        body, _, footer = text.removesuffix("\n").rpartition("\n")
        body = body.replace(_CLOSING_TAG, "&lt;/untrusted_context&gt;")
        return f"{prefix[0]}{body}{suffix[0]}\n{footer}"

    def is_within_read_limits(text: bytes) -> bool:
        wrapped = encode_lossy(wrap_result(text.decode(errors="replace")))
        return len(wrapped) <= _MAX_RESULT_SIZE and max(map(len, wrapped.split(b"\n"))) <= _MAX_LINE_LENGTH

    limit = min(read_output_limit(environment) or _MAX_RESULT_SIZE, _MAX_RESULT_SIZE)
    budget = Budget(limit - len(prefix[0] + suffix[0]), unit=UTF16_UNITS)
    exit_code = None
    if not suffix["signal"]:
        exit_code = int(suffix["exit"] or 0)
    original = io.BytesIO(encode_lossy(content[prefix.end() : suffix.start()] + "\n"))  # Gemini strips the last newline
    search_path = environment.variables.get("PATH", "")
    call = build_call(tool_input["command"], exit_code, budget, accepts=is_within_read_limits, search_path=search_path)
    command_environment = Environment(cwd=os.path.join(environment.cwd, tool_input.get("dir_path") or ""))
    text = filter_original(call, original, command_environment, "gemini")
    if not text:
        return None
    return wrap_result(text)


def _save_result(text: str, transcript_path: str, session_id: str) -> str:
    """Save `text` and return its path. Gemini may read that directory, and deletes it with the session."""
    directory = os.path.join(os.path.dirname(os.path.dirname(transcript_path)), "tool-outputs", f"session-{session_id}")
    path = os.path.join(directory, f"cgsh-{os.urandom(6).hex()}.txt")
    make_private_directory(directory)
    write_atomically(path, [codecs.BOM_UTF8, encode_lossy(text)])  # without a BOM, Gemini may treat the file as binary
    return path
