"""Installs a copy of the checkout. Only pip gets the developer's own variables, which select the package index."""

import re
import shutil
import sys
import sysconfig
import zipfile

import pytest

from tests.support.checkout import PIP_VARIABLES, copy_checkout
from tests.support.engine import FILTER_FILES
from tests.support.projects import create_changed_repository, create_failing_suite
from tests.support.shells import BASHES
from tests.support.user import BIN


@pytest.fixture
def checkout(user):
    return copy_checkout(user)


def test_install_sh_installs_working_commands_in_a_home_with_spaces(user, checkout):
    home = user.tmp / "my home"
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "PYTHON": sys.executable}
    for shell in ("sh", BASHES[-1]):  # the second run is an upgrade
        report = user.run(
            shell, checkout / "install.sh", env=env | PIP_VARIABLES, timeout=280, check=True
        ).stdout.decode()
        assert "is not on your PATH" in report
        size_before, size_after = re.search(r"(\d+) bytes before, (\d+) bytes after\n$", report).groups()
        assert 0 < int(size_after) < int(size_before)
    assert not (home / ".local/state").exists()
    shutil.rmtree(checkout)
    assert {path.name for path in home.iterdir()} <= {".local", ".cache"}
    env["PATH"] = f"{home}/.local/bin:/usr/bin:/bin"
    failures = create_failing_suite(user)
    output = user.run("cg-run", BIN / "python", "-m", "pytest", "-v", env=env).stdout.decode()
    assert all(name in output and message in output for name, message in failures.items())
    original = user.run("sh", "-c", output.splitlines()[-1].split("`")[1], env=env).stdout
    assert len(output) < len(original) / 2
    user.run("cgsh", "install", "claude", env=env, check=True)
    assert "FAIL" not in user.run("cgsh", "doctor", env=env).stdout.decode()


def test_wheel_built_from_git_includes_the_filters_and_works_without_the_checkout(user, checkout):
    for argv in (["init", "-q"], ["add", "."], ["commit", "-qm", "all"]):
        user.run("git", *argv, cwd=checkout, check=True)
    pip, options = [sys.executable, "-m", "pip"], {"env": PIP_VARIABLES, "timeout": 280, "check": True}
    user.run(*pip, "wheel", "--no-deps", "-w", user.tmp, f"git+file://{checkout}", **options)
    (wheel,) = user.tmp.glob("*.whl")
    assert sum(name.endswith(".toml") for name in zipfile.ZipFile(wheel).namelist()) == len(FILTER_FILES)
    user.run(sys.executable, "-m", "venv", "--without-pip", user.tmp / "venv", check=True)
    user.run(*pip, "--python", user.tmp / "venv/bin/python", "install", "--no-compile", wheel, **options)
    shutil.rmtree(checkout)
    original, env = create_changed_repository(user), {"PATH": f"{user.tmp}/venv/bin:/usr/bin:/bin"}
    output = user.run("cg-run", "git", "diff", env=env).stdout
    assert output.endswith(b"or `cg-run --raw git diff`]\n")
    assert len(output) < len(original)


@pytest.mark.parametrize(
    "install_path", ["plain", "my tools/it's here", "/".join(["long" * 20] * 4)], ids=lambda path: path[:8]
)
def test_cg_run_and_wrappers_work_after_pip_install_in_any_path(user, checkout, install_path):
    venv, options = user.tmp / install_path / "venv", {"env": PIP_VARIABLES, "timeout": 280, "check": True}
    user.run(sys.executable, "-m", "venv", "--without-pip", venv, check=True)
    user.run(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-deps", checkout, **options)
    (site_packages,) = venv.glob("lib/*/site-packages")
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    original, env = create_changed_repository(user), {"PATH": f"{venv}/bin:/usr/bin:/bin"}
    initial_launcher = (venv / "bin/cg-run").read_bytes()
    for _ in ("as installed", "direct"):
        assert user.recall(user.run("cg-run", "git", "diff", env=env).stdout) == original
        assert (venv / "bin/cg-run").read_bytes() != initial_launcher
    assert user.run("cg-run", "echo", "hi", env=env | {"PYTHONHOME": "/elsewhere"}).stdout == b"hi\n"
    wrapped = user.run("bash", "-c", 'eval "$(cgsh shell-init bash)"; git diff', env=env)
    assert (user.recall(wrapped.stdout), wrapped.stderr) == (original, b"")
