"""The note that asks the agent to run tests without pipes, as the real client delivers it."""

import json
import re

import pytest

from cgsh.hosts.note import NOTE
from tests.support.claude import Turn, get_request_text, normalize_content, run_agent, run_install
from tests.support.trap import copy_cgsh_package, is_filtered

pytestmark = pytest.mark.real_client

RESUME_ARGUMENTS = ("--continue", "--allowedTools", "Bash")


def count_notes(user, **options):
    """Run a session with no steps, and return how often its last request contains the note."""
    run_agent(user, turn := Turn([]), **options)
    return get_request_text(turn.requests[-1]).count(NOTE)


def normalize_messages(request):
    """Return the messages of `request` without the `cache_control` fields, which move with each request."""
    text = re.sub(r', "cache_control": \{.*?\}', "", json.dumps(request["messages"]))
    return [(message["role"], normalize_content(message["content"])) for message in json.loads(text)]


def test_claude_gets_the_note_once_and_earlier_messages_never_change(user):
    user.enable_note()
    run_install(user)
    run_agent(user, turn := Turn(["./noisy", "./failing", "echo short"]))
    turn.steps.append("./noisy")
    run_agent(user, turn, arguments=RESUME_ARGUMENTS)
    assert [get_request_text(request).count(NOTE) for request in turn.requests] == [1] * 6
    for earlier, later in zip(
        map(normalize_messages, turn.requests), map(normalize_messages, turn.requests[1:]), strict=False
    ):
        assert later[: len(earlier)] == earlier


def test_claude_gets_the_note_again_after_compaction(user):
    user.enable_note()
    run_install(user)
    run_agent(user, before := Turn(["./noisy"]), prompt="the first request")
    run_agent(user, before, prompt="/compact", arguments=RESUME_ARGUMENTS)
    [result] = run_agent(user, turn := Turn(["./noisy"]), arguments=RESUME_ARGUMENTS)
    assert "the first request" not in get_request_text(turn.requests[0])
    assert get_request_text(turn.requests[0]).count(NOTE) == 1
    [transcript] = user.home.glob(".claude/projects/*/*.jsonl")
    assert any("SessionStart:compact" in line and NOTE in line for line in transcript.read_text().splitlines())
    assert is_filtered(result.text)


def test_claude_gets_the_note_on_resuming_a_session_from_before_the_install(user):
    user.enable_note()
    assert count_notes(user) == 0
    run_install(user)
    assert count_notes(user, arguments=RESUME_ARGUMENTS) == 1


def test_claude_gets_the_note_once_with_two_installs(user):
    user.enable_note()
    run_install(user)
    run_install(user, "--project", env=copy_cgsh_package(user)[1])
    assert count_notes(user) == 1


def test_claude_gets_filtered_output_and_no_note_by_default(user):
    run_install(user)
    [result] = run_agent(user, turn := Turn(["./noisy"]))
    assert is_filtered(result.text)
    assert NOTE not in get_request_text(turn.requests[-1])


def test_claude_gets_no_note_where_test_runs_are_not_filtered(user):
    user.enable_note()
    run_install(user)
    assert count_notes(user, env={"CGSH": "off"}) == 0
    assert count_notes(user, env={"CGSH_PRESET": "lossless"}) == 0
    assert count_notes(user, arguments=["--no-session-persistence"]) == 0
    run_install(user, "--via", "post-tool-use")
    assert count_notes(user) == 0
