"""`cgsh install claude` and `cgsh uninstall claude`."""

import json
import resource

import pytest

from tests.support.claude import run_install, run_uninstall, write_settings

SHOW_RULE = "Bash(cgsh show:*)"
OTHER_HOOK = {"type": "command", "command": "echo other"}
USER_SETTINGS = {
    "unknown": {"clé": [1.5, None, {}]},
    "permissions": {"allow": ["Bash(ls:*)"], "deny": []},
    "hooks": {"SessionStart": [{"matcher": "startup", "hooks": [OTHER_HOOK]}], "Stop": []},
}


@pytest.fixture
def path(user):
    return user.home / ".claude/settings.json"


def snapshot_files(user):
    """Return the content of every file of `user`, by path."""
    return {path: path.read_bytes() for path in user.home.parent.rglob("*") if path.is_file()}


def test_install_adds_and_reports_one_hook_and_one_rule(user, path):
    report = run_install(user).stdout.decode()
    assert str(path) in report
    assert SHOW_RULE in report
    settings = json.loads(path.read_text())
    assert settings.pop("permissions") == {"allow": [SHOW_RULE]}
    assert [len(groups) for groups in settings.pop("hooks").values()] == [1]
    assert settings == {}


def test_a_second_install_changes_nothing(user):
    run_install(user)
    before = snapshot_files(user)
    assert b"already installed" in run_install(user).stdout
    assert snapshot_files(user) == before


@pytest.mark.parametrize("route", ["trap", "post-tool-use"])
@pytest.mark.parametrize(
    "text",
    [None, "", "{}", json.dumps(USER_SETTINGS), json.dumps(USER_SETTINGS, indent="\t").replace("\n", "\r\n")],
    ids=["no file", "empty", "no settings", "one line", "tabs and CRLF"],
)
def test_uninstall_restores_every_byte(user, path, text, route):
    if text is not None:
        user.write(path, text)
    before = snapshot_files(user)
    run_install(user, "--via", route)
    assert snapshot_files(user) != before
    run_uninstall(user)
    assert snapshot_files(user) == before
    assert "not installed" in run_uninstall(user)


def test_other_settings_and_later_edits_are_preserved(user, path):
    write_settings(user, USER_SETTINGS)
    run_install(user)
    settings = json.loads(path.read_text())
    assert settings["unknown"] == USER_SETTINGS["unknown"]
    assert settings["hooks"]["SessionStart"][0] == USER_SETTINGS["hooks"]["SessionStart"][0]
    settings["permissions"]["allow"].append("Read")
    settings["hooks"]["SessionStart"][1]["hooks"].append(OTHER_HOOK)
    write_settings(user, settings)
    run_uninstall(user)
    assert json.loads(path.read_text()) == USER_SETTINGS | {
        "permissions": {"allow": ["Bash(ls:*)", "Read"], "deny": []},
        "hooks": {"SessionStart": [*USER_SETTINGS["hooks"]["SessionStart"], {"hooks": [OTHER_HOOK]}], "Stop": []},
    }


def test_preexisting_rule_is_preserved(user, path):
    write_settings(user, {"permissions": {"allow": [SHOW_RULE]}})
    run_install(user)
    write_settings(user, json.loads(path.read_text()) | {"model": "opus"})
    run_uninstall(user)
    assert json.loads(path.read_text()) == {"permissions": {"allow": [SHOW_RULE]}, "model": "opus"}


def test_one_route_replaces_the_other(user, path):
    run_install(user)
    trap_settings = json.loads(path.read_text())
    run_install(user, "--via", "post-tool-use")
    assert [len(groups) for groups in json.loads(path.read_text())["hooks"].values()] == [1, 1]
    run_install(user)
    assert json.loads(path.read_text()) == trap_settings
    run_uninstall(user)
    assert not path.exists()


def test_symlink_and_target_mode_are_preserved(user, path):
    target = user.write(user.home / "dotfiles/claude.json", "{}")
    target.chmod(0o640)
    path.parent.mkdir()
    path.symlink_to("../dotfiles/claude.json")
    run_install(user)
    assert SHOW_RULE in target.read_text()
    run_uninstall(user)
    assert path.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("{}", 0o640)


def test_project_option_and_claude_config_dir_select_the_settings_file(user, path):
    user.write(".git/HEAD", "")
    subdirectory = user.write("src/.keep", "").parent
    run_install(user, "--project", cwd=subdirectory)
    run_install(user, env={"CLAUDE_CONFIG_DIR": str(user.home / "other")})
    assert SHOW_RULE in (user.project / ".claude/settings.local.json").read_text()
    assert SHOW_RULE in (user.home / "other/settings.json").read_text()
    assert not path.exists()
    assert "not installed user-wide" in run_uninstall(user)
    assert "Removed" in run_uninstall(user, "--project")


def test_uninstall_warns_of_other_installs(user):
    run_install(user)
    run_install(user, "--project")
    process = user.run("cgsh", "uninstall", "claude")
    assert b"Filtering ends" not in process.stdout
    assert b"settings.local.json, and goes on filtering" in process.stderr
    assert "Filtering ends" in run_uninstall(user, "--project")


def test_a_dry_run_shows_the_change_and_makes_none(user):
    before = snapshot_files(user)
    assert f'+      "{SHOW_RULE}"' in run_install(user, "--dry-run").stdout.decode()
    assert snapshot_files(user) == before
    run_install(user)
    before = snapshot_files(user)
    assert f'-      "{SHOW_RULE}"' in run_uninstall(user, "--dry-run")
    assert snapshot_files(user) == before


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        (b'{"model": "opus",}', "not valid JSON"),
        (b'{"a": NaN}', "not valid JSON"),
        (b'{"a": "\xff"}', "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"[]", "not a JSON object"),
        (b'{"hooks": []}', "hooks is not an object"),
        (b'{"permissions": {"allow": "all"}}', "permissions.allow is not a list"),
    ],
    ids=range(7),
)
def test_invalid_settings_are_left_unchanged(user, path, text, expected_message):
    user.write(path, text)
    before = snapshot_files(user)
    process = user.run("cgsh", "install", "claude")
    assert process.returncode == 1
    assert expected_message in process.stderr.decode()
    assert b"Traceback" not in user.run("cgsh", "uninstall", "claude").stderr
    assert snapshot_files(user) == before


def test_partial_write_leaves_the_old_file(user, path):
    write_settings(user, {"model": "opus"})
    process = user.run(
        "cgsh", "install", "claude", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    )
    assert f"Cannot write {path}" in process.stderr.decode()
    assert list(path.parent.iterdir()) == [path]
    assert json.loads(path.read_text()) == {"model": "opus"}


@pytest.mark.parametrize("command", ["rtk hook claude", "/home/dev/.claude/hooks/rtk-rewrite.sh"])
def test_install_warns_of_rtks_hook_and_keeps_it(user, path, command):
    write_settings(user, {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}})
    assert b"rtk's hook" in run_install(user).stderr
    assert command in path.read_text()


def test_unknown_route_is_rejected_with_the_valid_routes(user):
    assert b"trap, post-tool-use" in user.run("cgsh", "install", "claude", "--via", "magic").stderr
