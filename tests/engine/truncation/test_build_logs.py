"""Truncation of build logs: the failed step first, in a few blocks."""

import pytest

from tests.support.engine import get_agent_text, run_engine
from tests.support.logs import (
    TIMESTAMP,
    WORDS,
    count_markers,
    format_github_job,
    format_github_step,
    generate_distinct_lines,
    sample_output,
)

API_COMMAND = "gh api repos/acme/shop/actions/jobs/7/logs"
FAILURE = [
    "--- FAIL: TestTotal (0.00s)\n",
    "    cart_test.go:31: totals differ\n",
    *[f"        {word} costs {index} here\n" for index, word in enumerate(WORDS)],
]
HARMLESS_ERRORS = [f"ERROR: mirror {first} {second} is down, trying the next\n" for first in WORDS for second in WORDS]


def interleave(lines, other_lines):
    step = len(lines) // len(other_lines)
    return [line for index, other in enumerate(other_lines) for line in (other, *lines[index * step :][:step])]


def generate_steps(size=1000):
    """Return a noisy step that succeeds, a step with a failure far from its end, and a noisy step after that."""
    test_lines = [*generate_distinct_lines(size, 40_000), *FAILURE, *generate_distinct_lines(size, 80_000), "FAIL\n"]
    return [
        format_github_step("./install", interleave(generate_distinct_lines(size), HARMLESS_ERRORS)),
        format_github_step("./check", test_lines, exit_code=1),
        format_github_step("./dump-logs", interleave(generate_distinct_lines(size, 120_000), HARMLESS_ERRORS)),
    ]


def assert_shows_failed_step(text):
    assert "".join(FAILURE) in text
    assert "##[group]Run ./check\n" in text
    assert "FAIL\n##[error]Process completed with exit code 1.\n" in text
    assert TIMESTAMP.strip() not in text and "^[" not in text
    assert count_markers(text) <= 6


@pytest.mark.parametrize(
    ("command", "job_name"), [(API_COMMAND, None), ("./fetch-log", None), ("gh run view 7 --log", "unit")]
)
def test_github_log_shows_the_failed_step(command, job_name):
    text = get_agent_text(command, format_github_job(*generate_steps(), name=job_name), budget=3000)
    assert_shows_failed_step(text)
    assert "mirror" not in text


@pytest.mark.parametrize("job_name", [None, "unit"])
def test_sampled_github_log_shows_the_failed_step(job_name):
    sampler = sample_output(format_github_job(*generate_steps(size=20_000), name=job_name))
    text = run_engine("gh run view 7 --log", sampler, 0, budget=3000).text.decode()
    assert_shows_failed_step(text)
    assert ("## unit / UNKNOWN STEP\n" in text) == bool(job_name)


def test_each_failed_job_is_shown_and_a_cancelled_one_is_not():
    def format_job(name, start, *last_lines):
        return format_github_job(
            format_github_step(name, [*generate_distinct_lines(500, start), *last_lines]), name=name
        )

    exit_line = "##[error]Process completed with exit code 2.\n"
    output = (
        format_job("linux", 0, "the linker gave up\n", exit_line)
        + format_job("macos", 1000, "still compiling\n", "##[error]The operation was canceled.\n")
        + format_job("windows", 2000, "the path is too long\n", exit_line)
    )
    text = get_agent_text("gh run view 7 --log", output, budget=3000)
    assert text.index("## linux") < text.index("the linker gave up") < text.index("## windows")
    assert "the path is too long" in text and "still compiling" not in text


@pytest.mark.parametrize(
    ("start", "end", "last_line"),
    [
        ("$ ./check\n", 'The command "./check" exited with 1.\n', "Done. Your build exited with 1.\n"),
        ("$ ./check\n", 'The command "./check\n" exited with 1.\n', "Done. Your build exited with 1.\n"),
        ("##[section]Starting: check\n", "##[error]Bash exited with code '1'.\n##[section]Finishing: check\n", "\n"),
        (
            "section_start:1:step_script\rExecuting the script\n",
            "section_end:2:step_script\rsection_start:2:after_script\rRunning after_script\n",
            "ERROR: Job failed: exit code 1\n",
        ),
    ],
)
def test_other_ci_systems_mark_the_failed_step(start, end, last_line):
    step = [start, *generate_distinct_lines(500, 1000), "three files need formatting\n", end]
    output = "".join([*generate_distinct_lines(500), *step, *generate_distinct_lines(500, 2000), last_line])
    assert "three files need formatting" in get_agent_text("./fetch-log", output, budget=2000)


def test_error_keeps_its_continuation_lines_among_harmless_errors():
    error = ["src/Cart.hs:12:7: error: [GHC-83865]\n", *[f"    • in the {word} argument\n" for word in WORDS]]
    lines = [*interleave(generate_distinct_lines(2000), HARMLESS_ERRORS), *generate_distinct_lines(50, 3000), *error]
    text = get_agent_text("./build", "".join(lines + generate_distinct_lines(1000, 4000)), 1, budget=3000)
    assert "".join(error) in text
    assert count_markers(text) <= 6


def test_warnings_of_a_successful_step_do_not_displace_the_failure():
    warnings = [f"src/{word}{n}.c:{n}:1: warning: unused {word}_{n} [-Wunused]\n" for word in WORDS for n in range(40)]
    _, failed_step, _ = generate_steps()
    output = format_github_job(format_github_step("make", warnings), failed_step, name="unit")
    assert "".join(FAILURE) in get_agent_text("gh run view 7 --log", output, budget=3000)


def test_service_log_keeps_the_time_of_an_error():
    lines = generate_distinct_lines(1000)
    lines[500] = "fatal: the disk is full\n"
    text = get_agent_text("./serve", "".join(TIMESTAMP + line for line in lines), 1, budget=2000)
    assert TIMESTAMP + lines[500] in text and text.count(TIMESTAMP) == 1


@pytest.mark.parametrize("copy_count", [1, 2])
def test_no_marker_refers_to_hidden_lines(copy_count):
    block = [f"option {word} of the shard resolved to its default value\n" for word in WORDS]
    lines = [*generate_distinct_lines(100), *block, *generate_distinct_lines(200, 100), "error: shard is read-only\n"]
    text = get_agent_text("./index", "".join(lines + block * copy_count), 1, budget=1800)
    assert "same as" not in text
    assert "error: shard is read-only\n" + "".join(block) in text


def test_stack_trace_of_the_failure_is_one_block_if_characters_are_left():
    frames = [f"\tat org.junit.runners.{word.title()}.run({word.title()}.java:{n})\n" for n, word in enumerate(WORDS)]
    trace = "".join(["java.lang.AssertionError: no total\n", "\tat shop.CartTest.total(CartTest.java:9)\n", *frames])
    output = "".join([*generate_distinct_lines(1000), trace, "BUILD FAILED\n"])
    assert trace not in get_agent_text("./build", output + "".join(["ok\n"] * 4000), 1)
    assert trace in get_agent_text("./build", output, 1, budget=3000)


def test_very_long_line_stays_in_its_step():
    lines = [*generate_distinct_lines(500), "error: " + "reason " * 500 + "\n", "giving up\n"]
    output = format_github_job(format_github_step("./check", lines, exit_code=1), name="unit")
    text = get_agent_text("gh run view 7 --log", output, budget=4000)
    assert text.index("\nerror: reason") < text.index("\ngiving up\n##[error]")


def test_errors_that_passing_tests_log_do_not_fragment_the_result():
    passes = [f"--- PASS: Test{word.title()}{n} (0.00s)\n" for word in WORDS for n in range(200)]
    step = format_github_step("./check", [*FAILURE, *interleave(passes, HARMLESS_ERRORS)], exit_code=1)
    text = get_agent_text(API_COMMAND, format_github_job(step), budget=9800)
    assert "".join(FAILURE) in text and count_markers(text) <= 7
