"""Plants a fault in a real action. The verifier must reject the result, and the agent must not see the fault."""

import re

import pytest

from cgsh.actions.diagnostics import layout as diagnostics_layout
from cgsh.actions.diffs import diff
from cgsh.actions.failures import layout as failures_layout
from cgsh.actions.rules import fold
from cgsh.actions.text import headings
from cgsh.engine import render
from cgsh.engine.plan import Plan
from cgsh.engine.verifier.violation import DIFFERENCES, FAILURES, MARKERS, STRUCTURE, WORDING
from tests.support.engine import run_engine

PASSES = "".join(f"tests/test_cart.py::test_case_{number} PASSED [ 50%]\n" for number in range(60))
REPORT = (
    "________ test_{name} ________\n\n    def test_{name}():\n>       assert render() == TEXT\n"
    "E       AssertionError: texts differ\nE         - total:  4\nE         + total: 4\n\n"
    "tests/test_{file}.py:{line}: AssertionError\n"
)
PYTEST = (
    "pytest -v",
    f"{PASSES}================ FAILURES ================\n"
    + REPORT.format(name="total", file="cart", line=14)
    + REPORT.format(name="share", file="cart", line=27)
    + REPORT.format(name="rate", file="tax", line=35)
    + "================ 3 failed, 60 passed, 0 skipped in 0.12s ================\n",
)
MYPY_ERRORS = "".join(
    f'src/cart.py:{line}: error: Name "os" is not defined  [name-defined]\n' for line in range(11, 71)
)
MYPY = ("mypy src", f"{MYPY_ERRORS}Found 60 errors in 1 file (checked 1 source file)\n")
TASKS = "".join(f"> Task :module{number}:jar UP-TO-DATE\n" for number in range(60))
GRADLE = (
    "gradle status",
    f"{TASKS}> Task :api:status\nup to date\n> Task :web:status\n2 migrations pending\n"
    "ERROR the schema of web is locked\nBUILD SUCCESSFUL in 2s\n",
)
RETRIES = ("./sync.sh", "starting\n" + "retrying the connection\n" * 60 + "done\n")
CONTEXT = "".join(f"     total = total + rate * {number}\n" for number in range(30))
DIFF = ("git diff", f"diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,61 +1,61 @@\n{CONTEXT}-a\n+b\n{CONTEXT}")
PARTS = ("./sync.sh; echo ---; make", f"{RETRIES[1]}---\nbuilt the shop\n")


def distort_result(monkeypatch, owner, name, distort):
    """Make the function `name` of `owner` return its result as changed by `distort`."""
    function = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **options: distort(function(*args, **options)))


def distort_rows(monkeypatch, distort):
    def distort_each(rows):
        for row in rows:
            distort(row)
        return rows

    distort_result(monkeypatch, failures_layout.Layout, "build_rows", distort_each)


def extend_action(monkeypatch, action, add_fault):
    """Make `action` also call `add_fault` with its plan and a function that finds a line by its text."""
    apply = action.apply

    def apply_with_fault(plan, rule, options):
        apply(plan, rule, options)
        add_fault(plan, lambda text: next(line for line in plan.lines if text in line.source))

    monkeypatch.setattr(action, "apply", apply_with_fault)


def run_rejected(sample, check):
    """Return the text that the agent gets for `sample`, asserting that `check` rejected the first result."""
    result = run_engine(*sample, 1)
    assert result.violations[0].check == check, result.violations
    return (result.text or b"").decode() or sample[1]


@pytest.mark.parametrize("sample", [PYTEST, MYPY, GRADLE, RETRIES, DIFF, PARTS])
def test_samples_pass_without_a_fault(sample):
    result = run_engine(*sample, 1)
    assert result.text and not result.violations


def test_changed_digit_in_a_location(monkeypatch):
    distort_result(monkeypatch, diagnostics_layout, "format_line_numbers", lambda text: text.replace("42", "92"))
    distort_result(monkeypatch, diagnostics_layout, "format_locations", lambda text: text.replace("42", "92"))
    assert "92" not in run_rejected(MYPY, WORDING)


def test_changed_digit_in_a_hunk_header(monkeypatch):
    distort_result(monkeypatch, diff, "_format_range", lambda text: text.replace("30", "31"))
    assert "@@ -1,61 +1,61 @@" in run_rejected(DIFF, WORDING)


@pytest.mark.parametrize(
    ("old", "new"), [("3 failed", "0 failed"), ("3 failed, 60 passed", "60 failed, 3 passed"), ("failed", "passed")]
)
def test_changed_summary(monkeypatch, old, new):
    merge = Plan.merge
    monkeypatch.setattr(
        Plan, "merge", lambda plan, lines, text, change: merge(plan, lines, text.replace(old, new), change)
    )
    assert "3 failed, 60 passed" in run_rejected(PYTEST, WORDING)


def test_swapped_verdict_in_a_heading(monkeypatch):
    monkeypatch.setattr(failures_layout, "DEFAULT_VERDICT", "PASSED")
    assert "PASSED in" not in run_rejected(PYTEST, STRUCTURE)


def test_failure_under_another_file(monkeypatch):
    def move_to_tax(row):
        if "test_share" in row.text:
            row.headers = ("FAILED in tests/test_tax.py:",)

    distort_rows(monkeypatch, move_to_tax)
    assert "FAILED in" not in run_rejected(PYTEST, STRUCTURE)


def test_failure_without_a_row(monkeypatch):
    distort_result(
        monkeypatch, failures_layout.Layout, "build_rows", lambda rows: [r for r in rows if r.line.number < 80]
    )
    assert "test_rate" in run_rejected(PYTEST, FAILURES)


def test_different_lines_rendered_equal(monkeypatch):
    def collapse_spaces(row):
        row.text = re.sub(r"(?<=\S) +", " ", row.text)

    distort_rows(monkeypatch, collapse_spaces)
    assert "- total:  4" in run_rejected(PYTEST, DIFFERENCES)


def test_line_moved_across_a_heading(monkeypatch):
    extend_action(monkeypatch, headings, lambda plan, find: plan.reorder([find("up to date"), find("2 migrations")]))
    assert ":web:status\n2 migrations" in run_rejected(GRADLE, STRUCTURE)


def test_line_moved_across_a_part(monkeypatch):
    def move_up(plan, find):
        if any("built the" in line.source for line in plan.lines):
            plan.reorder([find("built the")])
            find("built the").sort_key = (1, 0, 1)

    extend_action(monkeypatch, fold, move_up)
    assert "---\nbuilt the shop" in run_rejected(PARTS, STRUCTURE)


@pytest.mark.parametrize("action", [headings, fold])
def test_dropped_heading(monkeypatch, action):
    extend_action(monkeypatch, action, lambda plan, find: plan.fold([find(":web:status")], "tasks"))
    assert ":web:status\n2 migrations" in run_rejected(GRADLE, STRUCTURE)


def test_wrong_count(monkeypatch):
    annotate = Plan.annotate
    monkeypatch.setattr(Plan, "annotate", lambda plan, line, note, sources: annotate(plan, line, "x59", sources))
    assert "x59" not in run_rejected(RETRIES, WORDING)


def test_hidden_failure_line(monkeypatch):
    extend_action(monkeypatch, headings, lambda plan, find: plan.fold([find("ERROR the")], "tasks"))
    assert "ERROR the schema" in run_rejected(GRADLE, FAILURES)


@pytest.mark.parametrize("label", ["blank", "repeats"])
def test_false_label(monkeypatch, label):
    extend_action(monkeypatch, headings, lambda plan, find: plan.fold([find("2 migrations")], label))
    assert "2 migrations" in run_rejected(GRADLE, MARKERS)


def test_false_footer_count(monkeypatch):
    distort_result(monkeypatch, render, "_format_folded_count", lambda text: f"1{text}")
    assert "lines folded: banner" not in run_rejected(PYTEST, MARKERS)
