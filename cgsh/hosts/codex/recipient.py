"""Determines who receives a call's output: the model, or a script that may depend on the exact bytes."""

import json
import os
import re

from cgsh.engine.call import MIN_BUDGET, UTF8_BYTES, Budget
from cgsh.hosts.codex.rollout import Rollout, Script
from cgsh.transcripts.codex_format import SCRIPT_CALL_ID_PREFIX
from cgsh.transcripts.codex_values import ShellCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_PRAGMA = "// @exec:"
_BYTES_PER_TOKEN = 4
_DEFAULT_TOKENS = 10_000
_DEFAULT_YIELD_MS, _MIN_YIELD_MS, _MAX_YIELD_MS = 10_000, 250, 30_000
_MIN_POLL_MS, _MAX_POLL_MS = 5000, 300_000
_HELD_FRACTION = 0.9  # of the time until a call yields
_LABEL_BYTES = 200  # for what a script prints beside one output
_MAX_SHARE_COUNT = 4


class Recipient:
    """A call whose output only the model reads: the call that starts a command, or one that polls it."""

    def __init__(self, call: ShellCall, start_time: float, limit_tokens: int, printed_call_count: int = 0) -> None:
        """`limit_tokens` bounds the whole tool result, which the `printed_call_count` outputs of a script share."""
        arguments = call.arguments
        self.command: str = arguments.get("cmd", "")
        self.deadline = start_time + _HELD_FRACTION * _get_wait_ms(call) / 1000  # for output to be part of the result
        self.sole_script_id = ""  # the call id of the script, if that makes no other shell call
        self._is_json_encoded = call.is_json_encoded
        self._total_bytes = limit_tokens * _BYTES_PER_TOKEN - printed_call_count * _LABEL_BYTES
        self._share_count = min(max(printed_call_count, 1), _MAX_SHARE_COUNT)
        self._requested_tokens: int | None = arguments.get("max_output_tokens")

    def get_budget(self, output: bytes) -> Budget | None:
        """Return the limit above which Codex would cut `output`, or None if it leaves no room for a result.

        An output that alone exceeds a script's limit is truncated to its share, which leaves room for the others.
        """
        limit = target = self._total_bytes
        if self._is_json_encoded:
            sample = output[:limit]
            encoded_size = len(json.dumps(sample.decode(errors="replace"), ensure_ascii=False).encode())
            limit = limit * len(sample) // encoded_size
            target = limit * 19 // 20  # the lines that stay may need more escapes than the average
        target //= self._share_count
        if self._requested_tokens is not None:
            limit = min(limit, self._requested_tokens * _BYTES_PER_TOKEN)
            target = min(target, limit)
        if target < MIN_BUDGET:
            return None
        return Budget(limit, target, unit=UTF8_BYTES)


def find_recipient(rollout: Rollout, call_id: str, shell_script: str, start_time: float) -> Recipient | None:
    """Return the recipient of the call `call_id`, whose shell runs `shell_script`, or None to keep the exact bytes."""
    if call_id.startswith(SCRIPT_CALL_ID_PREFIX):
        return _find_script_recipient(rollout, lambda call: _is_run_by(call, shell_script), lambda _: start_time)
    name, arguments = rollout.read_function_call(call_id) or ("", {})
    call = ShellCall(name, arguments, is_printed=True)
    if not _is_run_by(call, shell_script) or not _is_filterable(call):
        return None
    return Recipient(call, start_time, min(rollout.limit_tokens, arguments.get("max_output_tokens") or _DEFAULT_TOKENS))


def find_poll_recipient(rollout: Rollout, script_id: str) -> Recipient | None:
    """Return the recipient that polls the one command that the script `script_id` started, or None.

    A command cannot know its session id. But the model can have read it only in the answer to that script.
    """
    from datetime import datetime

    answer = rollout.read_script_answer(script_id)

    def is_own_poll(call: ShellCall) -> bool:
        session_id = call.arguments.get("session_id")
        return isinstance(session_id, int) and bool(re.search(rf"(?<![\w.]){session_id}\b", answer))

    return _find_script_recipient(
        rollout, is_own_poll, lambda script: datetime.fromisoformat(script.timestamp).timestamp()
    )


def _find_script_recipient(
    rollout: Rollout, is_own_call: Callable[[ShellCall], bool], get_start_time: Callable[[Script], float]
) -> Recipient | None:
    """Return the recipient if every script that may be running is print-only, and one has a call for this command.

    Nothing links a call's id to its script, so any running script may be the caller.
    """
    from cgsh.transcripts.codex_scripts import find_shell_calls

    recipients = []
    for script in rollout.read_scripts():
        calls = find_shell_calls(script.source)
        if calls is None:
            return None
        if script.is_aborted:
            continue
        limit_tokens = min(rollout.limit_tokens, _parse_pragma_tokens(script.source))
        printed_call_count = sum(call.is_printed for call in calls)
        for call in filter(is_own_call, calls):
            if not _is_filterable(call):
                return None
            recipients.append(Recipient(call, get_start_time(script), limit_tokens, printed_call_count))
            if len(calls) == 1:
                recipients[-1].sole_script_id = script.call_id
    return min(recipients, key=lambda recipient: recipient.deadline, default=None)


def _get_wait_ms(call: ShellCall) -> int:
    """Return how long Codex waits for the command of `call` to end, before it yields or kills the command."""
    arguments: dict[str, int] = call.arguments
    if call.tool_name == "write_stdin":
        return min(max(arguments.get("yield_time_ms", 0), _MIN_POLL_MS), _MAX_POLL_MS)
    yield_ms = min(max(arguments.get("yield_time_ms", _DEFAULT_YIELD_MS), _MIN_YIELD_MS), _MAX_YIELD_MS)
    return min(yield_ms, arguments.get("timeout_ms") or yield_ms)


def _parse_pragma_tokens(source: str) -> int:
    """Return the token limit that the script `source` sets for its whole output, or Codex's default."""
    first_line = source.lstrip().partition("\n")[0]
    if not first_line.startswith(_PRAGMA):
        return _DEFAULT_TOKENS
    return int(json.loads(first_line.removeprefix(_PRAGMA)).get("max_output_tokens", _DEFAULT_TOKENS))


def _is_run_by(call: ShellCall, shell_script: str) -> bool:
    """Return whether `shell_script` is the command of `call`, or the wrapper that ends in `exec SHELL -c COMMAND`."""
    command = call.arguments.get("cmd")
    if call.tool_name != "exec_command" or not isinstance(command, str):
        return False
    quoted_command = command.replace("'", """'"'"'""")
    is_wrapper = shell_script.startswith("__CODEX_SNAPSHOT")
    return shell_script == command or (is_wrapper and shell_script.endswith(f"' -c '{quoted_command}'"))


def _is_filterable(call: ShellCall) -> bool:
    """Return whether `call` prints the output of a bash or a zsh, with no terminal and no input."""
    arguments = call.arguments
    shell_name = os.path.basename(arguments.get("shell") or "bash")
    return call.is_printed and not arguments.get("tty") and not arguments.get("chars") and shell_name in ("bash", "zsh")
