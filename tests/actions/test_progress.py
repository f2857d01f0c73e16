"""For unknown programs, progress and passing checks are folded. Charts, gauges, results and completed steps stay."""

import pytest

from tests.support.engine import get_agent_text


def filter_template(template, values, *last_lines):
    """Format `template` with each of `values`. Return those lines, the whole output and the filtered output."""
    lines = [template.format(n=n, index=index, bar=("=" * (n // 5)).ljust(20)) for index, n in enumerate(values)]
    text = "".join(f"{line}\n" for line in (*lines, *last_lines))
    return lines, text, get_agent_text("./job", text)


@pytest.mark.parametrize(
    "template",
    [
        "upload [{bar}] {n}/100",
        "upload [{bar}] {n}% {index}.5 MB/s eta 0:{index}",
        "upload: {n}%|{bar}| {n}/100 [00:{index}<00:09, 9.{index}it/s]",
        "   ━━━━━━━━━━━━━━━━ {n}.0/100.0 MB 3.{index} MB/s",
        "Downloading... {n}%",
        "backup {n}% complete",
        "Downloaded {n}00 of 10000 KB ({n}%)",
        "⠙ resolving packages ({index}s)",
    ],
)
def test_only_the_last_step_is_kept(template):
    lines, _, result = filter_template(template, range(2, 101))
    assert result.splitlines()[:2] == ["[lines 1-98 folded: progress]", lines[-1]]


@pytest.mark.parametrize(
    ("template", "values"),
    [
        ("shard {index} [{bar}] {n}%", range(1, 100)),
        ("cpu [{bar}] {n}%", [n * 37 % 100 for n in range(80)]),
        ("train [{bar}] {n}/100 loss=0.{index}", range(1, 100)),
        ("upload [{bar}] {n}% failed", range(1, 100)),
        ("coverage {n}%", range(0, 200, 2)),
    ],
)
def test_charts_gauges_results_and_errors_are_unchanged(template, values):
    _, text, result = filter_template(template, values)
    assert result == text


@pytest.mark.parametrize(
    "template",
    ["[pass] case {n}", "PASS case {n}", "PASS: case {n}", "  ✓ case {n} (3ms)", "ok   case {n}", "case {n} ... ok"],
)
def test_passing_checks_that_a_summary_counts_are_folded(template):
    lines, _, result = filter_template(template, range(0, 300, 3), "FAIL case 7: off by one", "100 passed, 1 failed")
    shown_lines = [line for line in result.splitlines()[1:-1] if line != lines[-1]]
    assert shown_lines == ["FAIL case 7: off by one", "100 passed, 1 failed"]


@pytest.mark.parametrize(
    "template", ["✓ created user {n}", "ok   host{n}", "PASS model {n} accuracy=0.{index}1", "student {n} PASS"]
)
def test_completed_steps_and_measurements_are_unchanged(template):
    _, text, result = filter_template(template, range(0, 300, 3))
    assert result == text


@pytest.mark.parametrize(
    "template",
    [
        "PASS cart got {n}, at most 100",
        "[PASS] query p99={n}ms",
        "host {n}: PASS",
        "PASS host{index} mode=m{n}",
        "PASS\tshop{index}\teu-west\tblue",
        "[{bar}] {index}/80 skipped {n}",
        "accuracy {n}/100 ({n}.0%)",
        "  at warehouse {n} in Oslo",
        "row,{n},{n}%\r",
    ],
)
def test_results_that_resemble_checks_progress_or_frames_are_kept(template):
    values = [index * 37 % 97 for index in range(80)]
    lines, text, _ = filter_template(template, sorted(values) if "accuracy" in template else values)
    result = get_agent_text("./job", text.replace("\r\n", "\r"))
    assert all(line in result for line in lines)
