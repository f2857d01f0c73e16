"""Maps each action name in the filter language to the module that implements the action.

An action is either a rule kind, which a key of the rule selects (as `fold` does), or a shape, which the value of the
rule's `shape` key selects. To add a shape, write a module that implements `Action` and list the module in `SHAPES`.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from cgsh.engine.json_schema import Table
    from cgsh.engine.keys import Options
    from cgsh.engine.plan import Plan
    from cgsh.engine.rule import Rule

    class Action[ActionOptions: Options](Protocol):
        """The interface of an action module."""

        LOSSLESS: bool  # true if the action hides nothing, and so also applies under the `lossless` preset

        @property
        def Options(self) -> type[ActionOptions]:
            """The filter keys that the action accepts in addition to the keys of every rule."""

        def apply(self, plan: Plan, rule: Rule, options: ActionOptions) -> None:
            """Change the lines that `rule` selects, using only the methods of `plan`."""


# The module path of each action, by the action's name in filter files.
RULE_KINDS = {
    "keep": "cgsh.actions.rules.keep",
    "fold": "cgsh.actions.rules.fold",
    "rewrite": "cgsh.actions.rules.rewrite",
    "merge": "cgsh.actions.rules.merge",
    "group": "cgsh.actions.rules.group",
    "limit": "cgsh.actions.rules.limit",
    "summary": "cgsh.actions.rules.summary",
}
SHAPES = {
    "blocks": "cgsh.actions.text.blocks",
    "colour": "cgsh.actions.terminal.colour",
    "copies": "cgsh.actions.text.copies",
    "diagnostics": "cgsh.actions.diagnostics.shape",
    "diff": "cgsh.actions.diffs.diff",
    "echoes": "cgsh.actions.test_lists.echoes",
    "failures": "cgsh.actions.failures.shape",
    "frames": "cgsh.actions.text.frames",
    "headed_matches": "cgsh.actions.paths.headed_matches",
    "headings": "cgsh.actions.text.headings",
    "inventory": "cgsh.actions.test_lists.inventory",
    "json": "cgsh.actions.data.json",
    "listings": "cgsh.actions.text.listings",
    "lockfile": "cgsh.actions.diffs.lockfile",
    "matches": "cgsh.actions.paths.matches",
    "mentions": "cgsh.actions.text.mentions",
    "passes": "cgsh.actions.test_lists.passes",
    "paths": "cgsh.actions.paths.paths",
    "prefixes": "cgsh.actions.text.prefixes",
    "progress": "cgsh.actions.terminal.progress",
    "redraws": "cgsh.actions.terminal.redraws",
    "references": "cgsh.actions.diagnostics.references",
    "refreshes": "cgsh.actions.watchers.refreshes",
    "repeats": "cgsh.actions.logs.repeats",
    "sections": "cgsh.actions.text.sections",
    "suites": "cgsh.actions.test_lists.suites",
    "table": "cgsh.actions.data.table",
    "test-run": "cgsh.actions.test_runs.shape",
    "tree": "cgsh.actions.paths.tree",
    "variants": "cgsh.actions.text.variants",
}


def get_action_name(table: Table) -> str:
    """Return the shape or kind of the rule `table`, or `use` if the rule only includes another filter's rules."""
    return str(table.get("shape") or next((kind for kind in RULE_KINDS if kind in table), "use"))


def load_action(name: str) -> Action[Options]:
    """Import and return the module of the action `name`. A call thus imports only the actions that its filters use."""
    module_path = RULE_KINDS.get(name) or SHAPES[name]
    __import__(module_path)  # avoids the cost of importing importlib
    return sys.modules[module_path]


def apply_rule(plan: Plan, rule: Rule) -> None:
    """Apply the action of `rule` to `plan`.

    Under the `lossless` preset, skip an action that hides text, unless `rule` has its own `preset` condition.
    """
    action = load_action(get_action_name(rule.table))
    if action.LOSSLESS or rule.preset != "lossless" or rule.conditions.preset:
        plan.attribution = rule.attribution
        action.apply(plan, rule, action.Options(rule.table, rule.filter.create_pattern))
