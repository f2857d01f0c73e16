"""`cgsh show` with ids, line numbers and context."""

import io
import json
import random
import re

import pytest

from cgsh.recall import blocks
from cgsh.recall.line_selection import number_lines, search_lines, select_ranges
from tests.store.test_store import put_output, set_entry_age
from tests.support.filtering import get_output_text, make_noise, run_cgsh_filter
from tests.support.user import get_entry_id


@pytest.fixture
def _small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "_CHUNK_BYTES", 16)
    monkeypatch.setattr(blocks, "_MAX_LINE_BYTES", 20)


@pytest.mark.usefixtures("_small_blocks")
@pytest.mark.parametrize("seed", range(40))
def test_search_equals_grep(user, seed):
    rng = random.Random(seed)
    text = b"".join(rng.choices([b"a\n", b"other row\n", b"\n", b"a hit\n"], [9, 9, 3, 1], k=80)) + b"hit\n"
    context_count, is_numbered = rng.randrange(1, 9), rng.random() < 0.7
    expected = user.run("grep", f"-C{context_count}", *["-n"] * is_numbered, "hit", input=text).stdout
    text_blocks = blocks.read_blocks(io.BytesIO(text), 1, split_long_lines=False)
    assert b"".join(search_lines(text_blocks, "hit", context_count, is_numbered)) == expected


@pytest.mark.usefixtures("_small_blocks")
@pytest.mark.parametrize("seed", range(100))
def test_ranges_and_numbers_are_exact_for_any_line_ending(seed):
    rng = random.Random(seed)
    text = b"".join(rng.choices([b"\n", b"\r", b"\r\n", b"\xff", b"\x0c", b"word", b"long" * 15], k=60))
    ranges = blocks.merge_ranges([(first, first + rng.randrange(5)) for first in rng.sample(range(7, 40), 4)])
    rows = [pair for pair in enumerate(text.splitlines(True), 7) if any(a <= pair[0] <= b for a, b in ranges)]
    selected = select_ranges(blocks.read_blocks(io.BytesIO(text), 7), ranges)
    assert b"".join(number_lines(selected)) == b"".join(b"%d:%b" % pair for pair in rows)


def test_options_combine_and_the_recall_is_charged_for_what_it_prints(user):
    entry_id = get_entry_id(run_cgsh_filter(user))
    printed = user.run("cgsh", "show", entry_id, "--grep", "page 7 ", "-C", "1", "-n", "--lines", "8-").stdout
    assert printed == b"8:INFO fetched page 7 of the index\n9-INFO fetched page 8 of the index\n"
    assert 2510 < json.loads(user.run("cgsh", "stats", "--json").stdout)["recall_tokens"] < 2540
    assert "-C needs --grep" in get_output_text(user.run("cgsh", "show", entry_id, "-C", "2"))


def test_last_is_the_latest_original_of_this_project(user):
    assert "no output has been stored" in get_output_text(user.run("cgsh", "show", "last"))
    subdirectory = user.write(".git/HEAD", "").parent
    for tag in "aba":
        run_cgsh_filter(user, make_noise(tag))
    run_cgsh_filter(user, make_noise("elsewhere"), cwd=user.home)
    run_cgsh_filter(user, make_noise("not stored"), "cat notes.txt")
    assert user.run("cgsh", "show", "last", cwd=subdirectory).stdout == make_noise("a")
    user.run("cgsh", "purge", "--yes")
    assert "purged" in get_output_text(user.run("cgsh", "show", "last"))


def test_prefix_must_be_unique_even_among_expired_ids(user):
    output_by_id = {put_output(user, b"%d\n" % number): b"%d\n" % number for number in range(17)}
    first, second = next((a, b) for a in output_by_id for b in output_by_id if a < b and a[0] == b[0])
    assert user.run("cgsh", "show", first[:5]).stdout == output_by_id[first]
    set_entry_age(user, first, 40)
    assert "expired" in get_output_text(user.run("cgsh", "show", first[:5]))
    completed = user.run("cgsh", "show", first[0])
    assert (completed.returncode, completed.stdout) == (1, b"")
    assert all(text in completed.stderr.decode() for text in ("ambiguous", first, second))


@pytest.mark.parametrize("source", ["^a$", "hit$|^other", "(?i)HIT", r"\w\s\w", "", "a(?! )", "é|x{0}row"])
def test_literal_prefilter_loses_no_match(source):
    texts = ["a", "a hit", "other row", "", "é"]
    text_blocks = blocks.read_blocks(io.BytesIO("".join(f"{text}\r\n" for text in texts).encode()), 1)
    expected = "".join(f"{text}\r\n" for text in texts if re.search(source, text))
    assert b"".join(search_lines(text_blocks, source, 0, False)).decode() == expected


def test_slow_pattern_is_refused(user):
    completed = user.run("cgsh", "show", put_output(user, b"a" * 60 + b"\n"), "--grep", r"(a|aa)+\d")
    assert b"takes too long" in completed.stderr
