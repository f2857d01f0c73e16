import sys

import pexpect
import pytest

from tests.support.filtering import write_config
from tests.support.projects import NOISE, NOISY, create_changed_repository
from tests.support.user import require_program
from tests.support.waiting import wait_until

PROMPT = "shell-is-ready% "
# As on the many systems that forbid TIOCSTI.
CG_RUN_WITHOUT_TIOCSTI = (
    "python -c 'import sys, termios, cgsh.run; termios.TIOCSTI = 0; sys.exit(cgsh.run.main(sys.argv[1:]))'"
)


@pytest.fixture
def terminal(user):
    env = user.env | {"TERM": "xterm", "PS1": PROMPT}
    shell = pexpect.spawn("bash", ["--norc", "--noediting"], env=env, cwd=user.project, timeout=60, dimensions=(30, 90))
    shell.expect_exact(PROMPT)
    yield shell
    shell.close(force=True)


def read_until_prompt(terminal):
    terminal.expect_exact(PROMPT)
    return terminal.before


def run_script(terminal, user, source, cg_run="cg-run"):
    user.write("script.py", f"import os, sys, time\n{source}")
    terminal.sendline(f"{cg_run} {sys.executable} script.py")


def test_command_gets_terminal_of_same_size(terminal, user):
    run_script(terminal, user, "print([os.isatty(n) for n in range(3)], tuple(os.get_terminal_size())); sys.exit(7)")
    assert b"[True, True, True] (90, 30)\r\n" in read_until_prompt(terminal)
    terminal.sendline("echo status $?")
    assert b"status 7" in read_until_prompt(terminal)


def test_long_output_is_filtered_and_stored_as_the_command_wrote_it(terminal, user):
    run_script(terminal, user, NOISY[2])
    assert user.recall(read_until_prompt(terminal)) == NOISE


def test_prompt_is_shown_with_preceding_output_and_can_be_answered(terminal, user):
    run_script(terminal, user, "print('This deletes 3 files.'); print('answer', input('Continue? [y/N] ').upper())")
    terminal.expect_exact("This deletes 3 files.\r\nContinue? [y/N] ")
    terminal.sendline("y")
    assert b"answer Y" in read_until_prompt(terminal)


def test_read_without_prompt_gets_line_and_eof(terminal, user):
    run_script(terminal, user, "print(sys.stdin.read().upper())")
    terminal.expect_exact("[cg-run")
    terminal.sendline("quiet")
    terminal.sendeof()
    assert b"QUIET" in read_until_prompt(terminal)


def test_password_is_not_echoed(terminal, user):
    run_script(terminal, user, "import getpass; print(len(getpass.getpass()), 'characters')")
    terminal.expect_exact("Password: ")
    terminal.sendline("hunter2")
    output = read_until_prompt(terminal)
    assert b"7 characters" in output
    assert b"hunter2" not in output


def test_pager_is_interactive(terminal, user):
    create_changed_repository(user)
    terminal.sendline(f"GIT_PAGER={require_program('less')} LESS=R cg-run git diff")
    terminal.expect_exact("part_0.py")
    terminal.send("G")
    terminal.expect_exact("(END)")
    terminal.send("q")
    assert b"cgsh show" not in read_until_prompt(terminal)


def test_full_screen_editor_gets_single_keys_and_window_changes(terminal, user):
    edit = "s.addstr('editing'); s.getch(); s.addstr('resized'); return s.getkey(), s.getmaxyx()"
    run_script(terminal, user, f"import curses\ndef edit(s): {edit}\nprint(curses.wrapper(edit))")
    terminal.expect_exact("editing")
    terminal.setwinsize(20, 70)
    terminal.expect_exact("resized")
    terminal.send("x")
    assert b"('x', (20, 70))" in read_until_prompt(terminal)


def test_progress_is_shown_and_then_erased(terminal, user):
    run_script(terminal, user, "print('step one')\nwhile not os.path.exists('go'): time.sleep(0.05)")
    terminal.expect(r"\[cg-run \d+s\] step one")
    user.write("go", "")
    assert read_until_prompt(terminal).endswith(b"\r\x1b[Kstep one\r\n")


def test_ctrl_z_fg_and_ctrl_c_work(terminal, user):
    run_script(terminal, user, "print('so far')\nwhile True: time.sleep(0.05); open('beat', 'w')")
    terminal.expect(r"s\] so far")
    terminal.sendcontrol("z")
    assert b"Stopped" in read_until_prompt(terminal)
    (user.project / "beat").unlink(missing_ok=True)
    terminal.sendline("fg")
    wait_until((user.project / "beat").exists)
    terminal.sendintr()
    assert b"KeyboardInterrupt" in read_until_prompt(terminal)
    terminal.sendline("echo status $?")
    assert b"status 130" in read_until_prompt(terminal)


def test_piped_stdin_reaches_command(terminal):
    terminal.sendline("printf 'a\\nb\\n' | cg-run wc -l")
    assert b"2\r\n" in read_until_prompt(terminal)


@pytest.mark.parametrize(
    "source",
    [
        "time.sleep(1.5)",
        "print('Building: ', end='', flush=True); time.sleep(1.5)",
        "import select; select.select([os.pipe()[0]], [], [], 1.5)",
        "print('got', input('Name? ')); time.sleep(1.5)",
        "print('got', sys.stdin.readline()); time.sleep(1.5)",
    ],
)
def test_type_ahead_is_left_for_shell(terminal, user, source):
    run_script(terminal, user, source, CG_RUN_WITHOUT_TIOCSTI)
    terminal.send(("answer\n" if "got" in source else "") + "echo typed $((6 * 7))\necho then $((7 * 7))\n")
    assert (b"got answer" in read_until_prompt(terminal)) == ("got" in source)
    assert b"typed 42" in read_until_prompt(terminal)
    assert b"then 49" in read_until_prompt(terminal)


def test_type_ahead_after_password_is_left_for_shell(terminal, user):
    source = "import getpass; getpass.getpass(); print('step', 2, flush=True); time.sleep(1.5)"
    run_script(terminal, user, source, CG_RUN_WITHOUT_TIOCSTI)
    terminal.expect_exact("Password: ")
    terminal.sendline("hunter2")
    terminal.expect_exact("step 2")
    terminal.sendline("echo typed $((6 * 7))")
    assert terminal.expect_exact("typed 42") == 0


def test_unread_raw_mode_input_is_pushed_back_if_tiocsti_is_allowed(terminal, user):
    terminal.sendline("python -c \"import fcntl, termios; fcntl.ioctl(0, termios.TIOCSTI, ' ')\"")
    is_allowed = b"Error" not in read_until_prompt(terminal)
    terminal.sendline("cg-run sh -c 'stty -icanon -echo; echo is$((1))raw; sleep 1; stty sane'")
    terminal.expect_exact("is1raw")
    terminal.sendline("echo typed $((6 * 7))")
    read_until_prompt(terminal)
    terminal.sendline("echo last $((7 * 7))")
    terminal.expect_exact("last 49")
    assert (b"typed 42" in terminal.before) == is_allowed


@pytest.mark.parametrize(
    "wait",
    [
        "select.select([0], [], [])",
        "p = select.poll(); p.register(0, select.POLLIN); p.poll()",
        "p = select.epoll(); p.register(0, select.EPOLLIN); p.poll()",
        "sys.stdin = open('/dev/tty'); select.select([sys.stdin], [], [])",
        "print('Sure? ', end='', flush=True)\nwhile not select.select([0], [], [], 0)[0]: time.sleep(0.1)",
    ],
)
def test_polling_command_gets_line_with_single_echo(terminal, user, wait):
    run_script(terminal, user, f"import select\n{wait}\nprint(sys.stdin.readline().upper())")
    terminal.sendline("quiet")
    output = read_until_prompt(terminal)
    assert (output.count(b"quiet"), output.count(b"QUIET")) == (1, 1)


def test_pasted_lines_all_arrive(terminal):
    terminal.send("cg-run wc -l\n" + "a line\n" * 100 + "\x04")
    assert b"100\r\n" in read_until_prompt(terminal)


def test_buffered_output_is_flushed_before_read_without_prompt(terminal, user):
    run_script(terminal, user, "print('This deletes 3 files.'); print('Press Enter to go on.'); input()")
    assert terminal.expect_exact("This deletes 3 files.\r\nPress Enter to go on.\r\n", timeout=20) == 0


def test_ctrl_c_reaches_job_of_nested_shell(terminal):
    terminal.sendline("PS1='inner''> ' cg-run bash --norc")
    terminal.expect_exact("inner> ")
    terminal.sendline("sh -c 'echo is$((1))up; exec sleep 99'")
    terminal.expect_exact("is1up")
    terminal.sendintr()
    assert terminal.expect_exact("inner> ") == 0


def test_config_error_is_reported(terminal, user):
    write_config(user, "presett = 'tight'")
    terminal.sendline("cg-run true")
    assert b"did you mean `preset`?" in read_until_prompt(terminal)


def test_background_child_survives_and_writes(terminal, user):
    terminal.sendline("cg-run -c '(until [ -e go ]; do sleep 0.1; done; echo la\"\"te) & echo early'")
    read_until_prompt(terminal)
    user.write("go", "")
    assert terminal.expect_exact("late") == 0


def test_missing_program_exits_127(terminal):
    terminal.sendline("cg-run no-such-program; echo status $?")
    assert b"command not found\r\nstatus 127" in read_until_prompt(terminal)


def test_trailing_carriage_return_is_preserved(terminal):
    terminal.sendline("cg-run sh -c 'printf \"%s\\r\" 99; sleep 1 &'")
    assert read_until_prompt(terminal).endswith(b"99\r")


def test_wrapped_grep_at_end_of_pipeline_is_not_buffered(terminal):
    terminal.sendline("(seq -f 'a.py:%g:some needle' 99; until [ -e go ]; do sleep 0.1; done) | cg-run grep needle")
    terminal.expect_exact("a.py:99:some needle\r\n")
    assert b"[cg-run" not in terminal.before
