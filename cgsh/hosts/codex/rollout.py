"""Reads a thread's rollout, the transcript that Codex appends to, while the thread runs."""

import json
import mmap
import os
import re
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_DEFAULT_LIMIT_TOKENS = 10_000
_MAX_SEARCHED_EXECUTIONS = 100
_RECORD_HEAD_BYTES = 500  # a record's type is within this prefix, and so is the first line of a tool's output
_RECORD_TYPE = re.compile(rb'"response_item","payload":\{"type":"(custom_tool|function)_call(_output)?"')
_CALL_ID = re.compile(rb'"call_id":"([^"]*)"(,"name":"exec")?')
_SCRIPT_STATUS = re.compile(rb'"Script (?:completed|failed|terminated|running with cell ID (\w+))\\nWall time')
_HISTORY_LIMIT = re.compile(rb'"fallback_token_limit_override":(\d+)')


def find_rollout(config_dir: str, thread_id: str) -> str | None:
    """Return the path of the newest rollout of `thread_id`, in sessions/YEAR/MONTH/DAY under `config_dir`."""
    paths = _iterate_newest_first(os.path.join(config_dir, "sessions"), depth=3)
    return next((path for path in paths if thread_id in os.path.basename(path) and path.endswith(".jsonl")), None)


def _iterate_newest_first(directory: str, depth: int) -> Iterator[str]:
    try:
        paths = [f"{directory}/{name}" for name in sorted(os.listdir(directory), reverse=True)]
    except OSError:
        return
    for path in paths:
        if depth:
            yield from _iterate_newest_first(path, depth - 1)
        else:
            yield path


def find_execution(path: str, call_id: str) -> dict[str, Any] | None:
    """Return the `CommandExecution` record of `call_id` in the rollout at `path`, or None if it is not written yet."""
    with _map_file(path) as content:
        offset = content.rfind(f'"type":"CommandExecution","id":{json.dumps(call_id)}'.encode())
        if offset < 0 or content.find(b"\n", offset) < 0:
            return None
        content.seek(content.rfind(b"\n", 0, offset) + 1)
        execution: dict[str, Any] = json.loads(content.readline())["payload"]["item"]
    return execution


def was_previous_run_long(path: str, call_id: str, command: str) -> bool:
    """Return whether the rollout at `path` has a recent run of `command` before `call_id`, and the latest was long."""
    from cgsh.engine.render import ends_in_footer
    from cgsh.engine.size import is_short

    with _map_file(path) as content:
        end = content.rfind(b"\n")
        for _ in range(_MAX_SEARCHED_EXECUTIONS):
            offset = content.rfind(b'"type":"CommandExecution"', 0, max(end, 0))
            if offset < 0:
                break
            end = content.rfind(b"\n", 0, offset) + 1
            content.seek(end)
            execution = json.loads(content.readline())["payload"].get("item", {})
            if execution.get("id") != call_id and execution.get("command", [])[-1:] == [command]:
                output = execution.get("aggregated_output", "").encode(errors="replace")
                return ends_in_footer(output) or not is_short(output)
    return False


def records_executions(path: str) -> bool:
    """Return whether the rollout at `path` gets `CommandExecution` records. In the legacy history mode it does not."""
    with _map_file(path) as content:
        return b'"history_mode":"paginated"' in content.readline()


def _map_file(path: str) -> mmap.mmap:
    with open(path, "rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


class Script:
    """A code-mode script. `is_aborted` is true if Codex answered its call without telling whether it still runs."""

    def __init__(self, record: Any, is_aborted: bool) -> None:
        self.call_id: str = record["payload"]["call_id"]
        self.source: str = record["payload"]["input"]
        self.timestamp: str = record["timestamp"]  # no later than the script's start
        self.is_aborted = is_aborted


class Rollout:
    """The tool calls that have not ended, as of the last `refresh`. Only the records of those calls are decoded."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._scanned_size = 0
        self._function_offsets: dict[str, int] = {}  # of each unanswered function call, by call id
        self._script_offsets: dict[str, int] = {}  # of each script that is not known to have ended, by call id
        self._aborted_ids: set[str] = set()  # of the scripts that Codex answered without their status
        self._call_ids_by_cell: dict[str, str] = {}  # of the scripts that have yielded
        self._answer_offsets: dict[str, int] = {}  # of the last answer to each script that has ended, by call id
        self.limit_tokens = _DEFAULT_LIMIT_TOKENS  # the most that Codex keeps of one tool result

    def refresh(self, end_time: float | None = None) -> bool:
        """Scan the records that were appended since the last call, and return whether there were any.

        Stop at the first record that is later than `end_time`, a `time.time` value.
        """
        previous_size, last_prefix = self._scanned_size, b"\xff"
        if end_time is not None:
            seconds = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(end_time))
            last_prefix = f'{{"timestamp":"{seconds}.{int(end_time % 1 * 1000):03}Z'.encode()
        with _map_file(self._path) as content:
            while (end := content.find(b"\n", start := self._scanned_size)) >= 0:
                if content[start : start + len(last_prefix)] > last_prefix:
                    break
                self._scan_record(content, start, end)
                self._scanned_size = end + 1
        return self._scanned_size > previous_size

    def read_function_call(self, call_id: str) -> tuple[str, Any] | None:
        """Return the name and the arguments of the unanswered function call `call_id`, if there is one."""
        if call_id not in self._function_offsets:
            return None
        payload = self._read_record(self._function_offsets[call_id])["payload"]
        return payload["name"], json.loads(payload["arguments"])

    def read_scripts(self) -> Iterator[Script]:
        """Yield each script that may be running."""
        for call_id, offset in self._script_offsets.items():
            yield Script(self._read_record(offset), call_id in self._aborted_ids)

    def read_script_answer(self, call_id: str) -> str:
        """Return the text with which the script of `call_id` ended, or "" if it has not ended."""
        if call_id not in self._answer_offsets:
            return ""
        content = self._read_record(self._answer_offsets[call_id])["payload"]["output"]
        if isinstance(content, str):
            return content
        return "\n".join(block.get("text", "") for block in content)

    def _read_record(self, offset: int) -> Any:
        with open(self._path, "rb") as file:
            file.seek(offset)
            return json.loads(file.readline())

    def _scan_record(self, content: mmap.mmap, start: int, end: int) -> None:
        record_type = _RECORD_TYPE.search(content, start, min(start + _RECORD_HEAD_BYTES, end))
        if not record_type or not (id_match := _CALL_ID.search(content, start, end)):
            return
        call_id = id_match[1].decode()
        if record_type[2]:
            status = _SCRIPT_STATUS.search(content, id_match.end(), min(id_match.end() + _RECORD_HEAD_BYTES, end))
            self._record_answer(call_id, status, start)
            if limit := _HISTORY_LIMIT.search(content, max(end - _RECORD_HEAD_BYTES, start), end):
                self.limit_tokens = int(limit[1]) * 5 // 6  # the recorded limit has an allowance of 20%
        elif record_type[1] == b"function":
            self._function_offsets[call_id] = start
        elif id_match[2] or self._read_record(start)["payload"]["name"] == "exec":
            self._script_offsets[call_id] = start

    def _record_answer(self, call_id: str, status: re.Match[bytes] | None, offset: int) -> None:
        """Record the answer to `call_id` at `offset`. `status` is the script status that it starts with, if any."""
        if call_id not in self._script_offsets:
            function_call = status and not status[1] and self.read_function_call(call_id)
            if function_call and function_call[0] == "wait":
                self._end_script(self._call_ids_by_cell.pop(str(function_call[1]["cell_id"]), ""), offset)
            self._function_offsets.pop(call_id, None)
        elif not status:
            self._aborted_ids.add(call_id)
        elif status[1]:
            self._call_ids_by_cell[status[1].decode()] = call_id
        else:
            self._end_script(call_id, offset)

    def _end_script(self, call_id: str, answer_offset: int) -> None:
        self._script_offsets.pop(call_id, None)
        self._answer_offsets[call_id] = answer_offset
