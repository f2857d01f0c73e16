"""Inserts the journal's events into the database, each exactly once, and charges each recall to its output."""

import io
import os
import sqlite3
import time

from cgsh import config
from cgsh.engine.result import FILTERED_VERDICTS
from cgsh.environment import Environment
from cgsh.errors import CgshError
from cgsh.ledger import back_off, database, journal
from cgsh.ledger.migration import scrub_journal
from cgsh.store.retention import SECONDS_PER_DAY

type _ProjectAndFilter = tuple[str, str]

_RERUN_WINDOW_SECONDS = 10 * 60  # a raw run later than this does not count as a recall

# A host that truncated an output also truncates its recall, but may show up to this many tokens of the recall.
_MAX_TRUNCATED_RECALL_TOKENS = 10_000

_SELECT_LATEST_OUTPUT = (
    "SELECT id, project, filter, tokens_before FROM outputs WHERE verdict IN (?, ?) AND {} ORDER BY time DESC LIMIT 1"
)


def ingest_journal(environment: Environment, timeout_seconds: float = 0) -> sqlite3.Connection:
    """Ingest the journal, and return the open database. A corrupt database is quarantined and replaced."""
    try:
        return _ingest_into_file(environment, timeout_seconds)
    except sqlite3.Error as error:
        if not database.is_corruption_error(error):
            raise
        database.quarantine_file(environment)
        return _ingest_into_file(environment, timeout_seconds)
    finally:
        _scrub_quarantined_files(environment)


def open_ledger_for_report(environment: Environment) -> sqlite3.Connection:
    """Return an up-to-date database, which is an in-memory copy if the file is locked or read-only."""
    try:
        return ingest_journal(environment, timeout_seconds=1)
    except sqlite3.Error, OSError:
        pass
    try:
        connection = database.open_memory_copy(environment)
    except sqlite3.Error as error:
        path = database.get_path(environment)
        raise CgshError(f"{path}: {error}; stop the process that holds its lock, or move the file") from None
    _insert_new_events(connection, environment)  # no back-off starts here, because no call could read it
    return connection


def _scrub_quarantined_files(environment: Environment) -> None:
    for path in database.find_quarantined_files(environment):
        from cgsh.ledger.salvage import scrub_quarantined_file

        try:
            scrub_quarantined_file(path)
        except OSError, sqlite3.Error:  # a read-only home directory or a full disk; the next ingest retries
            continue


def _ingest_into_file(environment: Environment, timeout_seconds: float) -> sqlite3.Connection:
    connection = database.open_for_writing(environment, timeout_seconds)
    try:
        finished_paths, charged_filters = _insert_new_events(connection, environment)
        if charged_filters:
            prices = config.load_config(environment).prices
            for project, filter_name in charged_filters:
                back_off.start_back_off_if_costly(connection, project, filter_name, prices)
        back_off.publish_back_offs(connection, environment)
        connection.commit()
    except BaseException:
        connection.close()
        raise
    for path in finished_paths:
        try:
            os.unlink(path)
        except OSError:
            pass  # the file's offset is stored, so its events are not ingested again
    return connection


def _insert_new_events(
    connection: sqlite3.Connection, environment: Environment
) -> tuple[list[str], set[_ProjectAndFilter]]:
    """Insert the new events. Return the journal files that receive no more events, and the filters charged."""
    events, finished_paths = [], []
    for path in journal.find_files(environment):
        try:
            events += _read_new_events(connection, path)
            if time.time() - os.stat(path).st_mtime > 2 * SECONDS_PER_DAY:
                finished_paths.append(path)
        except OSError:
            continue
    charged_filters = set()
    for event in sorted(events, key=lambda event: event[0]):
        timestamp, kind, project, fields = event
        if kind == journal.OUTPUT:
            connection.execute("INSERT INTO outputs VALUES (NULL, ?,?,?,?,?,?,?,?,?,?)", (timestamp, project, *fields))
        elif charged_filter := _charge_recall(connection, event):
            charged_filters.add(charged_filter)
    connection.execute(
        "UPDATE outputs SET command_key = '' WHERE command_key != '' AND time < ?", (time.time() - SECONDS_PER_DAY,)
    )
    return finished_paths, charged_filters


def _read_new_events(connection: sqlite3.Connection, path: str) -> list[journal.Event]:
    """Return the events after the stored offset of the journal file at `path`, and advance that offset."""
    with _open_journal_file(path) as file:
        file_id = journal.get_file_id(file.readline(200).decode(errors="replace"))
        row = connection.execute("SELECT taken_bytes FROM journals WHERE name = ?", (file_id,)).fetchone()
        offset = file.seek(row[0] if row else 0)
        data = file.read()
    complete_lines = data[: data.rfind(b"\n") + 1]
    connection.execute("INSERT OR REPLACE INTO journals VALUES (?, ?)", (file_id, offset + len(complete_lines)))
    return list(filter(None, map(journal.parse_event, complete_lines.decode(errors="replace").split("\n"))))


def _open_journal_file(path: str) -> io.BufferedIOBase:
    if path.endswith(journal.EXTENSION):
        return open(path, "rb")
    return io.BytesIO(scrub_journal(path))


def _charge_recall(connection: sqlite3.Connection, event: journal.Event) -> _ProjectAndFilter | None:
    """Charge the show or rerun `event` to its output. Return that output's project and filter, or None if unknown."""
    timestamp, kind, project, fields = event
    if kind == journal.SHOW:
        row = connection.execute(_SELECT_LATEST_OUTPUT.format("entry = ?"), (*FILTERED_VERDICTS, fields[0])).fetchone()
    else:
        query = _SELECT_LATEST_OUTPUT.format("command_key = ? AND project = ? AND time BETWEEN ? AND ?")
        parameters = (*FILTERED_VERDICTS, fields[0], project, timestamp - _RERUN_WINDOW_SECONDS, timestamp)
        row = connection.execute(query, parameters).fetchone()
    if not row:
        return None
    output_id, output_project, filter_name, tokens_before = row
    if kind == journal.SHOW:
        fetched_tokens = min(int(fields[1]), max(tokens_before, _MAX_TRUNCATED_RECALL_TOKENS))
    else:
        fetched_tokens = tokens_before
        # The agent has the raw output now, so a further raw run is not a recall.
        connection.execute("UPDATE outputs SET command_key = '' WHERE id = ?", (output_id,))
    connection.execute("INSERT INTO recalls VALUES (?, ?, ?, ?)", (timestamp, output_id, kind, fetched_tokens))
    return output_project, filter_name
