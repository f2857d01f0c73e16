"""A session gets cgsh's script only if a command still works with it in the user's own shell."""

import re

import pytest

from cgsh.hosts.claude.entries import build_entries
from cgsh.hosts.claude.simulated_client import start_session
from cgsh.hosts.note import NOTE
from tests.support.claude import Turn, get_request_text, run_agent, run_doctor, run_install
from tests.support.trap import NOISE, Session, is_filtered
from tests.support.user import require_program

# Start-up code that overrides a builtin that the script needs, and the error that doctor then reports.
INCOMPATIBILITIES = [
    ("exec() { exit 0; }", r"a command does not run, or loses its output \(status 0\)"),
    ("exec() { builtin trap 'exit 0' EXIT; false; }", "a command's status 3 becomes 0"),
]


def create_incompatible_shell(user, start_up_code):
    """Return the path of a bash wrapper that runs `start_up_code` first."""
    start_up_file = user.write(user.tmp / "incompatible/start-up", start_up_code)
    shell = user.write(
        user.tmp / "incompatible/bash", f'#!/bin/sh\nBASH_ENV="{start_up_file}" exec {require_program("bash")} "$@"\n'
    )
    shell.chmod(0o755)
    return str(shell)


@pytest.mark.parametrize(("start_up_code", "expected_pattern"), INCOMPATIBILITIES)
@pytest.mark.parametrize("variable", ["SHELL", "CLAUDE_CODE_SHELL"])
def test_incompatible_shell_gets_no_script_and_doctor_reports_the_cause(
    user, start_up_code, expected_pattern, variable
):
    shell = create_incompatible_shell(user, start_up_code)
    user.env |= {"SHELL": require_program("zsh"), variable: shell}
    assert Session(user, shell).preamble == ""
    assert re.search(f"FAIL .* in {shell} {expected_pattern}", run_doctor(user))


def test_session_resumed_in_an_incompatible_shell_loses_the_script(user):
    session = Session(user, "bash")
    assert is_filtered(session.run("./noisy").output)
    session.shell = create_incompatible_shell(user, INCOMPATIBILITIES[0][0])
    [group] = build_entries("trap")["hooks", "SessionStart"]
    session.preamble = start_session(
        group["hooks"][0]["command"], user.env | {"SHELL": session.shell}, session.directory
    )
    assert session.run("./noisy; exit 3") == (3, NOISE.encode())


@pytest.mark.real_client
def test_claude_runs_commands_in_an_incompatible_shell_without_the_note(user):
    user.enable_note()
    run_install(user)
    [result] = run_agent(
        user, turn := Turn(["touch made; exit 3"]), shell=create_incompatible_shell(user, INCOMPATIBILITIES[0][0])
    )
    assert result.text.startswith("Exit code 3")
    assert (user.project / "made").exists()
    assert NOTE not in get_request_text(turn.requests[0])
