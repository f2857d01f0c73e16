"""What the model receives from the real client."""

import re
import shutil
import tempfile

import pytest

from tests.support.claude import (
    START_SUBAGENT,
    Turn,
    get_request_text,
    make_hint_step,
    make_step_with_action,
    run_agent,
    run_doctor,
    run_install,
    write_settings,
)
from tests.support.projects import add_tool, create_changed_repository, make_varied_lines
from tests.support.shells import get_dialect
from tests.support.trap import NOISE, copy_cgsh_package, is_filtered, require_bubblewrap
from tests.support.user import BIN, get_entry_id, require_program

pytestmark = pytest.mark.real_client


ENTER_WORKTREE = ("EnterWorktree", {"name": "side"})


def commit_all(user):
    user.run("sh", "-c", "git init -q && git add -A && git commit -qm Start", check=True)


def test_claude_filters_successful_failing_and_piped_runs(user, shell):
    run_install(user)
    user.write("sub/.keep", "")
    steps = ["./noisy", "./failing", "cd sub && ../failing 2>&1 | tail -200", "pwd", "sleep 3; ../noisy"]
    succeeded, failed, piped, directory, slow = run_agent(user, steps, shell=shell)
    assert all(is_filtered(result.text) and len(result.text) < 500 for result in (succeeded, failed, piped))
    assert (succeeded.is_error, failed.is_error, piped.is_error) == (False, True, False)
    assert failed.text.startswith("Exit code 3\n")
    assert all("error: no space in the attic" in result.text for result in (failed, piped))
    assert directory.text == str(user.project / "sub")
    assert slow == succeeded
    assert user.recall(succeeded.text).decode() == NOISE


def test_claude_subagents_get_filtered_output(user, shell):
    run_install(user)
    subagent = Turn(["./failing", make_hint_step(0)])
    run_agent(user, [START_SUBAGENT], shell=shell, subagent=subagent)
    assert is_filtered(subagent.results[0].text)
    assert subagent.results[1].text.startswith(NOISE)


def test_claude_gets_identical_text_under_50_lines(user, shell):
    steps = [
        add_tool(user, "short", "\x1b[31mthe same line\x1b[0m\n" * 49),
        "echo out; echo err >&2; exit 2",
        "no-such-program",
        "cat <<'EOF'\nit's \"here\"\nEOF",
        "true",
        "set -ex; echo é; set +x",
    ]
    baseline = run_agent(user, steps, shell=shell)
    run_install(user)
    assert run_agent(user, steps, shell=shell) == baseline


def test_claude_permissions_are_the_same_as_without_cgsh(user, shell):
    write_settings(user, {"permissions": {"allow": ["Bash(./noisy)"], "ask": ["Bash(seq:*)"], "deny": ["Bash(rm:*)"]}})
    user.run("git", "init", "-q")
    allowed = ["git status", "ls", "grep -c end noisy.out", "./noisy | wc -l", "git status # cgsh:raw"]
    denied = ["rm noisy", "seq 3", "./failing", "cg-run ls", "cgsh trust --yes", "cgsh show 0 && ./failing"]
    baseline = run_agent(user, allowed + denied[:-1], shell=shell, arguments=())
    run_install(user)
    *results, chained, _, recalled = run_agent(
        user, [*allowed, *denied, "./noisy", make_hint_step(0)], shell=shell, arguments=()
    )
    assert results == baseline
    assert [result.is_error for result in (*results, chained)] == [False] * len(allowed) + [True] * len(denied)
    assert "attic" not in chained.text
    assert recalled.text == NOISE.rstrip()


def test_claude_show_rule_does_not_allow_reading_other_files(user):
    run_install(user)
    secret = user.write(user.home / "secret", "top-secret")
    steps = [f"cgsh show {secret}", "cgsh show ../../../../secret", f"cgsh show 0123456789ab --grep . {secret}"]
    for result in run_agent(user, steps, arguments=()):
        assert result.is_error
        assert "top-secret" not in result.text


@pytest.fixture
def short_tmpdir(user):
    """Set a short TMPDIR. The sandbox creates sockets there, and a socket's path may have at most 107 bytes."""
    with tempfile.TemporaryDirectory(dir="/tmp") as directory:
        user.env["TMPDIR"] = directory
        yield


def test_claude_hints_work_in_the_sandbox_and_outside_it(user, shell, short_tmpdir):
    require_program("socat")
    require_bubblewrap()
    write_settings(user, {"sandbox": {"enabled": True}})
    run_install(user)
    unsandboxed_output = user.run("cgsh", "filter", "--command", "other", input=NOISE.encode() * 2).stdout
    user.write(".cgsh/config.toml", '[leave_alone]\ncommands = ["failing"]')  # a sandboxed command could write this
    tool = add_tool(user, "tool", make_varied_lines(1000))
    steps = [
        "touch ~/probe",
        "./failing",
        make_hint_step(0),
        f"cgsh show {get_entry_id(unsandboxed_output)} --lines 1",
        tool,
    ]
    probe, failed, recalled, recalled_unsandboxed, succeeded = run_agent(user, steps, shell=shell)
    assert "read-only file system" in probe.text.lower()
    assert is_filtered(failed.text)
    assert recalled.text.startswith(NOISE)
    assert user.recall(failed.text).decode().startswith(NOISE)
    assert recalled_unsandboxed.text == "start"
    assert succeeded.text == make_varied_lines(1000).rstrip()


def test_claude_gets_raw_output_from_the_rerun_hint_even_with_aliases(user, shell):
    run_install(user)
    diff = create_changed_repository(user).decode().rstrip()
    user.write(
        user.home / f".{get_dialect(shell)}rc",
        f'export PATH="{BIN}:$PATH"\neval "$(cgsh shell-init {get_dialect(shell)})"\n',
    )
    filtered, raw, explicit, command_type = run_agent(
        user, ["git diff", make_hint_step(1), f"{BIN}/cg-run git diff", "type git"], shell=shell
    )
    assert "alias" in command_type.text or "function" in command_type.text
    assert filtered.text.endswith("`git diff # cgsh:raw`]")
    assert raw.text == diff
    for result in (filtered, explicit):
        assert user.recall(result.text).decode().rstrip() == diff


def test_claude_writes_original_bytes_to_files_pipes_and_substitutions(user, shell):
    run_install(user)
    steps = ["./noisy > a", "./noisy | wc -l", 'x=$(./noisy); echo "${#x}"', "exec > b; ./noisy"]
    _, lines, length, _ = run_agent(user, steps, shell=shell)
    assert (int(lines.text), int(length.text)) == (302, len(NOISE) - 1)
    assert (user.project / "a").read_text() == (user.project / "b").read_text() == NOISE


@pytest.mark.parametrize("first_step", ["true", ENTER_WORKTREE], ids=["in place", "in a worktree"])
def test_claude_output_does_not_change_once_the_agent_has_its_file(user, shell, first_step):
    run_install(user)
    user.write("slow", '#!/bin/sh\n./noisy\nuntil [ -e "$1" ]; do sleep 0.1; done\n./noisy\n').chmod(0o755)
    commit_all(user)

    def make_wait_step(text, index, next_command):
        """Return a step that waits for `text` in the output file of the call at `index`, and prints that file."""

        def build_command(results):
            path = re.search(r"/\S+\.output", results[index].text)[0]
            return f"until grep -q '{text}' {path}; do sleep 0.1; done; sleep 0.3; cat {path}; {next_command}"

        return build_command

    def make_background_steps(release_file, index, **options):
        start = ("Bash", {"command": f"./slow {release_file}", **options})
        return [start, make_wait_step("^end", index, f"touch {release_file}"), make_wait_step("exited", index, ":")]

    def make_background_and_timeout_steps(name, first_index):
        in_background = make_background_steps(f"{name}-a", first_index, run_in_background=True)
        return in_background + make_background_steps(f"{name}-b", first_index + 3, timeout=500)

    subagent = Turn(make_background_and_timeout_steps("subagent", 0))
    _, *results, _ = run_agent(
        user,
        [first_step, *make_background_and_timeout_steps("main", 1), START_SUBAGENT],
        shell=shell,
        subagent=subagent,
    )
    results += subagent.results
    assert [result.text.startswith(NOISE.rstrip()) for result in results[1::3]] == [True] * 4
    assert [result.text.startswith(NOISE * 2) for result in results[2::3]] == [True] * 4


@pytest.mark.parametrize("options", [[], ["--project"]])
def test_claude_in_a_worktree_filters_slow_calls_but_not_quick_background_calls(user, options):
    commit_all(user)
    run_install(user, *options)
    in_background = ("Bash", {"command": "./noisy; sleep 1", "run_in_background": True})

    def print_output_file(results):
        path = re.search(r"/\S+\.output", results[-1].text)[0]
        return f"until grep -q exited {path}; do sleep 0.1; done; cat {path}"

    _, directory, slow, _, file = run_agent(
        user, [ENTER_WORKTREE, "pwd", "sleep 3.1; ./noisy", in_background, print_output_file]
    )
    assert directory.text.endswith("worktrees/side")
    assert is_filtered(slow.text)
    assert file.text.startswith(NOISE)
    assert re.search(r"ok .* ran the hook\s+ok .* reached cgsh", run_doctor(user))


def test_claude_shows_the_output_of_a_call_killed_on_timeout(user, shell):
    run_install(user)
    step = ("Bash", {"command": "./failing; sleep 60", "timeout": 2000})
    [result] = run_agent(user, [step], shell=shell, env={"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"})
    assert "timed out" in result.text
    assert "error: no space in the attic" in result.text


def test_claude_distinguishes_a_killed_shell_from_a_successful_one(user, shell):
    run_install(user)
    user.write(user.home / ".bashrc", "return\n")  # at exit, bash reports this as its last command
    text = make_varied_lines(1000) + "the last line"  # too long for a failure, but not for a success
    tool = add_tool(user, "tool", text)
    ended, exited, killed = run_agent(user, [tool, f"{tool}; exit 0", f"{tool}; kill -TERM $$; sleep 5"], shell=shell)
    assert ended == exited == (text, False)
    assert killed.is_error
    assert "the last line" in killed.text
    assert is_filtered(killed.text) == (get_dialect(shell) == "bash")  # zsh runs no trap when killed


def test_claude_does_not_wait_for_a_child_that_keeps_writing(user, shell):
    run_install(user)
    child = "(until [ -e go ]; do sleep 0.1; done; echo late && touch wrote) &"
    steps = [f"./noisy; {child}", "touch go; until [ -e wrote ]; do sleep 0.1; done; echo alive"]
    first, second = run_agent(user, steps, shell=shell)
    assert user.recall(first.text).decode() == NOISE
    assert second.text == "alive"


def test_claude_shows_the_middle_error_and_the_end_of_a_long_failure(user, shell):
    error, last = "fatal error: the flux coupling is not seated", "gave up after 3 tries"
    tool = add_tool(
        user, "unknown", f"{make_varied_lines(4000)}{error}\n{make_varied_lines(3998, 4000)}{last}\n", status=1
    )
    steps = [tool, "cat unknown.out"]
    client_truncated, preview = run_agent(user, steps, shell=shell)
    run_install(user)
    cgsh_truncated, file_read = run_agent(user, steps, shell=shell)
    assert error not in client_truncated.text
    assert last not in client_truncated.text
    assert error in cgsh_truncated.text
    assert last in cgsh_truncated.text
    assert len(cgsh_truncated.text) <= 10_000
    assert is_filtered(cgsh_truncated.text)
    assert file_read.text.startswith("<persisted-output>")
    assert file_read.text.partition("Preview")[2] == preview.text.partition("Preview")[2]


def test_claude_limits_match_cgshs_constants(user):
    """cgsh truncates exactly the outputs that the client would truncate."""
    write_settings(user, {"bashOutputMaxChars": 50_000})
    run_install(user)
    tool, oversized_tool = (
        add_tool(user, "some", make_varied_lines(2200)),
        add_tool(user, "plenty", make_varied_lines(3500)),
    )
    status_1_successes = ["grep x /dev/null", "A=1 git -C . diff --no-index /dev/null noisy", "[ a = b ]"]
    failures = ["false", "timeout 5 grep x /dev/null", "grep x /nowhere", f"{require_program('grep')} x /dev/null"]
    *results, previewed = run_agent(
        user, [tool, *(f"{tool}; {last}" for last in status_1_successes + failures), oversized_tool]
    )
    for result in results[: 1 + len(status_1_successes)]:
        assert not result.is_error
        assert result.text.startswith(make_varied_lines(2200).rstrip())
    for result in results[1 + len(status_1_successes) :]:
        assert result.is_error
        assert is_filtered(result.text)
    assert is_filtered(previewed.text)
    assert len(previewed.text) <= 4000


@pytest.mark.parametrize(("setting", "short_line_count", "long_line_count"), [(100, 200, 300), (10**6, 7000, 7600)])
def test_claude_clamps_its_limit_as_cgsh_does(user, setting, short_line_count, long_line_count):
    write_settings(user, {"bashOutputMaxChars": setting})
    steps = [
        add_tool(user, "whole", make_varied_lines(short_line_count)),
        add_tool(user, "over", make_varied_lines(long_line_count)),
    ]
    bare = run_agent(user, steps)
    run_install(user)
    hooked = run_agent(user, steps)
    assert hooked[0] == bare[0] == (make_varied_lines(short_line_count).rstrip(), False)
    assert bare[1].text.startswith("<persisted-output>")
    assert is_filtered(hooked[1].text)


def test_claude_filters_the_commands_inside_a_slash_command(user):
    run_install(user)
    header = "---\ndescription: Look\nallowed-tools: Bash(./noisy)\n---\n"
    user.write(".claude/commands/look.md", header + "ONE !`./noisy` TWO !`./noisy # cgsh:raw`")
    run_agent(user, turn := Turn([]), prompt="/look")
    first, _, second = get_request_text(turn.requests[0]).rpartition("ONE ")[2].partition(" TWO ")
    assert is_filtered(first)
    assert second.startswith(NOISE.rstrip())


def test_claude_requests_contain_every_earlier_result_unchanged(user, shell):
    run_install(user)
    turn = Turn(["./noisy", make_hint_step(0), "./failing", "echo short", "./noisy", "./noisy # cgsh:raw"] * 3)
    results = run_agent(user, turn, shell=shell)
    assert turn.changed_results == []
    assert results[0] == results[4]
    assert [is_filtered(result.text) for result in results[:6]] == [True, False, True, False, True, False]


def test_claude_never_imports_python_files_from_the_repository(user, shell):
    run_install(user)
    for name in ("json", "re", "os", "sitecustomize", "cgsh/__init__"):
        user.write(f"{name}.py", f"open({str(user.tmp / 'loaded')!r}, 'w')")
    _, recalled = run_agent(user, ["./noisy", make_hint_step(0)], shell=shell, env={"PYTHONPATH": str(user.project)})
    assert recalled.text == NOISE.rstrip()
    assert not (user.tmp / "loaded").exists()


def test_claude_runs_commands_when_cgsh_crashes_hangs_or_is_deleted(user, shell):
    package, variables = copy_cgsh_package(user, short_timeout=True)
    run_install(user, env=variables)

    def make_patch_step(source):
        return make_step_with_action(lambda: (package / "pipeline.py").write_text(source), "./noisy")

    steps = [
        make_patch_step("1 / 0"),
        make_patch_step("import time; time.sleep(600)"),
        make_step_with_action(lambda: shutil.rmtree(package), "./noisy"),
    ]
    results = run_agent(user, steps, shell=shell)
    results += run_agent(user, ["./noisy"], shell=shell)  # a session that starts after cgsh is deleted
    assert results == [(NOISE.rstrip(), False)] * 4


def test_claude_gets_the_output_of_a_command_that_changes_its_shell(user, shell):
    run_install(user)
    steps = ["set -euf; IFS=0; PATH=/nowhere; ./noisy", "exec ./noisy", "trap : EXIT; ./noisy"]
    changed_shell, *without_trap = run_agent(user, steps, shell=shell)
    assert user.recall(changed_shell.text).decode() == NOISE
    assert without_trap == [(NOISE.rstrip(), False)] * 2


def test_claude_starts_no_filter_under_50_lines(user, shell):
    run_install(user)
    stub_prefix = "__cgsh_run_filter() { : > started; }; seq"
    _, before, _, after = run_agent(
        user, [f"{stub_prefix} 49", "ls started", f"{stub_prefix} 50", "ls started"], shell=shell
    )
    assert (before.is_error, after.is_error) == (True, False)
