"""Parses the subset of JavaScript that a print-only script may use. It has no assignment, `var`, `while` or `new`.

A node is a tuple of its kind and its children. A binding pattern is a name, a list of patterns, or a dict from property
names to patterns.
"""

from cgsh.transcripts.codex_tokens import END, NAME, NUMBER, STRING, Tokens, UnsupportedScriptError, decode_escapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

type Node = tuple[Any, ...]
type Pattern = str | list[Pattern] | dict[str, Pattern]

_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_RESERVED_NAMES = {*_CONSTANTS, "text", "tools", "Promise", "JSON", "String", "await", "async"}
# From the lowest precedence to the highest.
_BINARY_OPERATORS = (("??", "||"), ("&&",), ("===", "!==", "==", "!="), ("<", ">"), ("+",))


def parse_script(source: str) -> Node:
    """Return the block node for `source`. Raise UnsupportedScriptError if `source` is outside the subset."""
    return _Parser(source).parse_statements(closing_token="")


class _Parser:
    def __init__(self, source: str) -> None:
        self._tokens = Tokens(source)

    def parse_statements(self, closing_token: str) -> Node:
        """Parse statements up to and including `closing_token`, which is "" for the end of the source."""
        statements = []
        while not self._tokens.accept(closing_token):
            if not self._tokens.accept(";"):
                statements.append(self._parse_statement())
        return "block", statements

    def _parse_statement(self) -> Node:
        tokens = self._tokens
        if tokens.accept("{"):
            return self.parse_statements("}")
        if tokens.accept("if"):
            return self._parse_if()
        if tokens.accept("for"):
            return self._parse_for()
        statement: Node
        if tokens.accept("const") or tokens.accept("let"):
            pattern = self._parse_pattern()
            tokens.expect("=")
            statement = "declare", pattern, self._parse_expression()
        elif tokens.accept("return"):
            if tokens.starts_line:
                raise UnsupportedScriptError("a line break follows `return`")
            statement = "return", self._parse_expression()
        else:
            statement = self._parse_expression()
        if not (tokens.accept(";") or tokens.starts_line or tokens.kind == END or tokens.text == "}"):
            raise UnsupportedScriptError(f"unexpected {tokens.text!r} at offset {tokens.offset}")
        return statement

    def _parse_if(self) -> Node:
        self._tokens.expect("(")
        condition = self._parse_expression()
        self._tokens.expect(")")
        branches = [("block", [self._parse_statement()])]
        if self._tokens.accept("else"):
            branches.append(("block", [self._parse_statement()]))
        return "branch", condition, branches

    def _parse_for(self) -> Node:
        """Parse `for (const x of ARRAY)`, or `for (let i = 0; i < LENGTH; i++)` as a loop over a range."""
        tokens = self._tokens
        tokens.expect("(")
        if not tokens.accept("const"):
            tokens.expect("let")
        pattern = self._parse_pattern()
        if tokens.accept("of"):
            iterable = self._parse_expression()
        else:
            tokens.expect("=", "0", ";", str(pattern), "<")
            iterable = "range", self._parse_unary()
            tokens.expect(";", str(pattern), "++")
        tokens.expect(")")
        return "loop", pattern, iterable, ("block", [self._parse_statement()])

    def _parse_pattern(self) -> Pattern:
        if self._tokens.accept("["):
            return self._parse_list(self._parse_pattern, "]")
        if self._tokens.accept("{"):
            return dict(self._parse_list(self._parse_property_pattern, "}"))
        return _check_declarable(self._parse_name())

    def _parse_property_pattern(self) -> tuple[str, Pattern]:
        name = self._parse_name()
        if self._tokens.accept(":"):
            return name, self._parse_pattern()
        return name, _check_declarable(name)

    def _parse_name(self) -> str:
        if self._tokens.kind != NAME:
            raise UnsupportedScriptError(f"expected a name at offset {self._tokens.offset}")
        return self._tokens.advance()

    def _parse_list[T](self, parse_item: Callable[[], T], closing_token: str) -> list[T]:
        """Parse comma-separated items up to and including `closing_token`."""
        items = []
        while not self._tokens.accept(closing_token):
            items.append(parse_item())
            if self._tokens.text != closing_token:
                self._tokens.expect(",")
        return items

    def _parse_expression(self) -> Node:
        tokens = self._tokens
        is_async = tokens.text == "async"
        parameters = self._try_parse_arrow_head()
        if parameters is not None:
            if tokens.accept("{"):
                return "function", is_async, parameters, self.parse_statements("}")
            return "function", is_async, parameters, ("block", [("return", self._parse_expression())])
        expression = self._parse_binary(0)
        if not tokens.accept("?"):
            return expression
        consequent = self._parse_expression()
        tokens.expect(":")
        return "branch", expression, [consequent, self._parse_expression()]

    def _try_parse_arrow_head(self) -> list[Pattern] | None:
        """Return the parameters if an arrow function starts here. Otherwise consume nothing and return None."""
        tokens = self._tokens
        start_offset = tokens.offset
        try:
            tokens.accept("async")
            if tokens.accept("("):
                parameters = self._parse_list(self._parse_pattern, ")")
            else:
                parameters = [_check_declarable(self._parse_name())]
            tokens.expect("=>")
        except UnsupportedScriptError:
            tokens.seek(start_offset)
            return None
        return parameters

    def _parse_binary(self, precedence: int) -> Node:
        if precedence == len(_BINARY_OPERATORS):
            return self._parse_unary()
        left = self._parse_binary(precedence + 1)
        while self._tokens.text in _BINARY_OPERATORS[precedence]:
            left = "binary", self._tokens.advance(), left, self._parse_binary(precedence + 1)
        return left

    def _parse_unary(self) -> Node:
        tokens = self._tokens
        if tokens.accept("await"):
            return "await", self._parse_unary()
        if tokens.accept("!"):
            return "branch", self._parse_unary(), []
        expression = self._parse_primary()
        while True:
            if tokens.accept(".") or tokens.accept("?."):
                expression = "member", expression, ("literal", self._parse_name())
            elif tokens.accept("["):
                expression = "member", expression, self._parse_expression()
                tokens.expect("]")
            elif tokens.accept("("):
                expression = "call", expression, self._parse_list(self._parse_expression, ")")
            elif tokens.text == "`":
                raise UnsupportedScriptError(f"tagged template at offset {tokens.offset}")
            else:
                return expression

    def _parse_primary(self) -> Node:
        tokens = self._tokens
        if tokens.kind == STRING:
            return "literal", decode_escapes(tokens.advance()[1:-1])
        if tokens.kind == NUMBER:
            return "literal", int(tokens.advance().replace("_", ""))
        if tokens.text in _CONSTANTS:
            return "literal", _CONSTANTS[tokens.advance()]
        if tokens.text == "`":
            return self._parse_template()
        if tokens.accept("["):
            return "array", self._parse_list(self._parse_expression, "]")
        if tokens.accept("{"):
            return "object", self._parse_list(self._parse_property, "}")
        if tokens.accept("("):
            expression = self._parse_expression()
            tokens.expect(")")
            return expression
        return "name", self._parse_name()

    def _parse_property(self) -> tuple[str | None, Node]:
        """Return the key and the value of an object literal's property. The key of a spread is None."""
        tokens = self._tokens
        if tokens.accept("..."):
            return None, self._parse_expression()
        if tokens.kind == STRING:
            key = decode_escapes(tokens.advance()[1:-1])
        else:
            key = self._parse_name()
            if tokens.text != ":":
                return key, ("name", key)
        tokens.expect(":")
        return key, self._parse_expression()

    def _parse_template(self) -> Node:
        parts: list[Node] = []
        while True:
            text, has_substitution = self._tokens.read_template_text()
            parts.append(("literal", text))
            if not has_substitution:
                return "template", parts
            parts.append(self._parse_expression())
            if self._tokens.text != "}":
                raise UnsupportedScriptError(f"unterminated substitution at offset {self._tokens.offset}")


def _check_declarable(name: str) -> str:
    if name in _RESERVED_NAMES:
        raise UnsupportedScriptError(f"{name} is redeclared")
    return name
