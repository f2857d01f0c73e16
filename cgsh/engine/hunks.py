"""Finds the hunks of unified diffs in any output. A line's diff prefix is its first character."""

from cgsh.engine.line import OPEN, Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

CONTEXT = " "
CONTINUATION = "\\"  # continues the previous line: `\ No newline at end of file`, or the text after a lone CR in a file

HUNK_HEADER = (
    r"@@(?P<merge>@+ -\S+)? -(?P<old_start>\d{1,12})(?:,(?P<old_count>\d{1,12}))?"
    r" \+(?P<new_start>\d{1,12})(?:,(?P<new_count>\d{1,12}))? @@+(?P<title>.*)"
)
_DIFF_PREFIXES = " +-\\"
_CLOSED = "x"  # replaces the diff prefix of a line that is not open


class Hunk:
    """The hunk whose header is `lines[start]`, with the header's regular expression `match`.

    `following_prefixes` has the diff prefix of each line after the header, up to the first line that has none.
    """

    def __init__(self, path: str, lines: list[Line], start: int, match: re.Match[str], following_prefixes: str) -> None:
        self.path, self.header, self.title = path, lines[start], match["title"]
        self.old_start, self.new_start = int(match["old_start"]), int(match["new_start"])
        self.is_merge = bool(match["merge"])
        old_count, new_count = int(match["old_count"] or 1), int(match["new_count"] or 1)
        self.diff_prefixes = following_prefixes  # one character for each line of `body`
        if not self.is_merge:
            self.diff_prefixes = _limit_to_counts(following_prefixes, old_count, new_count)
        self.lines = lines[start : start + 1 + len(self.diff_prefixes)]
        self.body = self.lines[1:]
        # Lines that the header counts and the body lacks, as when `head` truncated the diff.
        self.missing_old_count = old_count - count_old_lines(self.diff_prefixes)
        self.missing_new_count = new_count - count_new_lines(self.diff_prefixes)

    @property
    def changed_lines(self) -> list[Line]:
        return [line for line, prefix in zip(self.body, self.diff_prefixes, strict=True) if prefix != CONTEXT]


def count_old_lines(diff_prefixes: str) -> int:
    return diff_prefixes.count(CONTEXT) + diff_prefixes.count("-")


def count_new_lines(diff_prefixes: str) -> int:
    return diff_prefixes.count(CONTEXT) + diff_prefixes.count("+")


def find_hunks(lines: list[Line]) -> list[Hunk]:
    """Return the hunks that consist of open `lines`."""
    starts = [index for index, line in enumerate(lines) if "@@ -" in line.text and line.state == OPEN]
    if not starts:
        return []
    diff_prefixes = _get_diff_prefixes(lines)
    match_header = compile_builtin_pattern(HUNK_HEADER).match
    match_body = compile_builtin_pattern(r"[ +\\-]*").match
    hunks: list[Hunk] = []
    path, previous_end = "", 0
    for start in starts:
        if start < previous_end:
            continue
        header_match = match_header(lines[start].text)
        if header_match and (body_match := match_body(diff_prefixes, start + 1)):
            path = _find_path(lines[previous_end:start]) or path
            hunks.append(Hunk(path, lines, start, header_match, body_match[0]))
            previous_end = start + len(hunks[-1].lines)
    return hunks


def _get_diff_prefixes(lines: list[Line]) -> str:
    """Return one character for each of `lines`. An empty line counts as context."""
    prefixes = [(line.source[:1] or CONTEXT) if line.state == OPEN else _CLOSED for line in lines]
    for index in [index for index, line in enumerate(lines) if line.end == "\r"]:
        if prefixes[index] in _DIFF_PREFIXES and index + 1 < len(lines) and prefixes[index + 1] != _CLOSED:
            prefixes[index + 1] = CONTINUATION
    return "".join(prefixes)


def _limit_to_counts(diff_prefixes: str, old_count: int, new_count: int) -> str:
    """Return the start of `diff_prefixes` that covers `old_count` old lines and `new_count` new lines."""
    if (count_old_lines(diff_prefixes), count_new_lines(diff_prefixes)) != (old_count, new_count):
        for index, prefix in enumerate(diff_prefixes):
            if old_count <= 0 and new_count <= 0 and prefix != CONTINUATION:
                return diff_prefixes[:index]
            old_count -= prefix in " -"
            new_count -= prefix in " +"
    return diff_prefixes


def _find_path(lines: list[Line]) -> str:
    """Return the path in the last file header among `lines`, or "" if there is none."""
    for line in reversed(lines):
        if line.text.startswith(("--- ", "+++ ")):
            path = line.text[4:].partition("\t")[0]
            if path != "/dev/null":
                return path.removeprefix("a/" if line.text[0] == "-" else "b/")
    return ""
