"""Reads a Claude Code transcript, which has a JSON object on each line, as a stream of events in bounded memory."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from cgsh.engine.size import HUGE_BYTES
from cgsh.transcripts.events import Event, OtherText, ShellResult, ToolCall, Usage

_MAX_PENDING_CALLS = 200
_IDS_PER_GENERATION = 250_000
_USAGE_KEYS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def get_token_count(usage_record: Any, key: str) -> int:
    """Return `usage_record[key]`, clamped to a plausible range. A missing count is 0."""
    return min(max(int(usage_record.get(key) or 0), 0), 10**9)


def extract_text(content: Any) -> str:
    """Return the text of a message's `content`, which is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    return "".join(block.get("text", "") for block in content)


class TranscriptReader:
    """Reads any number of transcripts, and counts a shell result or usage record that they repeat only once."""

    def __init__(self) -> None:
        self.malformed_line_count = self.oversized_line_count = 0
        self._pending_commands: dict[str, str] = {}  # by the id of the tool call
        self._seen_ids: set[int] = set()
        self._older_seen_ids: set[int] = set()
        self._last_message_id = ""
        self._last_usage = Usage(0, 0, 0, 0)

    def read_events(self, file: BinaryIO, on_progress: Callable[[int], object]) -> Iterator[Event]:
        """Yield the events in `file`, and call `on_progress` with the byte count of each read."""
        while line := file.readline(HUGE_BYTES):
            on_progress(len(line))
            if len(line) == HUGE_BYTES:  # usually an image
                self.oversized_line_count += 1
                while line and not line.endswith(b"\n"):
                    line = file.readline(HUGE_BYTES)
                    on_progress(len(line))
            elif not line.isspace():
                try:
                    events = list(self._parse_record(json.loads(line)))
                except ValueError, TypeError, KeyError, AttributeError, RecursionError, OverflowError:
                    self.malformed_line_count += 1
                else:
                    yield from events

    def _parse_record(self, record: Any) -> Iterator[Event]:
        if record.get("type") not in ("user", "assistant"):
            return
        message = record["message"]
        if message.get("usage"):
            yield from self._parse_usage(message.get("id"), message["usage"])
        content = message["content"]
        if isinstance(content, str):
            yield OtherText(content)
            return
        for block in content:
            if block["type"] == "tool_use":
                yield self._parse_tool_call(block)
            elif block["type"] == "tool_result":
                yield self._parse_tool_result(block)
            else:
                yield OtherText(str(block.get("text", "")))

    def _parse_usage(self, message_id: str | None, usage_record: Any) -> Iterator[Usage]:
        """Yield the part of `usage_record` that is not counted yet.

        Each block of a reply has its own line, with the reply's cumulative usage.
        """
        usage = Usage(*(get_token_count(usage_record, key) for key in _USAGE_KEYS))
        if message_id == self._last_message_id:
            count_pairs = zip(usage, self._last_usage, strict=True)
            yield Usage(*(max(current - previous, 0) for current, previous in count_pairs))
            self._last_usage = max(usage, self._last_usage)
        elif message_id is None or self._register_id(message_id):
            self._last_message_id, self._last_usage = message_id or "", usage
            yield usage

    def _parse_tool_call(self, block: Any) -> Event:
        arguments = block["input"]
        if block["name"] == "Bash" and isinstance(arguments.get("command"), str):
            if len(self._pending_commands) >= _MAX_PENDING_CALLS:
                del self._pending_commands[next(iter(self._pending_commands))]
            self._pending_commands[block["id"]] = arguments["command"]
        return ToolCall("\n".join(map(str, arguments.values())))

    def _parse_tool_result(self, block: Any) -> Event:
        command = self._pending_commands.pop(block["tool_use_id"], None)
        text = extract_text(block.get("content", ""))
        if command is None or not self._register_id(block["tool_use_id"]):
            return OtherText(text)
        if not block.get("is_error"):
            return ShellResult(command, text, 0)
        if exit_line := re.match(r"Exit code (\d{1,3})\n?", text):
            return ShellResult(command, text[exit_line.end() :], int(exit_line[1]))
        return OtherText(text)

    def _register_id(self, identifier: str) -> bool:
        """Remember `identifier`, and return whether it is new. A resumed or forked session repeats its history."""
        key = hash(identifier)
        if key in self._seen_ids or key in self._older_seen_ids:
            return False
        if len(self._seen_ids) >= _IDS_PER_GENERATION:
            self._seen_ids, self._older_seen_ids = set(), self._seen_ids
        self._seen_ids.add(key)
        return True
