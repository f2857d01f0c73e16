"""A temporary user: a home directory, a project directory and an otherwise empty environment."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cgsh.environment import Environment

REPOSITORY = Path(__file__).parents[2]
BIN = Path(sys.executable).parent


class User:
    def __init__(self, root):
        self.home, self.project, self.tmp = root / "home", root / "project", root / "tmp"
        for directory in (self.home, self.project, self.tmp):
            directory.mkdir()
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
            "PATH": f"{BIN}:/usr/local/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            **{f"GIT_{role}_NAME": "dev" for role in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{role}_EMAIL": "dev@example.com" for role in ("AUTHOR", "COMMITTER")},
        }

    @property
    def environment(self):
        return Environment(self.env, str(self.project))

    def run(self, *argv, input=b"", env=None, cwd=None, timeout=120, **options):
        """Run `argv` with bytes as input and output. `env` adds to the user's environment variables."""
        if "stdout" not in options:
            options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        options |= {"input": input} if input else {"stdin": subprocess.DEVNULL}
        variables = self.env | (env or {})
        return subprocess.run(list(map(str, argv)), env=variables, cwd=cwd or self.project, timeout=timeout, **options)

    def write(self, path, text):
        """Write `text` to `path`, relative to the project unless absolute, and return the full path."""
        file = self.project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def enable_note(self):
        """Turn on the note about bare test runs."""
        self.write(self.home / ".config/cgsh/config.toml", "tell_agent = true\n")

    def recall(self, output):
        """Return the original that the hint in the footer of `output` restores."""
        return self.run("cgsh", "show", get_entry_id(output)).stdout


def get_entry_id(output):
    """Return the id in the last `cgsh show` hint of `output`."""
    return re.findall(r"cgsh'? show ([0-9a-f]+)", os.fsdecode(output))[-1]


def skip_unless_ci(reason):
    """Skip the test with `reason`; fail instead in CI, where every test must run."""
    if os.environ.get("CGSH_TESTS_NO_SKIP"):
        pytest.fail(reason)
    pytest.skip(reason)


def require_program(program):
    """Return the path of `program`, or skip the test if it is not installed."""
    return shutil.which(program) or skip_unless_ci(f"{program} is not installed")
