"""Real agent clients. A manifest in tests/clients/<name>/ pins each client, which is installed there on first use."""

import fcntl
import os
import subprocess
import sys

from tests.support.user import REPOSITORY, require_program, skip_unless_ci

# npm and pip need the developer's registry settings, which tests later remove from the environment.
_DEVELOPER_VARIABLES = dict(os.environ)
_CLIENTS_DIRECTORY = REPOSITORY / "tests" / "clients"


def install_npm_client(name):
    """Install client `name` from npm if needed, and return its node_modules directory. Skip the test on failure."""
    argv = [require_program("npm"), "install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
    return _install_once(_CLIENTS_DIRECTORY / name / "package.json", "node_modules", argv)


def install_python_client(name):
    """Install client `name` from PyPI if needed, and return the directory to put on PYTHONPATH."""
    target = f".venv/{sys.implementation.cache_tag}"
    argv = [sys.executable, "-m", "pip", "install", "--no-deps", "--upgrade", "--target", target]
    argv += ["--requirement", "requirements.txt"]
    return _install_once(_CLIENTS_DIRECTORY / name / "requirements.txt", target, argv)


def find_native_program(name, pattern):
    """Return the executable of client `name` that matches `pattern`. The default build has the shortest path."""
    return min(install_npm_client(name).glob(pattern), key=lambda path: len(str(path)))


def _install_once(manifest_path, target, argv):
    """Run `argv` unless the subdirectory `target` was installed from the current manifest. Return that directory."""
    directory = manifest_path.parent
    stamp = directory / target / ".installed-from"
    with open(manifest_path) as manifest:
        fcntl.flock(manifest, fcntl.LOCK_EX)  # so that only one of the parallel test workers installs
        manifest_text = manifest.read()
        if not stamp.exists() or stamp.read_text() != manifest_text:
            process = subprocess.run(argv, cwd=directory, env=_DEVELOPER_VARIABLES, capture_output=True, text=True)
            if process.returncode:
                skip_unless_ci(f"the {directory.name} client could not be installed: {process.stderr[-500:]}")
            stamp.write_text(manifest_text)
    return stamp.parent
