"""In the real clients, an `--item` hint runs without approval, and no comparison skips a short run."""

import re

import pytest

from tests.recall.test_reruns import ERRORS, format_mypy_errors
from tests.support import claude, codex, copilot, gemini, opencode
from tests.support.conversation import make_step_after
from tests.support.filtering import run_cgsh_filter
from tests.support.projects import make_varied_lines
from tests.support.user import BIN

pytestmark = pytest.mark.real_client


def create_item_hint(user, program):
    """Return the `--item` hint of a truncated diff whose paths have each character that a hint may quote."""
    paths = [f"src/@ui/[id] (a=b,c+d) 100% > $x; #{index}.py" for index in range(30)]
    diff = "".join(f"--- a/{path}\n+++ b/{path}\n@@ -0,0 +1,2 @@\n+recalled\n+{make_varied_lines(1)}" for path in paths)
    footer = run_cgsh_filter(user, diff.encode(), "git diff", "--budget", "1500").decode().splitlines()[-1]
    return f"{program} " + re.search(r"`cgsh (show \w+ --item '[^`]*)`", footer)[1]


def test_claude_runs_item_hint_without_approval(user):
    claude.run_install(user)
    (result,) = claude.run_agent(user, [create_item_hint(user, "cgsh")], arguments=())
    assert "+recalled" in result.text


@pytest.mark.parametrize("host", ["copilot", "gemini", "opencode"])
def test_other_hosts_run_item_hint_without_approval(user, host):
    user.run("cgsh", "install", host, check=True)
    steps = [create_item_hint(user, BIN / "cgsh")]
    if host == "opencode":
        (result,) = opencode.run_agent(user, steps, {"permission": {"bash": "ask"}})
    else:
        (result,) = {"copilot": copilot, "gemini": gemini}[host].run_agent(user, steps, options=())
    assert "+recalled" in result


@pytest.mark.parametrize("host", ["codex", "gemini", "opencode"])
def test_rerun_is_compared_unless_a_short_run_came_between(user, host):
    user.run("cgsh", "install", host, check=True)
    user.write("bin/mypy", "#!/bin/sh\ncat errors.txt\n! grep -q error: errors.txt\n").chmod(0o755)
    outputs = [format_mypy_errors(ERRORS), format_mypy_errors(ERRORS[1:]), "Success\n", format_mypy_errors(ERRORS)]
    step = codex.make_script_step("bin/mypy .") if host == "codex" else "bin/mypy ."
    steps = [make_step_after(lambda output=output: user.write("errors.txt", output), step) for output in outputs]
    if host == "codex":
        results = codex.run_agent(user, steps, codex.WRITABLE_SANDBOX)
    else:
        results = {"gemini": gemini, "opencode": opencode}[host].run_agent(user, steps)
    assert ["since the previous run" in str(result) for result in results] == [False, True, False, False]
    assert "0 new, 1 gone, 59 unchanged" in str(results[1])
