import json

import pytest

from tests.support.conversation import add_noisy_build
from tests.support.pi import run_agent

pytestmark = pytest.mark.real_client

REDACTOR_EXTENSION = """export default (pi) => pi.on("tool_result", ({ input, content: [{ text }] }) =>
  input.command === "./print-secret"
    ? { content: [{ type: "text", text: text.replaceAll("hunter2", "***") }] }
    : undefined)"""


def test_pi_does_not_filter_script_calls_timed_out_calls_or_results_edited_by_another_extension(user):
    user.run("cgsh", "install", "pi", check=True)
    user.write(user.home / ".pi/agent/extensions/a-redactor.js", REDACTOR_EXTENSION)
    build, output = add_noisy_build(user)
    secret_command, _ = add_noisy_build(user, "print-secret", line_count=3000, last_line="password hunter2")
    script = f"text((await tools.bash({json.dumps({'command': build})})).output)"
    steps = [("codemode", {"code": script}), ("bash", {"command": f"{build}; sleep 60", "timeout": 2}), secret_command]
    scripted, timed_out, redacted = run_agent(user, steps, ["--tools", "bash,codemode"])

    assert output in scripted
    assert timed_out.startswith(output) and "timed out" in timed_out
    assert "password ***" in redacted and "hunter2" not in redacted
    assert not list(user.home.glob(".local/state/cgsh/*/[0-9a-f]*[0-9a-f]"))
