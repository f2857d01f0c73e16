"""Installing, uninstalling and checking for all hosts but Claude Code, without their clients."""

import json
import site
import sys
from pathlib import Path

import pytest

from tests.support.projects import add_tool
from tests.support.user import BIN, REPOSITORY

HOOK_FILES = {
    "opencode": ".config/opencode/plugins/cgsh.js",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".copilot/hooks/cgsh.json",
    "kilo": ".config/kilo/plugins/cgsh.js",
    "pi": ".pi/agent/extensions/cgsh.js",
    "qwen": ".qwen/settings.json",
}
OWNED_FILES = {"pi": HOOK_FILES["pi"], "copilot": HOOK_FILES["copilot"], "gemini": ".gemini/policies/cgsh.toml"}
each_host = pytest.mark.parametrize("host", HOOK_FILES)


def read_home_files(user):
    return {path: path.read_bytes() for path in user.home.rglob("*") if path.is_file() and ".cache" not in path.parts}


def run_doctor(user):
    return user.run("cgsh", "doctor").stdout.decode()


@each_host
def test_install_is_idempotent_and_uninstall_removes_all_files(user, host):
    assert b"Dry run" in user.run("cgsh", "install", host, "--dry-run").stdout and not read_home_files(user)
    assert f"Wrote {user.home / HOOK_FILES[host]}" in user.run("cgsh", "install", host).stdout.decode()
    installed = read_home_files(user)
    assert b"already installed" in user.run("cgsh", "install", host).stdout and read_home_files(user) == installed

    assert b"not installed in this project" in user.run("cgsh", "uninstall", host, "--project").stdout
    assert b"Removed" in user.run("cgsh", "uninstall", host).stdout and not read_home_files(user)
    assert b"not installed" in user.run("cgsh", "uninstall", host).stdout


@each_host
def test_project_install_is_rejected(user, host):
    process = user.run("cgsh", "install", host, "--project")
    assert process.returncode == 1 and b"Leave out --project" in process.stderr and not read_home_files(user)


@pytest.mark.parametrize(
    ("host", "variable", "expected_path"),
    [
        ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/cgsh.js"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("copilot", "COPILOT_HOME", "hooks/cgsh.json"),
        ("kilo", "XDG_CONFIG_HOME", "kilo/plugins/cgsh.js"),
        ("pi", "PI_CODING_AGENT_DIR", "extensions/cgsh.js"),
        ("qwen", "QWEN_HOME", "settings.json"),
    ],
)
def test_install_honours_config_directory_variable(user, host, variable, expected_path):
    user.run("cgsh", "install", host, env={variable: str(user.tmp)}, check=True)
    assert (user.tmp / expected_path).exists() and not (user.home / HOOK_FILES[host]).exists()


@pytest.mark.parametrize(
    ("host", "event"), [("codex", "PostToolUse"), ("gemini", "AfterTool"), ("qwen", "PostToolUse")]
)
def test_other_hooks_are_kept_and_invalid_json_is_rejected(user, host, event):
    user_group = {"matcher": "edit", "hooks": [{"type": "command", "command": "format"}]}
    original_content = json.dumps({"hooks": {event: [user_group]}})
    path = user.write(user.home / HOOK_FILES[host], original_content)
    user.run("cgsh", "install", host, check=True)
    assert json.loads(path.read_text())["hooks"][event][0] == user_group
    user.run("cgsh", "uninstall", host, check=True)
    assert path.read_text() == original_content

    path.write_text("{ mine\n}")
    assert b"not valid JSON" in user.run("cgsh", "install", host).stderr
    assert read_home_files(user) == {path: b"{ mine\n}"}
    assert "not valid JSON" not in run_doctor(user)


@pytest.mark.parametrize("host", OWNED_FILES)
def test_user_file_with_same_name_is_not_changed(user, host):
    path = user.write(user.home / OWNED_FILES[host], "mine")
    assert b"cgsh did not write" in user.run("cgsh", "install", host).stderr
    user.run("cgsh", "uninstall", host, check=True)
    assert read_home_files(user) == {path: b"mine"}


@each_host
def test_doctor_runs_installed_hook(user, host):
    user.run("cgsh", "install", host, check=True)
    report = run_doctor(user)
    assert "the hook filtered a sample" in report and "up to date" in report

    path = user.home / HOOK_FILES[host]
    path.write_text(path.read_text().replace(str(BIN), "/gone"))
    report = run_doctor(user)
    assert "FAIL  the hook " in report and f"run `cgsh install {host}`" in report

    user.run("cgsh", "install", host, check=True)
    assert "the hook filtered a sample" in run_doctor(user)


@pytest.mark.parametrize(
    ("host", "path", "text", "expected_message"),
    [
        ("copilot", ".copilot/settings.json", '// mine\n{"disableAllHooks": true}', "disableAllHooks is set"),
        ("qwen", HOOK_FILES["qwen"], '{"disableAllHooks": true}', "disableAllHooks is set"),
        ("codex", ".codex/config.toml", "[features]\nhooks = false", "features.hooks is off"),
        ("gemini", HOOK_FILES["gemini"], '{"hooksConfig": {"disabled": ["cgsh"]}}', "turns the hook off"),
        ("gemini", HOOK_FILES["gemini"], '{"tools": {"exclude": ["read_file"]}}', "settings.json may restrict"),
    ],
)
def test_install_and_doctor_report_conflicting_settings(user, host, path, text, expected_message):
    user.write(user.home / path, text)
    assert expected_message in user.run("cgsh", "install", host).stderr.decode()
    assert expected_message in run_doctor(user)


@pytest.mark.parametrize("host", ["codex", "gemini", "opencode"])
def test_hook_from_0_1_0_is_recognised_upgraded_and_removed(user, host):
    text = Path(__file__).with_name("installed_by_0.1.0").joinpath(f"{host}.txt").read_text()
    import_path = ", ".join(f'\\"{directory}\\"' for directory in (REPOSITORY, *site.getsitepackages()))
    substitutions = {"PACKAGE": REPOSITORY / "cgsh", "IMPORT_PATH": import_path, "PYTHON": sys.executable, "BIN": BIN}
    for name, value in substitutions.items():
        text = text.replace(f"@{name}@", str(value))
    path = user.write(user.home / HOOK_FILES[host], text)
    report = run_doctor(user)
    assert "the hook filtered a sample" in report and f"run `cgsh install {host}`" in report

    user.run("cgsh", "install", host, check=True)
    assert "up to date" in run_doctor(user) and path.read_text().count(f"{host}.hook import") == 1
    user.run("cgsh", "uninstall", host, check=True)
    assert not any(b"cgsh" in content or b"functions" in content for content in read_home_files(user).values())


def test_install_without_host_lists_agents_detected_by_directory_or_program(user):
    def list_detected_hosts():
        process = user.run(BIN / "cgsh", "install", env={"PATH": str(user.project)}, check=True)
        return process.stdout.decode()

    assert "No coding agent was found" in list_detected_hosts()
    (user.home / ".codex").mkdir()
    add_tool(user, "claude", "")
    assert [line.split("cgsh install ")[1] for line in list_detected_hosts().splitlines()[1:]] == ["claude", "codex"]
    assert not read_home_files(user)


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
def test_comments_in_gemini_settings_survive_install_edit_and_uninstall(user, line_ending):
    original_content = '// mine\n{\n  "ui": {"theme": "a//b"} // dark\n  /* "tools": 1 */\n}\n'.replace(
        "\n", line_ending
    ).encode()
    path = user.write(user.home / HOOK_FILES["gemini"], original_content)
    user.run("cgsh", "install", "gemini", check=True)
    assert path.read_bytes().count(b"// ") == 2 and "the hook filtered a sample" in run_doctor(user)
    path.write_bytes(path.read_bytes().replace(b"a//b", b"light"))
    user.run("cgsh", "uninstall", "gemini", check=True)
    assert path.read_bytes() == original_content.replace(b"a//b", b"light")
