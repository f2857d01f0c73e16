"""Check 1 for diffs: recomputes the line numbers in each rewritten `@@` header."""

from cgsh.engine.line import SHOWN
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.verifier.evidence import Evidence, join_sources
from cgsh.engine.verifier.tokens import format_token, remove_cut_tokens, remove_supported_tokens, split_tokens
from cgsh.engine.verifier.violation import WORDING, Violation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from cgsh.engine.line import Line

    type Range = tuple[int, int]  # the number of the first line of one side of a hunk, and the count of its lines

_HEADER = r"@@ -(\d{1,12})(?:,(\d{1,12}))? \+(\d{1,12})(?:,(\d{1,12}))? @@(.*)"
_PREFIXES_BY_SIDE = (" -", " +")


def check_hunk_headers(evidence: Evidence) -> Iterator[Violation]:
    headers = {line for line in evidence.rewritten_lines if "@@ -" in line.text and line.text.startswith("@@ -")}
    headers = {line for line in headers if line not in evidence.rows and not evidence.is_exempt(line)}
    if not headers:
        return
    for hunk in evidence.plan.hunks:
        if not headers.isdisjoint(hunk.lines):
            yield from _check_hunk(hunk.lines, headers)
            headers.difference_update(hunk.lines)
    for line in sorted(headers, key=lambda line: line.number):
        if line.text not in line.source:
            yield Violation(WORDING, line, "a hunk header was written outside a hunk")


def _check_hunk(lines: list[Line], headers: set[Line]) -> Iterator[Violation]:
    """Check each of `headers` that is among `lines`, which are one hunk of the original."""
    original_ranges, _ = _parse_header(lines[0].source)
    prefixes = _get_prefixes(lines)
    is_content = [line.state in SHOWN and line not in headers for line in lines]
    starts, position = [start for start, _ in original_ranges], 1
    known_tokens: set[bytes] = set(split_tokens(lines[0].source))
    for index in [index for index, line in enumerate(lines) if line in headers]:
        header, start = lines[index], index + 1
        ranges, title = _parse_header(header.text)
        while start < len(lines) and not is_content[start] and lines[start] not in headers:
            start += 1
        stop = start
        while stop < len(lines) and is_content[stop]:
            stop += 1
        expected_ranges = []
        for side, (original_start, original_count) in enumerate(original_ranges):
            starts[side] += _count_side(prefixes[position:start], side)
            count = _count_side(prefixes[start:stop], side)
            if stop == len(lines):  # the original hunk may be truncated
                count = original_start + original_count - starts[side]
            expected_ranges.append((starts[side], count))
        if (ranges != expected_ranges and ranges != original_ranges) or not ranges:
            yield Violation(WORDING, header, "the line numbers in the hunk header are wrong")
        if tokens := set(split_tokens(title)) - known_tokens:
            source = join_sources(lines[:stop])
            if tokens := remove_cut_tokens(remove_supported_tokens(tokens, source), title, source):
                yield Violation(WORDING, header, f"{format_token(tokens)} is not in the hunk")
            known_tokens.update(split_tokens(title))
        position = start


def _parse_header(text: str) -> tuple[list[Range], str]:
    """Return the old and the new range of the header `text`, and its title. An empty range starts at the next line."""
    match = compile_builtin_pattern(_HEADER).match(text)
    if not match:
        return [], ""
    ranges = [(int(match[group]), int(match[group + 1] or 1)) for group in (1, 3)]
    return [(start + (count == 0), count) for start, count in ranges], match[5]


def _get_prefixes(lines: list[Line]) -> str:
    """Return the first character of each of `lines`, or a backslash if the line continues one that ends in a CR."""
    prefixes = [line.source[:1] or " " for line in lines]
    for index in [index for index, line in enumerate(lines[:-1], 1) if line.end == "\r"]:
        prefixes[index] = "\\"
    return "".join(prefixes)


def _count_side(prefixes: str, side: int) -> int:
    return sum(map(prefixes.count, _PREFIXES_BY_SIDE[side]))
