"""Hunk titles: the text after a hunk header's line numbers, including its leading space, that locates the hunk."""

from cgsh.actions.diffs.identifiers import KnownIdentifiers
from cgsh.engine.line import Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

_MAX_TITLE_LENGTH = 80
_UP_TO_PARAMETERS = r""" [^ "'`]+ [^"'`]*?\w(?=\()"""  # `TEST(Cart, Total)` and `it("adds up")` stay whole
_METHOD = r"\s*(?:(?:pub\S* )?(?:async )?(?:def|fn|fun|function) \w|(?:public|private|protected) [^=;(]*\()"


def find_last_definition(lines: list[Line], previous_title: str) -> str:
    """Return the last of the diff `lines` that starts a definition, formatted as a title, or "" if there is none.

    By default git uses lines that start with a letter. A language rule in `.gitattributes` also uses indented methods,
    so if `previous_title` looks like a method, the next method replaces it.
    """
    is_method = compile_builtin_pattern(_METHOD).match
    is_in_method = is_method(previous_title)
    for line in reversed(lines):
        first_character = line.text[1:2]
        if first_character.isalpha() or first_character in ("_", "$") or (is_in_method and is_method(line.text, 1)):
            return f" {_truncate_title(line.text[1:].strip())}"
    return ""


def _truncate_title(text: str) -> str:
    """Return `text` cut to the length of a title. Omit a partial last word, which would read as another name."""
    end = min(len(text), _MAX_TITLE_LENGTH)
    while 0 < end < len(text) and text[end - 1 : end + 1].replace("_", "a").isalnum():
        end -= 1
    return text[:end].rstrip()


def shorten_title(title: str, is_prose: bool, identifiers: KnownIdentifiers | None) -> str:
    """Return the part of `title` that locates the hunk, and add its words to `identifiers`.

    In prose only a heading locates a hunk. `title` stays whole if the removed part would have a new identifier.
    """
    if is_prose:
        short_title = ""
    elif match := compile_builtin_pattern(_UP_TO_PARAMETERS).match(title):
        short_title = match[0]
    else:
        short_title = title
    if title.startswith(" #") or (identifiers and identifiers.has_new_identifier(title[len(short_title) :])):
        short_title = title
    if identifiers:
        identifiers.add_words(short_title)
    return short_title
