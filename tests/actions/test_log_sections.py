"""A folded log keeps each source's counts, its pauses and its last state."""

import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.engine import get_agent_text

MIDNIGHT = 1_799_020_800
TIME_FORMATS = [
    *("%Y-%m-%dT%H:%M:%SZ INFO", "%Y/%m/%d %H:%M:%S INFO", "%b %d %H:%M:%S host INFO", "%H:%M:%S INFO"),
    *("[%d/%b/%Y:%H:%M:%S +0000] INFO", "I%m%d %H:%M:%S.000100", "%Y-%m-%d %H:%M:%S,120 WARNING"),
]


def format_entry(seconds, message, time_format=TIME_FORMATS[0]):
    return f"{time.strftime(time_format, time.gmtime(MIDNIGHT + seconds))} {message}\n"


@pytest.mark.parametrize("heading", ["== {}", "{}", "--- logs of {} ---", "Logs for {}:", "\n### {}"])
@pytest.mark.parametrize("entry", ["2027-01-04T09:{:02}:00Z ERROR lease refused\n", "ERROR lease refused\n"])
def test_count_does_not_span_headings(heading, entry):
    counts = {"web-0": 5, "web-1": 50, "web-2": 9}
    sections = [f"{heading.format(pod)}\n{''.join(map(entry.format, range(count)))}" for pod, count in counts.items()]
    result = get_agent_text("for p in web-0 web-1 web-2; do echo $p; docker logs $p; done", "".join(sections))
    for section, count in zip(re.split(r"web-\d", result)[1:], counts.values(), strict=True):
        assert section.count("refused") + sum(int(n) - 1 for n in re.findall(r"\[x(\d+)", section)) == count
    assert result.count("refused") < 10


def test_count_does_not_span_iterations_without_headings():
    output = "".join(format_entry(n, "ERROR lease refused") for count in (20, 40) for n in range(count))
    assert re.findall(r"\[x\d+", get_agent_text("for p in a b; do docker logs $p; done", output)) == ["[x20", "[x40"]


@pytest.mark.parametrize("time_format", TIME_FORMATS)
@pytest.mark.parametrize("pause", [200, 7200])
def test_pause_is_visible(time_format, pause):
    times = [84_000 + 30 * n + pause * (n >= 40) for n in range(160)]  # past midnight
    entries = [format_entry(seconds, "lease renewed", time_format) for seconds in times]
    result = get_agent_text("docker logs web", "".join(entries))
    assert re.search(r"\d\d:\d\d:\d\d(?!:)", entries[39])[0] in result
    assert entries[40].strip() in result
    assert result.count("renewed") <= 6


def test_pause_of_whole_days_is_visible():
    entries = [format_entry(30 * n + 86_400 * (n >= 40), "lease renewed") for n in range(80)]
    assert entries[39] + entries[40].strip() in get_agent_text("docker logs web", "".join(entries))


@given(st.lists(st.sampled_from(["INFO leader elected", "INFO standing by", "WARN link down"]), min_size=30))
def test_last_occurrences_keep_their_order(messages):
    def list_last_occurrences(text):
        return list(dict.fromkeys(reversed(re.findall("leader elected|standing by|link down", text))))

    output = "".join(f"{line}\n" for line in [*messages, *(f"INFO served in {10 + n % 7}ms" for n in range(40))])
    assert list_last_occurrences(get_agent_text("docker logs web", output)) == list_last_occurrences(output)


def test_last_value_of_a_setting_is_kept():
    sizes = [10 + n * 7 % 23 for n in range(30)]
    output = "".join([*(f"INFO pool size set to {size}\n" for size in sizes), *["INFO idle\n"] * 30])
    result = get_agent_text("docker logs web", output)
    assert re.findall(r"set to (\d+)$", result, re.MULTILINE) == [str(sizes[-1])]


def test_pause_in_a_polling_counter_is_visible():
    lines = [f"{10 + 3 * (n >= 30)}:{n:02}:00 waiting for the database\n" for n in range(60)]
    result = get_agent_text("./poll", "".join(lines))
    assert lines[29] + lines[30] in result
    assert result.count("waiting") == 4
