"""Replaces each match of a pattern within a line."""

from cgsh.engine import keys
from cgsh.engine.patterns.pattern import fill_template
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False


class Options(keys.Options):
    rewrite = keys.Patterns("Text to replace, wherever it occurs in a line.")
    with_ = keys.Template("The replacement text; empty by default.")


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    pattern, template = options.rewrite, options.with_
    for line in rule.find_matches(plan, pattern):
        plan.merge(
            [line],
            pattern.substitute(lambda match: fill_template(template, match), line.text),
            rule.get_label("shortened"),
        )
