"""The values with which `codex_scripts` evaluates a script without running its commands.

A string, integer, boolean, None, list or dict stands for itself. Anything that is known only at run time is `Opaque`.
"""

from cgsh.transcripts.codex_tokens import UnsupportedScriptError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from cgsh.transcripts.codex_syntax import Node

_MAX_STRING_LENGTH = 1_000_000
_MAX_NESTED_VALUES = 10_000


class ShellCall:
    """A call of `exec_command` or `write_stdin`, and what the script does with its output."""

    def __init__(self, tool_name: str, arguments: dict[str, Any], is_printed: bool = False) -> None:
        self.tool_name, self.arguments, self.is_printed = tool_name, arguments, is_printed
        self.is_json_encoded = False


class Opaque:
    """A run-time value that may contain the whole output of each of `calls`."""

    def __init__(self, calls: Iterable[ShellCall] = ()) -> None:
        self.calls = frozenset(calls)


class Promise:
    def __init__(self, value: object) -> None:
        self.value = value


class Function:
    """An arrow function, with the scopes that enclose it."""

    def __init__(self, node: Node, scopes: list[dict[str, Any]]) -> None:
        _, self.is_async, self.parameters, self.body = node
        self.scopes = scopes


def iterate_leaves(value: object) -> Iterator[object]:
    """Yield every value nested in `value` that is not a container."""
    stack = [value]
    for _ in range(_MAX_NESTED_VALUES):
        match stack.pop():
            case dict() as properties:
                stack += properties.values()
            case list() as items:
                stack += items
            case Promise() as promise:
                stack.append(promise.value)
            case leaf:
                yield leaf
        if not stack:
            return
    raise UnsupportedScriptError("a value is too large")


def find_calls(value: object) -> set[ShellCall]:
    """Return the calls whose output `value` may contain."""
    return {call for leaf in iterate_leaves(value) if isinstance(leaf, Opaque) for call in leaf.calls}


def merge_values(*values: object) -> Opaque:
    """Return a value that may be, or be composed of, any of `values`."""
    return Opaque(find_calls(list(values)))


def require_no_output(*values: object) -> None:
    """Raise UnsupportedScriptError if any of `values` may contain a command's output."""
    if find_calls(list(values)):
        raise UnsupportedScriptError("an output is used other than by printing it")


def concatenate(parts: list[Any]) -> str | Opaque:
    """Return the string that consists of `parts`, as in a template literal."""
    if not all(type(part) in (str, int) for part in parts):
        return merge_values(*parts)
    if sum(len(str(part)) for part in parts) > _MAX_STRING_LENGTH:
        raise UnsupportedScriptError("a string is too long")
    return "".join(map(str, parts))


def encode_as_json(value: object) -> Opaque:
    """Return the result of `JSON.stringify(value)`, and record that its outputs are escaped."""
    encoded = merge_values(value)
    for call in encoded.calls:
        call.is_json_encoded = True
    return encoded


def get_member(container: object, key: object) -> Any:
    """Return `container[key]`. An `Opaque` has no members, which rules out `length`, indexes and string methods."""
    match container, key:
        case dict() as properties, str() if key in properties:
            return properties[key]
        case list() as items, "length":
            return len(items)
        case list() as items, int() as index if type(index) is int and index < len(items):
            return items[index]
    raise UnsupportedScriptError(f"unsupported member {key!r}")
