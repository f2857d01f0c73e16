"""Formats the source locations of diagnostics, naming each directory and file once."""

import os
from collections import Counter

from cgsh.actions.diagnostics.diagnostic import Diagnostic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

type Occurrence = tuple[object, str, tuple[str, ...], str]  # the run, message, details and path of a diagnostic

_MIN_DIAGNOSTICS_FOR_ROOT = 4
_FILE_SWITCH_PENALTY = 1.2
_LINE_NUMBER_SIZE = 6  # characters in a line number and its punctuation


def format_line_numbers(diagnostics: list[Diagnostic], keep_columns: bool) -> str:
    """Return the line numbers of `diagnostics` in one file, such as `12, 40:3, 40:9, 52 x2`.

    Without `keep_columns`, a column is shown only where it distinguishes two locations on one line.
    """
    line_numbers = [diagnostic.line for diagnostic in diagnostics]
    if not keep_columns and (len(line_numbers) == 1 or len(set(line_numbers)) == len(line_numbers)):
        return ", ".join(line_numbers)
    location_counts = Counter([(diagnostic.line, diagnostic.column) for diagnostic in diagnostics])
    columns_per_line = Counter([line for line, _ in location_counts])
    texts = []
    for (line, column), count in location_counts.items():
        text = line
        if column and (keep_columns or columns_per_line[line] > 1):
            text += f":{column}"
        if count > 1:
            text += f" x{count}"
        texts.append(text)
    return ", ".join(texts)


def format_locations(diagnostics: list[Diagnostic], root: str, keep_columns: bool) -> str:
    """Return the locations of `diagnostics` relative to `root`, such as `shop/{cart.py:12, 40; tax.py:7}; setup.py:3`.

    If any path contains `;`, `{` or `}`, every path is written with its directory.
    """
    by_path: dict[str, list[Diagnostic]] = {}
    for diagnostic in diagnostics:
        by_path.setdefault(diagnostic.path, []).append(diagnostic)
    if len(by_path) == 1:
        return f"{diagnostics[0].path[len(root) :]}:{format_line_numbers(diagnostics, keep_columns)}"
    can_use_braces = set("".join(by_path)).isdisjoint(";{}")
    by_directory: dict[str, list[str]] = {}
    for path, file_diagnostics in by_path.items():
        name_start = len(root)
        if can_use_braces:
            name_start = max(path.rfind("/") + 1, name_start)
        location = f"{path[name_start:]}:{format_line_numbers(file_diagnostics, keep_columns)}"
        by_directory.setdefault(path[len(root) : name_start], []).append(location)
    texts = []
    for directory, locations in by_directory.items():
        text = "; ".join(locations)
        if directory and len(locations) > 1:
            text = f"{{{text}}}"
        texts.append(directory + text)
    return "; ".join(texts)


def should_group_by_file(occurrences: Sequence[Occurrence], root: str, is_budget_tight: bool) -> bool:
    """Return whether to group `occurrences` by file rather than by message.

    If most messages occur once, a list by message keeps switching between files. Such a list is chosen only if it is
    much shorter, unless `is_budget_tight`.
    """
    size_by_file, size_by_message = estimate_grouped_sizes(occurrences, root)
    message_counts = list(Counter([occurrence[1] for occurrence in occurrences]).values())
    if 2 * message_counts.count(1) > len(message_counts) and not is_budget_tight:
        return size_by_file <= size_by_message * _FILE_SWITCH_PENALTY
    return size_by_file <= size_by_message


def estimate_grouped_sizes(occurrences: Sequence[Occurrence], root: str) -> tuple[int, int]:
    """Return the approximate size of `occurrences` in characters, grouped by file and grouped by message."""
    distinct = set(occurrences)
    detail_sizes = {(run, message, details): len("".join(details)) for run, message, details, _ in distinct}
    files = {(run, path) for run, _, _, path in distinct}
    messages = {(run, message) for run, message, _ in detail_sizes}
    directories = {
        (run, message, details, path[len(root) :].rpartition("/")[0]) for run, message, details, path in distinct
    }
    line_numbers_size = _LINE_NUMBER_SIZE * len(occurrences)
    size_by_file = sum([len(path) - len(root) for _, path in files])
    size_by_file += sum([len(message) + detail_sizes[run, message, details] for run, message, details, _ in distinct])
    size_by_message = sum([len(message) for _, message in messages]) + sum(detail_sizes.values())
    size_by_message += sum([len(directory) for _, _, _, directory in directories])
    size_by_message += sum([len(path.rpartition("/")[2]) + 2 for _, _, _, path in distinct])
    return size_by_file + line_numbers_size, size_by_message + line_numbers_size


def find_root_directory(diagnostics: list[Diagnostic], args: str) -> str:
    """Return the directory prefix to omit from the absolute paths of `diagnostics`, or "" if there is none.

    The prefix ends at the likely project root, above `src` or a directory in `args`, so that the rest of each path can
    be opened as printed.
    """
    paths = {diagnostic.path for diagnostic in diagnostics}
    if len(diagnostics) < _MIN_DIAGNOSTICS_FOR_ROOT or len(paths) == 1:
        return ""
    if not all(path.startswith("/") for path in paths):
        return ""
    if any(_has_relative_location_prefix(text) for diagnostic in diagnostics for text in diagnostic.details):
        return ""  # that location would appear to be relative to the root
    components = os.path.commonpath([os.path.dirname(path) for path in paths]).split("/")[1:]
    project_directories = {"src", *(arg.removeprefix("./").partition("/")[0] for arg in args.split())}
    depth = max(
        (index for index, name in enumerate(components) if name in project_directories), default=len(components)
    )
    root = f"/{'/'.join(components[:depth])}/"
    if depth > 1 and all(path.startswith(root) for path in paths):
        return root
    return ""


def _has_relative_location_prefix(text: str) -> bool:
    path, _, rest = text.lstrip(" ->:").partition(":")
    return rest[:1].isdigit() and not path.startswith("/")
