import os
import signal
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.projects import NOISE, NOISY, create_changed_repository, create_failing_suite, get_changed_lines
from tests.support.user import BIN
from tests.support.waiting import is_running, wait_until

PRINT_NOISE = NOISY[2] + "\nimport os, signal, sys, time; sys.stdout.flush()\n"
WRITE_PID = "open('ready.tmp', 'w').write(str(os.getpid())); os.rename('ready.tmp', 'ready')\n"


def start_cg_run(user, *argv, **options):
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen(["cg-run", *argv], env=user.env, cwd=user.project, **options)


def wait_for_child_pid(user):
    wait_until((user.project / "ready").exists)
    return int((user.project / "ready").read_text())


def test_failing_suite_keeps_every_name_and_message_in_half_the_bytes(user):
    failures = create_failing_suite(user)
    completed = user.run("cg-run", "python", "-m", "pytest", "-v")
    original = user.recall(completed.stdout)
    assert completed.returncode == 1
    assert b"25 failed, 120 passed" in original
    assert len(completed.stdout) < len(original) / 2
    assert [text for pair in failures.items() for text in pair if text.encode() not in completed.stdout] == []


def test_diff_keeps_every_change_and_both_hints_run(user):
    original = create_changed_repository(user)
    result = user.run("cg-run", "git", "diff").stdout
    assert get_changed_lines(result) == get_changed_lines(original)
    hints = result.splitlines()[-1].decode().split("`")[1::2]
    assert hints[1] == "cg-run --raw git diff"
    assert [user.run("sh", "-c", hint).stdout for hint in hints] == [original, original]


def test_hints_run_with_special_file_names_and_without_cgsh_on_path(user):
    name = "$(>o)'\""  # short enough for a re-run to be offered
    user.write(name, "")
    user.write("notes/a", "".join(f"needle {n}\n" for n in range(80)))
    grep = ["grep", "-n", "n", "notes/a", name]
    bare = {"PATH": "/usr/bin:/bin"}
    result = user.run(BIN / "cg-run", *grep, env=bare).stdout
    hints = result.splitlines()[-1].decode().split("`")[1::2]
    assert [user.run("sh", "-c", hint, env=bare).stdout for hint in hints] == [user.run(*grep).stdout] * 2
    assert not (user.project / "o").exists()


def test_python_dash_m_finds_modules_in_working_directory(user):
    user.write("shop.py", "PRICE = 3\n")
    user.write("tests/test_shop.py", "import shop\ndef test_price(): assert shop.PRICE == 3\n")
    assert user.run("cg-run", "python", "-m", "pytest").returncode == 0


@pytest.mark.parametrize("locale", [{"LANG": "C.UTF-8"}, {"LANG": "C"}, {"LANG": "C", "LC_CTYPE": "POSIX"}])
def test_environment_is_unchanged(user, locale):
    assert user.run("cg-run", "env", env=locale).stdout == user.run("env", env=locale).stdout


def test_arguments_stdin_status_and_extra_descriptors_are_unchanged(user):
    read_end, write_end = os.pipe()
    script = f'printf "<%s>" "$@"; cat; echo extra >/dev/fd/{write_end}; exit 42'
    completed = user.run(
        "cg-run", "bash", "-c", script, "-", "", "a b", "--raw", "*", input=b"v\0\xff", pass_fds=[write_end]
    )
    assert (completed.stdout, completed.returncode) == (b"<><a b><--raw><*>v\0\xff", 42)
    assert os.read(read_end, 9) == b"extra\n"


@settings(max_examples=25)
@given(
    st.lists(st.binary(max_size=9).filter(lambda word: b"\0" not in word)), st.binary(max_size=40), st.integers(0, 255)
)
def test_any_arguments_input_and_status_match_unwrapped_command(user, words, stdin, status):
    argv = ["sh", "-c", f'printf "<%s>" "$@"; cat >&2; exit {status}', "-", *map(os.fsdecode, words)]
    bare, wrapped = (user.run(*prefix, *argv, input=stdin) for prefix in ([], ["cg-run"]))
    assert (wrapped.stdout, wrapped.stderr, wrapped.returncode) == (bare.stdout, bare.stderr, status)


def test_debugger_reads_commands_from_stdin(user):
    user.write("test_a.py", "def test_a():\n    secret = 6 * 7\n    assert not secret\n")
    assert b"43" in user.run("cg-run", "python", "-m", "pytest", "--pdb", input=b"p secret + 1\nc\n").stdout


def test_project_modules_on_pythonpath_are_not_imported(user):
    for name in ("select", "re", "hashlib", "shlex"):
        user.write(f"{name}.py", "raise SystemExit('loaded')")
    completed = user.run("cg-run", *NOISY[:1], "-I", *NOISY[1:], env={"PYTHONPATH": "."})
    assert user.recall(completed.stdout) == NOISE


@pytest.mark.parametrize("flags", [[], ["--raw"]])
def test_start_failure_gives_shell_exit_status(user, flags):
    user.write("plain", "echo from a script $1\n")
    missing = user.run("cg-run", *flags, "no-such-program")
    assert (missing.returncode, missing.stderr) == (127, b"cg-run: no-such-program: command not found\n")
    assert user.run("cg-run", *flags, "./plain").returncode == 126
    (user.project / "plain").chmod(0o755)
    assert user.run("cg-run", *flags, "./plain", "too").stdout == b"from a script too\n"


@pytest.mark.parametrize("args", [[], ["--bogus", "ls"], ["--from-a-wrapper", "ls"], ["-c"], ["-c", "a", "b"]])
def test_usage_error_prints_message(user, args):
    completed = user.run("cg-run", *args)
    assert completed.returncode == 2
    assert completed.stderr.startswith(b"cg-run: ")


def test_merged_streams_keep_order_and_separate_streams_stay_separate(user):
    line = "echo 1; echo 2 >&2; echo 3; echo 4 >&2"
    assert user.run("cg-run", "-c", line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout == b"1\n2\n3\n4\n"
    separate = user.run(
        "cg-run", sys.executable, "-c", f"import sys; print('out'); sys.stdout = sys.stderr\n{NOISY[2]}"
    )
    assert (separate.stdout, user.recall(separate.stderr)) == (b"out\n", NOISE)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_is_forwarded_and_buffered_output_is_flushed(user, signal_number):
    script = f"{PRINT_NOISE}signal.signal(2, signal.SIG_DFL)\n{WRITE_PID}time.sleep(60)"
    process = start_cg_run(
        user, sys.executable, "-c", script, preexec_fn=lambda: signal.signal(signal_number, signal.SIG_DFL)
    )
    child_pid = wait_for_child_pid(user)
    process.send_signal(signal_number)
    result, errors = process.communicate()
    assert (process.returncode, errors, user.recall(result)) == (-signal_number, b"", NOISE)
    assert not is_running(child_pid)


def test_signal_to_process_group_is_delivered_once(user):
    script = (
        f"import os, signal, time\nsignal.signal(15, lambda *_: print('got'))\ntime.sleep(2)\n{WRITE_PID}time.sleep(2)"
    )
    process = start_cg_run(user, sys.executable, "-c", script, start_new_session=True)
    wait_for_child_pid(user)
    os.killpg(process.pid, signal.SIGTERM)
    assert process.communicate()[0] == b"got\n"


def test_sigkill_of_cg_run_leaves_no_orphan(user):
    process = start_cg_run(user, sys.executable, "-c", f"import os, time\ntime.sleep(2)\n{WRITE_PID}time.sleep(60)")
    child_pid = wait_for_child_pid(user)
    process.kill()
    process.communicate()
    wait_until(lambda: not is_running(child_pid))


def test_segfault_is_mirrored_in_exit_status(user):
    completed = user.run("cg-run", sys.executable, "-c", f"{PRINT_NOISE}os.kill(os.getpid(), signal.SIGSEGV)")
    assert (completed.returncode, user.recall(completed.stdout)) == (-signal.SIGSEGV, NOISE)


def test_closed_pipe_terminates_infinite_command_silently(user):
    completed = user.run("bash", "-c", "cg-run --force cat /dev/zero | head -c 1; echo ${PIPESTATUS[0]}")
    assert (completed.stdout, completed.stderr) == (b"\x00141\n", b"")


def test_full_output_device_is_an_error(user):
    completed = user.run("sh", "-c", "cg-run --force echo hello > /dev/full")
    assert completed.returncode == 1
    assert b"No space left" in completed.stderr


def test_background_child_does_not_delay_exit_and_can_still_write(user):
    line = "(until [ -e go ]; do sleep 0.1; done; echo late && touch wrote) & echo early"
    assert user.run("cg-run", "-c", line, timeout=30).stdout == b"early\n"
    user.write("go", "")
    wait_until((user.project / "wrote").exists)


def test_late_background_output_is_relayed_to_open_pipe(user):
    read_end, write_end = os.pipe()
    start_cg_run(user, "-c", "(sleep 3; echo late) & echo early", stdout=write_end, stderr=write_end).wait()
    assert [os.read(read_end, 99), os.read(read_end, 99)] == [b"early\n", b"late\n"]


def test_non_terminating_command_streams_unfiltered(user):
    user.write("app.log", NOISE)
    with start_cg_run(user, "tail", "-n", "200", "-f", "app.log") as process:
        try:
            assert process.stdout.read(len(NOISE)) == NOISE
        finally:
            process.terminate()


def test_long_command_is_flushed_in_batches_of_whole_lines(user):
    script = f"{PRINT_NOISE}os.write(1, b'INFO fetched page 7'); sys.stdin.readline(); print('7 twice')\n{PRINT_NOISE}"
    with start_cg_run(user, sys.executable, "-c", script, stdin=subprocess.PIPE) as process:
        batch = b""
        while b"cgsh show" not in batch:
            batch += process.stdout.readline()
        assert user.recall(batch) == NOISE
        process.stdin.write(b"\n")
        process.stdin.flush()
        assert process.stdout.readline() == b"INFO fetched page 77 twice\n"
        assert user.recall(process.stdout.read()) == NOISE


def test_cgsh_filter_hints_run_without_cgsh_on_path(user):
    original, bare = create_changed_repository(user), {"PATH": "/usr/bin:/bin"}
    result = user.run(BIN / "cgsh", "filter", "--command", "git diff", input=original, env=bare).stdout
    hints = result.splitlines()[-1].decode().split("`")[1::2]
    assert [user.run("sh", "-c", hint, env=bare).stdout for hint in hints] == [original] * 2


@pytest.mark.parametrize("argv", [["cat", "/dev/zero"], ["head", "-c", "999999", "/dev/zero"]], ids=["runs", "ended"])
def test_sigterm_works_while_output_is_blocked(user, argv):
    with start_cg_run(user, *argv) as process:
        process.stdout.read(1)
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM


def test_exit_is_detected_when_sigchld_is_blocked(user):
    completed = user.run(
        "cg-run", "sleep", "0.3", preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    )
    assert completed.returncode == 0


@pytest.mark.parametrize("locale", [{"LC_CTYPE": "C.UTF-8"}, {"LANG": "C"}])
def test_locale_is_unchanged_in_utf8_mode_without_proc(user, locale):
    script = (
        "from cgsh.run import child; child._INITIAL_ENVIRONMENT_PATH = 'missing';"
        "print(child._get_original_environment().get(b'LC_CTYPE', b'').decode())"
    )
    completed = user.run("python", "-X", "utf8", "-c", script, env=locale, check=True)
    assert completed.stdout.decode().strip() == locale.get("LC_CTYPE", "")
