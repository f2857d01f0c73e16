"""Runs commands as Claude Code does, but without the client, for the many tests that concern only the shell."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from cgsh.hosts import json_settings
from cgsh.hosts.claude import simulated_client
from tests.support.claude import run_install
from tests.support.user import REPOSITORY, require_program, skip_unless_ci

NOISE = "start\n" + "waiting for the lock\n" * 300 + "end\n"


class ShellResult(NamedTuple):
    status: int
    output: bytes


class Session:
    """A simulated session in `shell`, started after `cgsh install claude`."""

    def __init__(self, user, shell, **install_options):
        self.user, self.shell = user, require_program(shell)
        self.directory = Path(tempfile.mkdtemp(dir=user.tmp))
        run_install(user, **install_options)
        [hook] = json_settings.get_hook_commands(
            json_settings.load_settings(user.home / ".claude/settings.json"), "SessionStart"
        )
        self.preamble = simulated_client.start_session(
            hook, user.env | {"CLAUDE_PROJECT_DIR": str(user.project)}, self.directory
        )

    def build_argv(self, command, hooked=True):
        """Return the shell's argv for `command`, with cgsh's preamble if `hooked` is true."""
        script = simulated_client.build_script(self.preamble, command, self.directory)
        if not hooked:
            script = script.removeprefix(f"{self.preamble}\n")
        return [self.shell, "-c", script]

    def start(self, command, hooked=True, env=None, launcher=()):
        """Start `command`, and return the shell's process and the path of its output file.

        `launcher` is the argv prefix of a program that starts the shell.
        """
        descriptor, path = tempfile.mkstemp(".output", dir=self.directory)
        os.close(descriptor)
        with open(path, "ab") as file:
            process = subprocess.Popen(
                [*launcher, *self.build_argv(command, hooked)],
                env=self.user.env | (env or {}),
                cwd=self.user.project,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        return process, Path(path)

    def run(self, command, **options):
        """Run `command`, and return the exit status and the output that the client would read."""
        process, path = self.start(command, **options)
        return ShellResult(process.wait(timeout=120), path.read_bytes())

    def run_filtered(self, command, **options):
        """Run `command` and return its output. Assert that it is filtered, and that its hint restores the original."""
        status, output = self.run(command, **options)
        assert is_filtered(output), output[-500:]
        assert (status, self.user.recall(output)) == self.run_bare(command, **options)
        return output

    def run_bare(self, command, **options):
        """Run `command` without cgsh."""
        return self.run(command, hooked=False, **options)


def copy_cgsh_package(user, short_timeout=False):
    """Copy the cgsh package in its installed layout, so that a test may break it.

    Return the copy's path, and the variables that make `cgsh install` use the copy.
    `short_timeout` reduces the trap's timeout to one second.
    """
    package = shutil.copytree(
        REPOSITORY / "cgsh", user.tmp / "elsewhere/cgsh", ignore=shutil.ignore_patterns("*.marshal")
    )
    shutil.copytree(REPOSITORY / "filters", package / "filters")
    if short_timeout:
        with open(package / "hosts/claude/__init__.py", "a") as file:
            file.write("import signal, sys\n")
            file.write("if 'trap import' in str(sys.orig_argv): signal.alarm(signal.alarm(0) and 1)\n")
    return package, {"PYTHONPATH": str(package.parent)}


def require_bubblewrap():
    if subprocess.run([require_program("bwrap"), "--unshare-all", "--ro-bind", "/", "/", "true"]).returncode:
        skip_unless_ci("bubblewrap cannot create a sandbox here")


def is_filtered(output):
    """Return whether the last line of `output` has a `cgsh show` hint."""
    return b"cgsh show " in os.fsencode(output).rstrip().rpartition(b"\n")[2]
