"""Parses YAML in bounded time and memory, although a few lines of aliases can expand to gigabytes."""

from typing import Any

import yaml

from cgsh.documents.limits import MAX_FILE_BYTES

_NODE_OVERHEAD_CHARACTERS = 100


def parse_yaml(text: str) -> Any:
    """Return the data in `text`. Raise ValueError if `text` is invalid or too large."""
    try:
        return yaml.load(text, _SizeLimitedLoader)
    except yaml.MarkedYAMLError as error:
        message = str(error.problem)
        if mark := error.problem_mark:
            message += f" (at line {mark.line + 1}, column {mark.column + 1})"
        raise ValueError(message) from None
    except (yaml.YAMLError, OverflowError) as error:
        raise ValueError(" ".join(str(error).split())) from None


class _SizeLimitedLoader(yaml.SafeLoader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._expanded_size = 0  # of all nodes read so far, with their aliases expanded
        self._node_sizes: dict[yaml.Node, int] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        size_before = self._expanded_size
        event = self.peek_event()  # type: ignore[no-untyped-call]
        node: Any = super().compose_node(parent, index)
        if isinstance(event, yaml.AliasEvent):
            # A node without a size is still being composed, so this alias makes a cycle.
            self._expanded_size += self._node_sizes.get(node, MAX_FILE_BYTES)
        else:
            self._expanded_size += _NODE_OVERHEAD_CHARACTERS + len(node.value)
            self._node_sizes[node] = self._expanded_size - size_before
        if self._expanded_size > MAX_FILE_BYTES:
            raise yaml.MarkedYAMLError(problem="too large with its aliases written out", problem_mark=event.start_mark)
        return node

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except ArithmeticError, AttributeError, LookupError, TypeError:  # for example, from `!!bool maybe`
            problem = f"not a valid {node.tag.rpartition(':')[2]}"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None
