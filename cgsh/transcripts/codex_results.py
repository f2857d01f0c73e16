"""The shell results in a Codex transcript, by the way in which cgsh could have replaced them."""

import json
from bisect import bisect_left

from cgsh.transcripts.codex_format import MAX_REPLACEMENT_BYTES, format_result_header
from cgsh.transcripts.events import ShellResult

_MIN_MATCH_LENGTH = 100


class HookResult(ShellResult):
    """A result that only the hook could replace, such as the last poll of a direct call."""

    def accepts_replacement(self, replacement: bytes) -> bool:
        """Return whether Codex would show `replacement` instead of this result."""
        return len(format_result_header(self.exit_code or 0)) + len(replacement) <= MAX_REPLACEMENT_BYTES


class ExactResult(HookResult):
    """A result that stays unchanged: its command was still running, or its script is not print-only."""

    def accepts_replacement(self, replacement: bytes) -> bool:
        return False


def find_shown_text(output: str, script_text: str) -> str:
    """Return the lines of a command's `output` that appear in `script_text`, which is what a script printed.

    Codex cuts the middle out of a long text, and a poll shows only the end of an output.
    """
    line_endings = {output.strip(): "\n", json.dumps(output.strip(), ensure_ascii=False)[1:-1]: "\\n"}
    if any(encoded_output in script_text for encoded_output in line_endings):
        return output
    head_count = tail_count = 0
    for encoded_output, line_ending in line_endings.items():
        head = _find_longest_prefix(encoded_output, script_text)
        tail = _find_longest_prefix(encoded_output[::-1], script_text[::-1])[::-1]
        head_count, tail_count = max(head_count, head.count(line_ending)), max(tail_count, tail.count(line_ending))
    lines = output.strip().split("\n")
    return "".join(f"{line}\n" for line in lines[:head_count] + lines[max(len(lines) - tail_count, head_count) :])


def _find_longest_prefix(output: str, text: str) -> str:
    """Return the longest start of `output` that occurs in `text`, or "" if that is so short that it may be chance."""
    length = bisect_left(range(1, len(output) + 1), True, key=lambda length: output[:length] not in text)
    if length < _MIN_MATCH_LENGTH:
        return ""
    return output[:length]
