"""Reads the TOML and YAML files that users write. Every error names the file, the location and the cause."""

import os
import re
import stat

from cgsh.documents.limits import MAX_FILE_BYTES
from cgsh.errors import CgshError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def read_file(path: str) -> bytes:
    """Return the content of `path`. Raise CgshError if the file is unreadable, too large or not a regular file."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise CgshError(f"{path}: not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise CgshError(f"{path}: larger than the limit of 5 MB; split it, or shorten its tests")
        with open(path, "rb") as file:
            return file.read(MAX_FILE_BYTES)
    except OSError as error:
        raise CgshError(f"{path}: {error.strerror}") from None


class Document:
    """A parsed file. The extension of `path` selects YAML or TOML, and invalid `content` raises CgshError."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.is_yaml = path.lower().endswith((".yaml", ".yml"))
        try:
            self.text = content.decode("utf-8-sig")
            self.data: Any = self._parse_text()
        except UnicodeDecodeError as error:
            line_number = content.count(b"\n", 0, error.start) + 1
            raise CgshError(f"{path}:{line_number}: not UTF-8 text; save the file as UTF-8") from None
        except (ValueError, RecursionError) as error:
            raise CgshError(f"{path}: syntax error: {error}{_quote_error_context(str(error), self.text)}") from None

    def _parse_text(self) -> Any:
        if self.is_yaml:
            from cgsh.documents.yaml_text import parse_yaml

            return parse_yaml(self.text)
        import tomli

        return tomli.loads(self.text)


def _quote_error_context(message: str, text: str) -> str:
    """Return the part of `text` around the line and column that a parser's `message` names, or "" if there is none.

    Non-ASCII characters are escaped, because the cause is often a curly quote or a no-break space.
    """
    location = re.search(r"at line (\d+), column (\d+)", message)
    if not location:
        return ""
    remaining_lines = text.split("\n")[int(location[1]) - 1 :]
    if not remaining_lines:
        return ""
    start = max(int(location[2]) - 40, 0)
    return f", near {remaining_lines[0][start : start + 80]!a}"
