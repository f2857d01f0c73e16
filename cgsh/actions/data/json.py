"""Show consecutive JSON objects as the rows of a table, and join other short values onto one line. No value is lost.

    {"id": 1, "state": "done", "zone": "a"}         {id state zone=a}
    {"id": 2, "state": "stuck", "zone": "a"}        1 done
    {"id": 3, "state": "done", "zone": "a"}         2 stuck
                                                    3 done

The end of each value is found by indentation, so complete values in a JSON fragment are found too. Other lines are
not changed.
"""

from itertools import groupby

from cgsh.actions.common import is_worth_joining, is_worth_reformatting
from cgsh.engine import keys
from cgsh.engine.line import Line, find_runs
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.actions.data.json_values import JsonValue

LOSSLESS = True

_MIN_ROWS = 3
_MAX_LINES = 100_000  # more would take seconds, and a hook times out after 10
_MAX_LINES_PER_ROW = 200
_MAX_JOINED_LENGTH = 400
_MAX_DEPTH = 12
_MIN_PACKED_SCALARS = 8
_PACKED_WIDTH = 160
_JOINED_CHANGE = "JSON joined"
_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_SCALAR_LINE = rf" +(?:{_STRING}: )?(?:{_STRING}|-?\d[\d.eE+-]*|true|false|null|\{{\}}|\[\]),?"

Options = keys.Options


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    for region in rule.find_regions(plan):
        candidate_texts = [line.text for line in region if '":' in line.text or line.text == "["]
        if any(text.lstrip().startswith(('"', '{"', '{ "', "[")) for text in candidate_texts):
            for run in find_runs(region):
                _compact_values(plan, run[:_MAX_LINES], _MAX_DEPTH)


def _compact_values(plan: Plan, lines: list[Line], remaining_depth: int) -> None:
    """Tabulate or join the values in `lines`, and recurse into each value that cannot be joined."""
    values = [(block, _parse_object(block)) for block in _split_blocks(lines)]
    for (is_object, _), group in groupby(values, lambda entry: (entry[1] is not None, entry[0][0].indent)):
        blocks, objects = map(list, zip(*group, strict=True))
        if is_object and len(blocks) >= _MIN_ROWS and _try_tabulate_objects(plan, blocks, objects):
            continue
        for block in blocks:
            if len(block) > 2 and not _try_join_block(plan, block) and remaining_depth:
                _compact_values(plan, block[1:-1], remaining_depth - 1)
        if len(blocks) >= _MIN_PACKED_SCALARS:
            _pack_scalars(plan, blocks)


def _split_blocks(lines: list[Line]) -> list[list[Line]]:
    """Split `lines` into blocks: all lines of each complete array or object, and each other line by itself."""
    end_by_start: dict[int, int] = {}
    open_blocks: list[tuple[int, int]] = []  # a stack of start indexes and indents
    for index, line in enumerate(lines):
        indent, text = line.indent, line.text.strip()
        while open_blocks and open_blocks[-1][1] >= indent:
            start, opening_indent = open_blocks.pop()
            if opening_indent == indent and text in ("}", "},", "]", "],"):
                end_by_start[start] = index
        if text in ("{", "[") or (text.startswith('"') and text.endswith(("{", "["))):
            open_blocks.append((index, indent))
    blocks, start = [], 0
    while start < len(lines):
        blocks.append(lines[start : end_by_start.get(start, start) + 1])
        start += len(blocks[-1])
    return blocks


def _is_joinable(block: list[Line]) -> bool:
    """Return whether `block` may become one line. A note on any line but the first would be lost."""
    return len(block) <= _MAX_LINES_PER_ROW and not any(line.note for line in block[1:])


def _parse_object(block: list[Line]) -> JsonValue | None:
    """Return the JSON object in `block`, or None if `block` is not a joinable object."""
    if not _is_joinable(block) or not block[0].text.lstrip().startswith("{"):
        return None
    from cgsh.actions.data.json_values import parse_json

    return parse_json("\n".join([line.text for line in block]).rstrip().removesuffix(","))


def _try_tabulate_objects(plan: Plan, blocks: list[list[Line]], objects: list[JsonValue]) -> bool:
    """Replace `blocks` with a table of `objects` if that saves enough. Return whether they were replaced."""
    from cgsh.actions.data.json_values import format_table

    table = format_table(objects)
    if not table:
        return False
    header, rows = table
    if not is_worth_reformatting([line for block in blocks for line in block], [header, *rows]):
        return False
    change = "JSON objects as rows under {their keys}"
    for block, row in zip(blocks, rows, strict=True):
        plan.merge(block, row, change)
        plan.add_heading(block[:1], header, change)
    return True


def _try_join_block(plan: Plan, block: list[Line]) -> bool:
    """Join `block` into one line if that saves enough. Only whitespace changes.

    Return whether `block` is valid JSON that fits on one line, whether or not it was joined.
    """
    if not _is_joinable(block):
        return False
    from cgsh.actions.data.json_values import parse_json

    text = _join_texts(block)
    if len(text) > _MAX_JOINED_LENGTH:
        return False
    document = text.strip().removesuffix(",")
    if document.startswith('"'):  # an object's member
        document = "{" + document + "}"
    if parse_json(document) is None:
        return False
    if is_worth_joining(block):
        plan.merge(block, text, _JOINED_CHANGE)
    return True


def _pack_scalars(plan: Plan, blocks: list[list[Line]]) -> None:
    """Join consecutive `blocks` that each contain one scalar into rows. Only whitespace changes."""
    is_scalar = compile_builtin_pattern(_SCALAR_LINE).fullmatch
    for are_scalars, group in groupby(blocks, lambda block: bool(is_scalar(block[0].text)) and not block[0].note):
        lines = [block[0] for block in group]
        if are_scalars and len(lines) >= _MIN_PACKED_SCALARS and is_worth_joining(lines):
            for row in _split_rows(lines):
                plan.merge(row, _join_texts(row), _JOINED_CHANGE)


def _split_rows(lines: list[Line]) -> list[list[Line]]:
    """Split `lines` into rows of `_PACKED_WIDTH`. A line without a comma ends its row, so that values stay separate."""
    rows: list[list[Line]] = []
    remaining_width = 0
    for line in lines:
        width = len(line.text.lstrip())
        if width > remaining_width:
            rows.append([])
            remaining_width = _PACKED_WIDTH
        rows[-1].append(line)
        remaining_width -= width
        if not line.text.endswith(","):
            remaining_width = 0
    return rows


def _join_texts(lines: list[Line]) -> str:
    """Join `lines` without spaces, so that the quotes and the comma between two values form one token."""
    return "".join([lines[0].text, *(line.text.strip() for line in lines[1:])])
