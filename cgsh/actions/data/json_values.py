"""Parse JSON while preserving the source text of each scalar, and format objects as the rows of a table."""

import json
import re
from collections import Counter
from functools import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# A scalar's source text, an array, or an object's key-value pairs.
type JsonValue = str | list[JsonValue] | tuple[tuple[str, JsonValue], ...]

_MAX_COLUMNS = 16  # the agent cannot reliably count more cells in a row, so later cells include their keys
_MAX_ELEMENT_KEYS = 5
_MIN_ELEMENTS = 6  # in all arrays of one column
_MISSING_CELL = "-"
_MAX_DEPTH = 30

_DECODER = json.JSONDecoder(object_pairs_hook=tuple)
_SCALAR = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?|[-+.\w]+')
_LITERAL = re.compile(r'".*"|-?\d[\d.eE+-]*|true|false|null', re.DOTALL)
_PLAIN_KEY = re.compile(r'"[\w@$/:-]+"')
_PLAIN_TEXT = re.compile(r'"(?!(?:true|false|null|-|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)")[^\s"\\=\[{][^\s"\\=]*"')


def parse_json(text: str) -> JsonValue | None:
    """Return the value in `text`, or None if `text` is invalid or nested too deeply.

    Each scalar is returned as its source text, because numbers and escapes would not survive a round trip.
    """
    try:
        value: JsonValue = _DECODER.decode(_SCALAR.sub(lambda scalar: _quote_scalar(scalar[0]), text))
    except ValueError, RecursionError:
        return None
    if not _is_within_depth(value, _MAX_DEPTH):
        return None
    return value


@lru_cache(maxsize=1024)  # keys recur in every object
def _quote_scalar(scalar: str) -> str:
    """Return `scalar` encoded as a JSON string. Raise ValueError if `scalar` is not a JSON literal."""
    if not _LITERAL.fullmatch(scalar):
        raise ValueError(scalar)
    return json.dumps(scalar)


def _is_within_depth(value: JsonValue, max_depth: int) -> bool:
    if isinstance(value, str):
        return True
    members = value if isinstance(value, list) else [member for _, member in value]
    return max_depth > 0 and all(
        _is_within_depth(member, max_depth - 1) for member in members if not isinstance(member, str)
    )


def _format_value(value: JsonValue) -> str:
    """Format `value` as JSON without whitespace."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return f"[{','.join(map(_format_value, value))}]"
    return "{" + ",".join(f"{key}:{_format_value(member)}" for key, member in value) + "}"


def format_table(objects: list[JsonValue]) -> tuple[str, list[str]] | None:
    """Return a header of keys and one row for each of `objects`, or None if they do not form a table.

    A value that all objects share is written as `key=value` in the header. A rare key is written so in its row. Arrays
    of objects with the same keys have those keys in the header: `lines[sku,count]` is the column of `[mug,2;pen,1]`.
    """
    value_lists = [list(_flatten_value(value, "")) for value in objects]
    element_keys = _find_element_keys([pair for values in value_lists for pair in values])
    cell_lists = [
        [_format_cell(path, value, element_keys.get(path)) for path, value in values] for values in value_lists
    ]
    records = [dict(cells) for cells in cell_lists]
    if any(len(record) != len(cells) or not cells for record, cells in zip(records, cell_lists, strict=True)):
        return None  # an object has a duplicate key, or no keys
    constants = {key: cell for key, cell in records[0].items() if all(record.get(key) == cell for record in records)}
    key_counts = Counter(key for record in records for key in record if key not in constants)
    columns = [key for key, count in key_counts.items() if 2 * count > len(records)][:_MAX_COLUMNS]
    if not columns:
        return None
    header_keys = {*columns, *constants}
    rows = [
        [record.get(key, _MISSING_CELL) for key in columns]
        + [f"{key}={cell}" for key, cell in cells if key not in header_keys]
        for record, cells in zip(records, cell_lists, strict=True)
    ]
    header = " ".join([*columns, *(f"{key}={cell}" for key, cell in constants.items())])
    return "{" + header + "}", [" ".join(row) for row in rows]


def _find_element_keys(values: list[tuple[str, JsonValue]]) -> dict[str, tuple[str, ...]]:
    """Return the keys for each path in `values` that has only arrays of flat objects, all with those same keys."""
    layouts: dict[str, list[tuple[str, ...]]] = {}
    for path, value in values:
        layouts.setdefault(path, []).extend(map(_get_flat_keys, value) if isinstance(value, list) else [()])
    return {
        path: keys[0]
        for path, keys in layouts.items()
        if len(keys) >= _MIN_ELEMENTS and keys[0] and len(set(keys)) == 1
    }


def _get_flat_keys(value: JsonValue) -> tuple[str, ...]:
    """Return the unquoted keys of `value` if it is an object of a few scalars with plain keys, or else ()."""
    if not isinstance(value, tuple) or len(value) > _MAX_ELEMENT_KEYS:
        return ()
    if not all(isinstance(member, str) and _PLAIN_KEY.fullmatch(key) for key, member in value):
        return ()
    return tuple(key[1:-1] for key, _ in value)


def _format_cell(path: str, value: JsonValue, element_keys: tuple[str, ...] | None) -> tuple[str, str]:
    """Return the column name and the text for `value`. With `element_keys`, the array's objects omit their keys."""
    if not element_keys or not isinstance(value, list):
        return path, _strip_quotes(_format_value(value))
    elements = [element for element in value if isinstance(element, tuple)]
    rows = [",".join(_strip_quotes(_format_value(member), ",;]") for _, member in element) for element in elements]
    return f"{path}[{','.join(element_keys)}]", f"[{';'.join(rows)}]"


def _strip_quotes(text: str, separators: str = "") -> str:
    """Return the JSON `text` without its quotes, unless it could then be misread or has one of `separators`."""
    if _PLAIN_TEXT.fullmatch(text) and not any(separator in text for separator in separators):
        return text[1:-1]
    return text


def _flatten_value(value: JsonValue, path: str) -> Iterator[tuple[str, JsonValue]]:
    """Yield the dotted key path and the value of each cell in `value`."""
    if isinstance(value, tuple) and (value or not path):
        for key, member in value:
            name = key
            if _PLAIN_KEY.fullmatch(key):
                name = key[1:-1]
            if path:
                name = f"{path}.{name}"
            yield from _flatten_value(member, name)
    else:
        yield path, value
