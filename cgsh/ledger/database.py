"""The ledger's SQLite file and its schema."""

import glob
import os
import sqlite3
import time

from cgsh.environment import Environment
from cgsh.errors import CgshError
from cgsh.files import append_bytes, make_private_directory
from cgsh.ledger.migration import scrub_database

VERSION = 2

_QUARANTINE_SUFFIX = ".damaged-"
SCHEMA = (
    """CREATE TABLE outputs (
        id INTEGER PRIMARY KEY, time REAL, project TEXT, host TEXT, program TEXT, filter TEXT, verdict TEXT,
        tokens_before INTEGER, tokens_after INTEGER, entry TEXT, command_key TEXT)""",
    "CREATE INDEX outputs_by_entry ON outputs (entry)",
    "CREATE INDEX outputs_by_time ON outputs (time)",
    "CREATE INDEX outputs_by_key ON outputs (command_key) WHERE command_key != ''",
    "CREATE TABLE recalls (time REAL, output INTEGER REFERENCES outputs, kind TEXT, tokens INTEGER)",
    "CREATE INDEX recalls_by_output ON recalls (output)",
    "CREATE TABLE back_offs (project TEXT, filter TEXT, since REAL, until REAL, PRIMARY KEY (project, filter))",
    "CREATE TABLE journals (name TEXT PRIMARY KEY, taken_bytes INTEGER)",
)
_SET_VERSION = f"PRAGMA user_version = {VERSION}"
_MIGRATIONS = {  # the statements that upgrade each older version to VERSION
    0: (*SCHEMA, _SET_VERSION),
    1: ("ALTER TABLE journals RENAME COLUMN folded_bytes TO taken_bytes", _SET_VERSION),
}


def get_path(environment: Environment) -> str:
    return os.path.join(environment.state_dir, "ledger.sqlite")


def open_for_writing(environment: Environment, timeout_seconds: float) -> sqlite3.Connection:
    """Return a connection that holds the write lock, after waiting at most `timeout_seconds` for the lock."""
    path = get_path(environment)
    make_private_directory(environment.state_dir)
    if not os.path.exists(path):
        append_bytes(path, b"")  # SQLite would create the file readable by other users
    return _begin_transaction(sqlite3.connect(path, timeout=timeout_seconds, isolation_level=None), path)


def open_memory_copy(environment: Environment) -> sqlite3.Connection:
    """Return an in-memory copy of the database, so that a report can ingest the journal if the file is not writable."""
    path = get_path(environment)
    memory_copy = sqlite3.connect(":memory:", isolation_level=None)
    if os.path.exists(path):
        from urllib.parse import quote

        source = sqlite3.connect(f"file:{quote(os.fsencode(path))}?mode=ro", uri=True, timeout=1)
        try:
            source.execute("SELECT count(*) FROM sqlite_master")  # times out on a lock, which `backup` never does
            source.backup(memory_copy)
        finally:
            source.close()
    return _begin_transaction(memory_copy, path)


def is_corruption_error(error: sqlite3.Error) -> bool:
    return type(error) is sqlite3.DatabaseError  # locks and permissions raise the subclass OperationalError


def quarantine_file(environment: Environment) -> None:
    """Rename the corrupt database file, so that the next connection creates a new one."""
    path = get_path(environment)
    os.replace(path, f"{path}{_QUARANTINE_SUFFIX}{time.time_ns()}")


def find_quarantined_files(environment: Environment) -> list[str]:
    return sorted(glob.glob(f"{glob.escape(get_path(environment))}{_QUARANTINE_SUFFIX}*"))


def _get_version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _begin_transaction(connection: sqlite3.Connection, path: str) -> sqlite3.Connection:
    """Take the write lock, migrate the schema to VERSION and return `connection`. Close `connection` on any error."""
    try:
        connection.execute("BEGIN IMMEDIATE")
        version = _get_version(connection)
        if version > VERSION:
            raise CgshError(f"{path} was written by a newer cgsh; upgrade with ./install.sh")
        if version == 1:
            scrub_database(connection)
            version = _get_version(connection)  # `scrub_database` releases the lock temporarily
        for statement in _MIGRATIONS.get(version, ()):
            connection.execute(statement)
    except BaseException:
        connection.close()
        raise
    return connection
