"""Counts the added and removed lines of each file in a unified diff, in one pass that keeps no line."""

from cgsh.engine.hunks import CONTINUATION, HUNK_HEADER
from cgsh.engine.line import Line, decode_text, encode_text, split_lines
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.truncation.index import IndexEntry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

COLOUR_CODE = r"\x1b\[[\d;]*[mK]"

_GIT_PATHS = r'diff --(?:git (?:"?[a-z]/(.*) "?[a-z]/\1|(.*) \2)|(?:cc|combined) (.*))'  # if both are the same
_FILE_HEADER = r'diff (?:--git "?\S|--(?:cc|combined) |-\w+ \S+ \S|\S+\.orig )'
_EXTENDED_HEADERS = ("index ", "old mode ", "new mode ", "mode ", "similarity ", "dissimilarity ", "rename ", "copy ")
_STATUS_BY_HEADER = {"new file mode ": "new", "deleted file mode ": "deleted", "Binary files ": "binary"}
_NULL_PATH = "/dev/null"
_MAX_HEADER_LENGTH = 8192


class DiffFile:
    """One file of a diff, from the output line `first_number` to the line `last_number`."""

    def __init__(self, path: str, first_number: int) -> None:
        self.path, self.status = path, ""
        self.old_path = ""  # before a rename or a copy
        self.first_number = self.last_number = first_number
        self.first_hunk_number = 0  # 0 if the file has only headers
        self.added_count = self.removed_count = 0

    def create_entry(self) -> IndexEntry:
        ranges = [(self.first_hunk_number, self.last_number)] if self.first_hunk_number else []
        return IndexEntry(self.path, (self.added_count, self.removed_count), ranges, self.status)


class DiffCounter:
    """Follows the counts in each hunk header, so a removed line such as `-- x` is not taken for a file header."""

    def __init__(self) -> None:
        self.files: list[DiffFile] = []  # the last one may still lack its path
        self._old_count = self._new_count = 0  # the lines that the current hunk still lacks
        self._parent_count = 0  # for a hunk of a merge, which has a column of signs for each parent
        self._old_header = (-1, "")  # the number and path of the last `---` line
        self._is_continued = False  # the next line is the rest of the last one

    def get_named_files(self) -> list[DiffFile]:
        return [file for file in self.files if file.path]

    def add_block(self, block: bytes, first_number: int, is_continuation: bool = False) -> None:
        """Count the lines in `block`. With `is_continuation`, the first of them began in the previous block."""
        self._is_continued |= is_continuation
        remove_colour = compile_builtin_pattern(COLOUR_CODE).sub
        if self._is_continued or block.count(b"\r") != block.count(b"\r\n"):
            lines = split_lines(block, first_number)  # first, because a colour code may separate a CR from its LF
            for line in lines:
                line.source = remove_colour("", line.source)
            self.add_lines(lines)
        else:
            text = remove_colour("", decode_text(block)).replace("\r\n", "\n")
            self._add_texts(enumerate(text.removesuffix("\n").split("\n"), first_number))

    def add_lines(self, lines: list[Line]) -> None:
        """Count `lines`. The text after a lone CR belongs to the line before it."""
        numbered_texts = []
        for line in lines:
            numbered_texts.append((line.number, CONTINUATION if self._is_continued else line.source))
            self._is_continued = line.end == "\r"
        self._add_texts(numbered_texts)

    def _add_texts(self, numbered_texts: Iterable[tuple[int, str]]) -> None:
        for number, text in numbered_texts:
            sign = text[:1]
            if self._parent_count and sign and sign in " +-":
                self._add_merge_line(text[: self._parent_count])
            elif sign == "+" and self._new_count > 0:
                self._new_count -= 1
                self.files[-1].added_count += 1
            elif sign == "-" and self._old_count > 0:
                self._old_count -= 1
                self.files[-1].removed_count += 1
            elif sign in " " and self._old_count > 0 and self._new_count > 0:
                self._old_count -= 1
                self._new_count -= 1
            elif not self._add_header(text, number):
                continue
            self.files[-1].last_number = number

    def _add_merge_line(self, signs: str) -> None:
        self.files[-1].added_count += "+" in signs
        self.files[-1].removed_count += "-" in signs

    def _add_header(self, text: str, number: int) -> bool:
        """Process the line `text`, which is no line of a hunk's body. Return whether it belongs to a file."""
        file = self.files[-1] if self.files and self.files[-1].last_number >= number - 1 else None
        if text.startswith(CONTINUATION):
            return bool(file)
        self._old_count = self._new_count = self._parent_count = 0
        if text.startswith("@@"):
            return bool(file and self._start_hunk(file, text, number))
        if text.startswith("diff ") and compile_builtin_pattern(_FILE_HEADER).match(text):
            if self.files and not self.files[-1].path:  # an echoed `diff` command that printed nothing
                self.files.pop()
            self.files.append(DiffFile(_parse_diff_path(text), number))
            return True
        if file and file.first_hunk_number:
            file = None
        if text.startswith("--- "):
            self._old_header = (number, _parse_header_path(text, "a/"))
            return bool(file)
        if text.startswith("+++ ") and self._old_header[0] == number - 1:
            if not file:
                file = DiffFile("", number - 1)
                self.files.append(file)
            if not file.path:
                file.old_path, path = self._old_header[1], _parse_header_path(text, "b/")
                file.path = file.old_path if path == _NULL_PATH else path
            return True
        return bool(file and _add_extended_header(file, text))

    def _start_hunk(self, file: DiffFile, text: str, number: int) -> bool:
        match = compile_builtin_pattern(HUNK_HEADER).match(text)
        if not match:
            return False
        file.first_hunk_number = file.first_hunk_number or number
        if match["merge"]:
            self._parent_count = text.index(" ") - 1
        else:
            self._old_count, self._new_count = int(match["old_count"] or 1), int(match["new_count"] or 1)
        return True


def _add_extended_header(file: DiffFile, text: str) -> bool:
    """Record what the line `text` says about `file`. Return False if it is none of git's extended headers."""
    if text.startswith(("rename from ", "copy from ")):
        file.old_path = _unquote_path(text.partition(" from ")[2])
    elif text.startswith(("rename to ", "copy to ")):
        file.path = _unquote_path(text.partition(" to ")[2])
        file.status = "renamed" if text.startswith("rename") else "new"
    for header, status in _STATUS_BY_HEADER.items():
        if text.startswith(header):
            file.status = status
            return True
    return text.startswith(_EXTENDED_HEADERS)


def _parse_diff_path(text: str) -> str:
    """Return the path in the `diff` line `text`, or "" if only the later headers can tell it."""
    match = compile_builtin_pattern(_GIT_PATHS).fullmatch(text[:_MAX_HEADER_LENGTH])
    if not match:
        return ""
    path = match[1] or match[2] or match[3] or ""
    if path.endswith('"'):
        path = '"' + path.removeprefix('"')
    return _unquote_path(path)


def _parse_header_path(text: str, prefix: str) -> str:
    return _unquote_path(text[4:].partition("\t")[0]).removeprefix(prefix)


def _unquote_path(path: str) -> str:
    """Return `path` without the quotes and C escapes that git adds to an unusual name."""
    if len(path) < 2 or not path.startswith('"') or not path.endswith('"'):
        return path
    try:
        return decode_text(encode_text(path[1:-1]).decode("unicode_escape").encode("latin-1"))
    except UnicodeError:
        return path
