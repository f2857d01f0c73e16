"""The real client, with cgsh installed in other settings files and by the PostToolUse route."""

import json
import re
import shutil

import pytest

from tests.support.claude import (
    Turn,
    make_hint_step,
    make_step_with_action,
    run_agent,
    run_install,
    run_uninstall,
    write_settings,
)
from tests.support.projects import add_tool, make_varied_lines
from tests.support.trap import NOISE, is_filtered, require_bubblewrap

pytestmark = pytest.mark.real_client


def test_claude_applies_a_project_install_and_claude_config_dir(user):
    run_install(user, "--project")
    _, recalled = run_agent(user, ["./noisy", make_hint_step(0)], arguments=("--allowedTools", "Bash(./noisy)"))
    assert recalled.text == NOISE.rstrip()
    user.run("cgsh", "uninstall", "claude", "--project")
    elsewhere = {"CLAUDE_CONFIG_DIR": str(user.home / "other")}
    run_install(user, env=elsewhere)
    assert not is_filtered(run_agent(user, ["./noisy"])[0].text)
    assert is_filtered(run_agent(user, ["./noisy"], env=elsewhere)[0].text)


def test_claude_keeps_other_hooks_variables_and_filters_a_resumed_session(user):
    other_hook = {"type": "command", "command": 'echo "export OTHER_HOOK=kept" >> "$CLAUDE_ENV_FILE"'}
    write_settings(user, {"hooks": {"SessionStart": [{"hooks": [other_hook]}]}})
    [baseline] = run_agent(user, ["echo $OTHER_HOOK $LINENO"])
    run_install(user)
    turn = Turn(["echo $OTHER_HOOK $LINENO", "./noisy"])
    run_agent(user, turn)
    turn.steps.append("./noisy")
    variable, first, resumed = run_agent(user, turn, arguments=("--continue", "--allowedTools", "Bash"))
    assert variable == baseline
    assert variable.text.startswith("kept")
    assert is_filtered(first.text)
    assert resumed == first


@pytest.mark.parametrize("hook_index", [0, 1], ids=["before cgsh", "after cgsh"])
def test_claude_runs_another_hooks_exit_trap_too(user, shell, hook_index):
    run_install(user)
    settings = json.loads((user.home / ".claude/settings.json").read_text())
    user.write("line", "trap 'echo $? >> statuses' EXIT\n")
    other_hook = {"type": "command", "command": 'cat line >> "$CLAUDE_ENV_FILE"'}
    settings["hooks"]["SessionStart"].insert(hook_index, {"hooks": [other_hook]})
    write_settings(user, settings)
    short, failed = run_agent(user, ["echo short", "./failing"], shell=shell)
    assert short == ("short", False)
    assert failed.text.startswith("Exit code 3\n")
    assert is_filtered(failed.text)
    assert (user.project / "statuses").read_text() == "0\n3\n"


@pytest.mark.parametrize("options", [[], ["--project"], ["--via", "post-tool-use"]])
def test_claude_stops_filtering_after_uninstall_even_when_resumed(user, options):
    run_install(user, *options)
    scope = [option for option in options if option == "--project"]
    turn = Turn(["./noisy", make_step_with_action(lambda: run_uninstall(user, *scope), "./noisy")])
    run_agent(user, turn)
    turn.steps += ["./noisy", "echo ${CGSH_HOOK-unset}; trap -p EXIT"]
    before, running, resumed, leftovers = run_agent(user, turn, arguments=("--continue", "--allowedTools", "Bash"))
    assert is_filtered(before.text)
    assert running.text == resumed.text == NOISE.rstrip()
    assert leftovers.text == "unset"


@pytest.mark.parametrize("setup_command", ["mkdir ../project/sub", "git worktree add -q ../linked"])
def test_claude_started_outside_the_project_root_stops_filtering_after_uninstall(user, setup_command):
    user.run("sh", "-c", f"git init -q && git commit -q --allow-empty -m Start && {setup_command}", check=True)
    run_install(user, "--project")
    root, user.project = user.project, (user.project / setup_command.split()[-1]).resolve()
    steps = [
        f"{root}/noisy",
        make_step_with_action(lambda: run_uninstall(user, "--project", cwd=root), f"{root}/noisy"),
    ]
    assert [is_filtered(result.text) for result in run_agent(user, steps)] == [True, False]


def test_claude_filters_with_a_hook_passed_on_the_command_line(user):
    run_install(user)
    elsewhere = (user.home / ".claude/settings.json").rename(user.tmp / "settings.json")
    [result] = run_agent(user, ["./noisy"], arguments=("--settings", elsewhere, "--allowedTools", "Bash"))
    assert is_filtered(result.text)


def test_claude_skips_user_hooks_under_allow_managed_hooks_only_and_doctor_reports_it(user):
    require_bubblewrap()
    run_install(user)
    policy = user.write(user.tmp / "policy/managed-settings.d/10-hooks.json", '{"allowManagedHooksOnly": true}')
    private_etc = ["--tmpfs", "/etc", "--ro-bind", "/etc/passwd", "/etc/passwd"]
    managed_launcher = [
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        *private_etc,
        "--ro-bind",
        policy.parents[1],
        "/etc/claude-code",
    ]
    assert not is_filtered(run_agent(user, ["./noisy"], launcher=managed_launcher)[0].text)
    assert re.search(
        rb"FAIL .*10-hooks.json sets allowManagedHooksOnly", user.run(*managed_launcher, "cgsh", "doctor").stdout
    )
    shutil.copy(user.home / ".claude/settings.json", policy.parents[1] / "managed-settings.json")
    assert is_filtered(run_agent(user, ["./noisy"], launcher=managed_launcher)[0].text)
    assert b"FAIL" not in user.run(*managed_launcher, "cgsh", "doctor").stdout


def test_claude_output_directory_is_where_the_trap_expects_it_on_macos(user):
    notes_hook = {
        "type": "command",
        "command": 'echo "export NOTES=$CLAUDE_CODE_CHILD_NOTES_DIR" >> "$CLAUDE_ENV_FILE"',
    }
    write_settings(user, {"hooks": {"SessionStart": [{"hooks": [notes_hook]}]}})
    [result] = run_agent(user, ['for f in "${NOTES%/*}"/tasks/*.output; do [ "$f" -ef /dev/fd/1 ] && echo ours; done'])
    assert result.text == "ours"


def test_claude_started_with_cgsh_off_gets_raw_output(user, shell):
    run_install(user)
    assert run_agent(user, ["./noisy"], shell=shell, env={"CGSH": "off"}) == [(NOISE.rstrip(), False)]


def test_claude_without_a_transcript_leaves_slow_calls_unfiltered(user):
    run_install(user)
    [slow] = run_agent(user, ["sleep 3.1; ./noisy"], arguments=("--no-session-persistence", "--allowedTools", "Bash"))
    assert slow.text == NOISE.rstrip()


def test_claude_sessions_are_reported_by_doctor(user):
    run_install(user)
    run_agent(user, ["./noisy"])
    assert re.search(r"ok .* ran the hook\s+ok +1 long output", user.run("cgsh", "doctor").stdout.decode())
    run_agent(user, ["exec ./noisy"])  # simulates a client that no longer runs the trap
    assert re.search(r"warn +none of .*\s+fix: .*post-tool-use", user.run("cgsh", "doctor").stdout.decode())
    run_agent(user, ["./noisy", *["exec ./noisy"] * 3])
    assert "warn  few of" in user.run("cgsh", "doctor").stdout.decode()
    run_agent(user, ["./noisy"], arguments=("--settings", json.dumps({"disableAllHooks": True})))
    assert "did not run the hook" in user.run("cgsh", "doctor").stdout.decode()


def test_claude_post_tool_use_filters_successful_calls_only(user, shell):
    run_install(user, "--via", "post-tool-use")
    huge = add_tool(user, "huge", NOISE * 20 + "the very end\n")
    steps = ["./noisy", make_hint_step(0), "./failing", huge, "./noisy # cgsh:raw", "echo short"]
    succeeded, recalled, failed, oversized, raw, short = run_agent(user, steps, shell=shell)
    assert is_filtered(succeeded.text)
    assert recalled.text == raw.text == NOISE.rstrip()
    assert failed.text.startswith(f"Exit code 3\n{NOISE}")
    assert "the very end" in oversized.text
    assert user.recall(oversized.text) == (user.project / "huge.out").read_bytes()
    assert short.text == "short"


def test_claude_post_tool_use_filters_grep_and_glob(user):
    for number in range(80):
        user.write(f"services/billing/src/handlers/invoices/file{number}.py", "needle = 1\nneedle += 2\n")
    steps = [
        ("Grep", {"pattern": "needle", "output_mode": "content"}),
        ("Grep", {"pattern": "needle"}),
        ("Glob", {"pattern": "**/*.py"}),
    ]
    tools = ("--tools", "Bash,Grep,Glob")
    baseline = run_agent(user, steps, arguments=tools)
    run_install(user, "--via", "post-tool-use")
    for result, unfiltered in zip(run_agent(user, steps, arguments=tools), baseline, strict=True):
        assert len(result.text) < 0.9 * len(unfiltered.text)
        assert all(f"file{number}.py" in result.text for number in range(80))
        assert set(user.recall(result.text).decode().splitlines()) >= set(re.findall("services.*", unfiltered.text))


def test_claude_with_both_routes_filters_once(user):
    run_install(user)
    run_install(user, "--project", "--via", "post-tool-use")
    tool = add_tool(user, "mixed", make_varied_lines(100) + NOISE)
    [result] = run_agent(user, [tool])
    assert user.recall(result.text) == (user.project / "mixed.out").read_bytes()
