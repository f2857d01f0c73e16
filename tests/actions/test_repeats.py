"""The `repeats` shape loses no value in output that is not a log."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.shaping import apply_rules

RULE = {"shape": "repeats"}


def interpolate_token(first, last, step_count):
    """Return the token that is `step_count` steps from `first` towards `last`."""
    if first == last:
        return first
    if int(last) > int(first):
        return str(int(first) + step_count)
    return str(int(first) - step_count)


def reconstruct_lines(rows):
    """Return the original lines, computed only from the filtered `rows`."""
    lines = []
    for index, row in enumerate(rows):
        if marker := re.fullmatch(r"\[lines (\d+)-(\d+) folded: counter\]", row):
            size = int(marker[2]) - int(marker[1]) + 1
            token_pairs = list(
                zip(re.split(r"(\d+)", rows[index - 1]), re.split(r"(\d+)", rows[index + 1]), strict=True)
            )
            for n in range(1, size + 1):
                lines.append("".join(interpolate_token(first, last, n) for first, last in token_pairs))
        elif not re.match(r"\[(\d+ of )?lines? .* folded: repeats", row):
            text, count = re.fullmatch(r"(.*?)(?: \[x(\d+)\])?", row).groups("1")
            lines += [text] * int(count)
    return lines


TEMPLATES = [
    "Processing item {n} of 900",
    "[{n}/900] invoice {m} -> HTTP {status}",
    "DEBUG: i={n} lo={m}",
    "Testing module {n}: {m}%",
    "user u{n}\n  Shell: bash\n  Admin: {status}",
    "{n}    INFO  user {m}  {status}",
    "{n}  2027-01-03 09:00:00  INFO  user {m}",
    "2027-01-03 09:00:00,INFO,{n},{m}",
    "2027-01-03 09:00:00|INFO|{n}|{m}",
    "| 09:00:00 | INFO | {m} |",
    "09:00:00 order {m} paid",
    "waiting for the lock",
    "{m} seats left",
]
SEGMENT = st.tuples(
    st.sampled_from(TEMPLATES),
    st.integers(1, 40),
    st.sampled_from([-1, 0, 1, 7]),
    st.sampled_from([200, 404]),
    st.integers(0, 99),
)


@given(st.lists(SEGMENT, max_size=4))
def test_every_line_of_an_unknown_program_round_trips(segments):
    lines = [
        line
        for template, length, step, status, anomaly_index in segments
        for n in range(length)
        for line in template.format(n=n, m=0 if n == anomaly_index else 95 + n * step, status=status).split("\n")
    ]
    assert reconstruct_lines(apply_rules(lines, RULE)) == lines


def test_counter_is_folded_unless_it_skips_a_number():
    lines = [f"Processing item {n} of 90" for n in range(90)]
    assert apply_rules(lines, RULE) == [lines[0], "[lines 2-89 folded: counter]", lines[-1]]
    del lines[40]
    assert apply_rules(lines, RULE) == lines


def test_polling_loop_keeps_its_first_and_last_lines():
    lines = [f"[09:{n // 4:02}:{n % 4 * 15:02}] status=in_progress ({n * 15}s elapsed)" for n in range(60)]
    assert apply_rules(lines, RULE) == [lines[0], "[lines 2-59 folded: counter]", lines[-1]]


@pytest.mark.parametrize(
    "template",
    [
        "{n}",
        "case {n:<4}  x",
        "job {n} failed",
        "invoice {n} -> HTTP 404",
        "would delete user {n}",
        "{n},customer {n}",
        '    "item {n}",',
        "total_{n} = price({n})",
        "src/shop.c:{n}:5: note: declared here",
    ],
)
def test_rows_code_and_errors_are_not_counters(template):
    lines = [template.format(n=n) for n in range(150)]
    assert apply_rules(lines, RULE) == lines


@pytest.mark.parametrize("template", ["deleting user {n}", "09:00:00 INFO deleting user {n}"])
def test_dry_run_keeps_every_value(template):
    lines = [template.format(n=n) for n in range(60)]
    assert apply_rules(lines, RULE, command="tool --dry-run") == lines
    assert apply_rules(["DRY RUN", *lines], RULE) == ["DRY RUN", *lines]
    assert len(apply_rules(["dry_run=false", *lines], RULE)) < 9


@pytest.mark.parametrize("template", ["waiting time: {}ms", "job 7 pending for {}s"])
def test_fluctuating_times_are_not_a_polling_loop(template):
    lines = [template.format(n * 37 % 90) for n in range(60)]
    assert apply_rules(lines, RULE) == lines


def test_environment_variable_can_indicate_a_dry_run():
    lines = [f"09:00:00 INFO deleting user {n * n}" for n in range(60)]
    assert apply_rules(lines, RULE, command="DRY_RUN=1 tool") == lines
