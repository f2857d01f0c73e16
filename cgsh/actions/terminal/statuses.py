"""Find rows whose status only their colour conveys, such as one red name in a list of green names."""

from itertools import groupby, pairwise

from cgsh.actions.terminal.escapes import ESCAPE, GREEN, RED, YELLOW, locate_escapes, parse_colour
from cgsh.engine.line import Line, get_indent
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.patterns.pattern import MAX_RECOGNISED_LINE_LENGTH
from cgsh.engine.severity import FAILING_STATUS, find_error_position

_MAX_DISTANCE = 3  # lines between a row and the rows that it is compared with
_MIN_PLAIN_SIBLINGS = 4
_BACKGROUND = r"\x1b\[(?:[01];)?(?:4|10)\d"
_BLANK_CELL = "background"  # stands for spaces that only their background colour makes visible
_RULE = r"([-=_─━⎯])\1{4}"
_DIFF_OR_CODE = r"\s*(?:[-+>~^|│]|E\s|\d+ *[|│])"


class _Row:
    """A line without its escape codes, and the fragments of it that have each status colour."""

    def __init__(self, line: Line, plain_text: str) -> None:
        self.text = plain_text
        self.fragments: dict[str, list[str]] = {}
        self.columns: dict[str, set[int]] = {}  # by colour: the number of words before each fragment
        codes = locate_escapes(line.text[:MAX_RECOGNISED_LINE_LENGTH])
        changes = [(offset, colour) for offset, code in codes if (colour := parse_colour(code)) is not None]
        is_background = compile_builtin_pattern(_BACKGROUND).match
        background_offsets = {offset for offset, code in codes if is_background(code)}
        for (start, colour), (stop, _) in pairwise([*changes, (len(plain_text), "")]):
            fragment = plain_text[start:stop].strip()
            if not fragment and start < stop and start in background_offsets:
                fragment = _BLANK_CELL
            if colour and fragment:
                self.fragments.setdefault(colour, []).append(fragment)
                self.columns.setdefault(colour, set()).add(len(plain_text[:start].split()))


def describe_colour_statuses(lines: list[Line], plain_texts: dict[Line, str]) -> dict[Line, str]:
    """Return a note, such as `red`, for each of `lines` that would lose its status with its colour.

    `plain_texts` maps each line that has escape codes to its text without them.
    """
    find_codes = compile_builtin_pattern(ESCAPE).findall
    all_codes = set(find_codes("\n".join([line.text for line in plain_texts])))
    warm_codes = {code for code in all_codes if parse_colour(code) in (RED, YELLOW)}
    if not warm_codes:
        return {}
    indexes = [index for index, line in enumerate(lines) if not warm_codes.isdisjoint(find_codes(line.text))]
    rows: dict[int, _Row] = {}
    notes = {}
    # A run of red lines is compared with the lines around the whole run.
    for _, group in groupby(enumerate(indexes), lambda pair: pair[1] - pair[0]):
        run = [index for _, index in group]
        candidates = [index for index in run if not _has_status_text(plain_texts[lines[index]])]
        if not candidates:
            continue
        nearby = range(max(run[0] - _MAX_DISTANCE, 0), min(run[-1] + _MAX_DISTANCE + 1, len(lines)))
        for index in nearby:
            if index not in rows:
                rows[index] = _Row(lines[index], plain_texts.get(lines[index], lines[index].text))
        neighbours = [rows[index] for index in nearby if not run[0] <= index <= run[-1]]
        for index in candidates:
            if note := _describe_row(rows[index], neighbours):
                notes[lines[index]] = note
    return notes


def _has_status_text(text: str) -> bool:
    """Return whether `text` reports a problem in words."""
    return find_error_position(text) is not None or compile_builtin_pattern(FAILING_STATUS).search(text) is not None


def _is_diff_or_code(row: _Row, siblings: list[_Row]) -> bool:
    """Return whether `row` starts with the sign of a diff or of quoted code. A green row's sign is only a bullet."""
    sign = compile_builtin_pattern(_DIFF_OR_CODE).match(row.text)
    return sign is not None and not any(
        GREEN in other.fragments and other.text.startswith(sign[0]) and sign[0][-1] in "-|│" for other in siblings
    )


def _describe_row(row: _Row, neighbours: list[_Row]) -> str:
    """Return the note for `row`, or "" if its colour is no status or its text already differs from `neighbours`."""
    colour = RED if RED in row.fragments else YELLOW
    if colour not in row.fragments:
        return ""
    siblings = [other for other in neighbours if other.text.strip() and get_indent(other.text) == get_indent(row.text)]
    green_fragments = [
        other.fragments[GREEN][0] for other in siblings if other.columns.get(GREEN, set()) & row.columns[colour]
    ]
    fragments = row.fragments[colour]
    if compile_builtin_pattern(_RULE).search(fragments[0]) or _is_diff_or_code(row, siblings):
        return ""
    if len(green_fragments) >= 2:
        green_labels = {fragment.split()[0] for fragment in green_fragments}
        is_labelled = len(green_labels) == 1 and fragments[0].split()[0] not in green_labels  # as in `UP` and `DOWN`
        if is_labelled and not any(map(str.isdigit, fragments[0].split()[0])):
            return ""
    else:
        word_count = len(row.text.split())
        plain_count = sum(not other.fragments and len(other.text.split()) == word_count for other in siblings)
        if colour != RED or plain_count < _MIN_PLAIN_SIBLINGS:
            return ""
    if fragments == [row.text.strip()]:
        return colour
    return f"{colour}: {' '.join(fragments)}"
