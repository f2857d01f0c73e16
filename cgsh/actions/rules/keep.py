"""Shows the matching lines and protects them from later rules."""

from cgsh.engine import keys
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = True


class Options(keys.Options):
    keep = keys.Patterns("Lines that later rules must not hide or change.")


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    plan.keep(rule.find_matches(plan, options.keep))
