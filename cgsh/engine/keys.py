"""Declares the keys of a table in a filter file once, for the code that reads them, the schema and the manual.

    class Options(keys.Options):
        fold = keys.Patterns("Lines to hide.")

    Options(table, create_pattern).fold.scan(lines)

A trailing underscore is not part of a key's name, so the attribute `except_` reads the key `except`.
"""

from cgsh.engine import json_schema
from cgsh.engine.json_schema import Table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from cgsh.engine.patterns.pattern import Pattern


class Options:
    """Typed access to `table`, which is valid under `get_schema()`. `create_pattern` is that of the table's filter."""

    def __init__(self, table: Table, create_pattern: Callable[[str | Sequence[str]], Pattern]) -> None:
        self.table, self.create_pattern = table, create_pattern

    @classmethod
    def get_schema(cls) -> Table:
        """Return the JSON Schema of each key that the class declares, by key name."""
        return {key.name: key.schema for key in vars(cls).values() if isinstance(key, Key)}


class Key:
    """The base class of the descriptors that each read one key of `Options.table`."""

    name: str

    def __init__(self, schema: Table) -> None:
        self.schema = schema

    def __set_name__(self, owner: type, name: str) -> None:
        self.attribute, self.name = name, name.rstrip("_")


class Patterns(Key):
    """A regular expression or a list of them, each of which must capture `groups`. The default matches nothing."""

    def __init__(self, description: str, *groups: str) -> None:
        super().__init__(json_schema.describe_pattern(description))
        if groups:
            self.schema["x-groups"] = list(groups)

    def __get__(self, options: Options, owner: type) -> Pattern:
        pattern = options.create_pattern(options.table.get(self.name, ()))
        setattr(options, self.attribute, pattern)  # cached, so that the pattern is compiled once
        return pattern


class PatternSequence(Key):
    """Two or more patterns that are matched separately, not as alternatives."""

    def __init__(self, description: str) -> None:
        super().__init__(json_schema.describe_pattern(description) | {"type": "array", "minItems": 2})

    def __get__(self, options: Options, owner: type) -> list[Pattern]:
        return list(map(options.create_pattern, options.table.get(self.name, ())))


class Text(Key):
    """A string, restricted to `choices` if any are given. The default is None."""

    def __init__(self, description: str, *choices: str) -> None:
        if choices:
            super().__init__(json_schema.describe_enum(description, *choices))
        else:
            super().__init__(json_schema.describe_text(description))

    def __get__(self, options: Options, owner: type) -> str | None:
        return options.table.get(self.name)


class Template(Key):
    """A string with `{name}` or `{1}` for the groups of the table's first key."""

    def __init__(self, description: str, default: str = "") -> None:
        super().__init__(json_schema.describe_template(description))
        self.default = default
        if default:
            self.schema["default"] = default

    def __get__(self, options: Options, owner: type) -> str:
        return str(options.table.get(self.name, self.default))


class Texts(Key):
    """A list of strings. The default is empty."""

    def __init__(self, description: str) -> None:
        super().__init__(json_schema.describe_texts(description))

    def __get__(self, options: Options, owner: type) -> list[str]:
        return list(options.table.get(self.name, ()))


class Flag(Key):
    """A boolean. The default is False."""

    def __init__(self, description: str) -> None:
        super().__init__(json_schema.describe_flag(description))

    def __get__(self, options: Options, owner: type) -> bool:
        return bool(options.table.get(self.name))


class Number(Key):
    """An integer, non-negative unless `signed` is true. The default is None."""

    def __init__(self, description: str, signed: bool = False) -> None:
        if signed:
            super().__init__({"description": description, "type": "integer"})
        else:
            super().__init__(json_schema.describe_count(description))

    def __get__(self, options: Options, owner: type) -> int | None:
        if self.name not in options.table:
            return None
        return int(options.table[self.name])
