"""The filter language as a JSON Schema: the one definition that validates files and that editors read."""

from cgsh.actions.registry import RULE_KINDS, SHAPES, load_action
from cgsh.catalogue.groups import validate_groups
from cgsh.catalogue.rule_keys import CONDITION_KEYS, SCOPE_KEYS
from cgsh.documents.document import Document
from cgsh.documents.validation import validate_document
from cgsh.engine import json_schema as key
from cgsh.engine.filters import Match, Output
from cgsh.engine.json_schema import Table
from cgsh.engine.settings import PRESETS

MATCH_KEYS = Match.get_schema()
OUTPUT_KEYS = Output.get_schema()
USE_KEYS = {"use": key.describe_text("The name of a filter, as `cgsh list` shows it. Its `[match]` plays no part.")}
TEST_KEYS = {
    "name": key.describe_text("What the test shows."),
    "command": key.describe_text("The command line; the filter's first command by default."),
    "exit_code": key.describe_count("The command's exit status; 0 by default."),
    "preset": key.describe_enum("`balanced` by default.", *PRESETS),
    "input": key.describe_text("The command's output."),
    "synthetic": key.describe_flag("The input was written or altered by hand, rather than captured from the tool."),
    "expected": key.describe_text("The exact result, without the footer."),
    "keeps": key.describe_texts("Text that must be in the result."),
    "drops": key.describe_texts("Text that must not be."),
}


def build_filter_schema() -> Table:
    test = key.describe_table("An inline test.", TEST_KEYS, "name", "input")
    test["anyOf"] = [{"required": [assertion]} for assertion in ("expected", "keeps", "drops")]
    test["$comment"] = "a test needs `expected`, `keeps` or `drops`"
    keys = {
        "description": key.describe_text("What the filter keeps and folds, in a line."),
        "fixtures": key.describe_enum(
            "Whether the tests' inputs come from runs or from docs.", "captured", "documented"
        ),
        "generic": key.describe_flag("Afterwards, fold stack frames and repeated lines as for an unknown tool."),
        "patterns": {
            "description": "Patterns, or lists of them, by name. Any pattern in the file can use one as `(?&name)`.",
            "type": "object",
            "additionalProperties": key.describe_pattern("A named pattern.") | {"minItems": 1},
        },
        "match": key.describe_table("Which commands and outputs the filter is for.", MATCH_KEYS),
        "output": key.describe_table(
            "How the tool's lines are told from its neighbours' in a list of commands.", OUTPUT_KEYS
        ),
        "rule": key.describe_list(_build_rule_schema()),
        "test": key.describe_list(test),
    }
    return {"$schema": "http://json-schema.org/draft-07/schema#", **key.describe_table("A cgsh filter.", keys)}


def validate_filter(document: Document) -> None:
    """Raise CgshError if `document` is not a valid filter."""
    validate_document(document, build_filter_schema())
    validate_groups(document)


def _build_rule_schema() -> Table:
    """Return the schema of a `[[rule]]`. The key that names the rule's action determines the other allowed keys."""
    shape = {"shape": key.describe_enum("A structure that several tools share.", *SHAPES)}
    # Each case only allows these keys. Their schemas appear once, under "properties".
    scope, conditions = dict.fromkeys(SCOPE_KEYS, True), dict.fromkeys(CONDITION_KEYS, True)
    actions: list[tuple[Table, Table]] = [
        ({"required": [kind]}, load_action(kind).Options.get_schema() | scope) for kind in RULE_KINDS
    ]
    for name in SHAPES:
        condition = {"required": ["shape"], "properties": {"shape": {"const": name}}}
        actions.append((condition, {"shape": True} | load_action(name).Options.get_schema() | scope))
    actions.append(({"required": ["use"]}, USE_KEYS))
    action_keys = [*RULE_KINDS, "shape", "use"]
    any_action = {"anyOf": [{"required": [name]} for name in action_keys]}
    every_key: Table = {name: True for _, keys in actions for name in keys | conditions}
    no_action = (
        key.describe_table("", every_key) | any_action | {"$comment": f"a rule needs one of: {', '.join(action_keys)}"}
    )
    cases = [{"if": condition, "then": key.describe_table("A rule.", keys | conditions)} for condition, keys in actions]
    return {
        "type": "object",
        "properties": shape | SCOPE_KEYS | CONDITION_KEYS,
        "dependencies": {"while": ["from"]},
        "allOf": [*cases, {"if": any_action, "else": no_action}],
    }
