"""Replaces the remaining output with a message if the tool is known to have succeeded. No built-in filter uses it."""

from cgsh.engine import keys
from cgsh.engine.line import FOLDED, OPEN
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False


class Options(keys.Options):
    summary = keys.Text("The message to show.")
    if_text = keys.Patterns("Apply the rule only if this matches the remaining lines, searched as one string.")
    unless_text = keys.Patterns("Skip the rule if this matches the remaining lines, searched as one string.")


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    if not rule.context.has_succeeded or plan.summary:
        return
    shown_text = "\n".join(line.text for line in plan.lines if line.is_shown)
    if (options.if_text and not options.if_text.search(shown_text)) or options.unless_text.search(shown_text):
        return
    lines = [line for region in rule.find_regions(plan) for line in region if line.state in (OPEN, FOLDED)]
    if lines:
        plan.summarise(lines, options.summary or "", rule.get_label("summarised"))
