r"""Finds the literals that a line must contain for a regular expression to match it.

Running a pattern on every line costs far more than one substring test on all lines, which rules most patterns out.

    ^Found \d+ (?:errors|warnings)     requires "\nFound ", and " ", and "errors" or "warnings"

A line feed represents the start or the end of the line.
"""

RequiredLiterals = list[tuple[str, ...]]  # a matching line contains at least one alternative from each tuple

_ONE_LETTER_ESCAPES = "AbBdDsSwWZafnrtv"
_REQUIRED_GROUP_PREFIXES = ("?:", "?>", "?=", "?<=")
_IGNORED_GROUP_PREFIXES = ("?!", "?<!", "?i:", "?P=")
_MAX_ALTERNATIVES = 12
_MAX_DEPTH = 20

# How often a quantifier lets its element occur.
_ONCE = "once"
_OPTIONAL = "optional"
_REPEATED = "repeated"


class _AmbiguousSyntaxError(Exception):
    """The expression has syntax that might change the meaning of literal characters."""


def parse_required_literals(source: str) -> RequiredLiterals:
    """Return the literals that the expression `source` requires, the most selective first; none if it is ambiguous."""
    parser = _RegexParser(source)
    try:
        required = parser.parse_alternation(0)
    except _AmbiguousSyntaxError:
        return []
    if parser.index != len(source):
        return []
    return sorted(dict.fromkeys(required), key=_estimate_selectivity, reverse=True)


def find_required_literal(source: str) -> str:
    """Return the longest literal that is in every line that the expression `source` matches, or ""."""
    return get_longest_literal(parse_required_literals(source))


def get_longest_literal(required_literals: RequiredLiterals) -> str:
    """Return the longest of `required_literals` that has no alternative, or ""."""
    literals = (alternatives[0].strip("\n") for alternatives in required_literals if len(alternatives) == 1)
    return max(literals, key=len, default="")


def _estimate_selectivity(alternatives: tuple[str, ...]) -> tuple[int, int]:
    """Return a sort key that is higher for long or non-ASCII literals, and for few `alternatives`."""
    return min(len(text) if text.isascii() else len(text) + 3 for text in alternatives), -len(alternatives)


class _RegexParser:
    """A recursive-descent parser. Each `parse` method consumes one construct and returns what it requires."""

    def __init__(self, source: str) -> None:
        self.source, self.index = source, 0

    def parse_alternation(self, depth: int) -> RequiredLiterals:
        """Parse up to the end of the current group, which is nested `depth` deep."""
        if depth > _MAX_DEPTH:
            raise _AmbiguousSyntaxError
        branches = [self._parse_sequence(depth)]
        while self._consume_token("|"):
            branches.append(self._parse_sequence(depth))
        if len(branches) == 1:
            return branches[0]
        if not all(branches):
            return []
        alternatives = {text: None for branch in branches for text in max(branch, key=_estimate_selectivity)}
        if len(alternatives) > _MAX_ALTERNATIVES:
            return []
        return [tuple(alternatives)]

    def _parse_sequence(self, depth: int) -> RequiredLiterals:
        required: RequiredLiterals = []
        literal = ""
        while self.index < len(self.source) and self.source[self.index] not in "|)":
            character, element_required = self._parse_element(depth)
            quantifier = self._parse_quantifier()
            if quantifier != _OPTIONAL:
                literal += character
                required += element_required
            if quantifier != _ONCE or not character:
                required.append((literal,))
                literal = ""
                if quantifier == _REPEATED:  # the last repetition starts the next literal
                    literal = character
        required.append((literal,))
        return [texts for texts in required if all(text.strip("\n") and "\n\n" not in text for text in texts)]

    def _parse_element(self, depth: int) -> tuple[str, RequiredLiterals]:
        """Return (character, []) for a literal element, and ("", required literals) for any other."""
        character = self.source[self.index]
        self.index += 1
        if character == "\\":
            return self._parse_escape(), []
        if character == "[":
            return "", self._parse_character_class()
        if character == "(":
            return "", self._parse_group(depth)
        if character in "*+?{\n":
            raise _AmbiguousSyntaxError
        if (character == "^" and self.index == 1) or (character == "$" and self.index == len(self.source)):
            return "\n", []
        if character in ".^$":
            return "", []
        return character, []

    def _parse_escape(self) -> str:
        """Return the literal character that the escape sequence represents, or "" if it is not treated as one."""
        escaped = self.source[self.index : self.index + 1]
        self.index += 1
        if not escaped.isalnum():
            return escaped
        if escaped == "x":
            return self._parse_hex_escape()
        if escaped not in _ONE_LETTER_ESCAPES:
            raise _AmbiguousSyntaxError
        if escaped == "t":
            return "\t"
        return ""

    def _parse_hex_escape(self) -> str:
        digits = self.source[self.index : self.index + 2]
        self.index += 2
        if len(digits) < 2 or digits.strip("0123456789abcdefABCDEF") or digits.lower() == "0a":
            raise _AmbiguousSyntaxError
        return chr(int(digits, 16))

    def _parse_group(self, depth: int) -> RequiredLiterals:
        if self.index == 1 and self._consume_token("?m)"):
            return []
        is_required = not self._consume_token(*_IGNORED_GROUP_PREFIXES)
        if self._consume_token("?P<"):
            self.index = self.source.find(">", self.index) + 1 or len(self.source)
        elif not self._consume_token(*_REQUIRED_GROUP_PREFIXES) and self.source.startswith(("?", "*"), self.index):
            raise _AmbiguousSyntaxError  # flags, which may ignore case or whitespace
        required = self.parse_alternation(depth + 1)
        if not self._consume_token(")"):
            raise _AmbiguousSyntaxError
        if not is_required:
            return []
        return required

    def _parse_character_class(self) -> RequiredLiterals:
        start = self.index
        self._consume_token("^")
        self._consume_token("]")
        while self.index < len(self.source) and self.source[self.index] not in "[]":
            if self.source[self.index] == "\\":
                self.index += 1
            self.index += 1
        characters = self.source[start : self.index]
        if not self._consume_token("]"):
            raise _AmbiguousSyntaxError
        if len(characters) > _MAX_ALTERNATIVES or any(operator in characters for operator in "^-\\&|~"):
            return []
        return [tuple(characters)]

    def _parse_quantifier(self) -> str:
        """Return `_ONCE`, `_OPTIONAL` or `_REPEATED` for the element that was just parsed."""
        operator = self._consume_token("*", "?", "+", "{")
        if not operator:
            return _ONCE
        is_required = operator == "+"
        if operator == "{":
            bounds, closing_brace, _ = self.source[self.index : self.index + 20].partition("}")
            if not (closing_brace and bounds.replace(",", "", 1).isdigit()):
                raise _AmbiguousSyntaxError
            self.index += len(bounds) + 1
            is_required = bool(bounds.partition(",")[0].strip("0"))
        self._consume_token("?", "+")  # lazy or possessive
        if is_required:
            return _REPEATED
        return _OPTIONAL

    def _consume_token(self, *tokens: str) -> str:
        """Advance past the first of `tokens` that is next in the source and return it, or return ""."""
        for token in tokens:
            if self.source.startswith(token, self.index):
                self.index += len(token)
                return token
        return ""
