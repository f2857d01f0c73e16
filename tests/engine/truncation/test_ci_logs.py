"""A CI log over the budget: its failed steps are verbatim, unless the tools' filters show more failures."""

import pytest

from tests.support.engine import get_agent_text, run_engine
from tests.support.logs import WORDS, count_markers, format_github_job, format_github_step, generate_distinct_lines

RUN_VIEW = "gh run view 7 --log"
FRAMES = [f"\tat org.junit.runners.{word.title()}.run({word.title()}.java:{n})\n" for n, word in enumerate(WORDS)]
TRACE = ["java.lang.AssertionError: no total\n", "\tat shop.CartTest.total(CartTest.java:9)\n", *FRAMES]
INSTALL_STEP = format_github_step("./install", generate_distinct_lines(300))


def get_filter_names(result):
    return {match.filter.name for match in result.filter_matches}


def format_go_failures(count):
    """Return a verbose Go test run in which `count` tests fail, each after many that pass."""
    lines = []
    for index in range(count):
        for n in range(20):
            lines += [f"=== RUN   TestPrice{index}x{n}\n", f"--- PASS: TestPrice{index}x{n} (0.00s)\n"]
        lines += [f"=== RUN   TestTotal{index}\n", f"    cart_test.go:{index + 1}: the total is {index}\n"]
        lines += [f"--- FAIL: TestTotal{index} (0.00s)\n"]
    return [*lines, "FAIL\n", "FAIL\tshop/cart\t0.004s\n"]


@pytest.mark.parametrize("exit_code", [0, 1])
@pytest.mark.parametrize(
    ("command", "job_name"),
    [
        (RUN_VIEW, "unit"),
        ("gh run view 7 --log-failed", "unit"),
        ("gh api repos/acme/shop/actions/jobs/7/logs", None),
        ("curl -sL https://example.com/logs", None),
        ("cat job.log", None),
        ("cat job.log", "unit"),
        ("./fetch-log", None),
        ("./fetch-log", "unit"),
    ],
)
def test_failed_step_is_verbatim(command, job_name, exit_code):
    output = format_github_job(INSTALL_STEP, format_github_step("./check", TRACE, exit_code=1), name=job_name)
    result = run_engine(command, output, exit_code, budget=3000)
    text = result.text.decode()
    assert "".join(TRACE) in text and count_markers(text) <= 3 and not result.violations


def test_failed_step_is_verbatim_although_the_filtered_log_would_fit():
    noise = format_github_step("go test -v", ["--- PASS: TestPrice (0.00s)\n"] * 500)
    output = format_github_job(noise, format_github_step("./check", TRACE, exit_code=1), name="unit")
    filtered_text = get_agent_text(RUN_VIEW, output, budget=len(output))
    assert "library frames" in filtered_text and len(filtered_text) < 20_000 < len(output)
    assert "".join(TRACE) in get_agent_text(RUN_VIEW, output, budget=20_000)


def test_filters_run_on_the_failed_step_if_they_show_more_failures():
    failed_step = format_github_step("go test -v ./...", format_go_failures(60), exit_code=1)
    result = run_engine(RUN_VIEW, format_github_job(INSTALL_STEP, failed_step, name="unit"), budget=4000)
    text = result.text.decode()
    assert all(f"TestTotal{index}" in text for index in range(60))
    assert "PASS" not in text and "amber" not in text and not result.violations


@pytest.mark.parametrize("exit_code", [0, 1])
def test_no_tool_filter_runs_on_a_very_long_log(exit_code):
    long_step = format_github_step("go test -v", format_go_failures(1) + generate_distinct_lines(21_000))
    output = format_github_job(long_step, format_github_step("./check", TRACE, exit_code), name="unit")
    result = run_engine(RUN_VIEW, output, budget=3000)
    assert get_filter_names(result) <= {"colour"} and len(result.text) <= 3000
    assert "".join(TRACE) in result.text.decode()


@pytest.mark.parametrize("match", ["commands = ['gh run']", "signature = '^deploy key '"])
def test_user_filter_still_applies(match):
    definition = f"[match]\n{match}\n[[rule]]\nrewrite = 'key \\w+'\nwith = 'key hidden'\nas = 'keys removed'\n"
    failed_step = format_github_step("./deploy", ["deploy key s3cr3t was refused\n"], exit_code=1)
    output = format_github_job(INSTALL_STEP, failed_step, name="unit")
    text = get_agent_text(RUN_VIEW, output, budget=3000, filters={"keys": definition})
    assert "deploy key hidden was refused" in text and "s3cr3t" not in text


def test_continuation_line_without_a_timestamp_stays_in_its_step():
    failed_step = format_github_step("./check", ["error: two files differ:\n"], exit_code=1)
    output = format_github_job(INSTALL_STEP, failed_step, name="unit")
    output = output.replace("differ:\n", "differ:\nunit\tUNKNOWN STEP\tcart.py and tax.py\n")
    assert "differ:\ncart.py and tax.py\n##[error]" in get_agent_text("./fetch-log", output, budget=3000)


def test_long_line_of_a_short_failed_step_is_not_clipped():
    long_line = "request: " + "".join(generate_distinct_lines(40, 9000)).replace("\n", " ") + "refused\n"
    output = format_github_job(INSTALL_STEP, format_github_step("./deploy", [long_line], exit_code=1))
    assert long_line in get_agent_text("./fetch-log", output, budget=3000)


@pytest.mark.parametrize(
    "exit_line",
    ['\x1b[31;1mThe command "./check" exited with 1.\x1b[0m\n', "Build step 'Execute shell' marked build as failure\n"],
)
def test_failed_step_of_travis_or_jenkins_is_verbatim(exit_line):
    lines = [*generate_distinct_lines(300), "$ ./check\n", *TRACE, exit_line, *generate_distinct_lines(300, 1000)]
    result = run_engine("./fetch-log", "".join(lines), budget=3000)
    assert "".join([*TRACE, exit_line.removeprefix("\x1b[31;1m").replace("\x1b[0m", "")]) in result.text.decode()
