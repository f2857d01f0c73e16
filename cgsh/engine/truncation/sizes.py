"""Estimates the size of rendered text, and names what truncation hides."""

from cgsh.engine.plan import Plan
from cgsh.engine.render import render_plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from cgsh.engine.items import Row
    from cgsh.engine.line import Line

OVER_BUDGET = "over the size limit"  # part of every label and remark for text that truncation hides
MARKER_SIZE = 48  # characters; about the length of a marker with that label


def estimate_size(rows: Iterable[Line | Row]) -> int:
    """Return the approximate number of characters in `rows` when rendered consecutively."""
    size = 0
    headers: tuple[str, ...] = ()
    for row in rows:
        size += len(row.text) + 1
        if row.note:
            size += len(row.note) + 3
        if row.headers != headers:
            size += sum(len(header) + 1 for header in row.headers if header not in headers)
            headers = row.headers
    return size


def measure_footer(hints: list[str]) -> int:
    """Return the length of a footer that contains only `hints`."""
    return len(render_plan(Plan([]), hints))


def format_gap_label(paths: list[str]) -> str:
    """Return the label for truncated lines that include changes to `paths`."""
    distinct_paths = list(dict.fromkeys(paths))
    if not distinct_paths:
        return OVER_BUDGET
    if len(distinct_paths) > 1:
        return f"{OVER_BUDGET}, with changes to {len(distinct_paths)} files"
    return f"{OVER_BUDGET}, with changes to {distinct_paths[0] or 'a file'}"
