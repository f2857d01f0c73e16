"""Scrubs the records of cgsh 0.1.0, which could record an argument, and so a secret, as the name of a program."""

import sqlite3

from cgsh.ledger import journal
from cgsh.ledger.program_names import is_known_program

_PROJECT_INDEX, _PROGRAM_INDEX, _FILTER_INDEX = 3, 5, 6  # in the fields of a journal line


def scrub_database(connection: sqlite3.Connection) -> None:
    """Migrate the rows from version 1 to 2, leaving the version number. This is idempotent, so may be interrupted."""
    rows = connection.execute("SELECT DISTINCT program, filter, project FROM outputs").fetchall()
    unverified_rows = {row for row in rows if not is_known_program(*row)}
    connection.create_function("is_unverified", 3, lambda *row: row in unverified_rows)
    connection.execute("UPDATE outputs SET program = '' WHERE is_unverified(program, filter, project)")
    # Version 1 identified a journal file by its whole first line.
    connection.create_function("get_file_id", 1, journal.get_file_id)
    connection.execute("UPDATE OR REPLACE journals SET name = get_file_id(name)")
    connection.commit()
    connection.execute("VACUUM")  # removes old copies of the rows from the file's free pages
    connection.execute("BEGIN IMMEDIATE")


def scrub_journal(path: str) -> bytes:
    """Return the scrubbed content of the journal file at `path`, and write it back if the file is writable.

    A space replaces each removed byte, so the offset that the database stores for the file stays valid.
    """
    with open(path, "rb") as file:
        content = file.read()
    scrubbed_content = b"\n".join(map(_scrub_line, content.split(b"\n")))
    if scrubbed_content != content:
        try:
            with open(path, "r+b") as file:
                file.write(scrubbed_content)
        except OSError:
            pass
    return scrubbed_content


def _scrub_line(line: bytes) -> bytes:
    fields = line.split(b"\t")
    event = journal.parse_event(line.decode(errors="replace"))
    if not event and fields[0] == journal.VERSION.encode():  # a truncated line: any field may be a program name
        fields[_PROJECT_INDEX:] = [b" " * len(field) for field in fields[_PROJECT_INDEX:]]
    elif event and event[1] == journal.OUTPUT:
        texts = [field.decode(errors="replace") for field in fields]
        if not is_known_program(texts[_PROGRAM_INDEX], texts[_FILTER_INDEX], texts[_PROJECT_INDEX]):
            fields[_PROGRAM_INDEX] = b" " * len(fields[_PROGRAM_INDEX])
    return b"\t".join(fields)
