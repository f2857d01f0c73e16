"""Splits the JavaScript of a code-mode script into tokens.

Only the tokens that `codex_syntax` accepts exist here. Without `/`, no text is ambiguous between a regular expression
and a division, so every string and comment ends where it does for a JavaScript engine.
"""

import re

NAME, NUMBER, STRING, PUNCTUATOR, END = "name", "number", "string", "punctuator", "end"

_LINE_TERMINATORS = "\n\r\u2028\u2029"
_TOKEN = re.compile(
    r"(?s)(?P<space>(?:[ \t\r\n]+|//[^\n\r\u2028\u2029]*|/\*.*?\*/)*+)(?:"
    r"(?P<name>[A-Za-z_$][A-Za-z0-9_$]*)"
    r"|(?P<number>(?:0|[1-9][0-9_]{0,11})(?![\w.]))"
    r"""|(?P<string>"(?:[^"\\\n\r]|\\.)*+"|'(?:[^'\\\n\r]|\\.)*+')"""
    r"|(?P<punctuator>\.\.\.|=>|[=!]==?|\?[.?]|\|\||&&|\+\+|[-+<>!?:=.,;(){}\[\]`])"
    r"|(?P<end>\Z))"
)
_TEMPLATE_TEXT = re.compile(r"(?s)((?:[^`\\$]|\\.|\$(?!\{))*+)(`|\$\{)")
_ESCAPE = re.compile(r"(?s)\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,5})\}|(.))")
_ESCAPED_CHARACTERS = dict(zip("nrtbfv0", "\n\r\t\b\f\v\0", strict=True)) | dict.fromkeys(_LINE_TERMINATORS, "")


class UnsupportedScriptError(Exception):
    """The script has a construct that is not on the allow-list."""


class Tokens:
    """A cursor over `source`. `kind` and `text` describe the current token."""

    def __init__(self, source: str) -> None:
        self._source = source
        self.seek(0)

    def seek(self, offset: int) -> None:
        """Make the token at `offset` the current one."""
        match = _TOKEN.match(self._source, offset)
        if not match or not match.lastgroup:
            raise UnsupportedScriptError(f"unsupported token at offset {offset}")
        self.offset, self._end_offset = offset, match.end()
        self.kind, self.text = match.lastgroup, match[match.lastgroup]
        self.starts_line = any(terminator in match["space"] for terminator in _LINE_TERMINATORS)

    def advance(self) -> str:
        """Return the text of the current token, and move to the next token."""
        text = self.text
        self.seek(self._end_offset)
        return text

    def accept(self, text: str) -> bool:
        """Skip the current token if it is `text`, and return whether it was."""
        if self.text != text:
            return False
        self.advance()
        return True

    def expect(self, *texts: str) -> None:
        """Skip the tokens `texts`. Raise UnsupportedScriptError if the source has others."""
        for text in texts:
            if not self.accept(text):
                raise UnsupportedScriptError(f"expected {text!r} at offset {self.offset}")

    def read_template_text(self) -> tuple[str, bool]:
        """Return the template literal's text after the current "`" or "}", and whether a substitution follows it."""
        match = _TEMPLATE_TEXT.match(self._source, self._end_offset)
        if not match:
            raise UnsupportedScriptError(f"unterminated template literal at offset {self.offset}")
        self.seek(match.end())
        return decode_escapes(match[1].replace("\r\n", "\n").replace("\r", "\n")), match[2] != "`"


def decode_escapes(body: str) -> str:
    """Return the value of a string literal, given the text between its quotes."""
    value = _ESCAPE.sub(_decode_escape, body)
    if value.isascii():
        return value
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")  # joins surrogate pairs


def _decode_escape(match: re.Match[str]) -> str:
    if character := match[4]:
        return _ESCAPED_CHARACTERS.get(character, character)
    return chr(int(match[1] or match[2] or match[3], 16))
