"""Recognises a command that is one `cgsh show` and nothing else, for the hooks that approve such a command."""

import re

# Words that every shell takes literally: plain characters, or quotes around no expansion and no control character.
_UNQUOTED = r"[A-Za-z0-9_.,:/+@%-]|(?<=[a-z])="
_SINGLE_QUOTED = r"'[^'\x00-\x1f]*'"
_DOUBLE_QUOTED = r'"(?:[^"\\$`!\x00-\x1f]|\\[^\x00-\x1f]|\$(?="))*"'
_SHOW_ARGUMENTS = rf" show(?: +(?:{_UNQUOTED}|{_SINGLE_QUOTED}|{_DOUBLE_QUOTED})+)+(?: +2>&1)? *"


def is_plain_show(command: str, program: str = "cgsh") -> bool:
    """Return whether `command` is `cgsh show` or `<program> show`, with literal arguments only."""
    return bool(re.fullmatch(f"(?:cgsh|{re.escape(program)}){_SHOW_ARGUMENTS}", command))
