"""The JSON Schema of config.toml, and the function that reads and validates the file."""

from cgsh.documents.document import Document, read_file
from cgsh.documents.errors import build_error
from cgsh.documents.validation import validate_document
from cgsh.engine import json_schema as key
from cgsh.engine.json_schema import Table
from cgsh.engine.settings import CAP_CLASSES, PRESETS
from cgsh.errors import CgshError
from cgsh.trust import Trust

_LEAVE_ALONE_KEYS = {
    "commands": key.describe_texts("Programs, or programs with a subcommand, whose output is never filtered."),
    "filters": key.describe_texts("Filters that are never used."),
}
_RETENTION_KEYS = {
    "days": key.describe_number("How long an original can be recalled.") | {"exclusiveMinimum": 0},
    "megabytes": key.describe_number("The maximum disk space for originals."),
    "protected_days": key.describe_number("Nothing younger is evicted when the store is full."),
}
_ACCOUNTING_KEYS = {
    "step_tokens": key.describe_count("What one extra step of the agent costs, in tokens of output."),
    "write_price": key.describe_number("Dollars per million tokens that enter the transcript."),
    "read_price": key.describe_number("Dollars per million tokens read again from the cache."),
    "input_price": key.describe_number("Dollars per million uncached input tokens."),
    "output_price": key.describe_number("Dollars per million tokens that the model writes."),
    "back_off_days": key.describe_number(
        "How long a filter that costs more than it saves stays lossless; 0 for never."
    ),
}
CONFIG_SCHEMA = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    **key.describe_table(
        "cgsh's settings.",
        {
            "preset": key.describe_enum("How much is folded.", *PRESETS),
            "tell_agent": key.describe_flag(
                "Whether a session starts with a note that asks the agent to run tests bare. Off by default."
            ),
            "compare_runs": key.describe_flag(
                "Whether a result says which failing tests and diagnostics are new since the command's previous run."
            ),
            "caps": key.describe_table(
                "Items shown in detail.", {name: key.describe_count(f"Class `{name}`.") for name in CAP_CLASSES}
            ),
            "leave_alone": key.describe_table("What cgsh does not touch.", _LEAVE_ALONE_KEYS),
            "retention": key.describe_table("The store of originals.", _RETENTION_KEYS),
            "accounting": key.describe_table("The ledger's assumptions.", _ACCOUNTING_KEYS),
        },
    ),
}


def read_config(path: str, trust: Trust | None) -> Table:
    """Return the `values`, `problems` and `untrusted` paths of the config.toml at `path`.

    Pass `trust` for a project's file, and None for the user's. An invalid or untrusted file has empty `values`.
    """
    try:
        content = read_file(path)
        if trust and not trust.is_trusted(path, content):
            return {"values": {}, "problems": [], "untrusted": [path]}
        document = Document(path, content)
        validate_document(document, CONFIG_SCHEMA)
        if trust and "retention" in document.data:
            message = "all projects share one store, so this belongs in your own config.toml"
            raise build_error(document, ["retention"], message)
    except CgshError as error:
        return {"values": {}, "problems": [str(error)], "untrusted": []}
    return {"values": document.data, "problems": [], "untrusted": []}
