"""`cgsh doctor` reports each fault in the Claude Code setup, with a fix that works."""

import json
import re
import shutil

import pytest

from tests.support.claude import run_doctor, run_install, write_settings
from tests.support.trap import copy_cgsh_package
from tests.support.user import require_program


def change_settings(user, **changes):
    write_settings(user, json.loads((user.home / ".claude/settings.json").read_text()) | changes)


def test_doctor_without_a_hook_prints_the_install_command(user):
    assert re.search(r"FAIL  no agent has cgsh's hook\s+fix: run `cgsh install HOST`.*claude", run_doctor(user))


def test_valid_install_passes_and_the_sample_is_not_recorded(user, shell):
    run_install(user)
    report = run_doctor(user, SHELL=require_program(shell))
    assert f"ok    the trap, in {require_program(shell)}, filtered a sample" in report
    assert "no session has started" in report
    assert "FAIL" not in report
    assert not [*user.home.rglob("store"), *user.home.rglob("journal")]


@pytest.mark.parametrize("options", [[], ["--project", "--via", "post-tool-use"]])
def test_hook_of_a_deleted_cgsh_fails_until_the_fix_is_run(user, options):
    package, variables = copy_cgsh_package(user)
    run_install(user, *options, env=variables)
    assert "FAIL" not in run_doctor(user)
    shutil.rmtree(package)
    [fix] = re.findall(r"FAIL +the hook is broken.*No module named .cgsh.*\s+fix: run `(.*)`", run_doctor(user))
    assert fix.split() == ["cgsh", "install", "claude", *options]
    user.run(*fix.split(), check=True)
    assert "FAIL" not in run_doctor(user)


@pytest.mark.parametrize(
    ("changes", "expected_pattern"),
    [
        ({"disableAllHooks": True}, "FAIL  disableAllHooks"),
        ({"permissions": {}}, r"warn .* lacks Bash\(cgsh show"),
        ({"permissions": []}, "FAIL .*\n.*permissions is not an object"),
    ],
)
def test_settings_that_disable_the_hook_are_reported(user, changes, expected_pattern):
    run_install(user)
    change_settings(user, **changes)
    assert re.search(expected_pattern, run_doctor(user))


@pytest.mark.parametrize(
    ("path", "text", "expected_pattern"),
    [
        ("home/.claude/settings.json", "{", "FAIL  Claude Code cannot use"),
        ("home/.config/cgsh/filters/mine.toml", "[", "FAIL .*mine.toml"),
        ("home/.config/cgsh/config.toml", "preset = 3", "FAIL .*config.toml"),
        ("project/.cgsh/filters/theirs.toml", "", "warn .*theirs.toml is ignored"),
        ("home/.local/state/cgsh/crash.log", "", "warn  cgsh crashed"),
    ],
)
def test_invalid_file_is_reported(user, path, text, expected_pattern):
    run_install(user)
    user.write(user.home.parent / path, text)
    assert re.search(expected_pattern, run_doctor(user))


@pytest.mark.parametrize(
    ("key", "expected_pattern"), [("allowManagedHooksOnly", "FAIL"), ("allowManagedPermissionRulesOnly", "warn")]
)
def test_policy_is_reported_only_in_managed_settings(user, key, expected_pattern):
    run_install(user)
    change_settings(user, **{key: True})
    assert key not in run_doctor(user)
    user.write(user.home / ".claude/remote-settings.json", json.dumps({key: True}))
    assert re.search(f"{expected_pattern} .*remote-settings.json sets {key}", run_doctor(user))


def test_cgsh_off_and_an_unusable_store_are_reported(user):
    run_install(user)
    report = run_doctor(user, CGSH="off", XDG_STATE_HOME=str(user.write("file", "")))
    assert "warn  CGSH=off" in report
    assert "warn  originals go to the temporary directory" in report
