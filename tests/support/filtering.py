"""Runs `cgsh filter`, and accesses the files that it reads and writes in a temporary user's home."""

import os
import time

from cgsh.store.entry import is_id
from cgsh.store.retention import SECONDS_PER_DAY
from tests.support.projects import NOISE


def make_noise(tag):
    """Return NOISE with a first line that contains `tag`, so that it has its own entry id."""
    return f"run {tag}\n".encode() + NOISE


def run_cgsh_filter(user, output=NOISE, command="./crawl", *options, **run_options):
    """Return what `cgsh filter` prints for `output`, asserting that it succeeds."""
    process = user.run("cgsh", "filter", "--command", command, *options, input=output, **run_options)
    assert (process.returncode, process.stderr) == (0, b"")
    return process.stdout


def write_config(user, text):
    return user.write(user.home / ".config/cgsh/config.toml", text)


def add_filter(user, name, text):
    return user.write(user.home / ".config/cgsh/filters" / name, text)


def get_state_dir(user):
    return user.home / ".local/state/cgsh"


def get_output_text(process):
    """Return the stdout and stderr of the completed `process`, as text."""
    return (process.stdout + process.stderr).decode()


def list_originals(user):
    """Return the paths of the entries in the home store and in the temporary store."""
    return [path for root in (user.home, user.tmp) for path in root.rglob("store/*") if is_id(path.name)]


def set_file_age(path, days):
    """Set the mtime of `path` to `days` days ago."""
    os.utime(path, (time.time() - days * SECONDS_PER_DAY,) * 2)
