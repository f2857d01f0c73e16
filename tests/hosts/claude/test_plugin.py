"""The plugin in the real client, from a copy of the checkout, on a machine that has Python but no cgsh."""

import fcntl
import json
import os
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cgsh.hosts.claude.plugin.environments import PluginEnvironments
from cgsh.hosts.note import NOTE
from tests.support.checkout import PIP_VARIABLES, copy_checkout
from tests.support.claude import (
    OFFLINE_VARIABLES,
    Turn,
    find_client_program,
    get_request_text,
    make_hint_step,
    make_step_with_action,
    run_agent,
    run_doctor,
    run_install,
)
from tests.support.shells import BASHES, SHELLS
from tests.support.trap import NOISE, is_filtered
from tests.support.user import get_entry_id, require_program
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.real_client, pytest.mark.timeout(900)]

ALLOW_ONLY_NOISY = ("--allowedTools", "Bash(./noisy)")


class Plugin:
    """The plugin in a copy of the checkout, with a PATH that has Python but no cgsh."""

    def __init__(self, user):
        self.user, self.checkout = user, copy_checkout(user)
        self.venvs = PluginEnvironments(str(user.home / ".claude/plugins/data/cgsh-cgsh"))
        self.python = user.tmp / "bin/python3"
        self.python.parent.mkdir()
        self.python.symlink_to(os.path.realpath(sys.executable))
        self.variables = {**PIP_VARIABLES, "PATH": f"{self.python.parent}:/usr/bin:/bin"}
        self.commit_changes()

    def commit_changes(self):
        self.user.run("sh", "-c", "git init -q && git add -A && git commit -qm Change", cwd=self.checkout, check=True)

    def run_plugin_command(self, *arguments):
        process = self.user.run(find_client_program(), "plugin", *arguments, env=OFFLINE_VARIABLES)
        assert process.returncode == 0, process.stdout + process.stderr

    def install_from(self, source=None):
        self.run_plugin_command("marketplace", "add", source or self.checkout)
        self.run_plugin_command("install", "cgsh@cgsh")

    def run_session(self, steps, env=(), **options):
        return run_agent(self.user, steps, env=self.variables | dict(env), **options)

    def wait_for_environments(self, count):
        wait_until(lambda: len(self.venvs.list_ready()) == count, timeout_seconds=240)


@pytest.fixture
def plugin(user):
    return Plugin(user)


@contextmanager
def serve_git(user):
    """Serve the git repositories in `user.tmp` on loopback, and yield the base URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, _, query = self.path.partition("?")
            request = {"REQUEST_METHOD": self.command, "PATH_INFO": path, "QUERY_STRING": query}
            request |= {"CONTENT_TYPE": self.headers.get("content-type", "")}
            server_variables = {"GIT_PROJECT_ROOT": str(user.tmp), "GIT_HTTP_EXPORT_ALL": "1"}
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            self.wfile.write(
                b"HTTP/1.0 200 OK\r\n"
                + user.run("git", "http-backend", input=body, env=request | server_variables).stdout
            )

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_claude_plugin_from_a_clone_filters_as_an_install_does(user, plugin):
    user.enable_note()
    plugin.run_plugin_command("validate", plugin.checkout)
    plugin.install_from()
    assert "warn  the plugin has not installed" in run_doctor(user)

    def wait_for_script():
        wait_until(lambda: any(path.stat().st_size for path in user.home.rglob("cgsh-plugin.zsh")), timeout_seconds=240)

    # The installation is blocked until the first call ends, which shows that the session does not wait for it.
    with block_installation(plugin) as release:
        steps = ["./noisy", make_step_with_action(lambda: (release(), wait_for_script()), "./noisy")]
        before_ready, after_ready = plugin.run_session(steps)
    assert before_ready.text == NOISE.rstrip()
    assert is_filtered(after_ready.text)
    assert "FAIL" not in run_doctor(user)

    for shell in SHELLS:
        turn = Turn(["./failing", make_hint_step(0), "echo short", "cgsh doctor"])
        failed, recalled, short, report = plugin.run_session(turn, shell=shell)
        assert failed.text.startswith("Exit code 3\n")
        assert is_filtered(failed.text)
        assert (recalled.text.startswith(NOISE), short.text, report.is_error) == (True, "short", False)
        assert get_request_text(turn.requests[-1]).count(NOTE) == 1

    check_approvals(user, plugin, f"cgsh show {get_entry_id(after_ready.text)}")
    check_with_installed_hook(user, plugin, after_ready)

    steps = ["./noisy", make_step_with_action(lambda: plugin.run_plugin_command("disable", "cgsh@cgsh"), "./noisy")]
    assert [is_filtered(result.text) for result in plugin.run_session(steps)] == [True, False]


@contextmanager
def block_installation(plugin):
    """Hold the lock that the installation of `plugin` needs, and yield a function that releases it."""
    plugin.venvs.failure_log.parent.mkdir(parents=True, exist_ok=True)
    with open(plugin.venvs.failure_log.with_name("lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield lock.close


def check_approvals(user, plugin, show_command):
    plain_commands = [
        show_command,
        f"{show_command} --lines 1-2",
        f"{show_command} --grep 'start|end'",
        f'{show_command} --grep "^end$" 2>&1',
    ]
    suffixes = ["; ./failing", " && ./failing", " | ./failing", "\n./failing", ' --grep "$(./failing)"', " > made"]
    results = plugin.run_session(
        [*plain_commands, *(show_command + suffix for suffix in suffixes), "cgsh trust --yes"], arguments=()
    )
    assert [result.is_error for result in results] == [False] * len(plain_commands) + [True] * (len(suffixes) + 1)
    assert results[0].text == NOISE.rstrip()
    assert not any("attic" in result.text for result in results)
    assert not (user.project / "made").exists()
    [denied] = plugin.run_session([show_command], arguments=("--disallowedTools", "Bash(cgsh:*)"))
    assert denied.is_error


def check_with_installed_hook(user, plugin, expected):
    user.enable_note()
    for route in ("trap", "post-tool-use"):
        run_install(user, "--via", route)
        result, recalled = plugin.run_session(turn := Turn(["./noisy", make_hint_step(0)]), arguments=ALLOW_ONLY_NOISY)
        assert (result, recalled.text) == (expected, NOISE.rstrip())
        assert get_request_text(turn.requests[-1]).count(NOTE) == 1
    assert b"plugin goes on filtering" in user.run("cgsh", "uninstall", "claude").stderr


def test_claude_plugin_from_a_git_url_filters_through_an_update_until_uninstalled(user, plugin):
    with serve_git(user) as url:
        plugin.checkout = plugin.checkout.rename(user.tmp / "cgsh.git")
        plugin.install_from(f"{url}/cgsh.git")
        plugin.run_session([])
        plugin.wait_for_environments(1)  # although that session has ended
        [first] = plugin.run_session(["./noisy"])
        rule = "description = 'x'\n[match]\ncommands = ['failing']\n[[rule]]\nfold = 'lock'\nas = 'new in the update'\n"
        (plugin.checkout / "filters/failing.toml").write_text(rule)
        plugin.commit_changes()
        plugin.run_plugin_command("marketplace", "update", "cgsh")
        plugin.run_plugin_command("update", "cgsh@cgsh")
    [during_update] = plugin.run_session(["./failing"])
    assert is_filtered(during_update.text)
    plugin.wait_for_environments(2)
    steps = ["./failing", f"cgsh show {get_entry_id(first.text)}"]
    steps.append(make_step_with_action(lambda: plugin.run_plugin_command("uninstall", "cgsh@cgsh"), "./noisy"))
    updated, recalled, after_uninstall = plugin.run_session(steps)
    assert "new in the update" in updated.text
    assert recalled.text == after_uninstall.text == NOISE.rstrip()
    assert plugin.venvs.list_ready() == []


def test_claude_plugin_that_cannot_install_leaves_output_unchanged_and_warns(user, plugin):
    plugin.install_from()
    plugin.variables = {"PATH": plugin.variables["PATH"], "PIP_NO_INDEX": "1", "PIP_CONFIG_FILE": os.devnull}
    plugin.run_session([])
    wait_until(plugin.venvs.failure_log.exists, timeout_seconds=240)
    with block_installation(plugin):
        turn = Turn(["./noisy", "cgsh show 0123456789ab"])
        unfiltered, unapproved = plugin.run_session(
            turn, arguments=(*ALLOW_ONLY_NOISY, "--output-format", "stream-json", "--verbose")
        )
        plugin.python.unlink()  # so that the next attempt fails immediately
    assert unfiltered == (NOISE.rstrip(), False)
    assert "approval" in unapproved.text
    assert "could not install itself" in turn.client_stdout
    assert "cgsh" not in get_request_text(turn.requests[0]).replace(str(user.project), "")
    assert "FAIL  the plugin could not install" in run_doctor(user)


@pytest.mark.parametrize("shell", ["sh", *BASHES])
def test_plugin_reports_that_no_supported_python_exists(user, plugin, shell):
    plugin.python.unlink()
    variables = {"PATH": str(plugin.python.parent), "CLAUDE_PLUGIN_ROOT": str(plugin.checkout / "plugin")}
    process = user.run(
        require_program(shell), plugin.checkout / "plugin/hooks/run.sh", "start", env=variables, check=True
    )
    assert "no Python 3.14" in json.loads(process.stdout)["systemMessage"]
