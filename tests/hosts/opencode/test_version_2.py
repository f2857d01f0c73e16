import pytest

from tests.support.conversation import add_noisy_build, make_hint_step
from tests.support.opencode import run_version_2_agent
from tests.support.user import BIN

pytestmark = pytest.mark.real_client

REJECTION_TEXT = "permission.rejected"


@pytest.fixture(autouse=True)
def _install_hook(user):
    user.run("cgsh", "install", "opencode", check=True)


@pytest.mark.parametrize("default_action", ["deny", "ask"])
def test_opencode2_allows_hints_and_no_other_new_command(user, default_action):
    build, output = add_noisy_build(user)
    steps = [build, make_hint_step(0), make_hint_step(0, suffix=" > stolen"), make_hint_step(0, suffix="; touch made")]
    steps += [make_hint_step(0, suffix=" $(touch made)"), f"{BIN}/cgsh list", "ls"]
    rules = {"*": default_action, build: "allow"}
    filtered, recalled, *refused = run_version_2_agent(user, steps, {"permission": {"bash": rules}})

    assert "original: `" in filtered and recalled == output
    assert all(REJECTION_TEXT in result for result in refused)


def test_opencode2_honours_user_rule_for_cgsh(user):
    build, _ = add_noisy_build(user)
    config = {"permission": {"bash": {"*": "deny", build: "allow", "*cgsh *": "deny"}}}
    assert REJECTION_TEXT in run_version_2_agent(user, [build, make_hint_step(0)], config)[1]


def test_opencode2_keeps_timed_out_calls_and_its_own_advice(user):
    build, output = add_noisy_build(user)
    steps = [("shell", {"command": f"{build}; sleep 60", "timeout": 3000}), ("bash", {"command": build})]
    timed_out, misnamed = run_version_2_agent(user, steps)
    assert timed_out.startswith(output) and "exceeded timeout" in timed_out
    assert "original: `" in misnamed and 'Call "shell" directly' in misnamed
