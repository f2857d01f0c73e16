import json
import re

import pytest

from tests.support.clients import install_python_client
from tests.support.conversation import add_noisy_build
from tests.support.filtering import run_cgsh_filter
from tests.support.projects import add_tool, make_varied_lines
from tests.support.user import REPOSITORY, get_entry_id


@pytest.mark.real_client
def test_mini_swe_agent_example_filters_command_output_but_not_the_submission(user):
    user.write(
        "filtered_shell.py", re.search(r"(?s)```python\n(.*?)```", (REPOSITORY / "docs/harnesses.md").read_text())[1]
    )
    build_command, output = add_noisy_build(user, exit_code=3)
    large_command = add_tool(
        user, "large", f"{make_varied_lines(900)}error: the one that matters\n{make_varied_lines(900, 900)}", 1
    )
    recall_command = (
        f"cgsh show {get_entry_id(run_cgsh_filter(user, output.encode(), build_command, '--exit-code', '3'))}"
    )
    user.run("cgsh", "purge", "--yes", check=True)  # the agent's own call must store the original
    commands = [
        build_command,
        recall_command,
        large_command,
        "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT; ./build; true",
    ]
    replies = [
        {"role": "assistant", "content": "", "extra": {"actions": [{"command": command}]}} for command in commands
    ]
    user.write("model.yaml", json.dumps({"model": {"model_name": "scripted", "outputs": replies}}))

    options = ["--environment-class", "filtered_shell.FilteredShell", "--model-class", "deterministic"]
    options += ["-c", "mini.yaml", "-c", "model.yaml", "--task", "go", "--yolo", "--exit-immediately", "-o", "run.json"]
    variables = {"PYTHONPATH": f".:{install_python_client('mini-swe-agent')}", "MSWEA_CONFIGURED": "true"}
    process = user.run("python", "-m", "minisweagent.run.mini", *options, env=variables)
    assert process.returncode == 0, process.stderr.decode()[-3000:]

    trajectory = json.loads((user.project / "run.json").read_text())
    shortened, recalled, truncated = (json.loads(message["content"]) for message in trajectory["messages"][3:8:2])
    assert (
        shortened["returncode"] == 3 and f"`{recall_command}`" in shortened["output"] and len(shortened["output"]) < 500
    )
    assert recalled["output"] == output
    assert "error: the one that matters" in truncated["output"]
    assert trajectory["info"]["submission"] == output
