"""Checks that a rule's patterns capture the groups that its shape reads and its templates name.

An option's schema lists its required groups under `x-groups`. A template reads the groups of the action's first option.
"""

from collections.abc import Iterator
from string import Formatter

from cgsh.actions.registry import get_action_name, load_action
from cgsh.documents.document import Document
from cgsh.documents.errors import KeyPath, Violation, raise_for_violations
from cgsh.engine.json_schema import Table
from cgsh.engine.patterns.pattern import get_group_names, to_list


def validate_groups(document: Document) -> None:
    """Raise CgshError if a pattern lacks a required group. `document` must conform to the filter schema."""
    violations: list[Violation] = []
    for index, rule in enumerate(document.data.get("rule", ())):
        if "use" not in rule:
            violations += _find_missing_groups(["rule", index], rule)
    raise_for_violations(document, violations)


def _find_missing_groups(rule_path: KeyPath, rule: Table) -> Iterator[Violation]:
    options = load_action(get_action_name(rule)).Options.get_schema()
    for name, option in options.items():
        if option.get("format") == "template":
            pattern_key = next(iter(options))
            template = rule.get(name, option.get("default", ""))
            required_groups = [field for _, field, _, _ in Formatter().parse(template) if field]
        else:
            pattern_key = name
            required_groups = option.get("x-groups", ())
        if not required_groups:
            continue
        group_sets = _get_group_sets(rule, pattern_key)
        for group in required_groups:
            if not all(group in group_set for group_set in group_sets):
                yield [*rule_path, name], f"`{pattern_key}` has no group `{group}`; name one with (?P<name>...)"


def _get_group_sets(rule: Table, pattern_key: str) -> list[set[str]]:
    """Return the groups that each alternative pattern in `rule[pattern_key]` captures."""
    group_sets = [get_group_names(source) for source in to_list(rule.get(pattern_key, ()))]
    if pattern_key == "merge":  # its patterns match together, so a group number would be ambiguous
        return [{group for group_set in group_sets for group in group_set if not group.isdigit()}]
    return group_sets
