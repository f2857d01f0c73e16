"""Formats the index of a truncated diff or search: the totals, and the counts of each file.

    [index: 40 files, +512 -230]
    [src/tax.py +12 -7]

An index that is too long first states each directory once, and then gives only the totals of directories. At every
level of detail, its entries add up to its totals.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    type IndexRow = tuple[str, list[IndexEntry]]  # a row's text without its brackets, and the entries that it shows

_REMAINDER_NAME = "elsewhere"
_MAX_ENTRIES_PER_ROW = 8
_MAX_DIRECTORY_DEPTH = 8
_MIN_ENTRY_SIZE = 5  # characters; a one-letter name, a count and the separators


class IndexEntry:
    """The counts of one file, or the totals of several files."""

    def __init__(self, name: str, counts: tuple[int, ...], ranges: list[tuple[int, int]], status: str = "") -> None:
        self.name = name
        self.counts = counts  # the added and removed lines of a diff, or the matches of a search
        self.ranges = ranges  # the first and last output line number of each run of lines that was counted
        self.status = status  # such as "new" or "renamed"
        self.file_count = 1


def build_index(title: str, files: list[IndexEntry], max_size: int) -> list[IndexRow]:
    """Return the most detailed index of `files` that fits `max_size` characters, or else only the row of totals.

    A file that occurs more than once, as in `git log -p`, gets one entry.
    """
    files = _merge_equal_names(files)
    total = _sum_entries(title, files)
    total_row = (_format_total(total), [total])
    remaining_size = max_size - measure_index([total_row])
    if len(files) * _MIN_ENTRY_SIZE <= remaining_size:
        rows = [(_format_entry(file), [file]) for file in files]
        if measure_index(rows) > remaining_size // 4:
            rows = min(rows, _group_by_directory(files), key=measure_index)
        if measure_index(rows) <= remaining_size:
            return [total_row, *rows]
    return [total_row, *_summarise_directories(files, remaining_size // 2)]


def measure_index(rows: list[IndexRow]) -> int:
    """Return the number of characters in `rows` when rendered."""
    return sum(len(text) + len("[]\n") for text, _ in rows)


def _format_noun(count: int, singular: str, plural: str) -> str:
    if count == 1:
        return f"1 {singular}"
    return f"{count} {plural}"


def _merge_equal_names(files: list[IndexEntry]) -> list[IndexEntry]:
    entries_by_name: dict[str, list[IndexEntry]] = {}
    for file in files:
        entries_by_name.setdefault(file.name, []).append(file)
    merged_files = []
    for name, entries in entries_by_name.items():
        file = entries[0]
        if len(entries) > 1:
            file = _sum_entries(name, entries)
            file.file_count = 1
        merged_files.append(file)
    return merged_files


def _sum_entries(name: str, entries: list[IndexEntry]) -> IndexEntry:
    counts = tuple(map(sum, zip(*[entry.counts for entry in entries], strict=True)))
    total = IndexEntry(name, counts, [line_range for entry in entries for line_range in entry.ranges])
    total.file_count = sum(entry.file_count for entry in entries)
    return total


def _format_total(total: IndexEntry) -> str:
    files = _format_noun(total.file_count, "file", "files")
    if len(total.counts) == 1:
        return f"{total.name}: {_format_noun(total.counts[0], 'match', 'matches')} in {files}"
    return f"{total.name}: {files}, {_format_counts(total)}"


def _format_counts(entry: IndexEntry) -> str:
    if len(entry.counts) == 1:
        return str(entry.counts[0])
    return f"+{entry.counts[0]} -{entry.counts[1]}"


def _format_entry(entry: IndexEntry, directory: str = "") -> str:
    """Return the name of `entry` relative to `directory`, with its counts."""
    text = entry.name.removeprefix(directory)
    if not text.isprintable():  # a path may contain a line feed
        text = repr(text)
    if entry.file_count > 1:
        text += f" ({entry.file_count} files)"
    text += f" {_format_counts(entry)}"
    if entry.status:
        text += f" ({entry.status})"
    return text


def _get_directory(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _group_by_directory(files: list[IndexEntry]) -> list[IndexRow]:
    """Return rows that each name a directory once, followed by some of its files."""
    files_by_directory: dict[str, list[IndexEntry]] = {}
    for file in files:
        files_by_directory.setdefault(_get_directory(file.name), []).append(file)
    rows = []
    for directory, siblings in files_by_directory.items():
        for start in range(0, len(siblings), _MAX_ENTRIES_PER_ROW):
            entries = siblings[start : start + _MAX_ENTRIES_PER_ROW]
            text = ", ".join(map(_format_entry, entries))
            if directory and len(entries) > 1:
                text = f"{directory}: " + ", ".join(_format_entry(entry, directory) for entry in entries)
            rows.append((text, entries))
    return rows


def _summarise_directories(files: list[IndexEntry], max_size: int) -> list[IndexRow]:
    """Return a row for each directory, at the greatest depth that fits `max_size` characters.

    If that would be a single row, return the largest entries of the next depth and their remainder instead.
    """
    fitting_rows: list[IndexRow] = []
    for entries in _sum_by_depth(files):
        rows = [(_format_entry(entry), [entry]) for entry in entries]
        if measure_index(rows) > max_size:
            return fitting_rows if len(fitting_rows) > 1 else _list_largest(entries, max_size)
        fitting_rows = rows
    return fitting_rows


def _sum_by_depth(files: list[IndexEntry]) -> Iterator[list[IndexEntry]]:
    """Yield the totals of the directories at each depth below the common directory, and finally `files`."""
    paths = [_get_directory(file.name).split("/")[:-1] for file in files]
    common_depth = 0
    for first_name, last_name in zip(min(paths), max(paths), strict=False):
        if first_name != last_name:
            break
        common_depth += 1
    for depth in range(common_depth + 1, min(max(map(len, paths)), common_depth + _MAX_DIRECTORY_DEPTH) + 1):
        groups: dict[str, list[IndexEntry]] = {}
        for file, path in zip(files, paths, strict=True):
            # `src/*` stands for the files in `src` itself, since its subdirectories have entries of their own.
            name = "".join([f"{component}/" for component in path[:depth]]) + "*" * (len(path) < depth)
            groups.setdefault(name, []).append(file)
        yield [group[0] if len(group) == 1 else _sum_entries(name, group) for name, group in groups.items()]
    yield files


def _list_largest(entries: list[IndexEntry], max_size: int) -> list[IndexRow]:
    """Return rows for as many of the largest `entries` as fit `max_size` characters, and one for the others."""
    ranked_entries = sorted(entries, key=lambda entry: sum(entry.counts), reverse=True)
    remaining_size = max_size - measure_index([(_format_entry(_sum_entries(_REMAINDER_NAME, entries)), [])])
    rows = []
    for entry in ranked_entries[:-1]:
        row = (_format_entry(entry), [entry])
        remaining_size -= measure_index([row])
        if remaining_size < 0:
            break
        rows.append(row)
    if not rows:
        return []
    remainder = _sum_entries(_REMAINDER_NAME, ranked_entries[len(rows) :])
    return [*rows, (_format_entry(remainder), [remainder])]
