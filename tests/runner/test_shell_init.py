"""The wrappers of `cgsh shell-init` run each command exactly once, even if cg-run is broken or missing."""

import os
import shutil

import pexpect
import pytest

from tests.support.projects import create_changed_repository
from tests.support.shells import SHELLS, get_dialect
from tests.support.user import BIN, require_program

BREAKAGES = {
    "nothing": ":",
    "deleted": "rm own/cg-run",
    "no interpreter": "printf '#!/no such/python' > own/cg-run",
    "no package": f"printf '#!{BIN}/python -IS\\nimport cgsh' > own/cg-run",
    "empty": ": > own/cg-run",
    "exported alone": "unset -f cgsh_run",
}


@pytest.fixture(params=SHELLS)
def shell(request):
    return require_program(request.param)


def run_wrapped(user, shell, script):
    """Run `script` in `shell` with wrappers for copies of cgsh and cg-run in own/, which `script` may break."""
    (user.project / "own").mkdir()
    for name in ("cgsh", "cg-run"):
        shutil.copy(BIN / name, user.project / "own")
    return user.run(shell, "-c", f'eval "$(own/cgsh shell-init {get_dialect(shell)})"\n{script}')


@pytest.mark.parametrize("breakage", BREAKAGES)
@pytest.mark.parametrize("status", [0, 1, 127])
def test_command_runs_once_with_its_input_and_status(user, shell, breakage, status):
    user.write("tools/git", f'#!/bin/sh\necho "ran $1 $(cat)"; exit {status}').chmod(0o755)
    user.env["PATH"] = f"{user.project}/tools:{user.env['PATH']}"
    completed = run_wrapped(user, shell, f"{BREAKAGES[breakage]}; echo in > f; set -eu; git 'a b' < f; echo on")
    assert (completed.stdout, completed.returncode) == (b"ran a b in\n" + (b"" if status else b"on\n"), status)
    assert not completed.stderr or breakage in ("no interpreter", "no package")


def test_command_inherits_only_user_descriptors(user, shell):
    completed = run_wrapped(user, shell, "ls /dev/fd/; command ls /dev/fd/; echo mine > f; grep -h . /dev/fd/7 7< f")
    *descriptors, last = completed.stdout.split()
    assert (descriptors[: len(descriptors) // 2], last) == (descriptors[len(descriptors) // 2 :], b"mine")


def test_ctrl_c_terminates_wrapped_command_with_status_130(user, shell):
    user.write("tools/git", "#!/bin/sh\necho started; exec sleep 99").chmod(0o755)
    env = user.env | {"PATH": f"{user.project}/tools:{user.env['PATH']}", "TERM": "xterm", "PS1": "ready> "}
    with pexpect.spawn(shell, ["-f" if get_dialect(shell) == "zsh" else "--norc"], env=env, timeout=60) as terminal:
        terminal.sendline(f'eval "$(cgsh shell-init {get_dialect(shell)})"; git')
        terminal.expect_exact("started")
        terminal.sendintr()
        terminal.expect_exact("ready> ")
        terminal.sendline("echo status $?")
        terminal.expect(r"status (\d+)\r")
        assert terminal.match[1] == b"130"


def test_wrappers_preserve_user_functions_and_aliases(user, shell):
    create_changed_repository(user)
    setup = f'eval "$(cgsh shell-init {os.path.basename(shell)})"'
    script = f"git() {{ echo mine; }}; alias grep='grep -c'; {setup}; git; alias grep"
    completed = user.run(shell, "-c", script)
    assert (completed.stdout.splitlines()[0], completed.stderr) == (b"mine", b"")
    assert b"grep -c" in completed.stdout


def test_filter_command_name_is_not_evaluated_as_shell_code(user):
    user.write(user.home / ".config/cgsh/filters/odd.toml", "[match]\ncommands = ['x;touch${IFS}owned', 'sh']")
    completed = user.run("bash", "-c", 'eval "$(cgsh shell-init bash)"; type -t sh')
    assert completed.stdout == b"function\n"
    assert not (user.project / "owned").exists()
