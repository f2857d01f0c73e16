"""The keys that a `[[rule]]` may have. The key that names the rule's action determines the other keys."""

from cgsh.actions.registry import RULE_KINDS, SHAPES, get_action_name, load_action
from cgsh.engine.json_schema import Table
from cgsh.engine.rule import Conditions, Scope

CONDITION_KEYS = Conditions.get_schema()
SCOPE_KEYS = Scope.get_schema()


def get_rule_keys(rule: Table) -> Table:
    """Return the schema of each key that `rule` may have, by name. `rule` does not have to be valid."""
    keys = CONDITION_KEYS | SCOPE_KEYS
    action_name = get_action_name(rule)
    if action_name in RULE_KINDS or action_name in SHAPES:
        keys |= load_action(action_name).Options.get_schema()
    return keys
