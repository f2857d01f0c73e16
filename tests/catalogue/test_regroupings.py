"""Parsing a listing that a built-in filter regrouped must give the original's data, in the original order."""

import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.engine import render_with_built_in_filters

FILE_NAMES = st.sampled_from(["a.py", "b.py", "old notes.md", "12", "x:y.txt"])
DIRECTORIES = st.sampled_from(["src/", "src/geo/", "docs/"])
PATHS = st.builds(str.__add__, DIRECTORIES | st.just(""), st.sampled_from(["a.py", "b.py", "c.py"]))
COUNTS = st.integers(1, 999)


def pair_with_headings(rows, is_heading):
    """Yield (heading, row) for each data row in `rows`. The heading is "" for a row that is under no heading."""
    heading = ""
    for row in rows:
        if not row.startswith(" "):
            heading = ""
            if is_heading(row):
                heading = row
        if row != heading and not row.startswith("["):
            yield heading, row.strip()


MODES = st.sampled_from(["-rw-r--r-- 1 dev dev", "drwxr-xr-x 2 dev staff"])
DATES = st.sampled_from(["Mar 4 11:20", "Dec 20 2024"])


@given(st.lists(st.tuples(MODES, COUNTS, DATES, FILE_NAMES), max_size=20))
def test_ls_listing_round_trips(entries):
    rows = render_with_built_in_filters(
        "ls -l", [f"{mode} {size:6} {date} {name}" for mode, size, date, name in entries]
    )
    parsed = []
    for heading, row in pair_with_headings(rows, lambda row: len(row.split()) in (4, 7)):
        heading_columns, row_columns = heading.split(), row.split(" ")
        parsed.append(" ".join([*heading_columns[:4], row_columns[0], *heading_columns[4:], *row_columns[1:]]))
    assert parsed == [" ".join(map(str, entry)) for entry in entries]


def parse_member_columns(row):
    """Return the columns of a tar member that are present in `row`, by name."""
    columns = r"(?:(?P<mode>[-d]rw\S+) ?)?(?:(?P<owner>dev/\w+) ?)?(?:(?P<size>\d+) )?(?:(?P<date>2025\S+ \S+) ?)?"
    return {key: text for key, text in re.fullmatch(f" ?{columns}(?P<path>.*)", row).groupdict().items() if text}


OWNERS_AND_DATES = st.tuples(
    st.sampled_from(["dev/dev", "dev/staff"]), st.sampled_from(["2025-03-04 11:20", "2025-12-20 09:00"])
)
MEMBERS = st.lists(st.tuples(st.sampled_from(["-rw-r--r--", "drwxr-xr-x"]), COUNTS, PATHS | FILE_NAMES), max_size=4)


@given(st.lists(st.tuples(OWNERS_AND_DATES, MEMBERS, st.sampled_from([1, 15])), max_size=4))
def test_tar_listing_round_trips(segments):
    lines = [
        f"{mode} {owner} {size:9} {date} {path}"
        for (owner, date), files, repeat_count in segments
        for mode, size, path in files * repeat_count
    ]
    parsed, outer_columns, mode_columns, inner_columns = [], {}, {}, {}
    for row in render_with_built_in_filters("tar -tvf a.tar", lines):
        row_columns = parse_member_columns(row)
        if not row.startswith(" "):
            inner_columns = {}
        if row.startswith(("dev/", "[end of dev/")):
            outer_columns, mode_columns = {}, {}
            if "owner" in row_columns:
                outer_columns = row_columns | {"path": row_columns.get("path", "").removesuffix(":")}
        elif heading := re.fullmatch(r"([-d]rw\S+):|\[end of [-d]rw\S+\]", row):
            mode_columns = {"mode": heading[1]} if heading[1] else {}
        elif "size" in row_columns:
            levels = (outer_columns, mode_columns, inner_columns, row_columns)
            columns = {key: value for level in levels for key, value in level.items()}
            assert sum(len(level.keys() - {"path"}) for level in levels) == len(columns) - 1  # each is stated once
            parsed.append(columns | {"path": "".join(level.get("path", "") for level in levels)})
        else:
            inner_columns = row_columns
    expected = [parse_member_columns(re.sub(" +", " ", line)) for line in lines]
    assert Counter(frozenset(each.items()) for each in parsed) == Counter(frozenset(each.items()) for each in expected)


@pytest.mark.parametrize("command", ["find . -type f", "git ls-files", "rg --files", "find . | sed s,^./,,"])
@given(st.lists(st.builds(str.__add__, DIRECTORIES, FILE_NAMES), max_size=20))
def test_path_list_round_trips(command, paths):
    parsed = []
    for row in render_with_built_in_filters(command, paths):
        directory, is_shared, rest = row.partition("/: ")
        if is_shared:
            parsed += [f"{directory}/{name}" for name in rest.split(" ")]
        else:
            parsed.append(row)
    assert parsed == paths


@pytest.mark.parametrize(
    ("command", "layout"),
    [
        ("git diff --stat", " {path:20} | {count:3} +-"),
        ("git diff --numstat", "{count}\t0\t{path}"),
        ("wc -l */*", "{count:5} {path}"),
        ("du -a", "{count}\t{path}"),
        ("coverage report", "{path:20} {count:4}    0   100%"),
    ],
)
@given(st.lists(st.tuples(PATHS, COUNTS), max_size=20))
def test_per_file_rows_round_trip(command, layout, files):
    lines = [layout.format(path=path, count=count) for path, count in files]
    title = []
    if command == "coverage report":
        title = ["Name      Stmts   Miss  Cover"]
    rows = pair_with_headings(
        render_with_built_in_filters(command, title + lines)[len(title) :], lambda row: row.endswith("/")
    )
    parsed = [re.sub(r"\S+\.py", rf"{directory}\g<0>", row).split() for directory, row in rows]
    assert parsed == [line.split() for line in lines]


AUTHORS = st.tuples(st.sampled_from(["Dev", "Build Bot"]), st.sampled_from(["a@example.com", "b@example.com"]))
COMMIT_BODIES = st.lists(
    st.sampled_from(["Fix it", "commit 0123456", "Author: Dev <c@example.com>", "  - item"]), min_size=1
)


@given(st.lists(st.tuples(AUTHORS, st.sampled_from(["+0100", "-0700"]), COMMIT_BODIES), max_size=6))
def test_git_log_round_trips(commits):
    lines = []
    for index, ((name, address), zone, body) in enumerate(commits):
        lines += [
            f"commit {str(index) * 40}",
            f"Author: {name} <{address}>",
            f"Date:   Tue Mar 4 11:2{index}:09 2025 {zone}",
        ]
        lines += ["", *(f"    {text}" for text in body), ""]
    parsed, addresses, zone = [], {}, None
    for row in render_with_built_in_filters("git log", lines):
        if match := re.fullmatch(r"commit (\d)\1{9,} (.+?)(?: <(.+)>)? Mar 4 11:2\1 2025(?: (\S+))?", row):
            addresses[match[2]], zone = match[3] or addresses[match[2]], match[4] or zone
            parsed.append(((match[2], addresses[match[2]]), zone, []))
        elif row.startswith(" "):
            parsed[-1][2].append(row[1:])
    assert parsed == commits
