"""Tells the hook which calls the relay has passed through the pipeline, so that none is filtered or counted twice.

A call's id selects one of a fixed number of files, so nothing needs cleaning up.
"""

import os

from cgsh.environment import Environment
from cgsh.files import make_private_directory, overwrite_file, read_text_or_empty
from cgsh.state_directories import find_existing_state_dirs, iterate_writable_state_dirs
from cgsh.transcripts.codex_format import SCRIPT_CALL_ID_PREFIX

_FILE_COUNT = 61


def mark_handled(call_id: str, environment: Environment) -> None:
    """Record `call_id`, unless no directory is writable or the hook ignores the call anyway."""
    if call_id.startswith(SCRIPT_CALL_ID_PREFIX):
        return
    for state_dir in iterate_writable_state_dirs(environment):
        path = _get_marker_path(state_dir, call_id)
        try:
            make_private_directory(os.path.dirname(path))
            overwrite_file(path, call_id.encode())
        except OSError:
            continue
        return


def pop_handled(call_id: str, environment: Environment) -> bool:
    """Return whether `call_id` was marked, and remove the mark: some providers reuse an id in later sessions."""
    for state_dir in find_existing_state_dirs(environment):
        path = _get_marker_path(state_dir, call_id)
        if os.path.isfile(path) and read_text_or_empty(path) == call_id:
            os.unlink(path)
            return True
    return False


def _get_marker_path(state_dir: str, call_id: str) -> str:
    return os.path.join(state_dir, "codex-calls", str(int.from_bytes(call_id.encode()) % _FILE_COUNT))
