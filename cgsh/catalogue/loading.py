"""Parses filter files into definitions. An invalid file is reported and skipped, and the other files still load."""

import os

from cgsh.catalogue.named_patterns import expand_named_patterns
from cgsh.documents.document import Document, read_file
from cgsh.engine.index import build_index
from cgsh.engine.json_schema import Table
from cgsh.errors import CgshError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.trust import Trust


def read_definitions(path: str, content: bytes, validate: bool = True) -> dict[str, Table]:
    """Return the filter definitions in `content`, by name.

    A file in cgsh's format has one filter, named after `path`. A file in another tool's format may have several.
    """
    document = Document(path, content)
    if document.is_yaml or "filters" in document.data or "schema_version" in document.data:
        from cgsh.catalogue.foreign import translate_filters

        definitions = translate_filters(document)
    else:
        expand_named_patterns(document)
        if validate:
            from cgsh.catalogue.schema import validate_filter

            validate_filter(document)
        document.data.pop("patterns", None)
        definitions = {os.path.splitext(os.path.basename(path))[0]: document.data}
    return {name: {**definition, "path": path} for name, definition in definitions.items()}


def index_files(paths: list[str], *, validate: bool = True, trust: Trust | None = None) -> Table:
    """Return the index of the filters in `paths`, with the errors as `problems` and skipped paths as `untrusted`."""
    definitions: dict[str, Table] = {}
    problems, untrusted_paths = [], []
    for path in paths:
        try:
            content = read_file(path)
            if trust and not trust.is_trusted(path, content):
                untrusted_paths.append(path)
                continue
            for name, definition in read_definitions(path, content, validate).items():
                if name in definitions:
                    first_path = definitions[name]["path"]
                    problems.append(f"{path}: {first_path} already defines the filter `{name}`; rename one")
                else:
                    definitions[name] = definition
        except CgshError as error:
            problems.append(str(error))
    return {**build_index(definitions), "problems": problems, "untrusted": untrusted_paths}
