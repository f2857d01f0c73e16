"""A long run is written in batches, with line numbers that continue across batches."""

import os
import re

import pytest

from cgsh.run.buffered_stream import BufferedStream
from cgsh.run.child import Child
from tests.support.filtering import add_filter, get_output_text
from tests.support.user import get_entry_id


def make_log_lines(first, last):
    return b"".join(b"INFO fetched page %d of the crawl\n" % n for n in range(first, last + 1))


@pytest.fixture
def filter_batches(user):
    """Return a function that takes the command's output for each batch, and returns each batch's result."""
    add_filter(user, "crawl.toml", "[match]\ncommands = ['crawl']\n[[rule]]\nfold = '^INFO'")

    def run_batches(*batches):
        with open(user.tmp / "shown", "ab") as file:
            stream, end_offsets = BufferedStream(file.fileno(), Child(["./crawl"], False), user.environment), [0]
            for remaining_count, batch in zip(reversed(range(len(batches))), batches, strict=True):
                stream.add(batch)
                stream.flush(None if remaining_count else 0)
                end_offsets.append(os.fstat(file.fileno()).st_size)
        return [(user.tmp / "shown").read_bytes()[end_offsets[n] : end_offsets[n + 1]] for n in range(len(batches))]

    return run_batches


def get_marker_range(result):
    return re.search(rb"lines (\d+-\d+)", result)[1].decode()


def recall_lines(user, result, lines):
    return user.run("cgsh", "show", get_entry_id(result), "--lines", lines)


def test_marker_ranges_continue_across_batches_and_can_be_recalled(user, filter_batches):
    ranges = [(1, 100), (101, 300), (301, 330)]
    for (first, last), result in zip(
        ranges, filter_batches(*(make_log_lines(*line_range) for line_range in ranges)), strict=True
    ):
        assert get_marker_range(result) == f"{first}-{last}"
        assert recall_lines(user, result, get_marker_range(result)).stdout == make_log_lines(first, last)
        assert recall_lines(user, result, str(first + 5)).stdout == make_log_lines(first + 5, first + 5)
    assert "starts at line 301" in get_output_text(recall_lines(user, result, "1-9"))


def test_identical_batches_have_distinct_hints(user, filter_batches):
    for result in filter_batches(*[make_log_lines(1, 60)] * 3):
        assert recall_lines(user, result, get_marker_range(result)).stdout == make_log_lines(1, 60)


def test_line_spanning_two_batches_counts_once(filter_batches):
    assert (
        get_marker_range(filter_batches(make_log_lines(1, 60) + b"half ", b"a line\n" + make_log_lines(62, 130))[1])
        == "62-130"
    )


def test_output_under_50_lines_is_verbatim_across_batches(filter_batches):
    batches = [make_log_lines(1, 20), make_log_lines(21, 49), b""]
    assert filter_batches(*batches) == batches


def test_marker_ranges_of_huge_later_batch_can_be_recalled(user, filter_batches):
    result = filter_batches(make_log_lines(1, 60), make_log_lines(61, 260_000))[1]
    before, first = re.search(rb"page (\d+) of the crawl\n\[lines (\d+)-", result).groups()
    assert recall_lines(user, result, first.decode()).stdout == make_log_lines(int(before) + 1, int(before) + 1)
