"""The `PostToolUse` hook in the real client. In the default read-only sandbox, the relay cannot store an original."""

import json
import re
from functools import partial

import pytest

from cgsh.hosts.note import NOTE
from tests.support.codex import WRITABLE_SANDBOX, make_script_step, run_agent
from tests.support.conversation import add_noisy_build, make_hint_step
from tests.support.projects import add_tool, make_varied_lines
from tests.support.user import BIN, get_entry_id

pytestmark = pytest.mark.real_client


@pytest.fixture(autouse=True)
def _install_hook(user):
    user.run("cgsh", "install", "codex", check=True)


def make_poll_step(user, results):
    """Let the command of the first step continue, and return the step that polls it."""
    user.write("go", "")
    return "write_stdin", {"session_id": int(re.search(r"session ID (\d+)", results[0])[1]), "yield_time_ms": 30_000}


def test_codex_sandbox_is_enforced_and_hints_run_inside_it(user):
    build, output = add_noisy_build(user)
    filtered, recalled, refused = run_agent(user, [build, make_hint_step(0), "touch made"], ["--sandbox", "read-only"])

    assert filtered.startswith("Process exited with code 0\nOutput:\nstarting\n")
    assert "Process exited with code 0" in recalled and recalled.endswith(f"Output:\n{output}")
    assert "code 0" not in refused and not (user.project / "made").exists()


def test_codex_model_without_code_mode_is_filtered(user):
    (result,) = run_agent(user, [add_noisy_build(user)[0]], ["--model", "gpt-5.5"])
    assert "original: `" in result


def test_codex_scripts_can_use_cg_run_without_install(user):
    user.run("cgsh", "uninstall", "codex", check=True)
    build, output = add_noisy_build(user)
    steps = [make_script_step(f"{BIN}/cg-run {build}"), lambda results: make_script_step(make_hint_step(0)(results))]
    steps.append(make_script_step(f"{BIN}/cg-run {build} | cat > piped; {BIN}/cg-run {build} > redirected"))
    filtered, recalled, _ = run_agent(user, steps, WRITABLE_SANDBOX)
    assert len(filtered) < 1000 and recalled.endswith(output)
    assert (user.project / "piped").read_text() == (user.project / "redirected").read_text() == output


def test_codex_doctor_matches_client_hook_trust(user):
    build, output = add_noisy_build(user)
    assert run_agent(user, [build], trusted=False)[0].endswith(output)
    doctor = user.run("cgsh", "doctor")
    assert doctor.returncode == 1 and b"open /hooks" in doctor.stdout

    assert "original: `" in run_agent(user, [build])[0]
    doctor = user.run("cgsh", "doctor")
    assert doctor.returncode == 0 and b"Codex trusts the hook" in doctor.stdout and b"warn" not in doctor.stdout

    config_path = user.home / ".codex/config.toml"
    config_path.write_text(config_path.read_text().replace(".codex/hooks.json:", "elsewhere/hooks.json:"))
    assert run_agent(user, [build], trusted=False)[0].endswith(output)
    assert b"open /hooks" in user.run("cgsh", "doctor").stdout


def test_codex_keeps_original_if_hook_result_would_be_truncated(user):
    output = make_varied_lines(700) + "waiting for the lock\n" * 700
    assert run_agent(user, [add_tool(user, "large", output)])[0].endswith(output)


def test_codex_keeps_original_without_transcript(user):
    user.enable_note()
    build, output = add_noisy_build(user, exit_code=4)
    results = run_agent(user, [build], ["--ephemeral"])
    assert "exited with code 4" in results[0] and results[0].endswith(output) and NOTE not in results.requests[0]


def test_codex_keeps_truncation_notice_if_transcript_is_truncated(user):
    recorded_command, recorded_output = add_noisy_build(user, line_count=2500)
    complete_result, partial_result = run_agent(
        user, [recorded_command, add_noisy_build(user, "huge", line_count=30_000)[0]]
    )

    assert "truncated" not in complete_result and user.recall(complete_result).decode() == recorded_output
    assert "Warning: truncated output" in partial_result
    assert "build finished" in partial_result and len(partial_result) < 1000


def test_codex_running_command_streams_and_last_chunk_is_filtered(user):
    build, _ = add_noisy_build(user, exit_code=5)
    command = f"echo listening; while [ ! -e go ]; do sleep 0.1; done; {build}"

    first, last = run_agent(
        user, [("exec_command", {"cmd": command, "yield_time_ms": 3000}), partial(make_poll_step, user)]
    )
    assert first.endswith("listening\n")
    assert last.startswith("Process exited with code 5\nOutput:\nstarting\n") and "original: `" in last
    assert user.run("cgsh", "show", get_entry_id(last), "--lines", "2").stdout == b"starting\n"


def test_codex_honours_call_directory_and_raised_or_tiny_output_limit(user):
    user.write("my part/.git/HEAD", "")
    build, _ = add_noisy_build(user)
    user.write("my part/.cgsh/config.toml", "[leave_alone]\ncommands = ['build']")
    user.run("cgsh", "trust", "--yes", cwd=user.project / "my part", check=True)
    huge, _ = add_noisy_build(user, "huge", line_count=30_000)
    steps = [
        ("exec_command", {"cmd": f".{build}", "workdir": str(user.project / "my part")}),
        ("exec_command", {"cmd": huge, "max_output_tokens": 30_000}),
        ("exec_command", {"cmd": build, "max_output_tokens": 20}),
    ]
    excluded, raised, tiny = run_agent(user, steps, ["--config", "tool_output_token_limit=30000"])
    assert not any("original: `" in result for result in (excluded, tiny))
    assert raised.count("Warning: truncated output") == 1 and raised.count("tokens truncated") == 1


@pytest.mark.parametrize("earlier_line_count", [100, 3000])
def test_codex_truncated_last_poll_keeps_the_error_that_codex_shows(user, earlier_line_count):
    earlier = add_tool(user, "earlier", make_varied_lines(earlier_line_count, start=5000))
    last = add_tool(user, "last", f"error: the one that matters\n{make_varied_lines(2600)}", status=1)
    command = f"{earlier}; until [ -e go ]; do sleep 0.1; done; {last}"
    steps = [("exec_command", {"cmd": command, "yield_time_ms": 2000}), partial(make_poll_step, user)]
    _, result = run_agent(user, steps)
    assert "Output:\n" in result and "error: the one that matters" in result and "original: `" in result
    assert make_varied_lines(1, start=5000) not in result


def test_codex_hook_waits_for_the_record_of_the_exit_code(user):
    rollout = user.write("rollout.jsonl", '{"payload":{"history_mode":"paginated"}}\n')
    build, output = add_noisy_build(user)
    payload = {"transcript_path": str(rollout), "cwd": "/", "tool_use_id": "late", "tool_response": output}
    execution = {"type": "CommandExecution", "id": "late", "aggregated_output": output, "exit_code": 4}
    record = json.dumps({"payload": {"item": execution}}, separators=(",", ":"))
    command = json.loads((user.home / ".codex/hooks.json").read_text())["hooks"]["PostToolUse"][0]["hooks"][0][
        "command"
    ]
    script = f"(sleep 0.5; printf '%s\\n' '{record}' >> rollout.jsonl) & {command}"
    process = user.run("sh", "-c", script, input=json.dumps(payload | {"tool_input": {"command": build}}).encode())
    assert json.loads(process.stdout)["reason"].startswith("Process exited with code 4\n")
