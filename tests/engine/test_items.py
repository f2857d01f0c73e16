"""Failing tests as items: what each preset and budget shows, checked by parsing the result as an agent would."""

import re
import subprocess
import sys
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.engine import get_agent_text, run_engine
from tests.support.failing_runs import RUNNERS, Case, format_pytest_run, parse_failures

BUDGET = 9800
WORDS = ["amber", "basil", "cedar", "delta", "ember", "fjord", "grove", "hazel", "ivory", "jetty", "kiosk", "lemon"]
NAMES = ["_".join(["test", *words]) for words in product(WORDS, repeat=4)]
KINDS = ["KeyError: no rate for {}", "ValueError: quota {} is spent", "TypeError: cannot add {} to a cart"]

for_each_runner = pytest.mark.parametrize(("command", "format_run", "separator"), RUNNERS, ids=[r[0] for r in RUNNERS])


def create_cases(count, kinds=KINDS):
    """Return `count` failing tests in four files, with messages that cycle through the templates `kinds`."""
    files = [WORDS[n * 4 // count] for n in range(count)]
    return [
        Case(file, f"Test{file}", NAMES[n], 10 + n, kinds[n % len(kinds)].format(1000 + n))
        for n, file in enumerate(files)
    ]


def assert_messages_match(text, separator, expected):
    parsed_cases = parse_failures(text, separator)
    assert sorted(case[:4] for case in parsed_cases) == sorted(case[:4] for case in expected)
    actual_messages = {case[:3]: case.message for case in parsed_cases}
    assert [case for case in expected if case.message[:40] not in actual_messages[case[:3]]] == []


@st.composite
def draw_cases(draw):
    """Draw tests in any order, with names that recur in other files and messages that several share."""
    ids = st.tuples(st.sampled_from(WORDS[:3]), st.sampled_from(["TestCart", "TestTill"]), st.sampled_from(NAMES[:12]))
    test_ids = draw(st.lists(ids, min_size=17, max_size=24, unique_by=lambda test: test[1:]))
    messages = st.builds(str.format, st.sampled_from(KINDS), st.integers(1000, 1003))
    return [Case(*test, draw(st.integers(1, 99)), draw(messages)) for test in test_ids]


@given(st.sampled_from(RUNNERS), draw_cases(), st.sampled_from(["balanced", "tight"]))
def test_each_id_line_and_message_can_be_parsed_from_the_result(runner, expected, preset):
    command, format_run, separator = runner
    assert_messages_match(get_agent_text(command, format_run(expected), 1, preset=preset), separator, expected)


@given(st.sampled_from(RUNNERS), draw_cases(), st.integers(300, 2000), st.sampled_from(["lossless", "balanced"]))
def test_any_budget_shows_messages_with_their_names_and_counts_the_rest(runner, expected, budget, preset):
    command, format_run, separator = runner
    if len(format_run(expected)) <= budget:
        return
    text = get_agent_text(command, format_run(expected), 1, budget=budget, preset=preset)
    assert len(text) <= budget
    messages = {case[:3]: case.message for case in expected}
    parsed_cases = parse_failures(text, separator)
    assert all(messages[case[:3]] in case.message or not case.message.strip() for case in parsed_cases)
    unnamed = re.search(r"(\d+) failures over the size limit", text)
    assert len(parsed_cases) + (int(unnamed[1]) if unnamed else 0) == len(expected)


@for_each_runner
@pytest.mark.parametrize("kinds", [KINDS, KINDS[:1], ["OSError: the till is offline"]], ids=["kinds", "kind", "cause"])
def test_100_failures_fit_with_every_name_and_message(command, format_run, separator, kinds):
    text = get_agent_text(command, format_run(create_cases(100, kinds)), 1, budget=BUDGET)
    assert len(text) <= BUDGET
    assert_messages_match(text, separator, create_cases(100, kinds))


def test_long_messages_are_shortened_before_any_is_dropped():
    expected = create_cases(90, ["KeyError: order {} has no rate, " + "and nothing else will do either " * 5])
    assert_messages_match(get_agent_text("pytest", format_pytest_run(expected), 1, budget=BUDGET), "::", expected)


@for_each_runner
def test_thousands_of_failures_fit_and_each_kind_is_named(command, format_run, separator):
    expected = create_cases(2000)
    expected[1900] = rare = expected[1900]._replace(message="KeyError: the tariff file is damaged")
    text = get_agent_text(command, format_run(expected), 1, budget=BUDGET)
    assert len(text) <= BUDGET
    actual_messages = {case.name: case.message for case in parse_failures(text, separator)}
    assert all(case.message in actual_messages[case.name] for case in (*expected[:3], rare))


def test_small_run_shows_each_name_and_message_once():
    text = get_agent_text("pytest", format_pytest_run(create_cases(8)), 1)
    assert all(text.count(case.message) == 1 for case in create_cases(8))
    assert all(text.count(case.name) == 1 for case in create_cases(8)[1:])
    assert text.count("cart.pay()") == 8


def test_large_run_shows_the_cause_for_the_first_of_each_kind_or_file():
    assert get_agent_text("pytest", format_pytest_run(create_cases(60)), 1).count("cart.pay()") == 5


def test_error_in_captured_output_makes_a_late_failure_a_new_kind():
    output = format_pytest_run(create_cases(60)).replace(
        ":65: Error\n", ":65: Error\n--- Captured log call ---\nFATAL disk full\n"
    )
    assert "FATAL disk full" in get_agent_text("pytest", output, 1)


def test_long_output_of_the_first_failure_is_truncated_and_other_failures_are_kept():
    log = [f"{name.replace('_', ' ')}\n" for name in NAMES[:3000]]
    log[1500] = "error: the till refused\n"
    output = format_pytest_run(create_cases(5)).replace(
        ":10: Error\n", ":10: Error\n--- Captured log call ---\n" + "".join(log)
    )
    text = get_agent_text("pytest", output, 1, budget=BUDGET)
    assert BUDGET / 2 < len(text) <= BUDGET
    assert log[1500] in text
    assert all(case.message in text for case in create_cases(5))


def test_tail_fragment_names_the_report_in_which_it_starts():
    lines = format_pytest_run(create_cases(12)).splitlines(keepends=True)
    start = lines.index(f"E       {create_cases(12)[5].message}\n") - 2
    text = get_agent_text(f"pytest | tail -{len(lines) - start}", "".join(lines[start:]), 0)
    actual_messages = {case.name: case.message for case in parse_failures(text, "::")}
    assert all(case.message in actual_messages[case.name] for case in create_cases(12)[5:])


def test_two_runs_are_not_listed_together():
    first, second = (
        format_pytest_run(create_cases(6)).replace("0.10s", "0.11s"),
        format_pytest_run(create_cases(12)[6:]),
    )
    before, _, after = get_agent_text("./check.sh", first + second, 1).partition("0.11s")
    assert [len(parse_failures(text, "::")) for text in (before, after)] == [6, 6]


SUITE = """
import unittest

import pytest

def rate(code):
    return {"EUR": 1}[code]

@pytest.mark.parametrize("size", [(n, 0) for n in range(14)])
def test_area(size):
    assert size[0] * size[1]

def test_chain():
    try:
        int("4x")
    except ValueError:
        raise OSError("no such code")

class TestCart(unittest.TestCase):
""" + "".join(f"    def {NAMES[n]}(self):\n        rate('C{n:02}')\n" for n in range(40))


@pytest.mark.parametrize(
    "command",
    [
        "unittest -v",
        *(f"pytest {flags}" for flags in ("-q", "-vv", "-l", "-v --tb=line", "--tb=short", "--tb=native")),
    ],
)
def test_a_real_run_keeps_each_name_with_its_message(tmp_path, command):
    (tmp_path / "test_cart.py").write_text(SUITE)
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    argv = [sys.executable, "-m", *command.split()]
    process = subprocess.run(argv, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    text = run_engine(f"python -m {command}", process.stdout, process.returncode, budget=BUDGET).text.decode()
    for n in range(40):
        assert re.search(rf"^ {NAMES[n]}\b.*(?:\n   .*)*KeyError: 'C{n:02}'", text, re.MULTILINE)
    if command == "pytest -q":
        assert " test_chain:17\n" in text and "ValueError: invalid literal" in text and "OSError: no such code" in text
        assert all(f"size = ({n}, 0)" in text for n in range(14))


@pytest.mark.parametrize("length", [60, 200])
def test_failures_are_truncated_to_preserve_a_file_read(length):
    read = "".join(f"{name} = {name}()\n" for name in NAMES[:length])
    output = f"{read}--- tests\n{format_pytest_run(create_cases(200))}"
    text = get_agent_text("cat rates.py; echo '--- tests'; pytest", output, 1, budget=BUDGET)
    assert text.startswith(read) and create_cases(200)[0].message in text and "200 failed" in text
    max_size = BUDGET
    if len(read) >= BUDGET:
        max_size = len(read) + BUDGET // 4
    assert len(text) <= max_size


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("pytest", "_______ summary _______\n  lint: commands succeeded\n"),
        ("pytest -rA | tail -200", "____ test_adds ____\n--- Captured stdout call ---\ncart.py:3: counted\n"),
        ("python -m unittest", "ERROR: connect (db.local)\nretrying\nloading (cached)\n"),
    ],
)
def test_text_that_resembles_a_report_is_unchanged(command, text):
    passing = "tests/test_cart.py::test_adds PASSED [ 50%]\ntest_adds (tests.Cart.test_adds) ... ok\n"
    result = get_agent_text(command, text + "===== 60 passed in 0.10s =====\n" + passing * 60, 0)
    assert text in result and "FAILED" not in result


def test_a_failure_keeps_its_suite_after_hundreds_of_passing_tests():
    def format_subtest(verdict, name, detail=""):
        return (
            f"    # Subtest: {name}\n    {verdict} 1 - {name}\n      ---\n      duration_ms: 0.2\n{detail}      ...\n"
        )

    passing = format_subtest("ok", "adds") * 400
    failing = format_subtest("not ok", "totals", "      error: 'no total'\n")
    output = f"TAP version 13\n# Subtest: till\n{passing}ok 1 - till\n# Subtest: cart\n{passing}{failing}# tests 801\n"
    assert " cart > totals" in get_agent_text("node --test", output, 1)


def test_files_with_no_named_failure_are_listed_with_their_counts():
    expected = [case._replace(file=f"part{n // 20}") for n, case in enumerate(create_cases(1000))]
    text = get_agent_text("pytest", format_pytest_run(expected), 1, budget=4000)
    assert len(text) <= 4000 and all(f"part{n}.py [20]" in text for n in range(20, 50))
