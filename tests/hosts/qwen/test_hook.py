import json

import pytest

from tests.support.conversation import add_noisy_build, make_hint_step, make_step_after
from tests.support.projects import add_tool, make_varied_lines
from tests.support.qwen import run_agent
from tests.support.user import BIN

pytestmark = pytest.mark.real_client


def install_hook(user, settings=None):
    user.write(user.home / ".qwen/settings.json", json.dumps(settings or {}))
    user.run("cgsh", "install", "qwen", check=True)


def test_qwen_filters_successes_from_install_until_uninstall(user):
    install_hook(user)
    build, output = add_noisy_build(user)
    failing, failing_output = add_noisy_build(user, "broken", exit_code=3)
    short, short_output = add_noisy_build(user, "short", line_count=47)
    lines = make_varied_lines(3600).splitlines(keepends=True)
    lines[1400] = "error: the one that matters\n"
    large = add_tool(user, "large", "".join(lines))
    many_lines = add_tool(user, "many", make_varied_lines(1100) + "waiting\n" * 500)
    uninstalled_step = make_step_after(lambda: user.run("cgsh", "uninstall", "qwen", check=True), build)
    steps = [build, make_hint_step(0), failing, short, f"{large} # cgsh:raw", large, many_lines, uninstalled_step]
    filtered, recalled, failed, unchanged, raw, truncated, long_result, uninstalled = run_agent(user, steps)

    assert "original: `" in filtered and filtered.count("waiting") < 5 and "\nExit Code: 0\n" in filtered
    assert output in recalled and failing_output in failed and short_output in unchanged and output in uninstalled
    assert "the one that matters" not in raw and "error: the one that matters" in truncated
    assert len(truncated) <= len(raw) and "The full output has been saved to: /" in truncated
    assert user.recall(truncated).decode() == "".join(lines)
    assert "original: `" in long_result and make_varied_lines(1100) in long_result


def test_qwen_allows_hints_and_no_other_new_command(user):
    build, output = add_noisy_build(user)
    install_hook(user, {"permissions": {"allow": [f"run_shell_command({build})"]}})
    steps = [build, make_hint_step(0), make_hint_step(0, suffix=" > stolen"), make_hint_step(0, suffix="; touch made")]
    steps += [make_hint_step(0, suffix=" $(touch made)"), f"{BIN}/cgsh list"]
    _, recalled, *refused = run_agent(user, steps, ["--approval-mode", "default"])

    assert output in recalled
    assert not (user.project / "made").exists() and not (user.project / "stolen").exists()
    assert all("Exit Code" not in result for result in refused)


def test_qwen_script_gets_exact_output(user):
    install_hook(user, {"tools": {"mode": "code_mode"}})
    build, _ = add_noisy_build(user)
    call = f"await tools.run_shell_command({json.dumps({'command': build})})"
    (result,) = run_agent(
        user, [("exec", {"source": f"text(`${{({call}).output.split('waiting').length - 1}} lines`)"})]
    )
    assert "300 lines" in result
