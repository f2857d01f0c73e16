"""Reads and edits JSON with `//` and `/* */` comments, which Gemini CLI accepts.

Below, `text` has the comments, and `plain_json` is `blank_comments(text)`. An index is valid in both.
"""

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STRING_OR_COMMENT = r'(?s)("(?:\\.|[^"\\])*")|//[^\r\n]*|/\*.*?\*/'


def blank_comments(text: str) -> str:
    """Return `text` with its comments replaced by spaces, so that every other character keeps its index."""
    if "//" not in text and "/*" not in text:
        return text
    return re.sub(_STRING_OR_COMMENT, lambda match: match[1] or re.sub(r"[^\r\n]", " ", match[0]), text)


def edit_json(text: str, desired_value: Any) -> str:
    """Return `text` with members deleted and appended until it parses as `desired_value`.

    Comments outside the deleted members are kept.
    """
    while True:
        plain_json = blank_comments(text)
        if json.loads(plain_json) == desired_value:
            return text
        text = _edit_first_difference(text, plain_json, _skip_separators(plain_json, 0), desired_value)


def _edit_first_difference(text: str, plain_json: str, open_index: int, desired_value: Any) -> str:
    """Fix the first difference between `desired_value` and the object or list that opens at `open_index`."""
    members, close_index = _parse_members(plain_json, open_index)
    is_object = isinstance(desired_value, dict)
    unmatched = dict(desired_value if is_object else enumerate(desired_value))
    last_member_end = None
    for key, member_start, value_start, member_end in members:
        value = json.loads(plain_json[value_start:member_end])
        if key in unmatched and unmatched[key] == value:
            del unmatched[key]
        elif is_object and isinstance(value, dict | list) and type(unmatched.get(key)) is type(value):
            return _edit_first_difference(text, plain_json, value_start, unmatched[key])
        else:
            return _delete_member(text, plain_json, member_start, member_end)
        last_member_end = member_end
    key, value = next(iter(unmatched.items()))
    member = json.dumps(value, indent=2, ensure_ascii=False)
    if is_object:
        member = f"{json.dumps(key)}: {member}"
    return _append_member(text, member, last_member_end, open_index, close_index)


def _parse_members(plain_json: str, open_index: int) -> tuple[list[tuple[Any, int, int, int]], int]:
    """Return the members of the object or list that opens at `open_index`, and the index of its closing bracket.

    A member is `(key or list index, member_start, value_start, member_end)`.
    """
    decode_value = json.JSONDecoder().raw_decode
    members: list[tuple[Any, int, int, int]] = []
    index = _skip_separators(plain_json, open_index + 1)
    while plain_json[index] not in "]}":
        if plain_json[open_index] == "{":
            key, key_end = decode_value(plain_json, index)
        else:
            key, key_end = len(members), index
        value_start = _skip_separators(plain_json, key_end)
        member_end = decode_value(plain_json, value_start)[1]
        members.append((key, index, value_start, member_end))
        index = _skip_separators(plain_json, member_end)
    return members, index


def _skip_separators(plain_json: str, index: int) -> int:
    """Return the first index from `index` on that is not whitespace, a comma or a colon."""
    while plain_json[index] in " \t\r\n,:":
        index += 1
    return index


def _delete_member(text: str, plain_json: str, start: int, end: int) -> str:
    """Return `text` without the member `text[start:end]` and one adjacent comma."""
    next_index = len(plain_json) - len(plain_json[end:].lstrip())
    previous_index = len(plain_json[:start].rstrip()) - 1
    head, tail = text[:start], text[end:]
    if plain_json[next_index] == ",":
        tail = text[end:next_index] + text[next_index + 1 :]
    elif plain_json[previous_index] == ",":
        head = text[:previous_index] + text[previous_index + 1 : start]
    if tail.startswith(("\r", "\n")):
        head = head.rstrip()
    return head + tail


def _append_member(text: str, member: str, last_member_end: int | None, open_index: int, close_index: int) -> str:
    """Return `text` with `member` added last to a container. `last_member_end` is None for an empty container."""
    opening_line = text[text.rfind("\n", 0, open_index) + 1 :]
    indent = opening_line[: len(opening_line) - len(opening_line.lstrip(" \t"))] + "  "
    line_ending = "\r\n" if "\r\n" in text else "\n"
    insert_index = len(text[:close_index].rstrip())  # after any comment on the last member
    head = text[:insert_index]
    if last_member_end is not None:
        head = f"{head[:last_member_end]},{head[last_member_end:]}"
    return head + f"\n{member}".replace("\n", line_ending + indent) + text[insert_index:]
