"""A watcher's output keeps its last frame and every failure. Records that resemble frames are unchanged."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.engine import get_agent_text
from tests.support.shaping import apply_rules

RULE = {"shape": "refreshes"}
HEADINGS = [
    "Refreshing status every 5 seconds. Press Ctrl+C to quit.",
    "Every 2.0s: acme status    box: 09:00:{n:02}",
    "=== poll {n} ===",
    "[09:00:{n:02}] rollout of shop",
    "NAME      STATE     AGE",
    "Mon Jan  4 09:00:{n:02} UTC 2027",
]
ROWS = [
    "{name}\t{state}\t{n}s",
    "  {name:<13}{state:<15}{n}s",
    "{name}: {state}",
    "- {name} {state} ({n}s)",
    "{name} {state} {n}/9",
]
JOBS = ["api", "web-1", "web-2", "unit tests"]


def make_frame(heading, row, n, states):
    rows = [row.format(name=f"{name} ", state=state, n=n) for name, state in zip(JOBS, states, strict=True)]
    return [heading.format(n=n), *rows, ""]


@given(
    st.sampled_from(HEADINGS),
    st.sampled_from(ROWS),
    st.sampled_from(["pending", "Provisioning", "in_progress", "RUNNING"]),
    st.lists(st.integers(1, 8), min_size=4, max_size=4),
    st.one_of(st.none(), st.integers(0, 7)),
)
def test_last_frame_and_each_failure_are_kept(heading, row, active_state, finish_indexes, failure_index):
    states = [[active_state if n < finish_index else "done" for finish_index in finish_indexes] for n in range(9)]
    if failure_index is not None:
        states[failure_index][1] = "failed"
    frames = [make_frame(heading, row, n, frame_states) for n, frame_states in enumerate(states)]
    command = "tool"
    if len(set(map(tuple, frames[:-1]))) <= 2:  # frames that rarely change are folded only for a polling command
        command = "tool --watch"
    rows = apply_rules(["starting up", *(line for lines in frames for line in lines)], RULE, command=command)
    assert rows[0] == "starting up"
    assert rows[-6:] == frames[-1]
    earlier = "\n".join(rows[1:-6])
    assert active_state not in earlier
    assert ("in an earlier frame" in earlier) == (failure_index is not None)
    assert failure_index is None or frames[failure_index][2] in earlier


def test_final_state_without_the_heading_is_the_last_frame():
    frames = [make_frame(HEADINGS[0], ROWS[0], n, ["pending"] * 4) for n in range(3)]
    final = make_frame("", ROWS[0], 9, ["pass"] * 4)[-2:0:-1]
    rows = apply_rules([*(line for lines in frames for line in lines), *final], RULE)
    assert rows == ["[lines 1-18 folded: earlier frames]", *final]


def test_rows_missing_from_a_truncated_last_frame_are_kept():
    lines = [line for n in range(6) for line in make_frame(HEADINGS[0], ROWS[0], n, ["pending"] * 4)][:-3]
    text = "\n".join(apply_rules(lines, RULE))
    assert [text.count(job) for job in JOBS] == [1] * 4


def test_message_between_frames_is_kept():
    lines = [line for n in range(6) for line in make_frame(HEADINGS[0], ROWS[0], n, ["pending"] * 4)]
    lines.insert(11, "the token expires soon")
    assert "the token expires soon [in an earlier frame]" in apply_rules(lines, RULE)


@pytest.mark.parametrize(
    "record",
    [
        "---\nname: {word}\nstate: {state}\nowner: ops",
        "node {n}\n  state: {state}\n  zone: eu",
        "---\nid: {n}  state: {state}\nzone: eu",
        "Refreshing account {n}\n  balance: {n}\n  state: {state}",
        "CPU  MEM\nweb  {n}\napi  {n}",
        "FAIL {word}\n  error: {word} is running\n  at main",
    ],
)
def test_records_are_not_frames(record):
    texts = [record.format(n=n * 7, word="abcdefghijkl"[n] * 3, state=["running", "done"][n % 2]) for n in range(12)]
    lines = "\n".join(texts).split("\n")
    assert apply_rules(lines, RULE) == lines


@pytest.mark.parametrize(
    "record",
    [
        "09:00:{n:02}\nweb  {any}%\ndb   {any}%",
        "---\nstatus: {state}\nregion: eu",
        "Running benchmark...\n  parse {any}ms\n  render {any}ms",
        "Training...\n  train acc 5{n}%\n  val acc 4{n}%",
        "Waiting for reply\n  id {n}\n  from eu",
        "Running tests...\n  cart passed\n  tax {verdict}",
        "NAME   STATUS   AGE\nweb-0  Running  {any}d\ndb-0   Running  3d",
    ],
)
def test_measurements_and_fluctuating_rows_are_not_frames(record):
    states, verdicts = ["pending", "shipped"], ["passed", "failed"]
    texts = [record.format(n=n, any=n * 37 % 90, state=states[n % 2], verdict=verdicts[n % 2]) for n in range(10)]
    lines = "\n".join(texts).split("\n")
    assert apply_rules(lines, RULE) == lines


def test_transient_state_is_kept():
    states = [["Running", "Pending" if n == 4 else "Running", "Running", "Running"] for n in range(12)]
    lines = [
        line for n, frame_states in enumerate(states) for line in make_frame(HEADINGS[4], ROWS[0], n, frame_states)
    ]
    assert "web-1 \tPending\t4s [in an earlier frame]" in apply_rules(lines, RULE)


@pytest.mark.parametrize(
    ("header_lines", "row", "states"),
    [
        (["+---+", "| job | state |", "+---+"], "| {} | {} |", ["queued", "running", "done"]),
        (["Stack shop"], "  {}  Bucket  {}", ["-", "CREATE_IN_PROGRESS", "CREATE_COMPLETE"]),
        ([], "({1})\ttest\t{0}", ["created", "running", "success"]),
        (["Build 77"], "{1} {0}", ["⏸", "🔄", "✅"]),
    ],
)
def test_other_table_formats_keep_only_the_last_frame(header_lines, row, states):
    rows = [[row.format(job, states[min(max(n - index, 0), 2)]) for index, job in enumerate(JOBS)] for n in range(8)]
    result = apply_rules([line for table in rows for line in (*header_lines, *table, *header_lines[2:])], RULE)
    assert [line for line in result if line not in header_lines and "folded" not in line] == rows[-1]


def test_rarely_changing_frames_are_folded_only_for_a_polling_command():
    text = "".join(f"NAME  STATE\nweb   Running\ndb    {'Pending' if n < 5 else 'Running'}\n" for n in range(20))
    assert get_agent_text("for zone in $(cat zones); do ./status $zone; done", text) == text
    assert get_agent_text("for n in $(seq 20); do ./status; sleep 5; done", text).count("web") == 1
