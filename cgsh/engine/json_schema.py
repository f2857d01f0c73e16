"""Builds the JSON Schema for one key of a filter or of the settings."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Table = dict[str, Any]  # as parsed from a file; `keys.Options` gives typed access to the values
else:
    Table = dict


def describe_pattern(description: str) -> Table:
    """Return the schema for a regular expression, or a list of them."""
    regex_schema = {"type": "string", "format": "regex"}
    return {"description": description, **regex_schema, "type": ["string", "array"], "items": regex_schema}


def describe_template(description: str) -> Table:
    """Return the schema for a string with `{name}` or `{1}` for the groups that the rule's pattern captured."""
    return {"description": description, "type": "string", "format": "template"}


def describe_text(description: str) -> Table:
    return {"description": description, "type": "string"}


def describe_texts(description: str) -> Table:
    """Return the schema for a list of non-blank strings."""
    return {"description": description, "type": "array", "items": {"type": "string", "pattern": r"\S"}}


def describe_flag(description: str) -> Table:
    return {"description": description, "type": "boolean"}


def describe_count(description: str, minimum: int = 0) -> Table:
    return {"description": description, "type": "integer", "minimum": minimum}


def describe_enum(description: str, *choices: str) -> Table:
    return {"description": description, "enum": list(choices)}


def describe_number(description: str) -> Table:
    return {"description": description, "type": "number", "minimum": 0, "maximum": 10**9}


def describe_table(description: str, keys: Table, *required: str) -> Table:
    """Return the schema for a table that allows only `keys` and must have the keys in `required`."""
    schema: Table = {"description": description, "type": "object", "properties": keys, "additionalProperties": False}
    if required:
        schema["required"] = list(required)
    return schema


def describe_list(item_schema: Table) -> Table:
    return {"type": "array", "items": item_schema}
