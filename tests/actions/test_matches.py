import re

from hypothesis import given
from hypothesis import strategies as st

from tests.support.engine import render_with_built_in_filters
from tests.support.shaping import apply_rules

RULE = {"shape": "matches", "match": r"^(?P<path>[\w./-]+\.py):(?P<number>\d+):"}
WITH_CONTEXT = RULE | {"context": True}

NAMES = ["a.py", "src/a.py", "src/b-1-c.py", "src/b.py", "src/c.py", "lib/c.py"]
UNUSUAL_NAMES = ["snap/T10:11:00.txt", "snap/at-10:11", "snap/a:b.txt", "bin/run", "./old notes.md", "db.example.test"]
paths = st.sampled_from(NAMES)
texts = st.sampled_from(["", "    x = 1  ", "\tb.py:3: y", "--", "caf\udce9 한글"])


def reconstruct_lines(rows, headings=(*NAMES, "src/")):
    """Yield the original lines for the filtered `rows`. `headings` lists the rows that count as headings."""
    title = ""
    for row in rows:
        if row in headings or row.startswith("[end of "):
            title = row if row in headings else ""
        elif title.endswith("/") and row.startswith(" "):
            locations, text = re.fullmatch(r" ((?:\S+:\d+, )*\S+?\.\w+:\d+|run:\d+)(:.*)", row).groups()
            yield from (title + location + text for location in locations.split(", "))
        elif title and not title.endswith("/") and row != "--":
            numbers, separator, text = re.fullmatch(r"(\d+(?:, \d+)*)([:-])(.*)", row).groups()
            yield from (title + separator + number + separator + text for number in numbers.split(", "))
        else:
            if row != "--":
                title = ""
            yield row


@given(st.lists(st.tuples(paths, st.integers(1, 99), texts), max_size=25))
def test_every_match_round_trips(matches):
    lines = [f"{path}:{number}:{text}" for path, number, text in matches]
    assert list(reconstruct_lines(apply_rules(lines, RULE))) == lines


@given(st.lists(st.tuples(paths, texts, texts), max_size=12))
def test_context_lines_round_trip(groups):
    lines = [
        line
        for path, context_text, match_text in groups
        for line in (f"{path}-4-{context_text}", f"{path}:5:{match_text}", f"{path}-6-{context_text}", "--")
    ]
    assert list(reconstruct_lines(apply_rules(lines, WITH_CONTEXT))) == lines


def test_heading_is_repeated_after_an_unrelated_line():
    lines = ["a.py:1:x", "a.py:2:y", "grep: b: Permission denied", "a.py:3:x", "a.py:4:y"]
    assert apply_rules(lines, RULE) == ["a.py", "1:x", "2:y", "[end of a.py]", lines[2], "a.py", "3:x", "4:y"]


@given(st.lists(st.tuples(st.sampled_from([*NAMES, *UNUSUAL_NAMES, ""]), st.integers(1, 3), texts), max_size=12))
def test_headings_are_correct_for_unusual_paths_and_adjacent_output(files):
    lines = [f"{path}:{n}:{text}".lstrip(":") for path, count, text in files for n in range(10, 10 + count)]
    headings = [*NAMES, *UNUSUAL_NAMES[:-1], "src/", "snap/", "bin/", "lib/"]
    for command in ("grep -rn x .; grep -n y other.py", "grep -rn x . | grep y"):
        assert list(reconstruct_lines(render_with_built_in_filters(command, lines), headings)) == lines


def test_file_read_after_a_search_is_not_under_the_last_heading():
    lines = ["src/a.py:1:x", "src/a.py:2:x", "3:30 lunch", "4:45 tea"]
    rows = render_with_built_in_filters("grep -rn x src; cat agenda", lines)
    assert list(reconstruct_lines(rows)) == lines


def test_files_with_one_match_each_are_grouped_by_directory():
    lines = ["src/a.py:1:x", "src/b.py:2:y", "src/c.py:3:z"]
    assert apply_rules(lines, RULE) == ["src/", " a.py:1:x", " b.py:2:y", " c.py:3:z"]


def test_consecutive_matches_with_equal_text_share_a_row():
    lines = [*(f"src/{name}.py:1:import os" for name in "abc"), "src/d.py:3:import os.path"]
    assert apply_rules(lines, RULE) == ["src/", " a.py:1, b.py:1, c.py:1:import os", " d.py:3:import os.path"]
    assert apply_rules([f"a.py:{n}:pass" for n in (3, 8, 9)], RULE) == ["a.py", "3, 8, 9:pass"]
    assert apply_rules(["a.py:1:pass", "a.py:234:pass"], RULE) == ["a.py", "1, 234:pass"]


@given(st.integers(1, 40))
def test_long_run_of_equal_texts_round_trips(count):
    lines = [f"a.py:{number}:pass" for number in range(1, count + 1)]
    assert list(reconstruct_lines(apply_rules(lines, RULE))) == lines


def test_file_is_folded_only_if_all_its_matches_were_shown():
    lines = [f"src/a.py:{n}:import part_{n}" for n in range(10)]
    rule = RULE | {"distinct": True}
    assert apply_rules(lines * 2, rule)[11:] == ["[lines 11-20 folded: matches that are shown above]"]
    assert list(reconstruct_lines(apply_rules(lines + lines[:-1], rule))) == lines + lines[:-1]
    assert list(reconstruct_lines(apply_rules(lines * 2, rule, preset="lossless"))) == lines * 2
