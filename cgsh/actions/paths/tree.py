"""Replace the branch characters of a tree, as printed by `tree`, with indentation. Join sibling leaves onto one line.

├── src                   src:
│   ├── cart.py    →        cart.py tax.py
│   └── tax.py            setup.py
└── setup.py
"""

from itertools import groupby

from cgsh.actions.rules.group import join_items
from cgsh.engine import keys
from cgsh.engine.line import Line, find_runs
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = True

_BRANCH = r"[│| \xa0]*(?:[├└]─+┬?|[|`+]--|[+\\]---) (?=\S)"
_MIN_BRANCHES = 6  # tools also use branch characters to decorate a few lines of a report
_INDENT = "  "

Options = keys.Options


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    for region in rule.find_regions(plan):
        candidates = [line for line in region if "─" in line.text or "-- " in line.text]
        widths = {
            line: match.end() for line in candidates if (match := compile_builtin_pattern(_BRANCH).match(line.text))
        }
        if len(widths) < _MIN_BRANCHES:
            continue
        depth_by_width = {width: depth for depth, width in enumerate(sorted(set(widths.values())), 1)}
        separator = " "
        if any(" " in line.text[width:] for line, width in widths.items()):
            separator = ", "
        for run in find_runs(region, widths):
            next_widths = [widths[line] for line in run[1:]] + [widths[run[-1]]]
            group_keys = {
                line: (widths[line], next_width > widths[line])
                for line, next_width in zip(run, next_widths, strict=True)
            }
            for (width, is_parent), siblings in groupby(run, group_keys.__getitem__):
                items = [(line, line.text[width:] + ":" * is_parent) for line in siblings]
                _join_siblings(plan, items, _INDENT * depth_by_width[width], separator, rule.get_label("tree indented"))


def _join_siblings(plan: Plan, items: list[tuple[Line, str]], indent: str, separator: str, change: str) -> None:
    """Join the texts of `items` into rows, and prefix each row with `indent`."""
    join_items(plan, items, separator, change)
    for line, _ in items:
        if line.is_shown:
            plan.merge([line], indent + line.text, change)
