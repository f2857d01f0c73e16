import json
import os
import shutil

import pytest
import tomli

from cgsh.hosts.changes import apply_change, get_backup_path, get_pending_changes
from cgsh.hosts.codex import direct_calls, setup
from cgsh.hosts.codex.config_file import read_config
from tests.support.codex import find_codex_program
from tests.support.user import REPOSITORY

KEY, POLICY = "direct_only_tool_namespaces", "shell_environment_policy"
CONFIGS = [
    "",
    "# mine\nmodel = 'x'  # the best",
    "[features]\napps = false  # noisy\n\n[tui]\ntheme = 'dark'\n",
    "[features]\n",
    "[features]\ncode_mode = true\n",
    "features.apps = false\nmodel = 'x'\n[tui]\ntheme = 'dark'\n",
    "features.code_mode.enabled = true\nmodel = 'x'\n",
    "features = { apps = false }\n",
    "features = { code_mode = { enabled = false } }\n",
    "[features.code_mode]\nenabled = true\n[tui]\n[features.other]\nenabled = true\n",
    "[features.other]\nenabled = true\n[tui]\ntheme = 'dark'\n[features]\napps = false\n",
    "[features.other]\nenabled = true\n",
    f"[features.code_mode]\n{KEY} = [\n  'mcp__a',  # slow\n]\n",
    f"[features.code_mode]\n{KEY} = []\n",
    f"[{POLICY}]\ninherit = 'core'  # safer\n[tui]\n",
    f"[{POLICY}.set]\nBASH_ENV = '~/mine.sh'  # mine\nCI = '1'\n",
    f"[{POLICY}]\nset = {{ CI = '1', SHLVL = '3' }}\n",
    f"[{POLICY}.filters]\n'AWS_*' = 'exclude'\n[tui]\n",
    f"{POLICY}.set.CI = '1'\nmodel = 'x'\n[tui]\n",
    f"{POLICY}.inherit = 'all'\nmodel = 'x'\n[tui]\n",
    f"{POLICY} = {{ inherit = 'all' }}\n",
]
FILE_FORMATS = {"plain": str, "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n")}


def load_toml(path):
    return tomli.loads(path.read_bytes().decode("utf-8-sig"))


def apply_changes(changes):
    for change in get_pending_changes(changes):
        apply_change(change)


def install(user):
    apply_changes(setup.install(user.environment, False, setup.ROUTES[0]).changes)


def uninstall(user):
    apply_changes(setup.uninstall(user.environment, False).changes)


def add_old_setting(user):
    """Edit config.toml and save its backup as cgsh 0.2 did."""
    config_file = read_config(user.environment)
    apply_change(config_file.plan_backup(get_backup_path(config_file.path, user.environment)))
    user.write(config_file.path, config_file.edit(direct_calls._add_namespace).content)


@pytest.mark.parametrize("file_format", FILE_FORMATS)
@pytest.mark.parametrize("text", CONFIGS)
def test_upgrade_sets_only_three_variables_and_uninstall_keeps_later_edits(user, text, file_format):
    path = user.write(user.home / ".codex/config.toml", FILE_FORMATS[file_format](text))
    original, original_config = path.read_bytes(), load_toml(path)
    add_old_setting(user)
    install(user)
    installed_config, installed = load_toml(path), path.read_bytes()
    policy = original_config.get(POLICY, {})
    variables = {name: installed_config[POLICY]["set"][name] for name in ("BASH_ENV", "ZDOTDIR", "SHLVL")}
    assert installed_config == original_config | {POLICY: policy | {"set": policy.get("set", {}) | variables}}
    assert installed.count(b"#") == original.count(b"#")
    assert b"\r\n" not in original or installed.count(b"\n") == installed.count(b"\r\n")
    assert not get_pending_changes(setup.install(user.environment, False, setup.ROUTES[0]).changes)
    uninstall(user)
    assert path.read_bytes() == original

    for prepare in (add_old_setting, install):
        path.write_bytes(original)
        prepare(user)
        path.write_bytes(path.read_bytes() + b"\n[projects.shop]\ntrust_level = 'trusted'\n")
        uninstall(user)
        assert load_toml(path) == original_config | {"projects": {"shop": {"trust_level": "trusted"}}}


def test_doctor_reports_old_setting_until_install_removes_it_through_a_symlink(user):
    dotfile = user.write("dotfiles/codex.toml", "model = 'x'\n")
    (user.home / ".codex").mkdir()
    (user.home / ".codex/config.toml").symlink_to(dotfile)
    install(user)
    add_old_setting(user)
    assert KEY.encode() in user.run("cgsh", "doctor").stdout
    assert b"in code mode again" in user.run("cgsh", "install", "codex").stdout
    assert KEY not in dotfile.read_text() and b"code mode" not in user.run("cgsh", "doctor").stdout

    dotfile.write_text("model = 'y'\n")
    assert b"lacks cgsh's BASH_ENV" in user.run("cgsh", "doctor").stdout
    user.run("cgsh", "uninstall", "codex", check=True)
    assert dotfile.read_text() == "model = 'y'\n"


def test_setting_that_user_enabled_stays(user):
    text = f"[features.code_mode]\n{KEY} = ['functions']\n"
    path = user.write(user.home / ".codex/config.toml", text)
    install(user)
    assert text in path.read_text() and b"code mode" not in user.run("cgsh", "doctor").stdout
    uninstall(user)
    assert path.read_text() == text


def test_value_that_user_sets_after_install_survives_reinstall_and_uninstall(user):
    install(user)
    path = user.home / ".codex/config.toml"
    path.write_text(path.read_text().replace(f"{user.home}/.codex/cgsh-shell/start.bash", "/mine.sh"))
    install(user)
    assert "/mine.sh" in (user.home / ".codex/cgsh-shell/variables.sh").read_text()
    uninstall(user)
    assert load_toml(path) == {POLICY: {"set": {"BASH_ENV": "/mine.sh"}}}


@pytest.mark.parametrize("policy", ["inherit = 'core'", "exclude = ['bash_*']", "filters = { 'BASH_*' = 'exclude' }"])
def test_variable_that_policy_drops_is_not_restored(user, policy):
    user.write(user.home / ".codex/config.toml", f"[{POLICY}]\n{policy}\n")
    user.env["BASH_ENV"] = "/mine.sh"
    install(user)
    assert (user.home / ".codex/cgsh-shell/variables.sh").read_text() == ""


def test_install_and_doctor_report_allow_list_without_cgsh_variables(user):
    user.write(user.home / ".codex/config.toml", f"[{POLICY}]\ninclude_only = ['PATH', 'SH*']\n")
    assert b"drops BASH_ENV, ZDOTDIR," in user.run("cgsh", "install", "codex").stderr
    assert b"drops BASH_ENV, ZDOTDIR," in user.run("cgsh", "doctor").stdout


def test_trust_follows_a_moved_hook_and_uninstall_removes_that_in_own_hooks(user):
    install(user)
    hook_path, path = user.home / ".codex/hooks.json", user.home / ".codex/config.toml"
    hook_settings = json.loads(hook_path.read_text())
    hook_settings["hooks"]["PostToolUse"].append({"hooks": [{"type": "command", "command": "format"}]})
    hook_path.write_text(json.dumps(hook_settings))
    own_keys = [f"{hook_path}:post_tool_use:0:0", f"{hook_path}:session_start:0:0"]
    keys = [*own_keys, f"{hook_path}:post_tool_use:1:0", "/other/hooks.json:post_tool_use:0:0"]
    states = "".join(f'\n[hooks.state."{key}"]\ntrusted_hash = "{index}"\n' for index, key in enumerate(keys))
    path.write_text(path.read_text() + states)
    hook_path.write_text(hook_path.read_text().replace('"timeout": 12', '"timeout": 11'))
    install(user)  # replaces cgsh's outdated hook with one after the user's
    assert [load_toml(path)["hooks"]["state"][key]["trusted_hash"] for key in keys] == ["2", "1", "0", "3"]
    uninstall(user)
    assert load_toml(path) == {"hooks": {"state": {keys[0]: {"trusted_hash": "2"}, keys[3]: {"trusted_hash": "3"}}}}


@pytest.mark.parametrize(
    ("text", "expected_error"),
    [("model = ", "not valid TOML"), (f"{POLICY} = 1", "a form that"), (f"{POLICY}.set = 'a'", "a form that")],
)
def test_install_reports_invalid_config_and_writes_nothing(user, text, expected_error):
    path = user.write(user.home / ".codex/config.toml", text)
    process = user.run("cgsh", "install", "codex")
    assert (
        process.returncode == 1 and expected_error in process.stderr.decode() and str(path) in process.stderr.decode()
    )
    assert list(path.parent.iterdir()) == [path] and path.read_text() == text


@pytest.mark.real_client
def test_codex_refuses_the_claude_code_plugin_and_doctor_reports_an_earlier_install_of_it(user):
    def add_plugin(marketplace_root):
        user.run(find_codex_program(), "plugin", "marketplace", "add", marketplace_root, check=True)
        return user.run(find_codex_program(), "plugin", "add", "cgsh@cgsh")

    install(user)
    assert b"was not found" in add_plugin(REPOSITORY).stderr
    user.run(find_codex_program(), "plugin", "marketplace", "remove", "cgsh", check=True)
    for name in (".claude-plugin", "plugin"):
        shutil.copytree(REPOSITORY / name, user.project / name, symlinks=True)
    assert add_plugin(user.project).returncode == 0
    assert b"`codex plugin remove cgsh@cgsh`" in user.run("cgsh", "doctor").stdout
    user.run(find_codex_program(), "plugin", "remove", "cgsh@cgsh", check=True)
    assert b"plugin" not in user.run("cgsh", "doctor").stdout.replace(os.fsencode(user.home), b"")
