"""A filtered log keeps all warnings and errors, an exact count per status, and the range of each folded number."""

import hashlib
import re
import uuid
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.engine import get_agent_text
from tests.support.shaping import apply_rules

RULE = {"shape": "repeats"}
DECLARED_LOG_RULE = RULE | {"log": True}
FORMATS = [
    "2027-01-03T{time}Z {level} {message}",
    "2027/01/03 {time} {level} {message}",
    "2027-01-03 {time},120 - shop.api - {level} - {message}",
    "2027-01-03T{time}.120400Z  {level} shop::api: {message}",
    "I, [2027-01-03T{time}.120400 #60376]  {level} -- : {message}",
    'time=2027-01-03T{time}+01:00 level={lower} msg="{message}"',
    '{{"level":"{lower}","time":"2027-01-03T{time}Z","msg":"{message}"}}',
    "web-1  | [{time}] [{lower}] {message}",
    "2027-01-03T{time}.120+0100\t{lower}\t{message}",
    "Jan  3 {time} host shop[411]: {level} {message}",
]


def format_log_lines(entries, log_format=FORMATS[0]):
    return [
        log_format.format(time=f"09:{n // 60:02}:{n % 60:02}", level=level, lower=level.lower(), message=message)
        for n, (level, message) in enumerate(entries)
    ]


def make_requests(count=120):
    return [("INFO", f"GET /item/{400 + n * 7 % 300} 200 {20 + n * 3 % 11}ms") for n in range(count)]


def parse_shown_entries(rows):
    """Yield the text of each shown entry in `rows`, and the number of entries that it represents."""
    for row in rows:
        if not re.match(r"\[(\d+ of )?line", row):
            text, equal, similar = re.fullmatch(r"(.*?)(?: \[(?:x(\d+)|\+(\d+) similar).*\])?", row).groups()
            yield text, int(equal or int(similar or 0) + 1)


JOB = st.tuples(st.sampled_from(["INFO"] * 6 + ["WARN", "ERROR"]), st.sampled_from([200] * 4 + [201, 304, 404]))


@given(
    st.lists(JOB, min_size=30, max_size=90),
    st.sampled_from(FORMATS),
    st.sampled_from([RULE, DECLARED_LOG_RULE]),
    st.randoms(),
)
def test_counts_are_exact_errors_keep_their_values_and_ranges_cover_folded_values(jobs, log_format, rule, rng):
    sizes = [rng.randint(1000, 9999) for _ in jobs]
    entries = [(level, f"job status={status} rows={rows}") for (level, status), rows in zip(jobs, sizes, strict=True)]
    rows = apply_rules(format_log_lines(entries, log_format), rule)
    counts = Counter()
    for text, count in parse_shown_entries(rows):
        counts[re.search("INFO|WARN|ERROR", text.upper())[0], int(re.search(r"status=(\d+)", text)[1])] += count
    assert counts == Counter(jobs)
    for (level, status), size in zip(jobs, sizes, strict=True):
        text = "\n".join(row for row in rows if f"status={status}" in row)
        ranges = []
        if level == "INFO" and status < 400:
            ranges = re.findall(r"rows=(\d+)\.\.(\d+)", text)
        assert f"rows={size}" in text or any(int(minimum) <= size <= int(maximum) for minimum, maximum in ranges)


@pytest.mark.parametrize("log_format", FORMATS)
@pytest.mark.parametrize(
    "anomaly",
    [
        ("INFO", "GET /item/512 404 21ms"),
        ("INFO", "GET /item/512 302 21ms"),
        ("INFO", "GET /item/512 200 2100ms"),
        ("INFO", "GET /item/512 200 0ms"),
        ("INFO", "PUT /item/512 200 21ms"),
        ("WARN", "GET /item/512 200 21ms"),
        ("INFO", "한글 메시지"),
    ],
)
def test_anomalous_line_and_last_lines_are_kept(anomaly, log_format):
    lines = format_log_lines([*make_requests(50), anomaly, *make_requests(70)], log_format)
    texts = [text for text, _ in parse_shown_entries(apply_rules(lines, RULE))]
    assert lines[50] in texts
    assert texts[-3:] == lines[-3:]
    assert len(texts) < 10
    assert apply_rules(lines, RULE, preset="lossless") == lines


def test_note_has_the_last_time_and_each_range():
    note = "[+116 similar until 2027-01-03T09:01:56Z: /item/401..695, 20..30ms]"
    assert apply_rules(format_log_lines(make_requests()), RULE)[0].endswith(note)


def test_errors_that_differ_only_in_time_are_shown_once_with_their_trace():
    trace = ["Traceback (most recent call last):", '  File "a.py", line 3, in f', "    g()", "KeyError: 7"]
    error_lines = format_log_lines([("ERROR", "no cache at redis:6379")] * 200)
    lines = [line for first_line in error_lines for line in (first_line, *trace)]
    lines[-1] = "KeyError: 8"
    first = f"{error_lines[0]} [x199 until 2027-01-03T09:03:18Z]"
    assert apply_rules(lines, RULE) == [first, *trace, "[lines 6-995 folded: repeats]", *lines[-5:]]


@pytest.mark.parametrize(
    "template",
    [
        "10:00:{n:02} INFO job {n} failed",
        "10:00:{n:02} INFO job {n} exited with 137",
        "10:00:{n:02} INFO batch {n} errors=3",
        "10:00:{n:02} INFO would delete user {square}",
        "10:00:{n:02} INFO epoch {n} loss 0.{square}",
        "10:00:{n:02} INFO verified {word} status=present",
        '10.0.0.7 - - [03/Jan/2027:09:00:{n:02} +0000] "GET /orders/{n} HTTP/1.1" 401 512',
        '{{"level":40,"time":17990000000{n:02},"msg":"job {n} is lost"}}',
        "W0103 09:00:{n:02}.000001       1 sync.go:12] lease {n} is old",
        "[WARNING] src/Shop.java:[{n},5] the variable is unused",
        '  File "shop.py", line {n}, in total',
        "01-03 09:00:{n:02}.123  100  100 W Shop: item {n} is old",
        "09:00:{n:02} [E] item {n} is old",
        "1:M 03 Jan 2027 09:00:{n:02}.123 # Replica {n} is lagging",
        '{{"t":"2027-01-03T09:00:{n:02}Z","s":"W","msg":"slow query","id":{n}}}',
        '{{"time":"2027-01-03T09:00:{n:02}Z","level":3,"msg":"item {n} is old"}}',
        '{{"time":"2027-01-03T09:00:{n:02}Z","levelno":30,"msg":"item {n} is old"}}',
        "2027-01-03 09:00:{n:02}.123 UTC [7] DETAIL:  Key (id)=({square}) already exists.",
        "2027-01-03T09:00:{n:02}Z,shop,{square}",
        "10:00:{n:02} INFO call {n} ok=false",
        "10:00:{n:02} timeout for order {square}",
        "10:00:{n:02} INFO skipped order {square}",
        "10:00:{n:02}\tINFO\t{square}\t{n}",
    ],
)
def test_errors_names_and_results_are_kept_in_a_declared_log(template):
    lines = [template.format(n=n, square=n * n, word=chr(103 + n % 20) + chr(103 + n // 20)) for n in range(60)]
    assert apply_rules(lines, DECLARED_LOG_RULE) == lines


def test_declared_log_needs_no_level():
    lines = [f'10.0.0.7 - - [03/Jan/2027:09:00:{n:02} +0000] "GET /orders/{n * n} HTTP/1.1" 200 512' for n in range(60)]
    assert len(apply_rules(lines, DECLARED_LOG_RULE)) < 9
    assert apply_rules(lines, RULE) == lines


def test_entries_are_not_grouped_across_tests():
    lines = ["=== first", *format_log_lines(make_requests(30)), "=== second", *format_log_lines(make_requests(5))]
    assert apply_rules(lines, RULE)[-6:] == lines[-6:]


def test_only_the_first_error_of_a_template_keeps_its_context():
    entries = make_requests()
    entries[30], entries[70] = ("ERROR", "job 1 has no owner"), ("ERROR", "job 2 has no owner")
    lines = format_log_lines(entries)
    texts = [text for text, _ in parse_shown_entries(apply_rules(lines, DECLARED_LOG_RULE))]
    assert texts == [lines[index] for index in (0, 28, 29, 30, 31, 70, 117, 118, 119)]


def test_second_pass_keeps_the_outliers_that_the_first_pass_kept():
    entries = make_requests(600)
    entries[5::25] = [("INFO", f"GET /item/512 200 {4000 + n}ms") for n in range(24)]
    lines = format_log_lines(entries)
    assert set(lines[5::25]) <= set(apply_rules(lines, DECLARED_LOG_RULE, RULE))


def test_note_counts_distinct_ids():
    ids = [hashlib.sha256(bytes([n])).hexdigest() for n in range(60)]
    lines = format_log_lines([("INFO", f"served req={uuid.UUID(digest[:32])} at {digest[:7]}") for digest in ids])
    assert apply_rules(lines, RULE)[0].endswith("req=* (56 values), at * (56 values)]")


def test_entries_are_grouped_across_tests_only_on_success():
    lines = [
        line for n, entry in enumerate(format_log_lines(make_requests(30))) for line in (f"=== test {n * n}", entry)
    ]
    rule = "[match]\ncommands = ['tool']\n[[rule]]\nshape = 'repeats'\nacross = '^=== '"
    success_output, failure_output = (
        get_agent_text("tool", "\n".join(lines) + "\n", status, filters={"tool": rule}) for status in (0, 1)
    )
    assert (success_output.count(" INFO "), failure_output.count(" INFO ")) == (3, 30)


@pytest.mark.parametrize(
    "command",
    [
        "tail -n {} app.log",
        "head -{} app.log",
        "docker logs web | tail -n {}",
        "docker logs --tail {} web",
        "journalctl -n {}",
    ],
)
def test_short_selected_range_is_unchanged(command):
    short_output, long_output = ("\n".join(format_log_lines(make_requests(count))) + "\n" for count in (100, 600))
    assert get_agent_text(command.format(100), short_output) == short_output
    assert "similar" in get_agent_text(command.format(600), long_output)


def test_query_results_are_not_a_log():
    rows = [f"2027-01-03 09:00:{n:02}  INFO  user {n * 37}" for n in range(60)]
    assert apply_rules(rows, RULE, command="tool 'SELECT * FROM events'") == rows
    for first_line in ("at  level  message", "----  ----  ----"):
        assert apply_rules([first_line, *rows], RULE) == [first_line, *rows]


def test_dates_and_addresses_have_ranges():
    lines = format_log_lines([("INFO", f"due 2027-02-{n + 1:02} from 10.0.0.{n * 9}") for n in range(28)])
    assert apply_rules(lines, RULE)[0].endswith("due 2027-02-02..2027-02-25, from 10.0.0.9..10.0.0.216]")


@pytest.mark.parametrize(
    ("routine", "anomaly"),
    [
        ("wrote 9{n:02} bytes", "wrote 0 bytes"),
        ("balance={n}", "balance=-5"),
        ("coverage 9{digit}%", "coverage 41%"),
        ("wrote 1{n:02}/1{n:02} rows", "wrote 140/141 rows"),
        ("order {n} -> 200", "order 7 -> 500"),
    ],
)
def test_recurring_outliers_are_kept(routine, anomaly):
    messages = [anomaly if n % 12 == 6 else routine.format(n=n, digit=n % 10) for n in range(100)]
    rows = apply_rules(format_log_lines([("INFO", message) for message in messages]), RULE)
    assert sum(row.endswith(anomaly) for row in rows) == 8
    assert len(rows) < 40


@pytest.mark.parametrize("time", ["17990000{n:02}.123", "2027-01-03T09:00:{n:02}Z 09:00:{n:02}"])
def test_equal_errors_are_counted_with_epoch_or_double_timestamps(time):
    assert "[x60 until " in apply_rules([f"{time.format(n=n)} ERROR no cache" for n in range(60)], DECLARED_LOG_RULE)[0]


def test_each_error_refers_to_its_own_trace():
    lines = []
    for n, first_line in enumerate(format_log_lines([("ERROR", f"order {n * n}") for n in range(14)])):
        lines += [
            first_line,
            "Traceback (most recent call last):",
            f'  File "{"ab"[n % 2]}.py", line 3, in load_prices',
        ]
        lines += ["    price = prices_by_article[article.number]", "KeyError: 7"]
    rows = get_agent_text("docker logs web", "\n".join(lines) + "\n").splitlines()
    notes = [re.search(r"line (\d+)\]$", row)[1] for row in rows if row.startswith("Traceback")]
    assert notes == ["2", "7"] * 7


def test_json_without_a_message_is_not_a_log():
    lines = [f'{{"time":"09:00:{n:02}","level":10,"player":{n * n}}}' for n in range(60)]
    assert apply_rules(lines, RULE) == lines


def test_non_adjacent_equal_errors_without_a_time_are_counted():
    lines = [line for n in range(30) for line in ("ERROR no cache", f"INFO try {n}")]
    assert [row for row in apply_rules(lines, DECLARED_LOG_RULE) if "ERROR" in row] == [
        "ERROR no cache [x29]",
        "ERROR no cache",
    ]
