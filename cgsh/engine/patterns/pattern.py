"""A filter's regular expressions, compiled only when they may match. User-defined patterns run with a timeout."""

import time

from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.patterns.prefilter import PrefilteredLines

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, TypeVar

    from cgsh.engine.line import Line
    from cgsh.engine.patterns.literals import RequiredLiterals

    T = TypeVar("T")

# Built-in patterns have no timeout, so they match no line that is long enough to make backtracking slow.
MAX_RECOGNISED_LINE_LENGTH = 2000

_FIRST_BATCH_LINES = 200  # a pattern that matches most lines matches one of these, and the rest need no search


class RegexTimeout:
    """A CPU time limit for one filter's patterns. It stops both one very slow search and many slightly slow ones."""

    RESERVE_SECONDS = 0.4
    SECONDS_PER_SEARCH = 20e-6  # credited for each search, so that a long output alone never exhausts the reserve

    def __init__(self) -> None:
        self.remaining_seconds = self.RESERVE_SECONDS

    def run(self, method: Callable[..., T], *args: object) -> T:
        """Return `method(*args)`, for a method of a `regex` pattern. Raise TimeoutError if the reserve runs out."""
        start_time = time.process_time()
        try:
            return method(*args, timeout=max(self.remaining_seconds, 0))
        finally:
            elapsed_seconds = time.process_time() - start_time
            available_seconds = min(self.remaining_seconds + self.SECONDS_PER_SEARCH, self.RESERVE_SECONDS)
            self.remaining_seconds = available_seconds - elapsed_seconds
            if self.remaining_seconds < 0:
                raise TimeoutError("a pattern took too long")


class _Expression:
    """One regular expression, with the methods of `Pattern`. Every matching line contains `literal`."""

    def __init__(
        self, source: str, timeout: RegexTimeout | None, literal: str, required_literals: RequiredLiterals
    ) -> None:
        self.source, self.timeout = source, timeout
        self.literal, self.required_literals = literal, required_literals
        self._regex: re.Pattern[str] | None = None

    def _get_regex(self) -> re.Pattern[str]:
        if self._regex is None:
            if self.timeout:
                self._regex = compile_user_pattern(self.source)
            else:
                self._regex = compile_builtin_pattern(self.source)
        return self._regex

    def search(self, text: str) -> re.Match[str] | None:
        if self.literal not in text:
            return None
        if self.timeout:
            return self.timeout.run(self._get_regex().search, text)
        if len(text) > MAX_RECOGNISED_LINE_LENGTH:
            return None
        return self._get_regex().search(text)

    def may_match(self, lines: list[Line]) -> bool:
        return not isinstance(lines, PrefilteredLines) or lines.prefilter.satisfies(self.required_literals)

    def scan(self, lines: list[Line]) -> dict[Line, re.Match[str]]:
        literal = self.literal
        if literal.strip():
            lines = [line for line in lines if literal in line.text]
        if self.timeout or not lines:
            return {line: match for line in lines if (match := self.search(line.text))}
        search, max_length = self._get_regex().search, MAX_RECOGNISED_LINE_LENGTH
        return {line: match for line in lines if len(text := line.text) <= max_length and (match := search(text))}

    def substitute(self, replace: Callable[[re.Match[str]], str], text: str) -> str:
        if not self.search(text):
            return text
        if self.timeout:
            return self.timeout.run(self._get_regex().sub, replace, text)
        return self._get_regex().sub(replace, text)


class Pattern:
    """Matches a line if any expression in `sources` matches anywhere in it. Without sources, it matches nothing.

    `timeout` is None for a built-in filter. `literals` maps some sources to their longest required literal and their
    `RequiredLiterals`.
    """

    def __init__(
        self,
        sources: str | Sequence[str],
        timeout: RegexTimeout | None,
        literals: Mapping[str, tuple[str, RequiredLiterals]],
    ) -> None:
        self._expressions = [
            _Expression(source, timeout, *literals.get(source, ("", []))) for source in to_list(sources)
        ]

    def __bool__(self) -> bool:
        return bool(self._expressions)

    def search(self, text: str) -> re.Match[str] | None:
        """Return the match of the first expression that matches `text`, or None."""
        for expression in self._expressions:
            if match := expression.search(text):
                return match
        return None

    def scan(self, lines: list[Line]) -> dict[Line, re.Match[str]]:
        """Return the matching `lines`, in no particular order, each with the match of its first matching expression."""
        matches: dict[Line, re.Match[str]] = {}
        for expression in [expression for expression in self._expressions if expression.may_match(lines)]:
            if 4 * len(matches) > len(lines):
                lines = [line for line in lines if line not in matches]
            new_matches = expression.scan(lines)
            if not matches:
                matches = new_matches
            elif new_matches:
                matches = new_matches | matches
        return matches

    def find_first(self, lines: list[Line]) -> Line | None:
        """Return the first of `lines` that matches, or None."""
        expressions = [expression for expression in self._expressions if expression.may_match(lines)]
        if not expressions:
            return None
        for batch in (lines[:_FIRST_BATCH_LINES], lines[_FIRST_BATCH_LINES:]):
            if matching_lines := [line for expression in expressions for line in expression.scan(batch)]:
                return min(matching_lines, key=lambda line: line.number)
        return None

    def matches_any(self, lines: list[Line]) -> bool:
        return self.find_first(lines) is not None

    def may_match(self, lines: list[Line]) -> bool:
        """Return False if the prefilter of `lines` rules out a match. Only lines from a plan have a prefilter."""
        return any(expression.may_match(lines) for expression in self._expressions)

    def substitute(self, replace: Callable[[re.Match[str]], str], text: str) -> str:
        """Return `text` with each match replaced by `replace(match)`, for each expression in turn."""
        for expression in self._expressions:
            text = expression.substitute(replace, text)
        return text


def to_list(value: str | Sequence[str]) -> Sequence[str]:
    """Wrap `value` in a list if it is a single string."""
    if isinstance(value, str):
        return [value]
    return value


def compile_user_pattern(source: str) -> Any:
    """Compile `source` with the `regex` package, which supports timeouts."""
    import regex

    return regex.compile(source)


def get_group_names(source: str) -> set[str]:
    """Return the group names and numbers that a template may use with the user-defined expression `source`."""
    compiled = compile_user_pattern(source)
    return {*compiled.groupindex, *map(str, range(compiled.groups + 1))}


def fill_template(template: str, match: re.Match[str]) -> str:
    """Return `template` with `{name}` and `{1}` replaced by the groups of `match`."""
    if "{" not in template and "}" not in template:
        return template
    try:
        return template.format_map(match.groupdict(""))
    except ValueError:  # `template` has a numbered field, which needs the slower call
        return template.format(match[0], *match.groups(""), **match.groupdict(""))
