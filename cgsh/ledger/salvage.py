"""Removes the arguments that a corrupt ledger from cgsh 0.1.0 may contain.

SQLite cannot scrub a corrupt file, so a valid file replaces it. The new file has the rows that are still readable,
without their program names.
"""

import os
import re
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from cgsh.files import write_atomically
from cgsh.ledger.database import SCHEMA

_HOST_NAME = re.compile(b"claude|codex|gemini|opencode|cg-run|filter|python")  # every row of 0.1.0 has one
_VERSION_2_COLUMN = b"taken_bytes"  # only a scrubbed ledger has this column
_COPIED_COLUMNS = {
    "outputs": "id, time, project, host, filter, verdict, tokens_before, tokens_after, entry",
    "recalls": "rowid, time, output, kind, tokens",
}


def scrub_quarantined_file(path: str) -> None:
    """Replace the corrupt ledger at `path` with a scrubbed copy, if it may contain rows from cgsh 0.1.0."""
    content = Path(path).read_bytes()
    if _VERSION_2_COLUMN not in content and _HOST_NAME.search(content):
        with tempfile.TemporaryDirectory() as temporary_directory:
            copy_path = os.path.join(temporary_directory, "ledger.sqlite")
            _copy_readable_rows(path, copy_path)
            write_atomically(path, [Path(copy_path).read_bytes()])


def _copy_readable_rows(corrupt_path: str, copy_path: str) -> None:
    uri = f"{Path(corrupt_path).absolute().as_uri()}?immutable=1"
    with closing(sqlite3.connect(uri, uri=True)) as source, closing(sqlite3.connect(copy_path)) as target, target:
        for statement in SCHEMA:
            target.execute(statement)
        for table, columns in _COPIED_COLUMNS.items():
            insert = f"INSERT OR IGNORE INTO {table} ({columns}) VALUES (?{', ?' * columns.count(',')})"
            for order in ("ASC", "DESC"):  # read from each end up to the corrupt page
                with suppress(sqlite3.DatabaseError):
                    source.execute("PRAGMA writable_schema = ON")  # lets SQLite open a truncated file
                    target.executemany(insert, source.execute(f"SELECT {columns} FROM {table} ORDER BY rowid {order}"))
