"""Translates rtk's filters.toml and context-guru's YAML into cgsh's own rules.

In both formats a filter is a table of stages, such as `replace` and `max_lines`, that run in a fixed order.
"""

import re

from cgsh.documents.document import Document
from cgsh.documents.validation import validate_document
from cgsh.engine import json_schema as key
from cgsh.engine.json_schema import Table
from cgsh.engine.patterns.pattern import get_group_names
from cgsh.engine.size import HUGE_BYTES

_MAX_LINES_BY_CAP = {"errors": 20, "warnings": 10, "list": 20, "inventory": 50, "buildlog": 80}
_BLANK_TEXT = r"\A\s*\Z"

_PATTERN = {"type": "string", "format": "regex"}
_STAGE_KEYS = {
    "description": key.describe_text(""),
    "strip_ansi": key.describe_flag(""),
    "filter_stderr": key.describe_flag(""),  # ignored: cgsh filters all output that the agent would see
    "replace": key.describe_list(
        key.describe_table("", {"pattern": _PATTERN, "replacement": key.describe_text("")}, "pattern", "replacement")
    ),
    "match_output": key.describe_list(
        key.describe_table(
            "", {"pattern": _PATTERN, "message": key.describe_text(""), "unless": _PATTERN}, "pattern", "message"
        )
    ),
    "strip_lines_matching": key.describe_list(_PATTERN),
    "keep_lines_matching": key.describe_list(_PATTERN),
    **{name: key.describe_count("") for name in ("truncate_lines_at", "head_lines", "tail_lines", "max_lines")},
    "on_empty": key.describe_text(""),
}
_GURU_KEYS = {
    "family": key.describe_text(""),
    "priority": {"type": "integer"},
    "cap_reduce": key.describe_count(""),
    "match": _PATTERN,
    "cap": key.describe_enum("", *_MAX_LINES_BY_CAP),
}
_FILTER_SCHEMAS = {
    "rtk": key.describe_table("", _STAGE_KEYS | {"match_command": _PATTERN}, "match_command"),
    "context-guru": key.describe_table("", _STAGE_KEYS | _GURU_KEYS, "match"),
}
_TEST_KEYS = ("name", "input", "expected")
_TEST_SCHEMA = key.describe_table("", {name: key.describe_text("") for name in _TEST_KEYS}, *_TEST_KEYS)


def translate_filters(document: Document) -> dict[str, Table]:
    """Validate `document`, and return a cgsh definition for each of its filters, by name."""
    format_name = "context-guru" if document.is_yaml else "rtk"
    _convert_all_escapes(document.data)
    validate_document(document, _build_file_schema(_FILTER_SCHEMAS[format_name]))
    tests = document.data.get("tests", {})
    return {
        str(name): {
            "description": stages.get("description", ""),
            "format": format_name,
            "match": _translate_match(stages),
            "rule": _translate_rules(stages),
            "test": tests.get(name, []),
        }
        for name, stages in sorted(document.data["filters"].items(), key=lambda item: str(item[0]))
    }


def _build_file_schema(filter_schema: Table) -> Table:
    exclusive_keys = {name: {"minItems": 1} for name in ("strip_lines_matching", "keep_lines_matching")}
    not_both = {
        "not": {"type": "object", "required": list(exclusive_keys), "properties": exclusive_keys},
        "$comment": "use `strip_lines_matching` or `keep_lines_matching`, not both",
    }
    keys = {
        "schema_version": {"enum": [1]},
        "filters": {"type": "object", "additionalProperties": filter_schema | not_both},
        "tests": {"type": "object", "additionalProperties": key.describe_list(_TEST_SCHEMA)},
    }
    return key.describe_table("", keys, "filters")


def _convert_all_escapes(data: object) -> None:
    r"""Convert each `\x{1b}` escape of Rust and Go to Python's syntax, in place. `data` is not validated yet."""
    if not isinstance(data, dict) or not isinstance(data.get("filters"), dict):
        return
    for stages in data["filters"].values():
        if not isinstance(stages, dict):
            continue
        for name, value in stages.items():
            if "match" in str(name) or name == "replace":
                stages[name] = _convert_escapes(value, max_depth=2)


def _convert_escapes(value: object, max_depth: int) -> object:
    """Return `value` with its escapes converted. `value` is a pattern, a table with patterns, or a list of either."""
    if isinstance(value, str):
        return re.sub(r"\\\\|\\[xu]\{([0-9a-fA-F]{1,6})\}", _format_escape, value)
    if isinstance(value, list) and max_depth == 2:
        return [_convert_escapes(item, 1) for item in value]
    if isinstance(value, dict) and max_depth:
        return value | {name: _convert_escapes(value[name], 0) for name in ("pattern", "unless") if name in value}
    return value


def _format_escape(match: re.Match[str]) -> str:
    if code_point := match[1]:
        return rf"\U{code_point:0>8}"
    return match[0]  # an escaped backslash


def _translate_match(stages: Table) -> Table:
    if "match_command" in stages:
        return {"pattern": stages["match_command"]}
    return {"opening": f"(?m){stages['match']}", "priority": stages.get("priority", 0)}


def _translate_rules(stages: Table) -> list[Table]:
    rules: list[Table] = []
    if stages.get("strip_ansi"):
        rules.append({"shape": "colour"})
    for step in stages.get("replace", ()):
        rules.append({"rewrite": step["pattern"], "with": _translate_replacement(step["replacement"], step["pattern"])})
    for step in stages.get("match_output", ()):
        rules.append({"summary": step["message"], "if_text": step["pattern"], "unless_text": step.get("unless", [])})
    if patterns := stages.get("strip_lines_matching"):
        rules.append({"fold": patterns})
    if patterns := stages.get("keep_lines_matching"):
        rules.append({"fold": "", "except": patterns, "as": "lines that the filter does not keep"})
    max_width = stages.get("truncate_lines_at", HUGE_BYTES)
    if max_width < HUGE_BYTES:  # no rule receives a longer line
        long_line = rf"^(?=.{{0,{max_width}}}+.)(.{{0,{max(max_width - 3, 0)}}}).*"
        rules.append({"rewrite": long_line, "with": "{1}...", "as": "long lines cut"})
    if "head_lines" in stages or "tail_lines" in stages:
        rules.append({"limit": stages.get("head_lines", 0), "tail": stages.get("tail_lines", 0)})
    if "max_lines" in stages or "cap" in stages:
        rules.append({"limit": _get_max_lines(stages), "as": "truncated"})
    if "on_empty" in stages:
        rules.append({"summary": stages["on_empty"], "if_text": _BLANK_TEXT})
    return rules


def _get_max_lines(stages: Table) -> int:
    if "max_lines" in stages:
        return int(stages["max_lines"])
    max_lines = _MAX_LINES_BY_CAP[stages["cap"]]
    reduction = int(stages.get("cap_reduce", 0))
    if reduction < max_lines:
        return max_lines - reduction
    return max_lines


def _translate_replacement(replacement: str, pattern: str) -> str:
    """Convert `$1`, `${name}` and `$$` in `replacement` to a template.

    As in Rust, a group that `pattern` lacks is empty.
    """
    group_names = get_group_names(pattern)

    def convert_token(match: re.Match[str]) -> str:
        if match[0] == "$$":
            return "$"
        name = match["braced"] or match["bare"]
        if not name:
            return match[0] * 2  # a template escapes a brace by doubling it
        if name.isdigit():
            name = name.lstrip("0") or "0"
        if name not in group_names:
            return ""
        return f"{{{name}}}"

    return re.sub(r"\$\$|\$\{(?P<braced>\w+)\}|\$(?P<bare>\w+)|[{}]", convert_token, replacement, flags=re.ASCII)
