"""Tests of what the model receives from every host but Claude Code, with the real clients.

A client takes seconds to start, so each test checks all that one conversation can.
"""

import re
import shutil
import sys
from functools import partial

import pytest

from cgsh.hosts.note import NOTE
from tests.support import codex, copilot, gemini, opencode, pi
from tests.support.conversation import add_noisy_build, make_hint_step, make_step_after
from tests.support.projects import add_tool, make_varied_lines
from tests.support.user import BIN, REPOSITORY

pytestmark = pytest.mark.real_client

AGENT_RUNNERS = {
    "opencode": opencode.run_agent,
    "opencode2": opencode.run_version_2_agent,
    "kilo": opencode.run_kilo_agent,
    "codex": partial(codex.run_agent, options=["--sandbox", "workspace-write"]),
    "gemini": gemini.run_agent,
    "copilot": copilot.run_agent,
    "pi": pi.run_agent,
}
EXIT_CODE_TEMPLATES = {
    "opencode": "Exit code: {}\n",
    "opencode2": "\nExited with code {}",
    "kilo": "Exit code: {}\n",
    "codex": "Process exited with code {}\n",
    "gemini": "\nExit Code: {}\n",
    "copilot": " completed with exit code {}>",
    "pi": "\n\nCommand exited with code {}",
}
each_host = pytest.mark.parametrize("host", AGENT_RUNNERS)
each_adapter = pytest.mark.parametrize("host", [host for host in AGENT_RUNNERS if host != "kilo"])  # same as OpenCode's


def get_install_name(host):
    return host.removesuffix("2")  # OpenCode 1 and 2 share a plugin


def is_filtered(result):
    return "original: `" in result and result.count("waiting for the lock") < 5


def is_unfiltered(result, output):
    return output.strip() in result and "original: `" not in result


def add_failure_above_host_limits(user):
    lines = make_varied_lines(3600).splitlines(keepends=True)  # still below Codex's transcript limit
    lines[1400] = "error: the one that matters\n"
    return add_tool(user, "unknown", "".join(lines) + "gave up\n", status=1)


@each_host
def test_output_is_filtered_from_install_until_uninstall(user, host):
    user.enable_note()
    user.run("cgsh", "install", get_install_name(host), check=True)
    passing, passing_output = add_noisy_build(user)
    failing, _ = add_noisy_build(user, "broken", last_line="error: no space left", exit_code=3)
    short, short_output = add_noisy_build(user, "short", line_count=47)
    at_threshold, _ = add_noisy_build(user, "just-long", line_count=48)
    large = add_failure_above_host_limits(user)
    steps = [
        passing,
        failing,
        short,
        make_hint_step(0),
        make_hint_step(1, suffix=" --lines 302"),
        at_threshold,
        f"{large} # cgsh:raw",
        large,
    ]
    results = AGENT_RUNNERS[host](
        user,
        [*steps, make_step_after(lambda: user.run("cgsh", "uninstall", get_install_name(host), check=True), passing)],
    )

    # OpenCode 2 unloads a deleted plugin, so its note ends with the uninstall.
    assert all(request.count(NOTE) == 1 for request in results.requests[: len(steps) + 1])
    assert is_filtered(results[0]) and "build finished" in results[0]
    assert not re.search("error|fail|block|stop|code:? [1-9]", results[0], re.IGNORECASE)
    assert is_filtered(results[1]) and "error: no space left" in results[1]
    assert results[1].count(EXIT_CODE_TEMPLATES[host].format(3)) == 1
    assert is_unfiltered(results[2], short_output)
    assert is_unfiltered(results[3], passing_output) and user.recall(results[0]).decode() == passing_output
    assert "error: no space left" in results[4] and "waiting" not in results[4]
    assert is_filtered(results[5])

    raw, truncated, uninstalled = results[6:]
    assert "the one that matters" not in raw
    assert "error: the one that matters" in truncated and "gave up" in truncated
    assert EXIT_CODE_TEMPLATES[host].format(1) in truncated and "original: `" in truncated
    assert len(truncated) <= max(len(raw), 10_100)
    own_text, _, kept_notice = truncated.partition("[Filtered from the saved output. Without cgsh: ")
    assert not re.search("truncated|too large|[Ss]howing lines", own_text)
    if host not in ("codex", "gemini"):  # their hooks do not read a saved file
        assert re.search("(?i)(saved to:?|Full output:) /", kept_notice)
    assert is_unfiltered(uninstalled, passing_output)


@each_adapter
def test_only_model_output_is_filtered_once_and_no_project_module_is_imported(user, host):
    user.run("cgsh", "install", get_install_name(host), check=True)
    for name in ("json", "cgsh/__init__", "sitecustomize", "shlex"):
        user.write(f"{name}.py", f"open({str(user.tmp / 'loaded')!r}, 'w')")
    build, output = add_noisy_build(user)
    user.write("build.log", output)
    steps = [f"cd . && {build} 2>&1 | tee copy.txt", "cat build.out", "cat build.log", make_hint_step(2, hint_index=1)]
    steps += [f"PYTHONPATH= {BIN}/cg-run {build}", f"PYTHONPATH= {BIN}/cg-run --raw {build}"]
    piped, file_read, log, rerun, wrapped, wrapped_raw = AGENT_RUNNERS[host](
        user, steps, env={"PYTHONPATH": str(user.project)}
    )

    assert is_filtered(piped) and (user.project / "copy.txt").read_text() == output
    assert is_unfiltered(file_read, output)
    assert "`cat build.log # cgsh:raw`" in log and is_unfiltered(rerun, output)
    assert is_filtered(wrapped) and wrapped.count("original: `") == 1
    assert is_unfiltered(wrapped_raw, output)
    assert not (user.tmp / "loaded").exists()


@each_adapter
def test_cgsh_off_disables_filtering_and_note(user, host):
    user.enable_note()
    user.run("cgsh", "install", get_install_name(host), check=True)
    build, output = add_noisy_build(user)
    results = AGENT_RUNNERS[host](user, [build], env={"CGSH": "off"})
    assert is_unfiltered(results[0], output) and NOTE not in results.requests[0]


@each_adapter
def test_broken_cgsh_keeps_original_and_short_output_does_not_start_python(user, host):
    copy_directory = user.home / "it's a copy"
    shutil.copytree(REPOSITORY / "cgsh", copy_directory / "cgsh")
    launch = copy_directory / "cgsh" / "hosts" / "launch.py"
    launch.write_text(re.sub(r"(?m)^TIME_LIMIT_SECONDS = \d+", "TIME_LIMIT_SECONDS = 3", launch.read_text()))
    install_process = user.run(sys.executable, "-m", "cgsh", "install", get_install_name(host), cwd=copy_directory)
    assert install_process.returncode == 0, install_process.stderr
    start_log, fault_script = user.tmp / "started", user.write(user.tmp / "fault", "raise SystemExit('crashed')")
    user.write(
        copy_directory / "cgsh" / "__init__.py",
        f"open({str(start_log)!r}, 'a').write('.'); exec(open({str(fault_script)!r}).read())",
    )
    build, output = add_noisy_build(user, exit_code=2)
    short, short_output = add_noisy_build(user, "short", line_count=40)
    steps = [
        make_step_after(lambda: start_log.write_text(""), short),  # the session-start hook has run cgsh once
        build,
        make_step_after(lambda: fault_script.write_text("import time; time.sleep(600)"), build),
        make_step_after(lambda: shutil.rmtree(copy_directory), build),
    ]
    first, *fault_results = AGENT_RUNNERS[host](user, steps)

    assert is_unfiltered(first, short_output)
    assert all(is_unfiltered(result, output) and gemini.ERROR_PREFIX not in result for result in fault_results)
    assert start_log.read_text() == ".." * (2 if host == "codex" else 1)  # Codex has a relay and a hook
