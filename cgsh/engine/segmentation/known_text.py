"""Locates text that a part is known to have printed, with `echo` or from a file, among the rows of an output."""

from cgsh.engine.line import decode_text
from cgsh.engine.segmentation.solver import pack_indexes
from cgsh.shell.part import Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_MAX_CHARACTERS_COMPARED = 50_000_000


def predict_file_read(part: Part, files: Mapping[str, bytes]) -> str:
    """Return what `part` would print from the contents in `files`, or "" if one of its files is missing."""
    if not all(path in files for path in part.files):
        return ""
    *terminated_lines, last_line = decode_text(b"".join(files[path] for path in part.files)).split("\n")
    lines = [f"{line}\n" for line in terminated_lines]
    if last_line:
        lines.append(last_line)
    if not lines:
        return ""
    return "".join(part.predict_output(lines)).replace("\r\n", "\n")


def find_text_positions(text: str, output: str) -> dict[int, int]:
    """Return, for each row count that `text` may have in `output`, the bitset of rows at which `text` then starts.

    If one of two adjacent texts lacks its final line feed, they share a row, which may be assigned to either.
    """
    if not text:
        return {0: -1}
    starts_by_length: dict[int, list[int]] = {}
    line_feed_count = text.count("\n")
    row = previous_offset = compared_size = 0
    offset = output.find(text)
    while offset >= 0:
        compared_size += len(text)
        if compared_size > _MAX_CHARACTERS_COMPARED:
            return {}
        row += output.count("\n", previous_offset, offset)
        starts, stops = [row], [row + line_feed_count]
        if offset and output[offset - 1] != "\n":
            starts.append(row + 1)
        if text[-1] != "\n":
            stops.append(row + line_feed_count + 1)
        for start in starts:
            for stop in stops:
                starts_by_length.setdefault(stop - start, []).append(start)
        previous_offset = offset
        offset = output.find(text, output.find("\n", offset) + 1)
    return {length: pack_indexes(rows) for length, rows in starts_by_length.items() if length >= 0}
