"""Computes where the headings that rules add are opened and closed.

A heading covers only its own lines. The next heading of the same kind closes it, and so does a line that dedents out
of the covered lines. In every other case an end marker closes it:

    src/cart.py
    12:total = 0
    40:total += price
    [end of src/cart.py]
    7:total = None
"""

from cgsh.engine.line import Heading, Line, get_indent

_MAX_NAME_LENGTH = 60


def build_heading_rows(lines: list[Line]) -> dict[Line, str]:
    """Return the headings and end markers to print before each line. `lines` are the shown lines in display order."""
    rows: dict[Line, str] = {}
    open_headings: list[Heading] = []
    start_indexes: list[int] = []  # the index in `lines` at which each of `open_headings` was opened
    for index in _find_heading_changes(lines):
        headings = [heading for heading in lines[index].headers if heading]
        depth = 0  # how many of `open_headings` stay open
        while depth < min(len(open_headings), len(headings)) and open_headings[depth] == headings[depth]:
            depth += 1
        new_headings = headings[depth:]
        texts = list(map(str, new_headings))
        if depth < len(open_headings):
            closed_heading = open_headings[depth]
            next_row = _find_next_row(lines, index, closed_heading, new_headings)
            if next_row and not _is_outside_heading(next_row, closed_heading, lines[start_indexes[depth] : index]):
                texts.insert(0, _format_end_marker(closed_heading))
        open_headings = headings
        start_indexes[depth:] = [index] * len(new_headings)
        if texts:
            rows[lines[index]] = "\n".join(texts) + "\n"
    return rows


def _find_heading_changes(lines: list[Line]) -> list[int]:
    """Return the index of each line whose headings differ from those of the previous line."""
    headers = [line.headers for line in lines]
    pairs = zip(headers, [(), *headers], strict=False)
    return [index for index, (current, previous) in enumerate(pairs) if current != previous]


def _find_next_row(lines: list[Line], start: int, closed_heading: Heading, new_headings: list[Heading]) -> str:
    """Return the first non-blank row from `lines[start]`, which opens `new_headings`.

    Return "" if there is none, or if the row is a heading of the same kind as `closed_heading`.
    """
    for index in range(start, len(lines)):
        line = lines[index]
        headings = new_headings or [each for each in line.headers if each and each not in lines[start].headers]
        if headings:
            if headings[0].kind == closed_heading.kind:
                return ""
            return headings[0]
        if line.text.strip():
            return line.text
    return ""


def _is_outside_heading(text: str, heading: Heading, covered_lines: list[Line]) -> bool:
    """Return whether the row `text` is visibly not one of the `covered_lines` of `heading`."""
    if text.strip() in ("]", "],"):
        return True
    heading_indent = get_indent(heading)
    return get_indent(text) <= heading_indent and all(
        get_indent(row) > heading_indent
        for line in covered_lines
        for row in (*line.headers[line.headers.index(heading) + 1 :], line.text)
        if row.strip()
    )


def _format_end_marker(heading: Heading) -> str:
    name = heading.strip().removesuffix(":")
    if len(name) > _MAX_NAME_LENGTH:
        name = "group"
    return f"[end of {name}]"
