"""Command lists: each part is filtered separately, and a file read stays exact."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgsh.engine.call import Budget, Call
from cgsh.engine.segmentation.solver import RowConstraint, assign_rows, list_set_bits, pack_flags
from cgsh.engine.settings import Settings
from cgsh.filtering.shrink import shrink_output
from cgsh.shell.command import Command
from tests.support.engine import CATALOGUE, ENTRY_ID, get_agent_text
from tests.support.filtering import run_cgsh_filter
from tests.support.projects import make_varied_lines
from tests.support.user import BIN


def format_pytest_run(name, count):
    """Return the output of `pytest -v` for `count` passing tests in the module `name`."""
    passes = "".join(f"{name}.py::test_{n} PASSED [{n * 100 // count:3}%]\n" for n in range(count))
    return f"=== test session starts ===\ncollected {count} items\n\n{passes}\n=== {count} passed in 0.10s ===\n"


RUN, OLD_RUN = format_pytest_run("test_now", 200), format_pytest_run("test_before", 60)
FILES = {
    "code.py": "".join(f"def step_{n}():\n    return {n}\n\n\n" for n in range(20)),
    "old.txt": OLD_RUN,
    "piece.txt": OLD_RUN[OLD_RUN.index("test_before.py::test_9 ") :],
    "notes.md": "---\ntitle: a\n---\n\ntest_a.py::test_b PASSED [ 10%]\n\n\x1b[31mred\x1b[0m\r\n50%\r60%\nno line end",
    "hits.txt": "".join(f"src/old.py:{n}:needle\n" for n in range(1, 30)),
}
READ_COMMANDS = [
    *("cat {}", "head -3 {}", "head -n 40 {}", "tail -n 30 {}", "tail -n +5 {}", "sed -n 1,3p {}", "cat -n {}"),
    *("sed -n '2,9p;20,45p' {}", "nl -ba {} | sed -n 4,70p", "cat {} | head -20", "cat < {}", "head -c 300 {}"),
    *("(cd . && cat {})", "for f in {}; do cat $f; done", "if true; then cat {}; fi", "bash -c 'cat {}'"),
]
OTHER_COMMANDS = [
    *("pytest -v", "pytest -v | tail -80", "pytest -v 2>&1 | head -70", "pytest -v >/dev/null", "pytest --broken"),
    *("grep -rn needle src", "echo ---", "echo", "printf '%s\\n' '== a =='", "false", "cd .", "cat missing", "seq 60"),
]


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("parts")
    (directory / "src").mkdir()
    for name, text in {**FILES, "run.out": RUN, "src/new.py": "needle\n" * 60}.items():
        (directory / name).write_bytes(text.encode())
    (directory / "pytest").write_text('#!/bin/sh\n[ "$1" = -v ] && exec cat run.out\necho "bad option" >&2\nexit 4\n')
    (directory / "pytest").chmod(0o755)
    return directory


def run_bash(directory, command):
    """Run `command` in `directory`, and return its combined output and its exit code."""
    environment = {"PATH": f"{directory}:/usr/bin:/bin"}
    process = subprocess.run(
        ["bash", "-c", command], cwd=directory, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    return process.stdout.decode(), process.returncode


def get_file_contents(command, texts=FILES):
    """Return `Call.files` for `command`, given the file contents `texts` by base name."""
    paths = [path for part in Command(command).parts for path in part.files]
    return {path: texts[name].encode() for path in paths if (name := path.rpartition("/")[2]) in texts}


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.sampled_from(OTHER_COMMANDS), st.sampled_from(["; ", " && ", "\n"])), max_size=3),
    st.sampled_from(READ_COMMANDS),
    st.sampled_from(list(FILES)),
    st.lists(st.tuples(st.sampled_from(["; ", " && ", " || "]), st.sampled_from(OTHER_COMMANDS)), max_size=3),
    st.sampled_from(["unchanged", "deleted", "modified"]),
    st.sampled_from([None, 9000]),
)
def test_file_read_is_exact_for_any_content_and_adjacent_commands(
    directory, before, read, name, after, file_state, budget
):
    command = "".join([*map("".join, before), read.format(name), *map("".join, after)])
    output, exit_code = run_bash(directory, command)
    text = run_bash(directory, read.format(name))[0]
    files = {
        "unchanged": get_file_contents(command),
        "deleted": {},
        "modified": get_file_contents(command, {name: "changed\n"}),
    }[file_state]
    if text in output:
        assert text in get_agent_text(command, output, exit_code, files=files, budget=budget)


@pytest.mark.parametrize("file_exists", [True, False])
@pytest.mark.parametrize("name", ["code.py", "old.txt"])
@pytest.mark.parametrize(
    "command",
    [
        *("sed -n 1,3p {}; pytest -v", "pytest -v; echo ---; head -3 {}", "cat {}; pytest -v", "pytest -v && cat {}"),
        *("pytest -v; cat {} | grep x", "pytest -v; seq 99 | grep 7", "head -5 {0}; pytest -v; tail -5 {0}"),
        *("pytest -v | cut -c1-200", "pytest -v | grep -v Warning", "nl -ba {}; pytest -v | tail -190"),
        *("pytest -v | tail -190; seq 99 2>&1 | grep -E '^7.*7$|55'", "seq 99 2>&1 | grep -c 7; pytest -v | tail -190"),
    ],
)
def test_commands_adjacent_to_a_file_read_are_filtered(directory, command, name, file_exists):
    command = command.format(name)
    result = get_agent_text(
        command, *run_bash(directory, command), files=get_file_contents(command) if file_exists else {}
    )
    assert result.count("test_now.py") == 0
    assert "200 passed" in result


def test_file_content_locates_the_start_of_an_unknown_program(directory):
    command = "cat old.txt; ./pytest -v | tail -190; cat piece.txt"
    output, exit_code = run_bash(directory, command)
    assert get_agent_text(command, output, exit_code) == output
    result = get_agent_text(command, output, exit_code, files=get_file_contents(command), start_time=0.0)
    assert result.startswith(OLD_RUN)
    assert "test_now.py" not in result


def test_file_modified_later_in_the_command_is_not_a_constraint():
    assert [part.files for part in Command("cat a; make; echo x > a; cd s; cat b").parts if part.files] == [["s/b"]]


def test_file_line_is_not_assigned_to_a_skipped_echo():
    text = "---\n" + OLD_RUN
    assert get_agent_text("cat doc.md && make && echo --- && pytest -v", text, 2) == text


def test_summary_in_a_file_is_not_assigned_to_a_crashed_run():
    command, crashed = "pytest -v; cat piece.txt", RUN[: RUN.index("test_now.py::test_99")]
    assert FILES["piece.txt"] in get_agent_text(command, crashed + FILES["piece.txt"], files=get_file_contents(command))


def test_banner_in_a_file_is_not_assigned_to_a_run_without_one():
    start = "".join(OLD_RUN.splitlines(keepends=True)[:30])
    assert get_agent_text("head -30 old.txt; pytest -v | grep -v starts", start + RUN.partition("\n")[2]).startswith(
        start
    )


def test_filter_does_not_change_the_next_tools_lines():
    report = "".join(f"row {name}\n\n" for name in "abcdefg")
    assert report in get_agent_text("pytest -v; git stash list", RUN + report)


def test_lines_selected_by_grep_are_kept(directory):
    command = "pytest -v; pytest -v | grep test_1"
    assert get_agent_text(command, *run_bash(directory, command)).count("PASSED") == 111


@pytest.mark.parametrize("order", ["{}; pytest -v", "pytest -v; {}", "./pytest -v | tail -190; {}"])
@pytest.mark.parametrize("search", ["grep -n PASSED", "grep -h before", "grep -Hr --include=*.txt before"])
def test_search_matches_that_resemble_adjacent_noise_are_kept(directory, order, search):
    command = order.format(f"{search} old.txt")
    result = get_agent_text(command, *run_bash(directory, command))
    assert all(f"test_{n} PASSED" in result for n in range(60))
    assert "test_now.py::test_99 " not in result


def test_blank_lines_in_search_context_are_kept(directory):
    command = "grep -A30 step_2 code.py; pytest -v | tail -190"
    assert run_bash(directory, "grep -A30 step_2 code.py")[0] in get_agent_text(command, *run_bash(directory, command))


@pytest.mark.parametrize("search", ["grep -q step code.py", "grep -rl step code.py", "grep -c step code.py"])
def test_search_that_prints_no_matches_does_not_prevent_filtering(directory, search):
    command = f"{search} && pytest -v | tail -190"
    assert "test_now.py" not in get_agent_text(command, *run_bash(directory, command))


def test_truncation_of_a_failing_list_preserves_its_file_read():
    noise = "".join(f"unfamiliar {n * 7919 % 1000} line {'abcdefghij'[n % 10] * (n % 7)}\n" for n in range(2000))
    files = {"code.py": FILES["code.py"].encode() * 10}
    text = files["code.py"].decode()
    result = get_agent_text("./a; cat code.py; ./b", f"{noise}{text}{noise}error: no\n", 1, files=files, budget=9000)
    assert text in result
    assert "error: no" in result
    assert len(result) <= 9000


@pytest.mark.parametrize(
    ("command", "notice"),
    [
        ("pytest -v 2>&1 | head -150", "[your `head -150` dropped any later lines]\n"),
        ("pytest -v | tail -n 150; echo done", "[your `tail -150` dropped any earlier lines]\n"),
        ("pytest -v | head -c 5000", "[your `head -c 5000` dropped any later lines]\n"),
        ("pytest -v | head -150; seq 3", "your `head -150` may have dropped lines"),
    ],
)
def test_result_reports_truncation_by_head_or_tail(directory, command, notice):
    assert notice in get_agent_text(command, *run_bash(directory, command))


@pytest.mark.parametrize(("read_line_count", "min_shown_size"), [(500, 3000), (1500, 20_000)])
def test_file_read_does_not_reduce_the_target_if_the_host_saves_the_output(read_line_count, min_shown_size):
    text, others = make_varied_lines(read_line_count, 9000) * 2, make_varied_lines(1500)
    call = Call("cat a.txt; pytest -v; ./b", 0, budget=Budget(30_000, 4000, 2000), files={"a.txt": text.encode()})
    result = (
        shrink_output(call, (text + RUN + others).encode(), CATALOGUE, Settings(), ENTRY_ID).text
        or (text + others).encode()
    )
    assert result.decode().startswith(text)
    assert len(result) - len(text) > min_shown_size


def test_unreached_head_limit_is_not_reported(directory):
    assert "head" not in get_agent_text("pytest -v | head -300", *run_bash(directory, "pytest -v | head -300"))


@pytest.mark.parametrize(
    "command",
    [
        *("xzcat a.xz", "gunzip -c a.gz", "gzip -dc a.gz", "zstd -d --stdout a", "unzip -p a.zip b", "bzcat a.log.bz2"),
        *("tar -xOf a.tar b", "tar xOf a.tar b", "curl -s x | gunzip", "gh api x | base64 -d", "sed -n 5,90p a.log"),
        *("head -n 160 a.log | tail -n 60", "tail -n +70 a.log", 'cat a | while read l; do echo "$l"; done'),
        *('text=$(cat a); pytest; echo "$text"', "cat a & pytest -v", "show() { cat $1; }; show a"),
        *("perl -ne 'print if 1..300' a", "perl -pe s/x/y/ a", "ruby -n -e print a", "dd if=a", "tee < a"),
        *("envsubst < a", "cp a /dev/stdout", "php -r 'readfile(\"a\");'"),
    ],
)
def test_indirect_file_reads_are_verbatim(command):
    assert get_agent_text(command, RUN) == RUN


def test_cg_run_reads_the_files_that_a_list_names(user):
    user.write(user.project / "test_many.py", "".join(f"def test_{n}(): pass\n" for n in range(80)))
    user.write(user.project / "docs/old.txt", OLD_RUN)
    command = f"cat docs/old.txt; {BIN}/pytest -v; cd docs && cat old.txt"
    result = user.run("cg-run", "-c", command).stdout.decode()
    assert result.count(OLD_RUN) == 2
    assert "80 passed" in result
    assert "test_many.py::" not in result


def test_file_modified_during_the_call_is_not_a_constraint(user):
    user.write("old.txt", OLD_RUN)
    user.write("shorten", "#!/bin/sh\nsleep 0.1\nsed -i '2,$d' old.txt\n").chmod(0o755)
    assert user.run("cg-run", "-c", "cat old.txt; ./shorten").stdout.decode() == OLD_RUN


def test_file_named_by_a_later_tool_is_not_a_constraint_without_a_start_time(user):
    user.write("old.txt", OLD_RUN.splitlines(keepends=True)[0])
    assert run_cgsh_filter(user, (OLD_RUN + RUN).encode(), "cat old.txt; ./shorten old.txt; pytest -v").startswith(
        OLD_RUN.encode()
    )


@given(st.data())
def test_row_assignment_includes_every_row_that_the_part_printed(data):
    lengths = data.draw(st.lists(st.integers(0, 9), min_size=1, max_size=5))
    owners = [index for index, length in enumerate(lengths) for _ in range(length)]
    constraints = [
        RowConstraint(
            pack_flags([owner == index or data.draw(st.booleans()) for owner in owners]),
            max_rows=length + data.draw(st.integers(0, 3)),
            min_rows=min(length, data.draw(st.integers(0, 1))),
        )
        for index, length in enumerate(lengths)
    ]
    assignments = assign_rows(constraints, [], len(owners))
    assert all(row in list_set_bits(assignments[owner].rows) for row, owner in enumerate(owners))


def test_list_over_the_solver_limit_keeps_its_file_reads():
    output = RUN * 100
    assert get_agent_text("pytest -v; head -3 a; " * 60, output) == output
