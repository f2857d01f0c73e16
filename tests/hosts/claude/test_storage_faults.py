"""The trap when the store or the client's file cannot be written, or the writer is killed."""

import io
import os
import random
import shlex
import signal
import sqlite3
import sys
import time

import pytest

from cgsh.engine.call import Call
from cgsh.hosts.claude.output_file import replace_content
from cgsh.pipeline import process_output
from tests.support.projects import add_tool, make_varied_lines
from tests.support.trap import NOISE, is_filtered, require_bubblewrap
from tests.support.user import get_entry_id, require_program


@pytest.fixture
def shell():
    return "bash"


def test_unusable_home_falls_back_to_the_temporary_directory(session, user):
    os.rename(user.home / ".local", user.home / "moved")
    user.write(user.home / ".local", "not a directory")
    session.run_filtered("./noisy")


def test_locked_ledger_does_not_prevent_filtering(session, user):
    session.run_filtered("./noisy")
    lock_holder = sqlite3.connect(next(user.home.rglob("ledger.sqlite")))
    lock_holder.execute("BEGIN EXCLUSIVE")
    next(user.home.rglob("journal/*")).unlink()  # a journal's first event is ingested into the ledger immediately
    session.run_filtered("./failing")
    lock_holder.close()


def test_32_concurrent_calls_each_store_their_own_original(session, user):
    calls = [session.start(f"echo call {number}; ./noisy") for number in range(32)]
    assert [process.wait(120) for process, _ in calls] == [0] * 32
    hints = [f"cgsh show {get_entry_id(output.read_bytes())}" for _, output in calls]
    assert session.run("; ".join(hints)).output.decode() == "".join(f"call {n}\n{NOISE}" for n in range(32))


def test_hint_works_after_205_later_runs_and_reports_expiry(session, user):
    hint = f"cgsh show {get_entry_id(session.run('./noisy').output)}"
    for number in range(205):
        assert process_output(
            Call("./other", 0), io.BytesIO(f"{number}\n{NOISE}".encode()), user.environment, "claude"
        ).text
    assert session.run(hint) == (0, NOISE.encode())
    os.utime(next(user.home.rglob(hint.split()[-1])), (0, 0))
    status, message = session.run(hint)
    assert status == 1
    assert b"expired" in message


def test_full_disk_gives_the_original_or_a_working_hint(session, user):
    """The small disk has the client's file and the store. Every other file system is read-only."""
    require_bubblewrap()
    original = make_varied_lines(500) + NOISE
    tool, disk = add_tool(user, "tool", original), user.tmp / "disk"
    disk.mkdir()
    outcomes = set()
    for page_count in range(4, 16):
        call = f"{shlex.join(session.build_argv(f'{tool}; exit'))} >> {disk}/output 2>&1; cat {disk}/output"
        recall = f"sed -n 's/.*cgsh show \\([0-9a-f]*\\).*/\\1/p' {disk}/output | xargs -r cgsh show >&2"
        mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--size", page_count * 4096, "--tmpfs", disk]
        process = user.run("bwrap", *mounts, "sh", "-c", f"{call}; {recall}", env={"TMPDIR": str(disk)})
        outcomes.add(is_filtered(process.stdout))
        if is_filtered(process.stdout):
            assert process.stderr.decode() == original
        else:
            assert (process.stdout + process.stderr).decode() == original
    assert outcomes == {False, True}


@pytest.mark.skipif(sys.platform != "linux", reason="needs strace")
@pytest.mark.parametrize("system_call", ["/^rename", "pwrite64", "ftruncate:when=1", "ftruncate:when=2"])
def test_filter_killed_at_each_write_step_loses_no_output(session, user, system_call):
    original, text = session.run_bare("./failing").output, session.run("./failing").output
    next(user.home.rglob(get_entry_id(text))).unlink()  # so that it is stored again
    strace_argv = [require_program("strace"), "-f", "-o", user.tmp / "log", "-e", f"inject={system_call}:signal=KILL"]
    status, output = session.run("./failing", launcher=strace_argv)
    assert "killed by SIGKILL" in (user.tmp / "log").read_text()
    assert status == 3
    assert output.startswith(original) or (output.startswith(text) and output.endswith(text))


@pytest.mark.skipif(sys.platform != "linux", reason="needs strace")
def test_output_file_that_cannot_be_truncated_keeps_the_original(session, user):
    strace_argv = [require_program("strace"), "-f", "-o", user.tmp / "log", "-e", "inject=ftruncate:error=EPERM"]
    assert session.run("./failing", launcher=strace_argv) == session.run_bare("./failing")
    assert "EPERM" in (user.tmp / "log").read_text()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_rewrite_killed_at_random_times_leaves_the_whole_original_or_text(tmp_path):
    original, text, path = b"original\n" * 1_000_000, b"filtered\n" * 500_000, tmp_path / "output"

    def run_rewrite(kill_delay):
        path.write_bytes(original)
        with open(path, "ab") as file:
            child_pid = os.fork()
            if not child_pid:
                try:
                    replace_content(file.fileno(), len(original), text)
                finally:
                    os._exit(0)
        start_time = time.perf_counter()
        if kill_delay is not None:
            time.sleep(kill_delay)
            os.kill(child_pid, signal.SIGKILL)
        os.waitpid(child_pid, 0)
        return time.perf_counter() - start_time

    duration, rng = run_rewrite(None), random.Random(0)
    assert path.read_bytes() == text
    for _ in range(60):
        run_rewrite(rng.uniform(0, duration))
        content = path.read_bytes()
        assert content.startswith(original) or content.endswith(text)


def test_file_that_a_child_appended_to_is_not_rewritten(tmp_path):
    with open(tmp_path / "output", "ab", buffering=0) as file:
        file.write(b"original\nlate\n")
        replace_content(file.fileno(), len(b"original\n"), b"text\n")
    assert (tmp_path / "output").read_bytes() == b"original\nlate\n"
