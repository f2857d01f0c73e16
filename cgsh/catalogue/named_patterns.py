r"""Expands each `(?&name)` that refers to a filter's `[patterns]`, so that the engine receives only plain patterns.

    [patterns]
    size = '\d+ kB'                 '^got (?&size)?$'      becomes  '^got (?:\d+ kB)?$'
    noise = ['^Tip: ', '^Hint: ']   ['(?&noise)', '^ok$']  becomes  ['^Tip: ', '^Hint: ', '^ok$']

Expansion runs before validation, which checks the expanded patterns and reports any value of the wrong type.
"""

import re

from cgsh.catalogue.rule_keys import get_rule_keys
from cgsh.documents.document import Document
from cgsh.documents.errors import MAX_NAME_LENGTH, KeyPath, build_error, suggest_name
from cgsh.documents.limits import MAX_PATTERN_CHARACTERS
from cgsh.engine.filters import Match
from cgsh.engine.json_schema import Table
from cgsh.engine.patterns.pattern import to_list

_MAX_NESTING_DEPTH = 50
# Escapes, character classes and comments are tokens too, so that no text inside them counts as a reference.
_TOKEN = re.compile(
    r"(?P<backreference>\\[1-9])|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]?|\(\?#[^)]*\)?"
    r"|\(\?P?<(?P<group>\w+)>|\(\?&(?P<reference>[\w-]+)\)",
    re.DOTALL,
)


def expand_named_patterns(document: Document) -> None:
    """Expand the references in `document.data`, in place."""
    data = document.data
    expander = _PatternExpander(document)
    expander.expand_entries()
    if isinstance(data.get("match"), dict):
        expander.expand_table(data["match"], Match.get_schema(), ["match"])
    if isinstance(data.get("rule"), list):
        for index, rule in enumerate(data["rule"]):
            if isinstance(rule, dict) and "(?&" in str(rule):
                expander.expand_table(rule, get_rule_keys(rule), ["rule", index])


class _PatternExpander:
    """Expands the references of one document. Each `key_path` parameter is the location to report in an error."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._entries: Table = {}
        if isinstance(document.data.get("patterns"), dict):
            self._entries = document.data["patterns"]
        self._expanded_entries: dict[str, list[str]] = {}
        self._expansion_stack: list[str] = []
        self._remaining_size = MAX_PATTERN_CHARACTERS

    def expand_entries(self) -> None:
        """Expand every entry of `[patterns]`, so that errors are reported even for those that no rule uses."""
        names = [name for name, value in self._entries.items() if _is_string_or_strings(value)]
        self._entries.update({name: self._expand_entry(name) for name in names})

    def expand_table(self, table: Table, key_schemas: Table, table_path: KeyPath) -> None:
        """Expand, in place, each value of `table` that `key_schemas` declares as a pattern."""
        for name, value in table.items():
            schema = key_schemas.get(name, {})
            if schema.get("format") != "regex" or not _is_string_or_strings(value) or "(?&" not in str(value):
                continue
            key_path = [*table_path, name]
            if schema["type"] == "array" and isinstance(value, list):
                # As in `merge`, each element matches a separate line, so the list must keep its length.
                table[name] = [self._join_as_group(self._expand_source(source, key_path), key_path) for source in value]
            else:
                table[name] = self._expand_value(value, key_path)

    def _expand_value(self, value: str | list[str], key_path: KeyPath) -> list[str]:
        return [expanded for source in to_list(value) for expanded in self._expand_source(source, key_path)]

    def _expand_source(self, source: str, key_path: KeyPath) -> list[str]:
        """Return `source` expanded: an entry's list if `source` is exactly one reference, or else one pattern."""
        if "(?&" not in source:
            return [source]
        tokens = list(_TOKEN.finditer(source))
        own_groups = {token["group"] for token in tokens}  # a reference to one of these is a recursive match
        expanded, offset = "", 0
        for token in tokens:
            if token["reference"] and token["reference"] not in own_groups:
                sources = self._resolve_reference(token["reference"], key_path)
                if token[0] == source:
                    return sources
                expanded += source[offset : token.start()] + self._join_as_group(sources, key_path)
                offset = token.end()
        return [expanded + source[offset:]]

    def _resolve_reference(self, name: str, key_path: KeyPath) -> list[str]:
        """Return the expanded entry `name`, and count its size against the file's limit."""
        if name not in self._entries:
            suggestion = suggest_name(name, list(self._entries), "add it there")
            message = f"[patterns] has no entry `{name[:MAX_NAME_LENGTH]}`; {suggestion}"
            raise build_error(self._document, key_path, message)
        sources = self._expand_entry(name)
        self._remaining_size -= sum(map(len, sources)) + len(sources)
        if self._remaining_size < 0:
            message = f"with their names written out, the file's patterns pass {MAX_PATTERN_CHARACTERS} characters"
            raise build_error(self._document, key_path, message)
        return sources

    def _expand_entry(self, name: str) -> list[str]:
        if name in self._expanded_entries:
            return self._expanded_entries[name]
        key_path, value, stack = ["patterns", name], self._entries[name], self._expansion_stack
        if name in stack:
            cycle = " -> ".join([*stack[stack.index(name) :], name])
            raise build_error(self._document, key_path, f"patterns use each other in a circle: {cycle}")
        if len(stack) == _MAX_NESTING_DEPTH:
            raise build_error(self._document, key_path, f"patterns use each other more than {_MAX_NESTING_DEPTH} deep")
        sources = [""]  # a placeholder for a value of the wrong type
        if _is_string_or_strings(value):
            stack.append(name)
            sources = self._expand_value(value, key_path)
            stack.pop()
        self._expanded_entries[name] = sources
        return sources

    def _join_as_group(self, sources: list[str], key_path: KeyPath) -> str:
        """Return a non-capturing group that matches any of `sources`."""
        if any(token["backreference"] for source in sources for token in _TOKEN.finditer(source)):
            message = r"a named pattern's \1 may mean another group here; use (?P<name>...) and (?P=name)"
            raise build_error(self._document, key_path, message)
        return f"(?:{'|'.join(map(_scope_inline_flags, sources))})"


def _is_string_or_strings(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(item, str) for item in value))


def _scope_inline_flags(source: str) -> str:
    """Convert `(?i)a` to `(?i:a)`, so that the flags apply only to `source`."""
    flags = re.match(r"\(\?([aimsux]+)\)", source)
    if not flags:
        return source
    body = source[flags.end() :]
    if "x" in flags[1]:
        body += "\n"  # ends a trailing comment
    return f"(?{flags[1]}:{body})"
