"""The start-up file, the supervisor and the relay, under shells that are started as Codex starts them."""

import os
import random
import signal
import subprocess
import time

import pytest

from cgsh.hosts.codex import simulated_call
from cgsh.hosts.codex.call_output import CallOutput
from tests.support.codex import format_call
from tests.support.conversation import add_noisy_build
from tests.support.projects import add_tool, make_varied_lines
from tests.support.shells import SHELLS
from tests.support.user import require_program

each_shell = pytest.mark.parametrize("shell", SHELLS)


@pytest.fixture(autouse=True)
def _install(user):
    user.run("cgsh", "install", "codex", check=True)


def prepare_variables(user, command, script=None):
    script = script or simulated_call.build_print_script(command)
    return user.env | simulated_call.prepare_call(script, user.tmp, user.environment)


def run_call(user, shell, command, script=None, flags="-c"):
    variables = prepare_variables(user, command, script)
    return simulated_call.run_shell([require_program(shell), flags, command], variables, user.project)


def start_call(user, shell, command, script=None):
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    variables = prepare_variables(user, command, script)
    argv = [require_program(shell), "-c", command]
    return subprocess.Popen(argv, env=variables, cwd=user.project, start_new_session=True, bufsize=0, **options)


def replace_relay(user, code):
    """Make the supervisors run the shell code `code` instead of Python."""
    for path in (user.home / ".codex/cgsh-shell").glob("supervisor.*"):
        path.write_text(path.read_text().replace("__cgsh_run_relay() { ", f"__cgsh_run_relay() {{ {code}; : "))


def generate_outputs():
    generator = random.Random(23)
    pieces = [b"\0", b"\x01", b"\x7f", b"\x1e", b"\x1ecgsh-", b"\xff", "é".encode(), b"\\", b"%s", b"\n", b"\r", b" a"]
    yield from (b"", b"\n\n", b"-n", b"\0", b"\x1e", b"x" * 1023, b"x" * 1025, b"x" * 300_000)
    for size in (1, 5, 40, 600, 3000):
        yield b"".join(generator.choices(pieces, k=size))
        yield b"".join(generator.choices(pieces[1:-3], k=size))


@each_shell
@pytest.mark.parametrize("has_python", [True, False])
def test_bytes_and_exit_code_reach_a_processing_script_unchanged(user, shell, has_python):
    if not has_python:
        replace_relay(user, "return 127")
    for exit_code, output in enumerate(generate_outputs()):
        command = add_tool(user, "tool", output, exit_code)
        process = run_call(user, shell, command, f"text((await {format_call(command)}).output.length)")
        assert (process.stdout, process.stderr, process.returncode) == (output, b"", exit_code)


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_python_starts_only_from_50_lines(user, shell):
    replace_relay(user, "echo python; return 1")
    for output in ("", "one line", ("x" * 100 + "\n") * 49):
        assert run_call(user, shell, f"sleep 0.2; printf %s '{output}'").stdout == output.encode()
    for output in ("x\n" * 49 + "x", "x\r" * 50):
        assert run_call(user, shell, f"printf %s '{output}'").stdout == f"python\n{output}".encode()


@each_shell
@pytest.mark.parametrize("flags", ["-c", "-lc"])
def test_long_output_of_both_streams_is_filtered_despite_a_background_job(user, shell, flags):
    build, output = add_noisy_build(user, exit_code=3)
    process = run_call(user, shell, f"echo first >&2; (sleep 0.5; echo late) & {build}", flags=flags)
    assert process.returncode == 3 and process.stdout.endswith(b"`]\nlate\n")
    assert user.recall(process.stdout).decode() == f"first\n{output}"


@each_shell
def test_processing_script_gets_output_while_command_runs(user, shell):
    command = "printf ready; until [ -e go ]; do sleep 0.05; done"
    with start_call(user, shell, command, f"store('r', await {format_call(command, yield_time_ms=30_000)})") as process:
        start_time = time.monotonic()
        assert process.stdout.read(5) == b"ready" and time.monotonic() - start_time < 10
        user.write("go", "")


@each_shell
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_to_process_group_ends_command_and_keeps_held_output(user, shell, signal_number):
    with start_call(user, shell, "echo before; touch started; exec sleep 30") as process:
        while not (user.project / "started").exists():
            time.sleep(0.01)
        time.sleep(0.1)
        os.killpg(process.pid, signal_number)
        assert process.communicate(timeout=10) == (b"before\n", b"") and process.returncode == 128 + signal_number


@each_shell
def test_shell_under_another_kind_of_shell_is_not_supervised(user, shell):
    build, output = add_noisy_build(user)
    inner_command = f"echo warning >&2; {build}"
    for launcher in ("", "setsid -w"):
        argv = [require_program("dash"), "-c", f"{launcher} {shell} -c '{inner_command}'; exit"]
        process = simulated_call.run_shell(argv, prepare_variables(user, inner_command), user.project)
        assert (process.stdout.decode(), process.stderr) == (output, b"warning\n")


def test_login_shell_runs_profile_once_and_keeps_its_state(user):
    profile = "echo profile; set -o pipefail -u; shopt -s extglob; trap 'echo bye' EXIT; declare -A map=([a]='b c')\n"
    user.write(user.home / ".bash_profile", profile + "greet() { case $1 in @(x|y)) echo ${map[a]};; esac; }")
    process = run_call(user, "bash", "greet x; false | true || echo failed; shopt -q login_shell; missing", flags="-lc")
    assert process.stdout.decode().splitlines()[:3] == ["profile", "b c", "failed"]
    assert process.stdout.endswith(b"bash: line 1: missing: command not found\nbye\n")


@pytest.mark.parametrize("exit_code", [0, 2])
def test_failure_keeps_the_words_by_which_codex_detects_a_sandbox_denial(user, exit_code):
    output = make_varied_lines(4000) + "outside the sandbox\n" + make_varied_lines(4000, start=4000)
    process = run_call(user, "bash", add_tool(user, "fetch", output, status=exit_code))
    assert (b"sandbox" in process.stdout) == bool(exit_code)


def test_unusual_characters_in_config_directory_stay_text(user):
    user.env["CODEX_HOME"] = str(user.home / 'it\'s $(touch ran) `touch ran` \\ "é"')
    user.run("cgsh", "install", "codex", check=True)
    assert user.run("cgsh", "doctor").stdout.count(b"filtered a sample") == 3
    assert not list(user.home.parent.rglob("ran"))


def test_trailer_is_found_wherever_the_stream_is_split():
    marker, output = b"\x1ecgsh-123:", b"a\x1eb\x1ecgsh-123:\0 \x1e"
    stream = output + marker + b"042\0"
    for index in range(len(stream)):
        read_fd, write_fd = os.pipe()
        os.write(write_fd, stream[index:] + b"late")
        call_output = CallOutput(read_fd, marker, stream[:index])
        assert call_output.read_chunk() and not call_output.read_chunk()
        assert (call_output.buffer, call_output.exit_code, call_output.late_output) == (output, 42, b"late")
        os.close(read_fd)
        os.close(write_fd)
