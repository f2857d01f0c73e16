"""The checks that every result must pass. No filter or setting can disable them.

Each `check_` function returns a verdict, the reason why the original must be printed, or None if the check passes.
"""

from cgsh.engine.line import EXACT, Line
from cgsh.engine.plan import Plan
from cgsh.engine.render import ends_in_footer
from cgsh.engine.size import is_short
from cgsh.shell.command import Command

MIN_FRACTION_SAVED = 0.1
MIN_CHARACTERS_SAVED = 200

SHORT = "short"
RAW = "switched off"
ASKED_FOR = "asked for"
BINARY = "binary"
FILTERED_BEFORE = "filtered already"
UNRECOVERABLE = "could not be stored"
SMALL_SAVING = "too little to save"
DAMAGED_HUNK = "a hunk was damaged"
DAMAGED_READ = "a file read was changed"

_BINARY_PROBE_BYTES = 8000  # git searches the same prefix for a NUL
_LINES_PER_STRAY_NUL = 10
_NON_TEXT_BYTES = bytes((*range(1, 7), *range(14, 27), *range(28, 32), 0x7F, 0xFE, 0xFF))


def check_input(command: Command, output_prefix: bytes, is_whole: bool) -> str | None:
    """Check that the output of `command` may be filtered. `is_whole` is true if `output_prefix` is all of it."""
    if command.is_raw:
        return RAW
    if command.is_requested_text:
        return ASKED_FOR
    if is_whole and is_short(output_prefix):
        return SHORT
    if is_whole and ends_in_footer(output_prefix):
        return FILTERED_BEFORE
    if _is_binary(output_prefix[:_BINARY_PROBE_BYTES]):
        return BINARY
    return None


def check_plan(plan: Plan) -> str | None:
    """Check that `plan` damages no hunk and changes no file read."""
    if not all(_is_hunk_intact(hunk.changed_lines) for hunk in plan.hunks):
        return DAMAGED_HUNK
    if not all(map(_is_line_exact, plan.exact_lines)):
        return DAMAGED_READ
    return None


def check_text(text: str, original_length: int, hints: list[str]) -> str | None:
    """Check that one of `hints` can recover the original, and that `text` saves enough of `original_length`."""
    if not hints:
        return UNRECOVERABLE
    if len(text) > get_max_result_length(original_length):
        return SMALL_SAVING
    return None


def get_max_result_length(original_length: int) -> int:
    """Return the length of the longest result that saves enough of `original_length` characters."""
    return min(int(original_length * (1 - MIN_FRACTION_SAVED)), original_length - MIN_CHARACTERS_SAVED)


def _is_binary(data: bytes) -> bool:
    """Return whether `data` has many NULs, or a NUL and other control codes. A stray NUL in a test name is text."""
    nul_count = data.count(0)
    if not nul_count:
        return False
    return nul_count * _LINES_PER_STRAY_NUL > data.count(b"\n") or data.translate(None, _NON_TEXT_BYTES) != data


def _is_hunk_intact(changed_lines: list[Line]) -> bool:
    """Return whether a hunk's `changed_lines` are either all shown verbatim or all hidden."""
    if all(line.is_shown and line.text == line.source for line in changed_lines):
        return True
    return not any(line.is_shown for line in changed_lines)


def _is_line_exact(line: Line) -> bool:
    return line.state == EXACT and line.text == line.source and not (line.note or line.headers)
