"""Removing colour and redraws never removes a status or a message."""

import os
import subprocess
import sys

import pytest

from tests.support.engine import render_with_built_in_filters
from tests.support.shaping import apply_rules

COLOUR, REDRAWS = {"shape": "colour"}, {"shape": "redraws"}


def paint(text, code):
    return f"\x1b[{code}m{text}\x1b[0m"


@pytest.mark.parametrize(
    ("green", "red"),
    [("32", "31"), ("1;92", "1;91"), ("42;30", "41;37"), ("38;5;46", "38;5;196"), ("32", "38;2;220;50;47")],
)
@pytest.mark.parametrize(
    ("template", "fragment", "note"),
    [
        ("{0}", "{}", "red"),
        ("- {0}", "{}", "red: cron"),
        ("{0} {1}", "●", "red: ●"),
        ("{1} took {0}", "40ms", "red: 40ms"),
    ],
)
def test_status_that_only_colour_conveys_is_named(green, red, template, fragment, note):
    names = ["web", "mail", "cron", "auth", "queue"]
    lines = [template.format(paint(fragment.format(name), red if name == "cron" else green), name) for name in names]
    assert [row.partition(" [")[2] for row in apply_rules(lines, COLOUR)] == ["", "", f"{note}]", "", ""]


def test_status_in_a_blank_cell_is_named():
    lines = [f"{name} {paint('  ', 41 if name == 'cron' else 42)} shard" for name in ["web", "mail", "cron", "auth"]]
    assert [row.partition(" [")[2] for row in apply_rules(lines, COLOUR)] == ["", "", "red: background]", ""]


def test_red_row_among_plain_rows_is_named():
    assert apply_rules(["a1", "b2", paint("c3", 31), "d4", "e5"], COLOUR)[2] == "c3 [red]"


@pytest.mark.parametrize(("green", "red"), [("✓ a", "✗ a"), ("UP a", "DOWN a"), ("+ a", "- a"), ("a ok", "b failed")])
def test_status_that_the_text_conveys_gets_no_note(green, red):
    assert apply_rules([paint(green, 32), paint(red, 31), paint(green, 32)], COLOUR) == [green, red, green]


@pytest.mark.parametrize(("left", "right", "is_data"), [("nan", "nan", False), ("\x1b[31mred\x1b[0m", "red", True)])
def test_traceback_colour_is_not_data(left, right, is_data):
    argv = [sys.executable, "-c", f"raise AssertionError({f'{left} != {right}'!r})"]
    process = subprocess.run(argv, env={"PATH": os.defpath, "FORCE_COLOR": "1"}, capture_output=True, text=True)
    message = process.stderr.splitlines()[-1]
    assert "\x1b" in message
    assert ("\\x1b" in apply_rules([message], COLOUR)[0]) == is_data


@pytest.mark.parametrize("value", ['"a"', '{"id": 1}', "[Function run]", "NaN"])
def test_runner_colour_around_equal_values_is_not_data(value):
    lines = [f"Expected: {paint(value, 32)}", f"Received: {paint(value, 31)}"]
    assert apply_rules(lines, COLOUR) == [f"Expected: {value}", f"Received: {value}"]


@pytest.mark.parametrize("end", ["\r", "\n"])
@pytest.mark.parametrize("message", ["mirror is slow, switching", " skipped row 7 of users.csv", " WARNING: low disk"])
def test_message_appended_to_an_update_is_kept(message, end):
    updates = "".join(f"Importing {n}%" + (message + end if n in (30, 31) else "\r") for n in range(101))
    result = "\n".join(apply_rules([updates + "Importing 100%"], REDRAWS, {"fold": "^Importing"}))
    assert message in result
    assert "Importing 50%" not in result


def test_warning_appended_to_a_progress_line_is_kept():
    lines = [f"   Compiling part{n} v0.1.0" for n in range(9)]
    lines[4] += "warning: the lock file is stale"
    assert lines[4] in render_with_built_in_filters("cargo build", lines)


def test_runner_colour_around_values_that_differ_in_a_trailing_space_is_not_data():
    assert apply_rules([paint("- web", 91), paint("+ web ", 92) + paint("", 90)], COLOUR) == ["- web", "+ web "]
