"""Formats TOML strings, and rewrites the `expected` values of a filter file without changing the rest of the file."""

import os
import re
from typing import Any

import tomlkit

from cgsh.documents.document import read_file
from cgsh.files import write_atomically

_CONTROL_CHARACTER = r"[\x00-\x08\x0b-\x1f\x7f]"


def format_toml_string(text: str) -> str:
    """Return the most readable TOML string whose value is exactly `text`."""
    is_multiline = "\n" in text
    can_be_literal = not text.endswith("'") and not re.search(_CONTROL_CHARACTER, text)
    if can_be_literal and is_multiline and "'''" not in text:
        return f"'''\n{text}'''"
    if can_be_literal and not is_multiline and "'" not in text:
        return f"'{text}'"
    escaped_text = text.replace("\\", "\\\\").replace('"', '\\"')
    escaped_text = re.sub(_CONTROL_CHARACTER, lambda match: f"\\u{ord(match[0]):04x}", escaped_text)
    if is_multiline:
        return f'"""\n{escaped_text}"""'
    return f'"{escaped_text}"'


def update_expectations(path: str, results_by_index: dict[int, str]) -> None:
    """Set `expected` for each test index in `results_by_index`, in the filter file at `path`."""
    text = read_file(path).decode("utf-8-sig")
    newline = "\r\n" if "\r\n" in text else "\n"
    document: Any = tomlkit.parse(text.replace("\r\n", "\n"))
    for index, result in results_by_index.items():
        document["test"][index]["expected"] = tomlkit.value(format_toml_string(result))
    content = tomlkit.dumps(document).replace("\n", newline).encode()
    write_atomically(os.path.realpath(path), [content], os.stat(path).st_mode & 0o777)
