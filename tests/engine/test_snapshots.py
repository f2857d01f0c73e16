"""Snapshots of whole results, including the footer, so that no format change is accidental."""

from pathlib import Path

import pytest

from cgsh.engine.settings import PRESETS
from tests.support.engine import get_agent_text
from tests.support.projects import NOISE, create_changed_repository

FAILING_PYTEST_OUTPUT = Path(__file__).with_name("red_pytest.txt").read_text()


@pytest.mark.parametrize("preset", PRESETS)
def test_failing_pytest_run_matches_snapshot(snapshot, preset):
    assert get_agent_text("pytest", FAILING_PYTEST_OUTPUT, 1, preset=preset) == snapshot


def test_passing_pytest_run_matches_snapshot(snapshot):
    names = "".join(f"tests/test_cart.py::test_total[{n}] PASSED{' ' * 20}[{n + 41:3}%]\n" for n in range(60))
    output = f"{'=' * 29} test session starts {'=' * 30}\ncollected 60 items\n\n{names}\n==== 60 passed in 0.12s ====\n"
    assert get_agent_text("python -m pytest -v", output) == snapshot


def test_diff_matches_snapshot(snapshot, user):
    assert get_agent_text("git diff", create_changed_repository(user, file_count=3).decode()) == snapshot


def test_unknown_tool_log_matches_snapshot(snapshot):
    assert get_agent_text("./crawl", NOISE.decode() + "ERROR page 200 is gone\n", 1) == snapshot


def test_truncated_output_matches_snapshot(snapshot):
    lines = [f"{chr(97 + n % 26) * 3} {chr(97 + n // 26) * 4}\n" for n in range(400)]
    lines[200] = "error: no space left\n"
    assert get_agent_text("./build", "".join(lines), 1, budget=500) == snapshot
