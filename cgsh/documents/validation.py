"""Validates a document against a JSON Schema, and words each violation for the file's author."""

import re
from collections.abc import Iterator
from string import Formatter
from typing import Any

import jsonschema
import regex

from cgsh.documents.document import Document
from cgsh.documents.errors import MAX_NAME_LENGTH, KeyPath, Violation, raise_for_violations, suggest_name
from cgsh.documents.patterns import PatternChecker

_MAX_VALUE_COUNT = 20_000
_TYPE_NAMES = {
    "string": "text in quotes",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a table",
}
_FORMAT_NAMES = {"regex": "pattern", "template": "template"}

_Validator = jsonschema.validators.extend(  # type: ignore[no-untyped-call]
    jsonschema.Draft7Validator,
    # JSON Schema accepts 2.0 as an integer, but a Python slice does not.
    type_checker=jsonschema.Draft7Validator.TYPE_CHECKER.redefine("integer", lambda _, value: type(value) is int),
)


def validate_document(document: Document, schema: dict[str, Any]) -> None:
    """Raise CgshError if `document` does not conform to `schema`."""
    raise_for_violations(document, _find_unusable_values(document.data))
    formats = jsonschema.FormatChecker(formats=[])
    formats.checks("regex", raises=(regex.error, ValueError, OverflowError, RecursionError, KeyError))(PatternChecker())
    formats.checks("template", raises=ValueError)(_check_template)
    errors = _Validator(schema, format_checker=formats).iter_errors(document.data)
    raise_for_violations(document, (violation for error in errors for violation in _describe_schema_error(error)))


def _check_template(value: object) -> bool:
    """Raise ValueError if a field of the template `value` is anything but a group's name or number."""
    if isinstance(value, str):
        for _, field, format_spec, conversion in Formatter().parse(value):
            if field is not None and (format_spec or conversion or not (field.isidentifier() or field.isdecimal())):
                raise ValueError("write {name} or {1} for a group, and {{ or }} for a brace")
    return True


def _find_unusable_values(data: object) -> Iterator[Violation]:
    """Yield a violation for each value in `data` that the parsers accept and a schema cannot reject."""
    queue: list[tuple[KeyPath, object]] = [([], data)]
    for key_path, value in queue:
        if isinstance(value, dict | list | tuple | set) and len(queue) + len(value) > _MAX_VALUE_COUNT:
            yield [], f"more than {_MAX_VALUE_COUNT} values; split the file"
            return
        if isinstance(value, dict):
            key_errors = list(filter(None, map(_find_scalar_error, value)))
            yield from ((key_path, f"a key is {message}") for message in key_errors)
            if not key_errors:
                queue += [([*key_path, str(key)], item) for key, item in value.items()]
        elif isinstance(value, list | tuple | set):
            queue += [([*key_path, index], item) for index, item in enumerate(value)]
        elif message := _find_scalar_error(value):
            yield key_path, message


def _find_scalar_error(value: object) -> str | None:
    if isinstance(value, int | float) and not abs(value) < 2**63:  # `not <` also rejects NaN, unlike `>=`
        return "not a number that fits in 64 bits"
    if isinstance(value, str) and re.search("[\ud800-\udfff]", value):
        return "not Unicode text"
    return None


def _describe_schema_error(error: Any) -> Iterator[Violation]:
    """Yield the violations that the jsonschema `error` represents."""
    # A YAML key can have any type.
    key_path = [component if isinstance(component, int) else str(component) for component in error.absolute_path]
    expected, actual = error.validator_value, error.instance
    match error.validator:
        case "additionalProperties":
            known_keys = list(error.schema["properties"])
            for key in actual:
                if key not in known_keys:
                    yield [*key_path, str(key)], f"unknown key; {suggest_name(key, known_keys)}"
        case "type":
            if isinstance(expected, str):
                expected = [expected]
            type_names = " or ".join(_TYPE_NAMES[name] for name in expected)
            yield key_path, f"wrong type: expected {type_names}, found {_describe_value(actual)}"
        case "enum":
            suggestion = suggest_name(actual, list(map(str, expected)))
            yield key_path, f"{_describe_value(actual)} is not a choice here; {suggestion}"
        case "format":
            yield key_path, f"bad {_FORMAT_NAMES[expected]} {_describe_value(actual)}: {error.cause}"
        case "required":
            yield from ((key_path, f"the key `{key}` is missing") for key in expected if key not in actual)
        case "not" | "anyOf":
            yield key_path, error.schema["$comment"]
        case _:
            yield key_path, error.message[-200:]


def _describe_value(value: object) -> str:
    match value:
        case dict():
            return _TYPE_NAMES["object"]
        case list():
            return _TYPE_NAMES["array"]
        case None:
            return "nothing"
        case str():
            return repr(value[:MAX_NAME_LENGTH])
        case _:
            return repr(value)
