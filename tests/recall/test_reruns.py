"""The line that compares a run with the same command's previous run."""

import re
import time

import pytest

from cgsh import filter_output
from cgsh.engine.call import Call
from cgsh.filtering.reruns.totals import TestTotals as Totals
from cgsh.store.retention import Retention
from cgsh.store.run_records import RunRecord
from tests.support.filtering import add_filter, get_state_dir, run_cgsh_filter, set_file_age, write_config
from tests.support.trap import Session
from tests.support.user import REPOSITORY, require_program

SUITE = """
import pytest
FAILING = open("failing.txt").read().split()
@pytest.mark.parametrize("name", "abcdefgh")
def test_rate(name):
    rows = [name] * 3
    total = len(rows)
    assert name not in FAILING, "s3cr3t-output"
"""


def get_comparison(result):
    """Return the text of the comparison in `result`, or None if there is none."""
    match = re.search(rb"(?m)^\[since the previous run: (.*)\]$", result)
    return match and match[1].decode()


def set_failures(user, names):
    user.write("test_rates.py", SUITE)
    user.write("failing.txt", " ".join(names))


def run_suite(user, names, command="pytest", **options):
    """Run `command` under cg-run with the tests `names` failing, and return the comparison."""
    set_failures(user, names)
    return get_comparison(user.run("cg-run", "-c", command, **options).stdout)


def format_mypy_errors(errors, first_line=1):
    rows = [
        f'{path}:{number}: error: Name "{name}" is not defined  [name-defined]\n'
        for number, (path, name) in enumerate(errors, first_line)
    ]
    return "".join([*rows, f"Found {len(rows)} errors in 2 files (checked 9 source files)\n"]).encode()


ERRORS = [("shop/cart.py", f"rate_{index}") for index in range(60)]


def compare_output(user, output, command="mypy .", exit_code=1, **options):
    result = run_cgsh_filter(user, output, command, "--compare-runs", "--exit-code", str(exit_code), **options)
    return get_comparison(result)


def list_records(user):
    return list(get_state_dir(user).glob("store/runs/*"))


def test_rerun_counts_new_gone_and_unchanged_failures_and_hides_nothing(user):
    assert run_suite(user, "abcdef") is None
    set_failures(user, "cdefg")
    result = user.run("cg-run", "-c", "pytest").stdout
    assert get_comparison(result) == "1 new (test_rate[g]), 2 gone, 4 unchanged"
    assert result.splitlines()[-2].startswith(b"[since")
    plain_result = run_cgsh_filter(user, user.recall(result), "pytest", "--exit-code", "1")
    assert result.splitlines()[:-2] == plain_result.splitlines()[:-1]


def test_short_green_run_in_between_ends_the_comparison(user):
    assert [run_suite(user, names) for names in ("abcde", "", "abcde")] == [None] * 3


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_claude_trap_compares_and_sees_a_short_run(user, shell):
    session, comparisons = Session(user, shell), []
    for names in ("abcde", "bcdef", "", "bcdef"):
        set_failures(user, names)
        comparisons.append(get_comparison(session.run("pytest").output))
    assert comparisons == [None, "1 new (test_rate[f]), 1 gone, 4 unchanged", None, None]


def test_hook_gate_forwards_a_short_run_only_of_a_recorded_program(user):
    def is_forwarded(command):
        payload = b'{"command":"%b","output":"ok"}' % command
        return bool(user.run("sh", REPOSITORY / "cgsh/hosts/if_long.sh", "cat", input=payload).stdout)

    assert not is_forwarded(b"mypy .")
    compare_output(user, format_mypy_errors(ERRORS))
    assert [is_forwarded(command) for command in (b"mypy .", b"mypy", b"ls .mypy_cache")] == [True, True, False]


@pytest.mark.parametrize(
    ("command", "is_compared"),
    [
        ("pytest | tail -55", False),
        ("pytest | head -70", False),
        ("pytest --maxfail=5", False),
        ("PYTEST_ADDOPTS=--maxfail=5 pytest", False),
        ("pytest 2>&1 | tail -500", True),
    ],
)
def test_partial_output_is_not_compared(user, command, is_compared):
    run_suite(user, "abcdefg", command)
    assert bool(run_suite(user, "bcdefgh", command)) == is_compared


def test_run_that_fails_to_collect_is_compared_in_neither_direction(user):
    command = "pytest --continue-on-collection-errors"
    run_suite(user, "abcde", command)
    broken_file = user.write("test_broken.py", "import missing_module")
    assert run_suite(user, "abcde", command) is None
    broken_file.unlink()
    assert run_suite(user, "abcde", command) is None


def test_tests_that_an_earlier_step_kept_from_running_are_not_gone(user):
    user.write("bin/mypy", "#!/bin/sh\ncat errors.txt && exit 1\nexit 0").chmod(0o755)
    run_suite(user, "abcde", "bin/mypy . && pytest")
    user.write("errors.txt", format_mypy_errors(ERRORS))
    assert run_suite(user, "abcde", "bin/mypy . && pytest") is None


def test_diagnostics_match_without_line_numbers(user):
    compare_output(user, format_mypy_errors(ERRORS))
    output = format_mypy_errors([("shop/tax.py", "vat"), *ERRORS[2:], ERRORS[5]], first_line=8)
    assert compare_output(user, output) == "2 new (shop/tax.py:8, shop/cart.py), 2 gone, 58 unchanged"


def test_file_that_make_did_not_reach_is_not_gone(user):
    require_program("gcc")
    user.write("Makefile", "all: a.o b.o\n")

    def build(broken_name, first_index):
        for name in "ab":
            indexes = range(first_index, first_index + 20 * (name == broken_name))
            user.write(f"{name}.c", "".join(f"int f{index}(void) {{ return rate{index}; }}\n" for index in indexes))
        return get_comparison(user.run("cg-run", "-c", "make -B 2>&1").stdout)

    assert [build("b", 0), build("a", 0)] == [None, None]
    assert build("a", 1).startswith("1 new (a.c:20), 1 gone")


def test_other_directory_command_or_signal_is_not_compared(user):
    output = format_mypy_errors(ERRORS)
    compare_output(user, output)
    assert compare_output(user, output, cwd=user.home) is None
    assert compare_output(user, output, "mypy  .") is None
    assert compare_output(user, output) == "0 new, 0 gone, 60 unchanged"
    assert compare_output(user, output, exit_code=137) is None
    assert compare_output(user, output) is None


def test_run_that_is_printed_verbatim_is_still_the_previous_run(user):
    compare_output(user, format_mypy_errors(ERRORS))
    write_config(user, "[retention]\nmegabytes = 0.001")
    output = format_mypy_errors(ERRORS[5:])
    assert run_cgsh_filter(user, output, "mypy .", "--compare-runs") == output
    write_config(user, "")
    assert compare_output(user, output) == "0 new, 0 gone, 55 unchanged"


def test_concurrent_run_is_not_a_previous_run(user):
    start_time = time.time() - 1
    compare_output(user, format_mypy_errors(ERRORS))
    for call_start_time, has_previous in ((start_time, False), (time.time() + 1, True)):
        record = RunRecord(Call("mypy .", start_time=call_start_time), user.environment)
        assert bool(record.read_history(Retention()).previous) == has_previous


def test_filter_and_api_keep_no_state_unless_asked(user, monkeypatch):
    output = format_mypy_errors(ERRORS)
    for name, value in user.env.items():
        monkeypatch.setenv(name, value)
    assert run_cgsh_filter(user, output, "mypy .") == run_cgsh_filter(user, output, "mypy .")
    assert filter_output("mypy .", output, 1) == filter_output("mypy .", output, 1)
    assert list_records(user) == []
    texts = [filter_output("mypy .", output, 1, compare_runs=True).text for _ in range(2)]
    assert ["[since the previous run" in text for text in texts] == [False, True]


def test_setting_turns_the_comparison_off(user):
    write_config(user, "compare_runs = false")
    assert [compare_output(user, format_mypy_errors(ERRORS)) for _ in range(2)] == [None, None]
    assert list_records(user) == []


def test_filter_key_marks_a_run_as_incomplete(user):
    add_filter(user, "check.toml", "[match]\ncommands = ['check']\nincomplete = '^gave up'\n[[rule]]\nuse = 'mypy'")
    output = format_mypy_errors(ERRORS)
    compare_output(user, output, "check")
    assert compare_output(user, output, "check")
    assert compare_output(user, output + b"gave up on shop/tax.py\n", "check") is None


@pytest.mark.parametrize("ending", ["purge", "retention", "age", "damage"])
def test_record_has_no_text_and_ends_with_purge_or_expiry(user, ending):
    output = format_mypy_errors([(path, f"s3cr3t_{name}") for path, name in ERRORS])
    compare_output(user, output, "KEY=s3cr3t mypy .")
    (record,) = list_records(user)
    assert b"s3cr3t" not in record.name.encode() + record.read_bytes()
    if ending == "purge":
        user.run("cgsh", "purge", "--yes", check=True)
    elif ending == "damage":
        record.write_bytes(record.read_bytes()[:40])
    else:
        write_config(user, "[retention]\ndays = 0.01" * (ending == "retention"))
        set_file_age(record, {"retention": 0.02, "age": 0.1}[ending])
        user.run("cgsh", "stats", check=True)
    assert record.exists() == (ending == "damage")
    assert compare_output(user, output, "KEY=s3cr3t mypy .") is None


@pytest.mark.parametrize(
    ("text", "failure_count", "test_count"),
    [
        ("=== 3 failed, 5 passed, 1 skipped in 0.12s ===", 3, 9),
        ("Ran 9 tests in 0.001s\nFAILED (failures=2, errors=1)", 3, 9),
        ("Test Suites: 1 failed, 1 total\nTests:       3 failed, 6 passed, 9 total", 3, 9),
        ("  6 passing (4ms)\n  3 failing", 3, 9),
        ("Tests run: 9, Failures: 3, Errors: 0, Skipped: 0", 3, 9),
        ("9 examples, 3 failures", 3, 9),
        ("Ran 9 tests in 0.001s\nFAILED (errors=3)", 3, 9),
    ],
)
def test_totals_of_common_runners_are_read(text, failure_count, test_count):
    totals = Totals(text.splitlines())
    assert totals.test_count == test_count
    assert [totals.agrees_with(count) for count in (0, failure_count, 7)] == [False, True, False]
