"""The hook that cgsh 0.1.0 installed no longer runs, but `doctor`, `install` and `uninstall` still recognise it."""

import json
import re
import sys
import sysconfig
from pathlib import Path

import pytest

from cgsh.hosts import json_settings
from cgsh.hosts.note import NOTE
from tests.support.claude import run_doctor, run_install, run_uninstall
from tests.support.user import REPOSITORY


@pytest.fixture
def old_settings_path(user):
    """The user's settings file as 0.1.0 wrote it, with real paths for the @NAME@ placeholders."""
    packages = f'{REPOSITORY}", "{sysconfig.get_path("purelib")}'
    text = (Path(__file__).with_name("installed_by_0.1.0") / "settings.json.txt").read_text()
    text = text.replace("@PYTHON@", sys.executable).replace("@PACKAGES@", json.dumps(packages)[1:-1])
    return user.write(user.home / ".claude/settings.json", text)


def test_old_hook_fails_doctor_until_install_replaces_it(user, old_settings_path):
    report = run_doctor(user)
    assert re.search(r"FAIL .*\s+fix: run `cgsh install claude`", report)
    assert "has the hook (trap) and allows" not in report
    run_install(user)
    settings_text = old_settings_path.read_text()
    assert settings_text.count("import main") == settings_text.count("session_start import main") == 1
    report = run_doctor(user)
    assert "FAIL" not in report
    assert "has the hook (trap) and allows" in report


def test_uninstall_removes_the_old_hook(user, old_settings_path):
    run_uninstall(user)
    assert "cgsh" not in old_settings_path.read_text()


def test_old_hook_does_not_suppress_the_note_of_another_install(user, old_settings_path):
    user.enable_note()
    run_install(user, "--project")
    settings = json_settings.load_settings(user.project / ".claude/settings.local.json")
    [hook] = json_settings.get_hook_commands(settings, "SessionStart")
    payload = json.dumps({"hook_event_name": "SessionStart"}).encode()
    reply = user.run("sh", "-c", hook, input=payload, env={"CLAUDE_ENV_FILE": str(user.tmp / "env.sh")}).stdout
    assert json.loads(reply)["hookSpecificOutput"]["additionalContext"] == NOTE
