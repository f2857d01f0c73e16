"""A plan's cost is proportional to its line count, so an output over `HUGE_LINES` is huge at any size in bytes."""

import io

from cgsh.engine.size import HUGE_LINES
from cgsh.pipeline import read_output
from tests.support.engine import get_agent_text
from tests.support.filtering import run_cgsh_filter


def test_output_at_the_line_limit_is_not_sampled():
    output = b"\n" * HUGE_LINES
    assert read_output(io.BytesIO(output), len(output))[0] == output


def test_output_over_the_line_limit_is_truncated_with_its_error_and_recallable(user):
    half = b"".join(b"%d\n" % n for n in range(HUGE_LINES // 2))
    output = half + b"error: disk full\n" + half
    result = run_cgsh_filter(user, output)
    assert len(result) < 30_000
    assert b"error: disk full\n" in result
    assert user.recall(result) == output


def test_huge_later_batch_continues_the_line_numbers():
    output = b"x\n" * (HUGE_LINES + 1)
    plan = read_output(io.BytesIO(output), len(output), first_line=501)[0].build_plan()
    assert (plan.lines[0].number, plan.lines[-1].number) == (501, HUGE_LINES + 501)


def test_failures_over_the_item_limit_fit_the_budget_and_show_the_rare_kind():
    lines = [f"FAILED t.py::test_{n} - KeyError: {n}\n" for n in range(20_001)]
    lines[15_000] = "FAILED t.py::test_rare - OSError: the disk is full\n"
    result = get_agent_text("pytest", "".join(lines) + "=== 20001 failed in 9.00s ===\n", 1, budget=9800)
    assert len(result) <= 9800
    assert "OSError: the disk is full" in result
    assert "20001 failed" in result
