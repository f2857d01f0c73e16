"""The EXIT trap in real shells."""

import os
import pickle
import shlex
import shutil
import signal
import sys
import time

import pytest

from cgsh.engine.call import Call
from cgsh.hosts.claude.simulated_client import TRANSCRIPT, read_preamble
from cgsh.pipeline import process_output
from tests.support.claude import run_install, run_uninstall
from tests.support.projects import add_tool
from tests.support.trap import NOISE, Session, copy_cgsh_package, is_filtered
from tests.support.user import REPOSITORY, User, require_program


def count_started_processes(session, command, hooked):
    log = session.directory / "strace.log"
    strace_argv = [
        require_program("strace"),
        "-f",
        "-qq",
        "-o",
        log,
        "-e",
        "trace=fork,vfork,clone,clone3",
        "-e",
        "signal=none",
    ]
    session.run(command, hooked=hooked, launcher=strace_argv)
    return sum("resumed" not in line for line in log.read_text().splitlines())


@pytest.mark.skipif(sys.platform != "linux", reason="needs strace")
def test_filter_starts_at_50_lines_with_any_line_ending(session, user):
    short_outputs = [
        b"",
        b"x",
        b"x\n" * 49,
        b"x\r\n" * 49,
        b"x\r" * 49,
        b"\xff\0\xc3\n" * 49,
        (b"x" * 3000 + b"\n") * 49,
    ]
    long_outputs = [b"x\n" * 50, b"x\n" * 49 + b"x", b"x\r\n" * 50, b"x\r" * 50, b"\xc3\n" * 50, b"\n" * 49 + b"x"]
    for output in short_outputs + long_outputs:
        tool = add_tool(user, "tool", output)
        extra_process_count = count_started_processes(session, tool, hooked=True) - count_started_processes(
            session, tool, hooked=False
        )
        assert extra_process_count == (output in long_outputs), output[:20]


@pytest.mark.parametrize(
    "command",
    [
        "no-such-program",
        "echo 'it'\\''s'; echo \"$-\" $# \"$IFS\"; umask; exit 7",
        "cat <<'EOF'\none\nEOF\nno-such-program",
        "set -eux; echo one; false",
        "set -u; echo $undefined",
        "trap 'echo failed' ERR; echo fine",
        "exec >&-; true",
        "set -e; exec >&- 2>&-; true",
        "sleep 0 & wait; jobs",
        "set -T 2>/dev/null; trap 'echo step' DEBUG; echo one; trap - DEBUG",
    ],
)
def test_short_output_and_status_match_the_bare_command(session, command):
    assert session.run(command) == session.run_bare(command)


def test_cgsh_hook_is_the_only_new_variable(session):
    hooked, bare = (set(session.run("env", hooked=hooked).output.splitlines()) for hooked in (True, False))
    assert hooked ^ bare == {b"CGSH_HOOK=claude"}


@pytest.mark.parametrize(
    "shell_change",
    [
        "PATH=/nowhere",
        "IFS=0123456789abc/",
        "set -euf -o pipefail -o noclobber",
        "export HOME=/nowhere XDG_STATE_HOME=/nowhere TMPDIR=/nowhere",
        "export PYTHONHOME=/nowhere PYTHONIOENCODING=ascii LC_ALL=C",
        "read() { :; }; local() { :; }; exec() { :; }; alias builtin=false",
        "exec 3>three 9>nine <&-",
        "SECONDS=0; trap '' PIPE CHLD",
        '[ -n "${BASH-}" ] && set -o posix || emulate sh',
        "shopt -s failglob nocasematch 2>/dev/null || setopt ksh_arrays sh_word_split no_unset",
    ],
)
def test_a_command_that_changes_its_shell_is_still_filtered(session, shell_change):
    assert b"attic" in session.run_filtered(f"{shell_change}; ./failing")


@pytest.mark.parametrize("command", ["exec ./failing", "trap 'echo bye' EXIT; ./failing", "./failing; exec >/dev/null"])
def test_command_that_removes_the_trap_is_not_filtered(session, command):
    assert session.run(command) == session.run_bare(command)


@pytest.mark.parametrize(
    "command",
    [
        "./noisy > mine",
        "./noisy | cat > mine",
        'printf "%s\\n" "$(./noisy)" > mine',
        "exec > mine; ./noisy",
        "exec >> mine 2>&1; ./noisy",
        "./noisy; exec >> mine 2>&1; ./noisy",
        "{ ./noisy; exit 0; } >> mine",
        "(./noisy; exit 0) >> mine",
    ],
)
def test_the_users_own_file_gets_the_original_bytes(session, user, command):
    session.run(command)
    assert (user.project / "mine").read_text() == NOISE


def test_trap_is_not_set_when_stdout_is_a_pipe(session, user):
    assert user.run(*session.build_argv("./noisy; echo ${CGSH_HOOK-unset}")).stdout.decode() == NOISE + "unset\n"


def test_output_is_unchanged_when_the_script_has_no_recognisable_command(session, user):
    with open(user.tmp / "output", "ab") as file:
        user.run(session.shell, "-c", f"{session.preamble}\n./noisy; :", stdout=file)
    assert (user.tmp / "output").read_text() == NOISE


def test_cgsh_off_and_raw_comment_give_raw_output(session):
    assert session.run("./noisy", env={"CGSH": "off"}).output.decode() == NOISE
    assert session.run("./noisy # cgsh:raw").output.decode() == NOISE


def test_a_shell_that_starts_in_posix_mode_runs_its_command(session, user):
    status, output = session.run("./failing", env={"POSIXLY_CORRECT": "1"})
    assert status == 3
    assert b"attic" in output


def test_output_in_a_deleted_directory_is_filtered(session):
    assert b"attic" in session.run_filtered('mkdir gone; cd gone; rmdir ../gone; "$OLDPWD/failing"')


def test_call_moved_to_the_background_during_filtering_keeps_its_output(user):
    package, variables = copy_cgsh_package(user)
    session = Session(user, "bash", env=variables)
    with open(package / "pipeline.py", "a") as file:
        file.write(
            f"\ndef {process_output.__name__}(*arguments, wrapped={process_output.__name__}):\n"
            f"    with open({str(session.directory / TRANSCRIPT)!r}, 'w') as file:\n"
            f"        file.write(' '.join(os.listdir({str(session.directory)!r})))\n"
            "    return wrapped(*arguments)\n"
        )
    assert session.run("./noisy").output.decode() == NOISE
    assert list(user.home.rglob("store/????????????"))


@pytest.mark.parametrize("hook_index", [0, 5], ids=["before cgsh", "after cgsh"])
@pytest.mark.parametrize("ending", ["", "; exit 9"])
def test_another_hooks_exit_trap_runs_too_with_the_commands_status(session, user, hook_index, ending):
    other_trap = "trap " + shlex.quote(f'echo "$? it\'s" >> log # a comment\necho second >> log{ending}') + " EXIT\n"
    file = session.directory / f"sessionstart-hook-{hook_index}.sh"
    file.touch()
    file.write_text(other_trap + file.read_text())
    session.preamble = read_preamble(session.directory)
    assert session.run("echo short") == (9 if ending else 0, b"short\n")
    status, output = session.run("(./noisy; exit 1); ./failing")
    assert status == (9 if ending else 3)
    assert user.recall(output) == session.run_bare("./noisy; ./failing").output
    assert (user.project / "log").read_text() == "0 it's\nsecond\n3 it's\nsecond\n"


def test_an_exit_trap_from_the_shells_own_start_up_file_runs_too(session, user):
    start_up_file = user.write(user.home / ".zshenv", "trap 'echo ran >> log' EXIT")
    assert is_filtered(session.run("./noisy", env={"BASH_ENV": str(start_up_file)}).output)
    assert (user.project / "log").read_text() == "ran\n"


def test_filtering_continues_until_the_last_uninstall(user, shell):
    run_install(user, "--project")
    session = Session(user, shell)
    run_uninstall(user)
    hint = session.run_filtered("./noisy").decode().split("`")[-2]
    run_uninstall(user, "--project")
    assert session.run("./noisy; env") == session.run_bare("./noisy; env")
    assert session.run(hint, env={"PATH": "/nowhere"}).output.decode() == NOISE


def test_call_has_the_start_directory_and_start_time(user, shell):
    package, variables = copy_cgsh_package(user)
    session = Session(user, shell, env=variables)
    with open(package / "pipeline.py", "a") as file:
        file.write(
            f"\ndef {process_output.__name__}(call, *arguments):\n"
            "    import pickle\n"
            f"    with open({str(user.tmp / 'call.pickle')!r}, 'wb') as file:\n"
            "        pickle.dump(call, file)\n"
        )
    before = time.time()
    session.run("touch first; ./noisy; cd /")
    call: Call = pickle.loads((user.tmp / "call.pickle").read_bytes())
    assert call.working_directory == str(user.project)
    assert before - 3 < call.start_time <= (user.project / "first").stat().st_ctime


def test_trap_module_imports_no_slow_library(user):
    script = "import sys, cgsh.hosts.claude.trap; print(*sys.modules)"
    loaded_modules = user.run(
        "python", "-S", "-c", script, env={"PYTHONPATH": str(REPOSITORY)}, check=True
    ).stdout.split()
    assert not {b"re", b"json", b"pathlib", b"shlex", b"subprocess", b"typing", b"collections"} & set(loaded_modules)


def test_two_installs_filter_once(session, user):
    session.preamble += "\n" + session.preamble
    assert user.recall(session.run("./noisy").output).decode() == NOISE


def test_a_repositorys_python_files_are_never_loaded(session, user):
    for name in ("os", "re", "json", "fcntl", "hashlib", "sitecustomize", "usercustomize", "cgsh/__init__", "click"):
        user.write(f"{name}.py", f"open({str(user.tmp / 'loaded')!r}, 'w')")
    output = session.run("export PYTHONPATH=$PWD PYTHONSTARTUP=os.py; ./noisy").output
    assert is_filtered(output)
    hint = output.decode().split("`")[-2]
    assert session.run(hint, env={"PYTHONPATH": str(user.project)}).output.decode() == NOISE
    assert not (user.tmp / "loaded").exists()


def test_a_command_cannot_choose_where_settings_come_from(session, user):
    user.write("cgsh/config.toml", '[leave_alone]\ncommands = ["noisy"]')
    assert is_filtered(session.run("export XDG_CONFIG_HOME=$PWD; ./noisy").output)
    shutil.copytree(user.project / "cgsh", user.home / ".config/cgsh")
    assert not is_filtered(session.run("./noisy").output)


@pytest.mark.parametrize("broken_source", [None, "1 / 0", "import os; os.abort()", "print('junk')", "while True: pass"])
def test_output_is_unchanged_when_cgsh_is_deleted_or_broken(user, shell, broken_source):
    package, variables = copy_cgsh_package(user, short_timeout=True)
    session = Session(user, shell, env=variables)
    if broken_source:
        (package / "pipeline.py").write_text(broken_source)
    else:
        shutil.rmtree(package)
    assert session.run("set -e; ./noisy") == (0, NOISE.encode())


def test_output_is_unchanged_when_python_hangs(session, user):
    hanging_program = user.write("stuck", f"#!/bin/sh\necho $$ > '{user.tmp}/pid'\nexec sleep 100\n")
    hanging_program.chmod(0o755)
    session.preamble += f"\n__cgsh_timeout_seconds=1; __cgsh_run_filter() {{ exec '{hanging_program}'; }}"
    assert session.run("./failing") == session.run_bare("./failing")
    os.kill(int((user.tmp / "pid").read_text()), signal.SIGKILL)


def test_long_output_is_found_by_name_where_descriptors_cannot_be_reopened(session, user):
    session.preamble += (
        f"\n__cgsh_run_filter() {{ : >> started; }}; __cgsh_tasks_directory='{session.directory}'"  # as on macOS
    )
    session.run("echo short")
    assert not (user.project / "started").exists()
    session.run("./noisy")
    assert (user.project / "started").exists()


def test_shell_metacharacters_in_directory_names_are_not_executed(tmp_path, shell):
    root = tmp_path / 'it\'s a "$(touch x)" `y` \\ é\nz'
    root.mkdir()
    user = User(root)
    session = Session(user, shell, env=copy_cgsh_package(user)[1])
    output = session.run("yes waiting | head -300").output
    assert session.run(output.decode().split("`")[-2]).output == b"waiting\n" * 300
    assert not list(tmp_path.rglob("x"))
