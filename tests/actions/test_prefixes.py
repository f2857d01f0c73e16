"""Each tool's filter works on lines with a task runner's prefix, and every shown line is attributed to its task."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.engine import get_agent_text
from tests.support.shaping import apply_rules

RULE = {"shape": "prefixes", "prefix": r"^\[\w+\](?: |$)"}
COMPILING = [f"   Compiling crate{n} v0.{n}.0" for n in range(60)]


def parse_task_lines(rows):
    """Map each task in `rows` to its lines, in order. Lines without a task have the key None."""
    tasks, current_task = {}, None
    for row in rows:
        if re.fullmatch(r"\[\w+\]", row):
            current_task = row
        elif row.startswith("[end of "):
            current_task = None
        elif inline := re.fullmatch(r"(\[\w+\]) (.*)", row):
            tasks.setdefault(inline[1], []).append(inline[2])
        else:
            tasks.setdefault(current_task, []).append(row)
    return tasks


@given(st.lists(st.tuples(st.sampled_from(["[api]", "[web]", "[e2e]", None]), st.sampled_from(["x", "  y", "z: 1"]))))
def test_every_line_is_attributed_to_its_task(task_lines):
    expected = {}
    for task, text in task_lines:
        expected.setdefault(task, []).append(text)
    assert (
        parse_task_lines(apply_rules([f"{task} {text}" if task else text for task, text in task_lines], RULE))
        == expected
    )


@pytest.mark.parametrize(
    "prefix_format",
    [
        "[{}] ",
        "[{:<6}] ",
        "{:<6} | ",
        "{}:check: ",
        "{}: ",
        "  {} – ",
        "({}) ",
        "{}> ",
        "{} │ ",
        "▶ {} » ",
        "{} :: ",
        "{}\t",
        "==> {} job 1: ",
        "09:00:01 [{}] ",
        "{}|",
        "[{}]",
        "[CI/{}]   | ",
        "[{}] [stdout] ",
        "09:00:01 {}.1 | ",
        "[{}] 09:00:01 ",
        "2027-01-03T09:00:01Z [{}] ",
    ],
)
def test_known_tool_is_recognised_after_an_unknown_prefix(prefix_format):
    lines = [prefix_format.format(task) + text for text in COMPILING for task in ("core", "cli")]
    lines[70:70] = [prefix_format.format("cli") + "error: could not compile `cli`", "the runner's own remark"]
    rows = get_agent_text("./tasks", "\n".join(lines) + "\n", 1).splitlines()
    assert len(rows) < 12
    preceding_rows = rows[: rows.index("error: could not compile `cli`")]
    assert "cli" in [row for row in preceding_rows if not re.match(r"\[(\d+ of )?lines? |   Comp", row)][-1]
    assert rows[rows.index("the runner's own remark") - 1].startswith(("[end of", "[lines"))


def test_diagnostics_of_different_tasks_are_not_grouped():
    error = "src/index.ts({n},1): error TS2304: Cannot find name '{task}Total'."
    lines = [f"[{task}] {error.format(n=n, task=task)}" for n in range(1, 40) for task in ("api", "web")]
    api, web = get_agent_text("./tasks", "\n".join(lines) + "\n", 1).split("[web]\n")
    assert "apiTotal" in api and "webTotal" not in api
    assert "webTotal" in web and "apiTotal" not in web


def test_nested_runner_prefixes_are_removed():
    lines = [f"[ci] {task} | {text}" for text in COMPILING for task in ("core", "cli")]
    assert get_agent_text("mise run ci", "[ci] $ ./tasks\n" + "\n".join(lines) + "\n").count("Compiling") < 3


@pytest.mark.parametrize("prefix_format", ["[INFO] {}", "warning: {}", "notes.txt: {}", "12 | {}"])
def test_log_level_file_name_or_line_number_is_not_a_task(prefix_format):
    text = "".join(prefix_format.format(line) + "\n" for line in COMPILING)
    assert "prefixes" not in get_agent_text("./tasks", text)


def test_record_fields_are_not_tasks():
    text = "".join(f"name: n{n * n}\nrole: r{n * 7}\n" for n in range(40))
    assert get_agent_text("./acl", text) == text


def test_tool_is_recognised_after_timestamps_but_a_log_keeps_its_timestamps():
    timestamped_lines = [f"[09:00:{n:02}] {text}" for n, text in enumerate(COMPILING)]
    assert get_agent_text("./ci", "\n".join(timestamped_lines) + "\n").count("Compiling") < 3
    log_lines = [
        line if n < 9 else f"[09:00:{n:02}] WARN lease {n * n} is old" for n, line in enumerate(timestamped_lines)
    ]
    sensor_lines = [line if n == 9 else f"[09:00:{n:02}] sensor {n * n}" for n, line in enumerate(timestamped_lines)]
    for lines in (log_lines, sensor_lines):
        assert get_agent_text("./ci", "\n".join(lines) + "\n").count("[09:00:") == 60
