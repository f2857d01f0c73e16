import pytest

from tests.support.conversation import make_hint_step
from tests.support.opencode import run_agent
from tests.support.projects import NOISE

pytestmark = pytest.mark.real_client


def test_kilo_keeps_default_rules_and_allows_hints_and_no_other_new_command(user):
    user.run("cgsh", "install", "kilo", check=True)
    user.write(user.home / ".config/kilo/.bash-permission-migrated", "")  # else Kilo migrates to allow-all
    user.write("crawl.log", NOISE)
    steps = [
        "cat crawl.log",
        make_hint_step(0),
        make_hint_step(0, suffix=" > stolen"),
    ]  # a headless run exits at the first prompt
    filtered, recalled, prompted_result = run_agent(user, steps, host="kilo", allow_early_exit=True)

    assert "original: `" in filtered and recalled == NOISE.decode()
    assert prompted_result is None and not (user.project / "stolen").exists()
    assert "cgsh" not in (user.home / ".config/kilo/kilo.json").read_text()
