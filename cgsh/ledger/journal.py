"""The journal: a file for each day, to which calls append their events without a lock.

A line has the format version, the event's kind, time, project and fields, and a period, separated by tabs. The period
shows that a full disk did not truncate the line.
"""

import os
import time

from cgsh.environment import Environment
from cgsh.files import append_bytes, format_tsv_field, make_private_directory
from cgsh.state_directories import find_existing_state_dirs, iterate_writable_state_dirs

VERSION = "1"
EXTENSION = ".tsv"  # a file without this extension is from cgsh 0.1.0, and must be scrubbed
OUTPUT, SHOW, RERUN = "output", "show", "rerun"

Event = tuple[float, str, str, list[str]]  # timestamp, kind, project and fields

_DIRECTORY_NAME = "journal"
_FIELD_COUNTS = {OUTPUT: 8, SHOW: 2, RERUN: 1}
_TOKEN_COUNT_FIELDS = {OUTPUT: (4, 5), SHOW: (1,), RERUN: ()}  # indexes of the fields that are token counts
_MAX_TOKEN_COUNT = 10**12
_INGEST_INTERVAL_BYTES = 64 * 1024


def append_event(environment: Environment, kind: str, *fields: object) -> bool:
    """Append an event to today's file, and return whether the caller should ingest the journal now."""
    now = time.time()
    line = (
        "\t".join(
            map(format_tsv_field, (VERSION, kind, f"{now:.4f}", environment.find_project_root(), *fields, "."))
        ).encode()
        + b"\n"
    )
    file_name = time.strftime(f"%Y-%m-%d{EXTENSION}", time.gmtime(now))
    for state_dir in iterate_writable_state_dirs(environment):
        directory = os.path.join(state_dir, _DIRECTORY_NAME)
        try:
            make_private_directory(directory)
            file_size = append_bytes(os.path.join(directory, file_name), line)
        except OSError:
            continue
        # A recall may start a back-off, so it is ingested at once. Outputs are ingested in small batches.
        is_ingest_due = kind != OUTPUT or file_size % _INGEST_INTERVAL_BYTES <= len(line)
        return is_ingest_due and state_dir == environment.state_dir
    return False


def find_directories(environment: Environment) -> list[str]:
    candidates = (os.path.join(state_dir, _DIRECTORY_NAME) for state_dir in find_existing_state_dirs(environment))
    return list(filter(os.path.isdir, candidates))


def find_files(environment: Environment) -> list[str]:
    entries = (entry for directory in find_directories(environment) for entry in os.scandir(directory))
    return [entry.path for entry in entries if entry.is_file(follow_symlinks=False)]


def get_file_id(first_line: str) -> str:
    """Return a journal file's id: `first_line` up to its timestamp, which differs even between files of one name."""
    return "\t".join(first_line.split("\t")[:3])


def parse_event(line: str) -> Event | None:
    """Return the event in `line`, or None if `line` is truncated, malformed or of another version."""
    try:
        version, kind, timestamp, project, *fields, terminator = line.split("\t")
        if version != VERSION or terminator != "." or len(fields) != _FIELD_COUNTS.get(kind):
            return None
        token_counts = [int(fields[index]) for index in _TOKEN_COUNT_FIELDS[kind]]
        if 0 < float(timestamp) < 2**35 and all(0 <= count < _MAX_TOKEN_COUNT for count in token_counts):
            return float(timestamp), kind, project, [field.strip() for field in fields]
    except ValueError:
        pass
    return None
