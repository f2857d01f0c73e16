"""Runs rules over lines, as the engine does for a tool whose filter has just those rules."""

from cgsh.engine.filters import BUILT_IN, Catalogue
from cgsh.engine.index import build_index
from cgsh.engine.line import encode_text, split_lines
from cgsh.engine.plan import Plan
from cgsh.engine.render import render_plan
from cgsh.engine.selection import Selection
from cgsh.engine.settings import Settings
from cgsh.engine.verifier.checks import find_violation
from cgsh.filtering.executor import RuleExecutor
from cgsh.shell.command import Command


def build_plan(text, *rules, preset="balanced", command="tool"):
    """Return the plan that results from applying `rules` to `text`."""
    definitions = {"tool": {"match": {"commands": ["tool"]}, "rule": list(rules)}}
    selection = Selection(Command(command), Catalogue({BUILT_IN: build_index(definitions)}), ())
    plan = Plan(split_lines(encode_text(text)))
    RuleExecutor(plan, selection, Settings(preset), 1).apply_filters()
    assert find_violation(plan, render_plan(plan)) is None
    return plan


def apply_rules(lines, *rules, **options):
    """Return the rendered lines that result from applying `rules` to `lines`."""
    return render_plan(build_plan("".join(f"{line}\n" for line in lines), *rules, **options)).split("\n")[:-1]
