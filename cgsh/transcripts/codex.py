"""Reads a Codex transcript as the same events as a Claude Code transcript."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cgsh.transcripts.claude import (
    TranscriptReader,
    extract_text,
    get_token_count,
)
from cgsh.transcripts.codex_format import SCRIPT_CALL_ID_PREFIX
from cgsh.transcripts.codex_results import ExactResult, HookResult, find_shown_text
from cgsh.transcripts.codex_scripts import find_shell_calls
from cgsh.transcripts.codex_values import ShellCall
from cgsh.transcripts.events import Event, OtherText, ShellResult, ToolCall, Usage

_SHELL_TOOLS = ("exec_command", "shell", "shell_command")
_HEADER = re.compile(r"(?:.+\n){1,6}?Output:\n")
_EXIT_CODE = re.compile(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,4})$")
_SESSION_ID = re.compile(r"(?m)^Process running with session ID (\d+)$")
_CELL_ID = re.compile(r"Script running with cell ID (\w+)")


class CombinedReader(TranscriptReader):
    """Reads the records of both Codex and Claude Code. Only a Codex record has a `payload`."""

    def __init__(self) -> None:
        super().__init__()
        self._pending_calls: dict[str, tuple[str, Any]] = {}  # the tool name and arguments, by call id
        self._commands_by_session: dict[str, str] = {}
        self._scripts_by_cell: dict[str, str] = {}  # the source of each script that has yielded
        self._script_results: list[ShellResult] = []  # of the commands that scripts have run and not yet printed

    def _parse_record(self, record: Any) -> Iterator[Event]:
        if "payload" not in record:
            yield from super()._parse_record(record)
            return
        payload = record["payload"]
        match record["type"], payload.get("type"):
            case "session_meta", _:
                self._pending_calls, self._commands_by_session = {}, {}
                self._scripts_by_cell, self._script_results = {}, []
            case "event_msg", "token_count" if payload.get("info") and self._register_id(json.dumps(payload["info"])):
                yield _parse_codex_usage(payload["info"]["last_token_usage"])
            case "event_msg", "item_completed" if payload["item"].get("type") == "CommandExecution":
                self._record_script_result(payload["item"])
            case "response_item", "message":
                yield OtherText(extract_text(payload["content"]))
            case "response_item", "function_call":
                arguments = json.loads(payload["arguments"] or "{}")
                self._pending_calls[payload["call_id"]] = payload["name"], arguments
                yield ToolCall("\n".join(map(str, arguments.values())))
            case "response_item", "custom_tool_call":
                self._pending_calls[payload["call_id"]] = payload["name"], payload["input"]
                yield ToolCall(str(payload["input"]))
            case "response_item", "function_call_output" | "custom_tool_call_output":
                text = extract_text(payload["output"])
                tool_name, arguments = self._pending_calls.pop(payload["call_id"], ("", None))
                results = self._parse_shell_results(tool_name, arguments, payload["output"])
                if results and self._register_id(payload["call_id"] + text):
                    yield from results
                else:
                    yield OtherText(text)

    def _record_script_result(self, execution: Any) -> None:
        if execution["id"].startswith(SCRIPT_CALL_ID_PREFIX) and execution.get("aggregated_output"):
            command = _parse_command(execution["command"])
            result = _build_result(command, execution["aggregated_output"], execution.get("exit_code"))
            self._script_results.append(result)

    def _parse_shell_results(self, tool_name: str, arguments: Any, content: Any) -> list[ShellResult]:
        """Return the shell results in `content`, which is the output of a call to `tool_name` with `arguments`."""
        if tool_name == "exec":
            return self._find_printed_results(arguments, content)
        if tool_name == "wait":
            return self._find_printed_results(self._scripts_by_cell.pop(str(arguments.get("cell_id")), ""), content)
        text = extract_text(content)
        command = None
        if tool_name == "write_stdin":
            command = self._commands_by_session.get(str(arguments.get("session_id")))
        elif tool_name in _SHELL_TOOLS:
            command = _parse_command(arguments.get("cmd") or arguments["command"])
        if not command:
            return []
        if text.startswith('{"output":'):  # the `shell` tool replies in JSON
            reply = json.loads(text)
            return [_build_result(command, reply["output"], reply["metadata"]["exit_code"])]
        header = _HEADER.match(text)
        if not header:
            return []
        output = text[header.end() :]
        if session_id := _SESSION_ID.search(header[0]):
            self._commands_by_session[session_id[1]] = command
        exit_code = _EXIT_CODE.search(header[0])
        if not exit_code:
            return [ExactResult(command, output, None)]
        needs_hook = tool_name == "write_stdin" or arguments.get("tty")
        return [(HookResult if needs_hook else ShellResult)(command, output, int(exit_code[1]))]

    def _find_printed_results(self, script: str, content: Any) -> list[ShellResult]:
        """Return the results whose output appears in `content`, which is what `script` printed.

        Output that a script did not print, or that Codex cut, cost no tokens, so filtering it saves none.
        """
        text = extract_text(content)
        executed_results, self._script_results = self._script_results, []
        results = []
        cell_id = _CELL_ID.match(text)
        if cell_id:
            self._scripts_by_cell[cell_id[1]] = script
        for result in executed_results:
            if shown_text := find_shown_text(result.text, text):
                results.append(result._replace(text=shown_text))
            elif cell_id:
                self._script_results.append(result)
        calls = find_shell_calls(script)
        if calls is None:
            return [ExactResult(*result) for result in results]
        if executed_results or cell_id:
            return results
        return _pair_printed_outputs([call for call in calls if call.is_printed], content)


def _pair_printed_outputs(calls: list[ShellCall], content: Any) -> list[ShellResult]:
    """Return the results of `calls` if `content` has one text for each. Older transcripts record no executions."""
    blocks = [content] if isinstance(content, str) else [block.get("text", "") for block in content]
    header = _HEADER.match(blocks[0]) if blocks else None
    if not header:
        return []
    texts = list(filter(None, [blocks[0][header.end() :], *blocks[1:]]))
    if len(texts) != len(calls):
        return []
    results = []
    for call, text in zip(calls, texts, strict=True):
        reply = {"output": text}
        if call.is_json_encoded:
            with suppress(ValueError):  # Codex has cut the text
                reply = json.loads(text)
        if call.tool_name == "exec_command" and "output" in reply:
            result = _build_result(call.arguments["cmd"], reply["output"], reply.get("exit_code"))
            results.append(ExactResult(*result) if "session_id" in reply else result)
    return results


def _build_result(command: str, output: object, exit_code: Any) -> ShellResult:
    if exit_code is not None:
        exit_code = int(exit_code)
    return ShellResult(command, str(output), exit_code)


def _parse_command(command: Any) -> str:
    """Return the command line for `command`, which is a string or an argument list that usually runs a shell."""
    if isinstance(command, str):
        return command
    if len(command) == 3 and command[1] in ("-c", "-lc"):
        return str(command[2])
    return shlex.join(command)


def _parse_codex_usage(usage_record: Any) -> Usage:
    """Return the usage in `usage_record`. Uncached input enters the cache, so it is priced as a cache write."""
    cached_tokens = get_token_count(usage_record, "cached_input_tokens")
    return Usage(
        input_tokens=0,
        cache_write_tokens=max(get_token_count(usage_record, "input_tokens") - cached_tokens, 0),
        cache_read_tokens=cached_tokens,
        output_tokens=get_token_count(usage_record, "output_tokens"),
    )
