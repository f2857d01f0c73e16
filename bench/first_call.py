"""Time the first long calls after an install, with pip and with uv: `python -m bench.first_call`.

pip compiles bytecode, and uv by default does not. Both install this checkout, so they need a package index.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from bench.commands import TimedRun, create_user
from bench.hosts import generate_pytest_output
from tests.support.user import REPOSITORY

CALL_COUNT = 3


def install_cgsh(installer, uv, directory):
    """Install this checkout with `installer` into a new virtual environment in `directory`."""
    python = directory / "bin/python"
    if installer == "pip":
        subprocess.run([sys.executable, "-m", "venv", directory], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "--disable-pip-version-check", REPOSITORY], check=True)
    else:
        subprocess.run([uv, "venv", "-q", "--python", sys.executable, directory], check=True)
        subprocess.run([uv, "pip", "install", "-q", "--python", python, REPOSITORY], check=True)


def measure_calls(user):
    """Return the seconds of the first `CALL_COUNT` calls, each with 300 new lines."""
    durations = []
    for _ in range(CALL_COUNT):
        output = user.write("output", generate_pytest_output(300))
        user.write("check", f"#!/bin/sh\ncat {output.name}\n").chmod(0o755)
        run = TimedRun(user, ["cg-run", "./check"])
        assert b"cgsh show" in run.output, run.output[-300:]
        durations.append(run.seconds)
    return durations


@click.command(help=__doc__)
@click.option("--uv", default=shutil.which("uv", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}"))
def main(uv):
    if not uv:
        raise click.UsageError("uv is not on PATH; pass its path as --uv")
    print("| Installer |", " | ".join(f"Call {index + 1}, ms" for index in range(CALL_COUNT)), "|")
    print("|---|" + "--:|" * CALL_COUNT)
    for installer in ("pip", "uv"):
        with tempfile.TemporaryDirectory() as root:
            install_cgsh(installer, uv, Path(root, "venv"))
            durations = measure_calls(create_user(root, "user", Path(root, "venv/bin")))
        print(f"| {installer} |", " | ".join(f"{seconds * 1000:,.0f}" for seconds in durations), "|", flush=True)


if __name__ == "__main__":
    main()
