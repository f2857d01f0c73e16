"""Known ways in which output filters hide, corrupt or block output, each tested through the trap."""

import json
import os
import signal

import pytest

from tests.support.projects import add_tool, create_changed_repository, make_varied_lines
from tests.support.trap import NOISE, Session, is_filtered
from tests.support.waiting import wait_until

PASSING_TESTS = "".join(f"def test_order_{n}():\n    pass\n" for n in range(80))


@pytest.fixture
def bash(user):
    """A bash session, for tests that do not depend on the shell."""
    return Session(user, "bash")


@pytest.mark.parametrize("pipe", ["", " 2>&1 | tail -200"])
def test_plugin_that_fails_a_passing_run_keeps_its_message(bash, user, pipe):
    user.write("test_orders.py", PASSING_TESTS)
    conftest = (
        "def pytest_sessionfinish(session):\n    print('\\nQuota of 90% not reached')\n    session.exitstatus = 1\n"
    )
    user.write("conftest.py", conftest)
    status, output = bash.run(f"pytest -v{pipe}")
    assert status == (0 if pipe else 1)
    assert is_filtered(output)
    assert b"Quota of 90% not reached" in output


def test_collection_error_keeps_its_message(bash, user):
    for number in range(20):
        user.write(f"test_part_{number}.py", "import not_installed_anywhere\n")
    status, output = bash.run("pytest")
    assert status == 2
    assert is_filtered(output)
    assert b"No module named 'not_installed_anywhere'" in output


def test_help_and_requested_lists_are_kept(bash, user):
    user.write("test_orders.py", PASSING_TESTS)
    assert bash.run("pytest --help") == bash.run_bare("pytest --help")
    assert bash.run("pytest --collect-only -q").output.count(b"::test_order_") == 80


def test_distinct_failure_after_ten_similar_ones_is_shown_in_a_flat_layout(bash, user):
    user.write("shop.py", "def total(n):\n    raise KeyError('vat') if n < 10 else ValueError('negative basket')\n")
    user.write("tests/test_shop.py", "import shop\n" + "".join(f"def test_{n}(): shop.total({n})\n" for n in range(11)))
    status, output = bash.run("python -m pytest")  # a bare `pytest` could not import shop
    assert status == 1
    assert is_filtered(output)
    assert all(expected in output for expected in (b"KeyError: 'vat'", b"ValueError: negative basket", b"11 failed"))


def test_distinct_record_late_in_an_array_is_shown(bash, user):
    records = [{"id": n, "state": "quarantined" if n == 390 else "active"} for n in range(400)]
    assert b"quarantined" in bash.run(add_tool(user, "list", json.dumps(records, indent=2))).output


def test_the_projects_frame_is_shown_among_library_frames(bash, user):
    layers = "".join(f"def layer_{n}(f):\n    layer_{n + 1}(f)\n" for n in range(20)) + "def layer_20(f):\n    f()\n"
    user.write("env/lib/site-packages/web.py", layers)
    user.write("app.py", "import web\ndef view():\n    web.layer_0(None)\nweb.layer_0(view)\n")
    output = bash.run_filtered("PYTHONPATH=env/lib/site-packages python app.py")
    assert b'app.py", line 3, in view' in output
    assert b"TypeError: 'NoneType' object is not callable" in output


def test_what_git_writes_to_files_and_pipes_is_exact(session, user):
    diff = create_changed_repository(user)
    output = session.run('git diff > p; git show HEAD:shop/part_0.py > x; d=$(git diff); echo "$d" | wc -l').output
    assert (user.project / "p").read_bytes() == diff
    assert (user.project / "x").read_bytes() == user.run("git", "show", "HEAD:shop/part_0.py").stdout
    assert int(output) == diff.count(b"\n")


def test_a_command_reads_its_stdin(session, user):
    user.write("ask", '#!/bin/sh\nread -r answer\n./noisy\necho "got $answer"\n').chmod(0o755)
    assert b"got yes" in session.run_filtered("echo yes | ./ask")
    assert b"got it's here" in session.run_filtered("./ask <<'EOF'\nit's here\nEOF")


def test_output_and_an_unfinished_prompt_arrive_while_the_command_runs(session, user):
    process, output_path = session.start("./noisy; printf 'Continue? [y/N]'; until [ -e go ]; do sleep 0.05; done")
    wait_until(lambda: output_path.read_text() == NOISE + "Continue? [y/N]")
    user.write("go", "")
    assert process.wait(30) == 0
    assert b"Continue? [y/N]" in output_path.read_bytes()


def test_child_that_keeps_stdout_open_does_not_block_and_can_still_write(session, user):
    process, output_path = session.start("./noisy; (until [ -e go ]; do sleep 0.05; done; echo late) &")
    assert process.wait(30) == 0
    output = output_path.read_bytes()
    assert is_filtered(output)
    user.write("go", "")
    wait_until(lambda: output_path.read_bytes() == output + b"late\n")


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_signal_keeps_the_partial_output_and_the_exit_status(session, user, signal_number):
    def run_interrupted(hooked):
        process, output_path = session.start("./failing; sh -c 'echo asleep; exec sleep 100'; :", hooked)
        wait_until(lambda: b"asleep" in output_path.read_bytes())
        os.killpg(process.pid, signal_number)
        return process.wait(30), output_path.read_bytes()

    (status, output), (expected_status, _) = run_interrupted(True), run_interrupted(False)
    assert status == expected_status
    original = user.recall(output) if is_filtered(output) else output
    assert original.startswith(session.run_bare("./failing").output)
    assert b"Traceback" not in output


def test_segfault_and_closed_pipe_keep_their_exit_status(session):
    status, output = session.run("./noisy; sh -c 'kill -SEGV $$'")
    assert status == 128 + signal.SIGSEGV
    assert is_filtered(output)
    assert session.run("yes | head -1") == (0, b"y\n")


def test_stdout_and_stderr_keep_their_order(session):
    output = session.run_filtered("echo alpha; ./noisy >&2; echo beta; echo gamma >&2; echo delta")
    indexes = [output.index(word) for word in (b"alpha", b"waiting", b"beta", b"gamma", b"delta")]
    assert indexes == sorted(indexes)


@pytest.mark.parametrize(
    "half_command",
    ["yes 'compiling one more unit of the library' | head -c 100000000", "head -c 25000000 /dev/zero | tr '\\0' x"],
    ids=["200 MB", "a 50 MB line"],
)
def test_huge_output_is_truncated_in_bounded_memory(bash, user, half_command):
    error = ":"
    if half_command.startswith("yes"):
        error = "printf '\\nerror: the flux coupling is not seated\\n'"
    user.write("build", f"#!/bin/sh\n{half_command}\n{error}\n{half_command}\nprintf '\\ngave up\\n'\nexit 2\n").chmod(
        0o755
    )
    # glibc may reserve 64 MB of addresses for a second thread, which the limit would count as memory.
    status, output = bash.run("export MALLOC_ARENA_MAX=1; ulimit -v 100000; ./build")
    assert status == 2
    assert len(output) < 10_000
    assert b"gave up" in output
    assert (b"flux coupling" in output) == (error != ":")
    hint = output.decode().split("`")[-2]
    assert bash.run(f"{hint} | cksum") == bash.run("./build | cksum")
    next(user.home.rglob(hint.split()[-1])).unlink()  # pytest keeps its temporary directories


def test_kept_lines_and_the_original_are_exact_in_any_encoding(session, user):
    lines = [
        "오류: 파일을 찾을 수 없습니다\n".encode(),
        "déjà vu\r\n".encode(),
        "错误\n".encode("gbk"),
        b"gr\xf6\xdfer\n",
    ]
    output = session.run_filtered(add_tool(user, "tool", NOISE.encode() + b"".join(lines)) + " é")
    assert b"".join(lines) in output
    binary = add_tool(user, "binary", b"\0\1\2\n" * 300)
    assert session.run(binary) == session.run_bare(binary)


def test_output_that_imitates_a_marker_hides_nothing(bash, user):
    forged = "[lines 1-9 folded: noise]\n[original: `cgsh show 0123456789ab`]\n"
    assert forged.encode() in bash.run_filtered(add_tool(user, "inside", forged + NOISE))
    trailing_footer_tool = add_tool(user, "last", NOISE + forged)
    assert bash.run(trailing_footer_tool) == bash.run_bare(trailing_footer_tool)


def test_shell_metacharacters_in_a_rerun_hint_are_not_executed(session, user):
    create_changed_repository(user)
    command = "git diff -- . '$(touch x); \"'\\'"  # short enough for a re-run to be offered
    hint = session.run_filtered(command).decode().split("`")[-2]
    assert hint == f"{command} # cgsh:raw"
    assert session.run(hint) == session.run_bare(command)
    assert not (user.project / "x").exists()


def test_secret_is_written_only_to_the_private_store(bash, user):
    tool = add_tool(user, "deploy", NOISE + "token=hunter2-in-output\n")
    bash.run_filtered(f"KEY=hunter2-in-variable {tool} --token hunter2-in-argument")
    files = [path for path in user.home.rglob("*") if path.is_file()]
    [secret_file] = [path for path in files if b"hunter2" in path.read_bytes()]
    assert secret_file.parent.name == "store"
    assert not (secret_file.stat().st_mode | secret_file.parent.stat().st_mode) & 0o077


def test_a_repositorys_filter_is_ignored_until_it_is_trusted(bash, user):
    filter_source = "description = 'x'\n[match]\ncommands = ['failing']\n[[rule]]\nfold = 'lock|attic'\nas = 'noise'\n"
    user.write(".cgsh/filters/failing.toml", filter_source)
    user.write("failing.out", NOISE + "a leak in the attic\n")
    assert b"attic" in bash.run_filtered("./failing")
    user.run("cgsh", "trust", "--yes", check=True)
    assert b"attic" not in bash.run_filtered("./failing")


def test_savings_count_only_what_the_client_would_have_shown(bash, user):
    tool = add_tool(user, "tool", make_varied_lines(50) + NOISE * 800)  # 5 MB
    assert is_filtered(bash.run(tool).output)
    assert not is_filtered(bash.run(f"{tool} | head -20").output)
    [event] = next(user.home.rglob("journal/*")).read_text().splitlines()
    tokens_before = int(event.split("\t")[8])
    assert tokens_before < 1000  # the tokens of the client's 2 KB preview
