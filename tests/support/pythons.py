"""Interpreters of other versions than the one that runs the tests."""

import os
import shutil
import subprocess

from tests.support.user import REPOSITORY, skip_unless_ci

PREFERRED_VERSION = (REPOSITORY / ".python-version").read_text().strip()
_VERSIONS = {"OLD": "3.11", "PREFERRED": PREFERRED_VERSION, "NEWER": "3.15"}


def find_python(role):
    """Return the real path of the "OLD", "PREFERRED" or "NEWER" Python. CGSH_TESTS_<role>_PYTHON overrides PATH."""
    if override := os.environ.get(f"CGSH_TESTS_{role}_PYTHON"):
        return os.path.realpath(override)
    for directory in os.get_exec_path():
        if program := shutil.which(f"python{_VERSIONS[role]}", path=directory):
            code = "import ensurepip, sys; print(sys.executable)"
            if path := subprocess.run([program, "-c", code], capture_output=True, text=True).stdout.strip():
                return os.path.realpath(path)
    return skip_unless_ci(f"Python {_VERSIONS[role]} with venv is not installed")
