"""Formats the errors in a document. Each message has the file, the line number, the key path and the cause."""

import difflib
import re
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise

from cgsh.documents.document import Document
from cgsh.errors import CgshError

type KeyPath = Sequence[str | int]  # the table keys and list indexes that lead to a value
type Violation = tuple[KeyPath, str]  # an invalid value's key path, and the message

MAX_NAME_LENGTH = 60
_MAX_REPORTED_VIOLATIONS = 10


def build_error(document: Document, key_path: KeyPath, message: str) -> CgshError:
    """Return an error with `message`, prefixed by the location of `key_path` in `document`."""
    location = f"{document.path}:{_find_line_number(document.text, key_path)}"
    if key_name := _format_key_path(key_path):
        location += f": {key_name}"
    return CgshError(f"{location}: {message}")


def raise_for_violations(document: Document, violations: Iterable[Violation]) -> None:
    """Raise a CgshError that lists the first few `violations`, if there are any."""
    reported = islice(violations, _MAX_REPORTED_VIOLATIONS)
    lines = [str(build_error(document, key_path, message)) for key_path, message in reported]
    if lines:
        raise CgshError("\n".join(dict.fromkeys(lines)))


def suggest_name(unknown_name: object, known_names: Sequence[str], fallback: str = "") -> str:
    """Return a phrase that suggests the closest of `known_names`; if none is close, `fallback` or a list of all."""
    close_names = difflib.get_close_matches(str(unknown_name)[:MAX_NAME_LENGTH].lower(), known_names, n=1)
    if close_names:
        return f"did you mean `{close_names[0]}`?"
    return fallback or f"expected one of: {', '.join(sorted(known_names))}"


def _format_key_path(key_path: KeyPath) -> str:
    """Return `key_path` in the form `rule[2].fold`, with list indexes counted from 1."""
    text = ""
    for component in key_path:
        if isinstance(component, int):
            text += f"[{component + 1}]"
        else:
            text += f".{component[:MAX_NAME_LENGTH]}"
    return text.lstrip(".")


def _find_line_number(text: str, key_path: KeyPath) -> int:
    """Return the line number of `key_path`, by searching `text` for each key in turn. The parsers keep no positions."""
    offset = 0
    for component, next_component in pairwise([*key_path, None]):
        if not isinstance(component, str):
            continue
        key = rf"""["']?{re.escape(component[:MAX_NAME_LENGTH])}["']?"""
        key_line = re.compile(rf"^[ \t-]*(?:\[\[?(?:[^\n]*?\.)?{key}[.\]]|{key} *[=:.])", re.MULTILINE)
        matches = list(key_line.finditer(text, offset))
        if isinstance(next_component, int) and len(matches) > next_component and "[[" in matches[0][0]:
            matches = matches[next_component:]
        if matches:
            offset = matches[0].start()
    return text.count("\n", 0, offset) + 1
