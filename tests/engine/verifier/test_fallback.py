"""After a violation, cgsh prints a more conservative result that still fits the budget, and reports that."""

import io
import json
import re

import pytest

from cgsh.actions.logs import repeats
from cgsh.authoring.explaining import describe_verdict
from cgsh.engine.call import Call
from cgsh.engine.result import FILTERED, UNVERIFIED
from cgsh.engine.truncation.sampler import OutputSampler
from cgsh.engine.verifier import checks
from cgsh.engine.verifier.violation import MARKERS, Violation
from cgsh.pipeline import process_output
from tests.support.engine import run_engine
from tests.support.user import REPOSITORY

COMMAND = "gradle build"
TASKS = "".join(f"> Task :module{number}:jar UP-TO-DATE\n" for number in range(80))
OUTPUT = f"{TASKS}> Task :api:test\n3 failed\nBUILD FAILED in 2s\n"


@pytest.fixture
def faulty_action(monkeypatch):
    def zero_count(plan, rule, options):
        for line in [line for line in plan.lines if line.text == "3 failed"]:
            plan.merge([line], "0 failed", "shortened")

    monkeypatch.setattr(repeats, "apply", zero_count)


@pytest.fixture
def rejecting_verifier(monkeypatch):
    monkeypatch.setattr(checks, "find_violation", lambda plan, text: Violation(MARKERS, None, "always wrong"))


@pytest.mark.usefixtures("faulty_action")
def test_only_the_offending_rule_is_skipped():
    result = run_engine(COMMAND, OUTPUT, 1)
    assert result.verdict == FILTERED
    assert b"\n3 failed\n" in result.text and b"module7" not in result.text


@pytest.mark.usefixtures("faulty_action")
def test_explain_names_the_check_the_line_the_rule_and_the_fallback():
    report = "\n".join(describe_verdict(run_engine(COMMAND, OUTPUT, 1), len(OUTPUT)))
    assert "Rejected: wording check, line 82, " in report and "(repeats): a digit differs" in report
    assert "Fallback: without that rule" in report


@pytest.mark.usefixtures("faulty_action")
def test_ledger_counts_a_fallback_as_filtered_and_charges_its_recall(user):
    result = process_output(Call(COMMAND, 1), io.BytesIO(OUTPUT.encode()), user.environment, "python")
    assert user.run("cgsh", "show", result.entry_id, check=True).stdout.decode() == OUTPUT
    statistics = json.loads(user.run("cgsh", "stats", "--json", check=True).stdout)
    assert [statistics[key] for key in ("acted", "fallbacks", "recalls", "left_verbatim")] == [1, 1, 1, {}]


@pytest.mark.usefixtures("rejecting_verifier")
def test_last_fallback_is_the_original():
    result = run_engine(COMMAND, OUTPUT, 1)
    assert (result.verdict, result.text, result.violations[-1].fallback) == (UNVERIFIED, None, "the original")


@pytest.mark.usefixtures("rejecting_verifier")
@pytest.mark.parametrize("budget", [300, 1000])
def test_last_fallback_over_the_budget_is_both_ends(budget):
    result = run_engine(COMMAND, OUTPUT, 1, budget=budget)
    assert [violation.fallback for violation in result.violations] == [
        "the lossless preset",
        "without any rule",
        "the start and the end of the original",
    ]
    *rows, footer = result.text.decode().splitlines()
    marker = next(row for row in rows if row.startswith("[lines "))
    first, last = map(int, marker.split()[1].split("-"))
    assert len(result.text) <= budget and "cgsh show" in footer
    assert (rows.index(marker), len(rows) - 1) == (first - 1, OUTPUT.count("\n") - (last - first + 1))
    assert "3 failed" in rows


@pytest.mark.usefixtures("rejecting_verifier")
def test_huge_output_falls_back_to_both_ends():
    sampler = OutputSampler()
    sampler.add_chunk(b"first\n" + b"step\n" * 300_000 + b"last\n")
    text = run_engine("./crawl", sampler, 1).text.decode()
    assert text.startswith("first\n") and "\nlast\n" in text and len(text) <= 28_000


def test_rule_of_a_user_may_show_any_text():
    rule = (
        "[match]\ncommands = ['gradle']\n[[rule]]\nfold = '^> Task'\n[[rule]]\nrewrite = '3 failed'\nwith = 'all fine'"
    )
    result = run_engine(COMMAND, OUTPUT, 1, filters={"gradle": rule})
    assert b"all fine" in result.text and not result.violations


def test_verifier_imports_no_action():
    sources = [path.read_text() for path in (REPOSITORY / "cgsh/engine/verifier").glob("*.py")]
    assert sources and not any(
        re.search(r"cgsh\.(?:actions|engine\.(?:severity|truncation))", text) for text in sources
    )
