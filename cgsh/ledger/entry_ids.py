"""Resolves the ids that commands accept: a whole id, a unique prefix, or `last`."""

from contextlib import closing

from cgsh.errors import CgshError
from cgsh.files import format_tsv_field
from cgsh.store.originals import Store

LAST = "last"

_SELECT_LATEST_ENTRY = "SELECT entry FROM outputs WHERE project = ? AND entry != '' ORDER BY time DESC, id DESC LIMIT 1"


def resolve_entry_id(text: str, store: Store) -> str:
    """Return the whole id that `text` stands for. The ledger knows the project of each original."""
    if text != LAST:
        return store.resolve_id(text)
    from cgsh.ledger.ingest import open_ledger_for_report

    project = store.environment.find_project_root()
    with closing(open_ledger_for_report(store.environment)) as connection:
        row = connection.execute(_SELECT_LATEST_ENTRY, (format_tsv_field(project),)).fetchone()
    if not row:
        raise CgshError(f"no output has been stored in the project {project}; give an id instead of `{LAST}`")
    return str(row[0])
