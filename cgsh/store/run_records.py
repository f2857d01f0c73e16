"""Keeps the snapshot of each command's latest failing run, for the comparison with its rerun.

A record is the file `runs/DIGEST.PROGRAM` in a store directory. The digest covers the working directory and the
command. The content is a version and a marshalled snapshot, which has only counts, filter names and keyed digests.

Hooks start no Python for a short output. The program's name in the file name lets them make an exception while a record
exists, so that a short run deletes the record and no comparison skips a run.
"""

import marshal
import os
import time

from cgsh.digest import create_hasher
from cgsh.engine.call import Call
from cgsh.engine.run_snapshot import RunHistory, RunSnapshot
from cgsh.environment import RUN_RECORDS_DIRECTORY, Environment
from cgsh.files import make_private_directory, write_atomically
from cgsh.state_directories import find_existing_state_dirs, iterate_writable_state_dirs
from cgsh.store.retention import Retention

_VERSION = 1
_MAX_AGE_SECONDS = 2 * 60 * 60  # an older run is unlikely to be in the agent's context
_MAX_RECORD_BYTES = 1024 * 1024
_DIGEST_DIGITS = 12


class RunRecord:
    """The record of the command of `call` in its working directory. The record may not exist yet."""

    def __init__(self, call: Call, environment: Environment) -> None:
        self._call, self._environment = call, environment
        directory = os.path.realpath(call.working_directory or environment.cwd)
        identity = f"{call.is_stderr}\0{directory}\0{call.command}"
        digest = create_hasher(identity.encode(errors="surrogatepass")).hexdigest()
        # The rest of the digest is not stored, so a finding's digest cannot be tested without the command.
        self._prefix, self._key = digest[:_DIGEST_DIGITS] + ".", digest[_DIGEST_DIGITS:]
        self._paths: list[str] = []
        if call.compares_runs:
            paths = delete_expired_records(environment, Retention())
            self._paths = [path for path in paths if os.path.basename(path).startswith(self._prefix)]

    def read_history(self, retention: Retention) -> RunHistory | None:
        """Return the engine's input, or None if the call is not to be compared or has only a part of the output."""
        if not self._call.compares_runs or self._call.is_running or self._call.first_line > 1:
            return None
        snapshot = None
        was_long = self._call.was_previous_run_long
        if len(self._paths) == 1 and (not was_long or was_long()):
            snapshot = _read_snapshot(self._paths[0], retention, self._call.start_time)
        return RunHistory(snapshot, self._hash_text)

    def write(self, snapshot: RunSnapshot, program: str) -> None:
        """Record `snapshot`. `program` must be known not to be a secret, or be ""."""
        if not all(character.isascii() and (character.isalnum() or character in "._-+") for character in program):
            program = ""
        content = marshal.dumps((_VERSION, vars(snapshot)))
        for state_dir in iterate_writable_state_dirs(self._environment):
            directory = os.path.join(state_dir, RUN_RECORDS_DIRECTORY)
            try:
                make_private_directory(directory)
                write_atomically(os.path.join(directory, self._prefix + program), [content])
            except OSError:
                continue
            return

    def delete(self) -> None:
        for path in self._paths:
            _delete_file(path)

    def _hash_text(self, text: str) -> str:
        return create_hasher((self._key + text).encode(errors="surrogatepass")).hexdigest()[:_DIGEST_DIGITS]


def delete_expired_records(environment: Environment, retention: Retention) -> list[str]:
    """Delete the records that are too old, and return the paths of the others."""
    remaining_paths = []
    for path in _list_paths(environment):
        try:
            if _has_expired(os.lstat(path).st_mtime, retention):
                os.unlink(path)
            else:
                remaining_paths.append(path)
        except OSError:
            continue
    return remaining_paths


def delete_all_records(environment: Environment) -> None:
    for path in _list_paths(environment):
        _delete_file(path)


def _list_paths(environment: Environment) -> list[str]:
    paths = []
    for state_dir in find_existing_state_dirs(environment):
        directory = os.path.join(state_dir, RUN_RECORDS_DIRECTORY)
        try:
            if not os.path.islink(directory):
                paths += [os.path.join(directory, name) for name in os.listdir(directory)]
        except OSError:
            continue
    return paths


def _has_expired(mtime: float, retention: Retention) -> bool:
    return abs(time.time() - mtime) > _MAX_AGE_SECONDS or retention.has_expired(mtime)


def _read_snapshot(path: str, retention: Retention, start_time: float | None) -> RunSnapshot | None:
    """Return the snapshot at `path`. Return None if it is invalid, too old, or read-only and so perhaps outdated.

    Also return None if the run ended after `start_time`: a concurrent run is not a previous run.
    """
    try:
        with open(os.open(path, os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            mtime = os.fstat(file.fileno()).st_mtime
            version, fields = marshal.loads(file.read(_MAX_RECORD_BYTES), allow_code=False)
        if version != _VERSION or _has_expired(mtime, retention) or (start_time and mtime > start_time):
            return None
        return RunSnapshot(**fields)
    except OSError, EOFError, ValueError, TypeError:
        return None


def _delete_file(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        pass
