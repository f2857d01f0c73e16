import pytest

from tests.support.conversation import add_noisy_build, make_hint_step
from tests.support.opencode import run_agent
from tests.support.user import BIN

pytestmark = pytest.mark.real_client

DENIAL_TEXT = "The user has specified a rule which prevents you"


@pytest.fixture(autouse=True)
def _install_hook(user):
    user.run("cgsh", "install", "opencode", check=True)


def test_opencode_allows_hints_and_no_other_new_command(user):
    build, output = add_noisy_build(user)
    steps = [build, make_hint_step(0), make_hint_step(0, suffix=" > stolen"), make_hint_step(0, suffix="; touch made")]
    steps += [make_hint_step(0, suffix=" $(touch made)"), f"{BIN}/cgsh list", "ls"]
    rules = {"*": "deny", build: "allow"}
    filtered, recalled, *refused = run_agent(user, steps, {"permission": {"bash": rules}})

    assert "original: `" in filtered and recalled == output
    assert all(result.startswith(DENIAL_TEXT) for result in refused)


def test_opencode_honours_user_rule_for_cgsh(user):
    build, _ = add_noisy_build(user)
    rules = {"*": "deny", build: "allow", "*cgsh *": "deny"}
    assert run_agent(user, [build, make_hint_step(0)], {"permission": {"bash": rules}})[1].startswith(DENIAL_TEXT)


def test_opencode_hints_use_bare_name_if_cgsh_is_on_path(user):
    build, output = add_noisy_build(user)
    config = {"permission": {"*": "ask", "bash": {build: "allow"}}}
    filtered, recalled = run_agent(user, [build, make_hint_step(0)], config, env={"PATH": user.env["PATH"]})
    assert "`cgsh show " in filtered and recalled == output


def test_opencode_timed_out_call_is_not_filtered(user):
    build, output = add_noisy_build(user)
    (result,) = run_agent(user, [("bash", {"command": f"{build}; sleep 60", "timeout": 3000})])
    assert result.startswith(output) and "exceeding timeout" in result


def test_opencode_filters_subagent_output_saved_to_file(user):
    build, output = add_noisy_build(user, line_count=3000)
    task = ("task", {"description": "build", "prompt": "go", "subagent_type": "general"})
    _, result, _ = run_agent(user, [task, build, None])
    assert result.startswith("starting\n") and len(result) < 1000
    assert user.recall(result).decode() == output
