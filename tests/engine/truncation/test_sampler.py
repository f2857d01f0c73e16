"""Sampling of huge outputs."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgsh.engine.severity import ERROR_STEMS
from cgsh.engine.truncation.evidence import find_evidence
from tests.support.engine import run_engine
from tests.support.logs import WORDS, generate_distinct_lines, sample_output

FILLER = "".join(f"INFO copied row {number}\n" for number in range(15_000))


@settings(max_examples=10, deadline=None)
@given(st.integers(1000, 400_000), st.sampled_from(["\n", "\r\n", "\r"]))
def test_markers_use_the_original_line_numbers(chunk_size, end):
    lines = [line.rstrip() for line in generate_distinct_lines(30_000)]
    lines[15_000] = "fatal: the middle broke"
    text, number = run_engine("./build", sample_output(end.join([*lines, ""]), chunk_size), 1).text.decode(), 1
    for row in text.splitlines()[:-1]:
        if gap := re.match(r"\[lines (\d+)-(\d+) folded", row):
            assert int(gap[1]) == number
            number = int(gap[2])
        else:
            assert row == lines[number - 1]
        number += 1
    assert number == len(lines) + 1
    assert "the middle broke" in text


def test_each_line_that_counts_as_an_error_in_a_small_output_is_shown():
    errors = [f"{WORDS[index % 11]} {stem} here" for index, stem in enumerate(ERROR_STEMS)]
    errors += ["Killed", "CRITICAL lag", "E   assert 1 == 2", "  1) adds up", " ● adds up", "make: *** [all] Stop"]
    errors += ["Out of memory", "write /data/a: no space left on device"]
    assert len(find_evidence(errors)) == len(errors)
    text = run_engine("./backfill", sample_output(FILLER.join(["", *[f"{error}\n" for error in errors], ""])), 1).text
    assert [error for error in errors if error not in text.decode()] == []


@pytest.mark.parametrize("offset", [-17_000, -16_384, -200, 0])
def test_traceback_at_a_block_boundary_stays_whole(offset):
    frames = "".join(f'  File "{word}.py", line 3, in {word}\n    run_{word}()\n' for word in WORDS)
    traceback = f"Traceback (most recent call last):\n{frames}_queue.Empty\n"
    head = (FILLER * 2)[: 512 * 1024 + offset].rpartition("\n")[0]
    assert traceback in run_engine("./backfill", sample_output(f"{head}\n{traceback}{FILLER * 2}"), 1).text.decode()


def test_late_verdict_is_kept_after_thousands_of_distinct_errors():
    noise = "".join(f"error {line}" for line in generate_distinct_lines(20_000))
    output = f"{noise}{FILLER}FAILED test_total\n{FILLER}"
    assert b"FAILED test_total" in run_engine("./check", sample_output(output), 1, budget=5000).text


@pytest.mark.parametrize("record_count", [5000, 100_000])
def test_error_in_the_middle_of_a_huge_line_is_kept(record_count):
    records = '{"id":1,"state":"queued"},' * record_count
    output = f'{FILLER}ERROR rejected: {records}{{"error":"the quota is used up"}},{records}\n{FILLER}'
    assert b"the quota is used up" in run_engine("./sync", sample_output(output), 1, budget=5000).text


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_unusual_error_is_sampled_after_the_limit_of_graded_lines(monkeypatch, end):
    monkeypatch.setattr("cgsh.engine.truncation.error_sample._MAX_GRADED_LINES", 100)
    lines = [f"upload failed for {line.rstrip()}" for line in generate_distinct_lines(30_000)]
    lines[15_000] = "fatal: the middle broke"
    plan = sample_output(end.join([*lines, ""])).build_plan()
    assert [line.number for line in plan.lines if line.text == lines[15_000]] == [15_001]


def test_different_error_is_shown_among_very_many_compiler_errors():
    lines = [f"src/unit_{index % 97}.c:{index}:3: error: 'name_{index}' undeclared\n" for index in range(40_000)]
    lines.insert(20_000, "ld: fatal error: cannot map libcart.so\n")
    assert b"cannot map libcart.so" in run_engine("./build", sample_output("".join(lines)), 2, budget=9800).text
