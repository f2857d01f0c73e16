"""A copy of the checkout to install from, and the developer's variables that configure pip's package index."""

import os
import re
import shutil
import subprocess
import sys

from tests.support.user import REPOSITORY

PIP_CONFIG = subprocess.run([sys.executable, "-m", "pip", "config", "list"], capture_output=True, text=True).stdout
PIP_VARIABLES = {
    **{name: value for name, value in os.environ.items() if re.match(r"(?i)pip_|ssl_|requests_|\w+_proxy", name)},
    **{
        f"PIP_{key.upper().replace('-', '_')}": value.replace(r"\n", " ")
        for key, value in re.findall(r"(?m)^(?:global|install)\.([\w-]+)='(.*)'$", PIP_CONFIG)
    },
}


def copy_checkout(user):
    """Copy the files that an install needs to the user's temporary directory, and return the copy's path."""
    directory = user.tmp / "checkout"
    for name in ("cgsh", "filters", "plugin", ".claude-plugin"):
        shutil.copytree(
            REPOSITORY / name, directory / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in (".python-version", "bootstrap.sh", "install.sh", "pyproject.toml", "README.md"):
        shutil.copy(REPOSITORY / name, directory)
    return directory
