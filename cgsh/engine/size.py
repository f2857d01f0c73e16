"""Classifies an output as short or huge. `cg-run` does so on every call, so this module imports nothing."""

VERBATIM_LINES = 50
HUGE_BYTES = 8 * 1024 * 1024
HUGE_LINES = 250_000  # a plan costs about 300 bytes and 10 microseconds per line, however short the line

_PROBE_BYTES = 16 * 1024  # most long outputs have 50 lines within this prefix


def count_line_ends(data: bytes) -> int:
    """Return the number of line terminators in `data`. LF, CRLF and a lone CR each count once."""
    line_feed_count = data.count(b"\n")
    if b"\r" not in data:
        return line_feed_count
    return line_feed_count + data.count(b"\r") - data.count(b"\r\n")


def count_lines(data: bytes) -> int:
    """Return the number of lines in `data`, including an unterminated last line."""
    return count_line_ends(data) + (data[-1:] not in (b"", b"\n", b"\r"))


def is_short(output: bytes) -> bool:
    """Return whether `output` is short enough to be always shown verbatim."""
    if len(output) > HUGE_BYTES:
        return False
    return count_lines(output[:_PROBE_BYTES]) < VERBATIM_LINES and count_lines(output) < VERBATIM_LINES
