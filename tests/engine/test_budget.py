"""Truncation of results to a budget."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgsh.engine import guard
from cgsh.engine.line import decode_text, split_lines
from cgsh.engine.plan import Plan
from cgsh.engine.render import render_plan
from cgsh.engine.truncation.budget import truncate_plan
from tests.support.engine import generate_long_runs, get_agent_text, run_engine
from tests.support.logs import generate_distinct_lines


def format_diff(file_count, hunk_count):
    def format_hunk(file, n):
        return f"@@ -{n * 50},2 +{n * 50},2 @@\n context\n-old {file} {n} {'x' * 80}\n+new {file} {n} {'y' * 80}\n"

    header = "diff --git a/f{0}.py b/f{0}.py\nindex 1111111..2222222 100644\n--- a/f{0}.py\n+++ b/f{0}.py\n"
    return "".join(
        header.format(file) + "".join(format_hunk(file, n + 1) for n in range(hunk_count)) for file in range(file_count)
    )


@given(generate_long_runs(), st.integers(300, 4000))
def test_truncated_result_is_within_the_budget(long_run, budget):
    command, exit_code, output = long_run
    text = run_engine(command, output, exit_code, budget=budget).text
    assert text is None or len(decode_text(text)) <= budget


def test_truncation_keeps_errors_the_end_and_the_start():
    lines = generate_distinct_lines(8000)
    lines[4000] = "link: error: undefined symbol frob\n"
    text = get_agent_text("./build", "".join(lines), 2, budget=10_000)
    assert all(lines[index] in text for index in (0, 3999, 4000, 4001, 7999))


def test_distinct_error_is_shown_after_many_similar_ones():
    lines = generate_distinct_lines(3000)
    for index in range(100, 2000, 3):
        lines[index] = f"error: connection refused by {lines[index]}"
    lines[2400] = "error: disk quota exceeded\n"
    assert lines[2400] in get_agent_text("./build", "".join(lines), 2, budget=2000)


@given(st.integers(600, 6000))
def test_diff_truncation_drops_whole_hunks_and_labels_them(budget):
    text = get_agent_text("git diff", format_diff(file_count=6, hunk_count=6), budget=budget)
    assert re.findall(r"^-old (\d \d)", text, re.MULTILINE) == re.findall(r"^\+new (\d \d)", text, re.MULTILINE)
    assert re.search(r"folded: over the size limit, with changes to (f\d\.py|\d files)", text)


def truncate_around_read(read, other_lines, budget):
    plan = Plan(split_lines("".join([*other_lines[:200], *read, *other_lines[200:]]).encode()))
    plan.create_section(plan.lines[200 : 200 + len(read)]).mark_exact()
    plan.add_notice("head cut it here", plan.lines[100], is_below=True)
    truncate_plan(plan, budget, ["cgsh show 1"])
    assert guard.check_plan(plan) is None
    return render_plan(plan, ["cgsh show 1"])


@pytest.mark.parametrize("copies", [1, 3])
def test_truncation_preserves_file_reads_and_notices(copies):
    other_lines = generate_distinct_lines(1000)
    read = [f"{n} {'x' * 1000}\r\n" for n in range(3 * copies)]
    text = truncate_around_read(read, other_lines, 5000)
    assert "".join(read) in text and "[head cut it here]" in text and other_lines[-1] in text
    max_size = 5000
    if copies > 1:  # the file read alone exceeds the budget
        max_size = len("".join(read)) + 5000 // 4
    assert len(text) <= max_size
