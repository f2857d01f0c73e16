"""The choice of Python, installation with uv and pipx, and upgrades across Python versions."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.checkout import PIP_VARIABLES, copy_checkout
from tests.support.filtering import add_filter, write_config
from tests.support.projects import NOISE, create_changed_repository
from tests.support.pythons import PREFERRED_VERSION, find_python
from tests.support.user import BIN, REPOSITORY, get_entry_id, require_program, skip_unless_ci

pytestmark = [pytest.mark.bootstrap, pytest.mark.timeout(900)]

PREVIOUS_RELEASE = "5f2c732"
PREVIOUS_HOSTS = ["claude", "codex", "copilot", "gemini", "kilo", "opencode", "pi"]
BASIC_PROGRAMS = "bash cat dd dirname git grep ln mkdir mktemp mv rm sed sh tail wc"  # no compiler, Python or uv


@pytest.fixture
def checkout(user):
    return copy_checkout(user)


def build_path(user, pythons):
    """Return variables whose PATH has BASIC_PROGRAMS and, under each name in `pythons`, the Python of that role."""
    directory = user.tmp / "programs"
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    for name in BASIC_PROGRAMS.split():
        (directory / name).symlink_to(require_program(name))
    for name, role in pythons.items():
        (directory / name).symlink_to(find_python(role))
    return {**PIP_VARIABLES, "PATH": f"{user.home}/.local/bin:{directory}"}


def run_installer(user, checkout, variables):
    return user.run("sh", checkout / "install.sh", env=variables, timeout=600, text=True, input="")


def run_doctor(user, variables):
    return user.run("cgsh", "doctor", env=variables, timeout=300).stdout.decode()


def count_working_hooks(report):
    return len(re.findall(r"ok .*filtered a sample", report))


@pytest.mark.parametrize(
    ("pythons", "expected_role"),
    [
        ({"python3": "OLD", "python3.15": "NEWER"}, "NEWER"),
        ({"python3": "NEWER", "python3.15": "NEWER", f"python{PREFERRED_VERSION}": "PREFERRED"}, "PREFERRED"),
        ({"python3": "PREFERRED", "python3.15": "NEWER"}, "PREFERRED"),
        ({"python": "NEWER", "python3": "OLD", f"python{PREFERRED_VERSION}": "OLD"}, "NEWER"),
    ],
)
def test_preferred_version_comes_before_a_newer_one(user, pythons, expected_role):
    process = user.run("sh", REPOSITORY / "bootstrap.sh", "find", env=build_path(user, pythons), check=True)
    assert os.path.realpath(process.stdout.decode().strip()) == find_python(expected_role)


def test_uv_finds_a_python_that_is_not_on_path(user):
    variables = build_path(user, {"python3": "OLD"})
    (user.tmp / "programs/uv").symlink_to(BIN / "uv")
    variables |= {"UV_PYTHON_SEARCH_PATH": os.path.dirname(find_python("PREFERRED")), "UV_OFFLINE": "1"}
    process = user.run("sh", REPOSITORY / "bootstrap.sh", "find", env=variables, check=True)
    assert os.path.realpath(process.stdout.decode().strip()) == find_python("PREFERRED")


@pytest.mark.parametrize(
    ("override", "advice"), [({}, "uv python install 3."), ({"PYTHON": "python3"}, "Unset PYTHON")]
)
def test_old_python_is_refused_with_the_command_that_fixes_it(user, checkout, override, advice):
    process = run_installer(user, checkout, build_path(user, {"python3": "OLD"}) | override)
    assert process.returncode == 1
    assert advice in process.stderr
    assert list(user.home.iterdir()) == []


def test_failed_upgrade_names_the_fix_and_restores_the_previous_environment(user, checkout):
    previous_file = user.write(user.home / ".local/share/cgsh/venv/bin/cgsh", "previous")
    variables = build_path(user, {"python3": "PREFERRED"})
    user.write(
        checkout / "pyproject.toml", (checkout / "pyproject.toml").read_text().replace('"rich', '"rich<0","rich')
    )
    process = run_installer(user, checkout, variables)
    assert process.returncode == 1
    assert "cgsh cannot be installed" in process.stderr
    assert previous_file.read_text() == "previous"
    assert [path.name for path in previous_file.parents[2].iterdir()] == ["venv"]


def test_upgrade_from_the_previous_release_keeps_every_hook_and_all_data(user, checkout):
    old_checkout = user.tmp / "old"
    old_checkout.mkdir()
    archive = subprocess.run(["git", "archive", PREVIOUS_RELEASE], cwd=REPOSITORY, capture_output=True)
    if archive.returncode:
        skip_unless_ci(f"commit {PREVIOUS_RELEASE} is not in this checkout")
    user.run("tar", "-x", input=archive.stdout, cwd=old_checkout, check=True)
    variables = build_path(user, {"python3": "OLD", f"python{PREFERRED_VERSION}": "PREFERRED"})
    assert run_installer(user, old_checkout, variables).returncode == 0
    for host in PREVIOUS_HOSTS:
        user.run("cgsh", "install", host, env=variables, check=True)
    write_config(user, "preset = 'tight'\n")
    add_filter(user, "crawl.toml", "[match]\ncommands = ['crawl']\n[[rule]]\nfold = '^INFO'\n")
    filter_argv = ["cgsh", "filter", "--command", "./crawl"]
    old_result = user.run(*filter_argv, input=NOISE, env=variables).stdout
    old_days = json.loads(user.run("cgsh", "stats", "--json", env=variables).stdout)["days"]

    upgrade = run_installer(user, checkout, variables)
    assert upgrade.returncode == 0, upgrade.stderr
    assert f"with Python {PREFERRED_VERSION}" in upgrade.stderr
    new_days = json.loads(user.run("cgsh", "stats", "--json", env=variables).stdout)["days"]
    assert len(new_days) >= len(old_days) > 0
    assert user.run("cgsh", "show", get_entry_id(old_result), env=variables).stdout == NOISE
    assert b"by your filter crawl" in user.run(*filter_argv, input=NOISE, env=variables).stdout
    report = run_doctor(user, variables)
    assert count_working_hooks(report) >= len(PREVIOUS_HOSTS), report
    assert "is broken" not in report

    (user.home / ".local/share/cgsh/venv/lib/python3.11").unlink()
    report = run_doctor(user, variables)
    assert (count_working_hooks(report), report.count("the hook is broken")) == (0, len(PREVIOUS_HOSTS)), report
    assert "No module named 'cgsh'" in report


def test_hooks_survive_a_rebuild_with_another_minor_version(user, checkout):
    variables = build_path(user, {"python3": "PREFERRED"})
    assert run_installer(user, checkout, variables).returncode == 0
    for host in PREVIOUS_HOSTS:
        user.run("cgsh", "install", host, env=variables, check=True)
    working_hook_count = count_working_hooks(run_doctor(user, variables))

    # As `uv tool install --python` does, replace the environment and leave nothing at the old library path.
    venv = user.home / ".local/share/cgsh/venv"
    libraries = Path(shutil.move(next(venv.glob("lib/python3.*/site-packages")), user.tmp))
    shutil.rmtree(next(venv.glob("lib/python3.*")))
    for interpreter in venv.glob("bin/python*"):
        interpreter.unlink()
    user.run(find_python("NEWER"), "-m", "venv", "--without-pip", venv, check=True)
    shutil.copytree(libraries, next(venv.glob("lib/python3.*/site-packages")), dirs_exist_ok=True)

    report = run_doctor(user, variables | {"PATH": f"{BIN}:{variables['PATH']}"})
    assert count_working_hooks(report) == working_hook_count >= len(PREVIOUS_HOSTS), report


@pytest.mark.parametrize("installer", [["uv", "tool", "install"], ["pipx", "install"]], ids=["uv", "pipx"])
def test_tool_installers_install_from_a_git_url(user, checkout, installer):
    user.run("sh", "-c", "git init -q && git add . && git commit -qm all", cwd=checkout, check=True)
    variables = {**PIP_VARIABLES, "UV_DEFAULT_INDEX": PIP_VARIABLES.get("PIP_INDEX_URL", "")}
    argv = [*installer, "--python", find_python("PREFERRED"), f"git+file://{checkout}"]
    process = user.run(*argv, env={name: value for name, value in variables.items() if value}, timeout=600)
    assert process.returncode == 0, process.stderr
    shutil.rmtree(checkout)
    original, variables = create_changed_repository(user), build_path(user, {})
    result = user.run("cg-run", "git", "diff", env=variables).stdout
    assert len(result) < len(original)
    assert user.run("cgsh", "show", get_entry_id(result), env=variables).stdout == original
    user.run("cgsh", "install", "copilot", env=variables, check=True)
    assert count_working_hooks(run_doctor(user, variables)) == 1
