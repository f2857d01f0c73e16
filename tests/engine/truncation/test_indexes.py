"""The index of an oversize diff or search, compared with the counts of real git and grep."""

import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgsh.engine.truncation.diff_counter import DiffCounter
from cgsh.engine.truncation.index import IndexEntry, build_index, measure_index
from tests.support.engine import get_agent_text, run_engine
from tests.support.logs import WORDS, generate_distinct_lines, sample_output

GIT = "git -c user.name=Test -c user.email=test@example.com"
# Lines whose removal or addition looks like a file header, and a lone CR.
TRICKY_LINES = ["-- a/comment\n", "++ b/counter\n", "@@ -1 +1 @@\n", "\n", "one\r+two\n"]


def run_shell(command, directory):
    environment = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(directory), "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.run(command, shell=True, cwd=directory, env=environment, capture_output=True).stdout.decode()


def parse_index(text):
    """Return the counts of each entry in the index of `text`, by full path."""
    counts = {}
    for row in re.findall(r"^\[(?!index|lines? \d|end of|.*original: )(.*)\]$", text, re.MULTILINE):
        directory, _, entries = row.rpartition(": ")
        for entry in entries.split(", "):
            name, numbers = re.fullmatch(r"(.+?)(?: \(\d+ files\))? (\+\d+ -\d+|\d+)(?: \(\w+\))?", entry).groups()
            counts[directory + name] = tuple(map(int, re.findall(r"\d+", numbers)))
    return counts


def parse_numstat(text):
    rows = [row.split("\t") for row in text.splitlines()]
    return {path: (int(added), int(removed)) for added, removed, path in rows}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Return a repository whose last commit changes 23 files."""
    directory = tmp_path_factory.mktemp("repository")
    paths = [directory / parent / f"{word}.py" for parent in ("dist", "src") for word in WORDS]
    paths.append(directory / "src" / "with space.py")
    for revision in range(2):
        for index, path in enumerate(paths):
            path.parent.mkdir(exist_ok=True)
            lines = [f"value {line}" for line in generate_distinct_lines(60 + index, index * 100)]
            lines[::12] = [f"revision_{revision} error {line}" for line in lines[::12]]
            path.write_text("".join(lines + TRICKY_LINES * (index % 2 == revision and index > 15)), newline="")
        run_shell(f"git init -q; git add .; {GIT} commit -qm 'Revision {revision}'", directory)
    return directory


@pytest.mark.parametrize("budget", [2000, 4000, 9800])
def test_diff_index_agrees_with_numstat(repository, budget):
    result = run_engine("git diff HEAD~", run_shell("git diff HEAD~", repository).encode(), 0, budget=budget)
    text, expected = result.text.decode(), parse_numstat(run_shell("git diff --numstat HEAD~", repository))
    added_count, removed_count = map(sum, zip(*expected.values(), strict=True))
    assert text.startswith(f"[index: 23 files, +{added_count} -{removed_count}]\n") and len(text) <= budget
    assert parse_index(text) == expected
    assert re.findall(r"^-revision_0 (.*)", text, re.MULTILINE) == re.findall(r"^\+revision_1 (.*)", text, re.MULTILINE)
    assert "\ndiff src/amber.py\n" in text and "\ndiff dist/" not in text
    assert all("with changes to" in marker for marker in re.findall(r"^\[lines .*", text, re.MULTILINE))
    omitted_names = result.plan.change_log.omitted_names
    assert omitted_names[0].startswith("src/") and "dist/amber.py" in omitted_names


def test_diff_that_fits_has_no_index(repository):
    assert "[index" not in get_agent_text("git diff HEAD~", run_shell("git diff HEAD~", repository), budget=35_000)


def test_log_has_its_index_above_the_commits_and_each_hunk_below_its_commit(repository):
    text = get_agent_text("git log -p", run_shell("git log -p", repository), budget=6000)
    assert text.startswith("[index: 23 files")
    assert text.index("Revision 1") < text.index("\n+revision_1")


def test_diff_beside_a_failed_build_keeps_both(repository):
    build_log = "".join([*generate_distinct_lines(900), "fatal: out of memory\n"])
    output = run_shell("git diff HEAD~", repository) + build_log
    text = get_agent_text("git diff HEAD~; ./build", output, 1, budget=5000)
    assert "[index: 23 files" in text and "fatal: out of memory" in text


def test_counter_reads_files_without_hunks_and_plain_diffs(tmp_path):
    for name in ("moved", "removed", "edited"):
        (tmp_path / name).write_text(f"{name}\n" * 3)
    run_shell(f"git init -q; git add .; {GIT} commit -qm Start; git mv moved renamed; git rm -q removed", tmp_path)
    output = run_shell(
        r"printf '\0' >image; touch empty; git add .; diff -u edited renamed; git diff --cached", tmp_path
    )
    counter = DiffCounter()
    counter.add_block(output.encode(), 1)
    assert [(file.path, file.status, file.added_count, file.removed_count) for file in counter.files] == [
        ("renamed", "", 3, 3),
        ("empty", "new", 0, 0),
        ("image", "binary", 0, 0),
        ("removed", "deleted", 0, 3),
        ("renamed", "renamed", 0, 0),
    ]


@pytest.mark.parametrize("options", ["-rn", "-rn -C1"])
def test_search_index_agrees_with_grep_count(repository, options):
    command = f"grep {options} -e revision -e 'value amber' ./src ./dist"
    counts = run_shell("grep -rc -e revision -e 'value amber' ./src ./dist", repository)
    expected = {path: (int(count),) for path, count in (row.split(":") for row in counts.splitlines())}
    text = get_agent_text(command, run_shell(command, repository), budget=6000)
    assert text.startswith(f"[index: {sum(count for (count,) in expected.values())} matches in 23 files]\n")
    assert parse_index(text) == expected
    sections = re.split(r"^(\./.*\.py)\n", text, flags=re.MULTILINE)[1:]
    assert sections[::2] == list(expected)
    for path, rows in zip(sections[::2], sections[1::2], strict=True):
        shown_count = len(re.findall(r"^\d*:", rows, re.MULTILINE))
        assert shown_count and f"[{expected[path][0] - shown_count} more" in rows


def test_search_index_says_so_if_some_lines_are_not_counted(repository):
    command = "grep -r revision ./src ./dist"  # without a line number, a name with a space may be any text
    text = get_agent_text(command, run_shell(command, repository), budget=6000)
    assert re.match(r"\[index of the recognised lines: \d+ matches in 22 files\]", text)


def generate_huge_search():
    return "".join(
        f"src/{WORDS[file % 11]}/file{file}.py:{row}:log.error({row})\n" for file in range(5000) for row in range(1, 9)
    )


def generate_huge_diff():
    header = "diff --git a/{0} b/{0}\n--- a/{0}\n+++ b/{0}\n@@ -1,2 +1,3 @@\n same\n-old\n+new\n+error\n"
    return "".join(header.format(f"src/{WORDS[file % 11]}/file{file}.py") for file in range(5000))


@pytest.mark.parametrize("is_sampled", [False, True])
@pytest.mark.parametrize(
    ("command", "generate_output", "totals", "first_change"),
    [
        ("grep -rn error src", generate_huge_search, (40_000,), "1:log.error(1)"),
        ("git diff", generate_huge_diff, (10_000, 5000), "-old\n+new\n+error\n"),
    ],
)
def test_index_of_many_files_lists_directories(command, generate_output, totals, first_change, is_sampled):
    output = sample_output(generate_output()) if is_sampled else generate_output().encode()
    text = run_engine(command, output, 0, budget=4000).text.decode()
    counts = parse_index(text)
    assert list(counts) == [f"src/{word}/" for word in WORDS]
    assert tuple(map(sum, zip(*counts.values(), strict=True))) == totals
    assert "5000 files" in text.partition("\n")[0] and first_change in text and len(text) <= 4000


@pytest.mark.parametrize(
    ("command", "extra_line"), [("./compile", ""), ("grep -rn error src", "--\n"), ("grep -rn error src", "stray\n")]
)
def test_sample_has_no_index_if_its_counts_are_in_doubt(command, extra_line):
    output = generate_huge_search() + extra_line + generate_huge_search()
    assert b"[index" not in run_engine(command, sample_output(output), 0).text


@given(
    st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=4), min_size=1, max_size=80), st.integers(50, 2000)
)
def test_index_fits_and_its_entries_add_up(paths, max_size):
    files = [IndexEntry("/".join(path), (index, 1), []) for index, path in enumerate(paths)]
    total_row, *rows = index = build_index("index", files, max_size)
    assert measure_index(index) <= max_size
    entries = [entry for _, row_entries in rows for entry in row_entries] or total_row[1]
    assert sum(entry.file_count for entry in entries) == len({file.name for file in files})
    assert sum(entry.counts[0] for entry in entries) == sum(range(len(paths)))


@pytest.mark.parametrize("exit_code", [0, 1])
@pytest.mark.parametrize("command", ["git diff HEAD~", "git log -p", "grep -rn -A1 -m1 revision src dist"])
def test_index_passes_the_verifier_under_any_budget(repository, command, exit_code):
    output = run_shell(command, repository)
    for budget in range(600, 7000, 700):
        result = run_engine(command, output, exit_code, budget=budget)
        assert result.violations == [] and len(result.text or output) <= budget
