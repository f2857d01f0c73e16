"""Each of the guard's checks, triggered by a plan that no built-in filter would produce."""

import pytest

from cgsh.engine import guard
from cgsh.engine.line import RuleAttribution, split_lines
from cgsh.engine.plan import Plan

DIFF = b"--- a/cart.py\n+++ b/cart.py\n@@ -1,2 +1,2 @@\n total = 0\n-tax = 1\n+tax = 2\n"
BUILT_IN = RuleAttribution("acme rule 1", "acme", is_user_filter=False, is_user_rule=False)


def create_plan(output):
    plan = Plan(split_lines(output))
    plan.protect_hunks()
    plan.attribution = BUILT_IN
    return plan


@pytest.mark.parametrize(("start", "verdict"), [(-1, guard.DAMAGED_HUNK), (0, None)])
def test_changed_lines_of_a_hunk_are_all_folded_or_all_shown(start, verdict):
    plan = create_plan(DIFF)
    plan.fold(plan.lines[start:], "noise")
    assert guard.check_plan(plan) == verdict


def test_a_changed_line_of_a_hunk_may_not_be_shortened():
    plan = create_plan(DIFF)
    plan.merge(plan.lines[-1:], "+tax", "shortened")
    assert guard.check_plan(plan) == guard.DAMAGED_HUNK


@pytest.mark.parametrize(
    "modify_plan",
    [
        lambda plan: plan.fold(plan.lines[:1], "noise"),
        lambda plan: plan.merge(plan.lines[:1], "total", "shortened"),
        lambda plan: plan.annotate(plan.lines[0], "x2"),
        lambda plan: plan.add_heading(plan.lines, "tax", "grouped"),
    ],
)
def test_file_read_may_not_change(modify_plan):
    plan = create_plan(b"total = 0\ntax = 1\n")
    plan.mark_exact()
    assert guard.check_plan(plan) is None
    modify_plan(plan)
    assert guard.check_plan(plan) == guard.DAMAGED_READ
