"""Group search results, such as those of `grep`, under one heading per file. Their text and order do not change.

    src/cart.py:3:import tax            src/cart.py
    src/cart.py:40:    tax.add(total)   3:import tax
    src/tax.py:9:def add(total):        40:    tax.add(total)
                                        src/tax.py
                                        9:def add(total):

Consecutive matches with equal text share a row, as in `3, 40:text`. Files with one match each are grouped under their
directory.
"""

from itertools import groupby

from cgsh.engine import keys
from cgsh.engine.line import Line, find_runs
from cgsh.engine.patterns.pattern import MAX_RECOGNISED_LINE_LENGTH, Pattern
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = True

GROUPED_CHANGE = "grouped by file"
_JOINED_CHANGE = "equal lines share a row"
_DIVIDER = "--"
MIN_FILES_PER_DIRECTORY = 3
_MAX_LOCATIONS_PER_ROW = 16
_MIN_DUPLICATE_SIZE = 150  # characters; a marker costs about a third of this


class Options(keys.Options):
    match = keys.Patterns(
        "The start of a result line, up to the colon before the matched text. It must capture the group `path`, and"
        " may capture the line number as `number`.",
        "path",
    )
    context = keys.Flag("The output may have context lines (`path-12-text`), with `--` between groups of lines.")
    distinct = keys.Flag("Fold a file's matches if one search prints them again, as happens when its paths overlap.")


class FileMatches:
    """Consecutive result lines from one file."""

    __slots__ = ("is_numbered", "lines", "path")

    def __init__(self, path: str, is_numbered: bool, lines: list[Line]) -> None:
        self.path, self.is_numbered, self.lines = path, is_numbered, lines


_NO_FILE = FileMatches("", False, [])  # a placeholder for lines that are not search results


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    for region in rule.find_regions(plan):
        for run in find_runs(region):
            files = _split_by_file(run, options.match, options.context)
            _record_files(plan, files, options.context)
            if options.distinct and rule.context.is_single_program and rule.preset != "lossless":
                files = _fold_duplicate_files(plan, files)
            for are_matches, group in groupby(files, lambda file: bool(file.path)):
                if are_matches:
                    _group_files(plan, list(group), should_join=not options.context)


def _split_by_file(lines: list[Line], pattern: Pattern, has_context: bool) -> list[FileMatches]:
    """Split `lines` by file. `pattern` needs to match only each file's first line."""
    known_paths: dict[str, bool] = {}
    if has_context:
        known_paths = _find_matched_paths(lines, pattern)
    max_path_length = max(map(len, known_paths), default=0)
    texts, files, start = [line.text for line in lines], [], 0
    while start < len(texts):
        context_path = None
        if known_paths:
            context_path = _parse_context_path(texts[start], known_paths, max_path_length)
        path, is_numbered = context_path or _parse_match_path(texts[start], pattern)
        stop = start + 1
        if path:
            stop = _find_file_end(texts, start, path, is_numbered, has_context)
            files.append(FileMatches(path, is_numbered, lines[start:stop]))
        elif not files or files[-1].path:
            files.append(_NO_FILE)
        start = stop
    return files


def _record_files(plan: Plan, files: list[FileMatches], has_context: bool) -> None:
    """Add `files` to `plan.search_files`, from which truncation builds its index."""
    for file in files:
        match_lines = file.lines
        if has_context:
            match_lines = [line for line in file.lines if line.text.startswith(f"{file.path}:")]
        if file.path:
            plan.search_files.append((file.path, file.lines, match_lines))


def _find_matched_paths(lines: list[Line], pattern: Pattern) -> dict[str, bool]:
    """Map each path that has a match in `lines` to whether its matches have line numbers."""
    matches = {match["path"]: match for match in pattern.scan(lines).values()}
    return {path: bool(match.groupdict().get("number")) for path, match in matches.items() if path}


def _parse_match_path(text: str, pattern: Pattern) -> tuple[str, bool]:
    """Return the path in the result line `text` ("" if there is none), and whether a line number follows."""
    match = pattern.search(text[:MAX_RECOGNISED_LINE_LENGTH])
    if not match:
        return "", False
    return match["path"] or "", bool(match.groupdict().get("number"))


def _parse_context_path(text: str, known_paths: dict[str, bool], max_path_length: int) -> tuple[str, bool] | None:
    """Return the path in the context line `text` and whether a line number follows, or None for any other line.

    A path may contain dashes and the text may contain colons, so use the shortest prefix that is in `known_paths`.
    """
    dash_index = -1
    while (dash_index := text.find("-", dash_index + 1, max_path_length + 1)) >= 0:
        path = text[:dash_index]
        if path in known_paths and (not known_paths[path] or text[dash_index + 1 :].partition("-")[0].isdigit()):
            return path, known_paths[path]
    return None


def _find_file_end(texts: list[str], start: int, path: str, is_numbered: bool, has_context: bool) -> int:
    """Return the index after the last line for `path`. A repetition of `texts[start]` also ends a numbered file."""
    prefixes: tuple[str, ...] = (f"{path}:",)
    if has_context:
        prefixes += (f"{path}-",)
    first_text, number_offset = texts[start], len(path) + 1
    for index in range(start + 1, len(texts)):
        text = texts[index]
        if text.startswith(prefixes):
            if is_numbered and (text == first_text or not "0" <= text[number_offset : number_offset + 1] <= "9"):
                return index
        elif not (has_context and text == _DIVIDER):
            return index
    return len(texts)


def _fold_duplicate_files(plan: Plan, files: list[FileMatches]) -> list[FileMatches]:
    """Fold each of `files` that repeats the first results for its path, and return the others."""
    first_by_path = {file.path.removeprefix("./"): file for file in reversed(files)}
    distinct_files = []
    for file in files:
        first = first_by_path[file.path.removeprefix("./")]
        is_duplicate = first is not file and file.is_numbered and _strip_paths(file) == _strip_paths(first)
        if is_duplicate and sum(len(line.text) for line in file.lines) >= _MIN_DUPLICATE_SIZE:
            plan.fold(file.lines, "matches that are shown above", in_place=True)
        else:
            distinct_files.append(file)
    return distinct_files


def _strip_paths(file: FileMatches) -> list[str]:
    return [line.text[len(file.path) :] for line in file.lines if line.text != _DIVIDER]


def _group_files(plan: Plan, files: list[FileMatches], should_join: bool) -> None:
    """Put `files` under headings. If one file needs a heading then all get one, so that the layout is uniform."""
    has_headings = any(len(file.lines) > 1 for file in files)
    for directory, group in groupby(files, _get_single_match_directory):
        siblings = list(group)
        if directory.strip("./") and len(siblings) >= MIN_FILES_PER_DIRECTORY:
            add_directory_heading(plan, siblings, directory)
        elif has_headings:
            for file in siblings:
                _add_file_heading(plan, file, should_join)


def _get_single_match_directory(file: FileMatches) -> str:
    """Return the directory of `file` if it has exactly one line, and otherwise an empty string."""
    if len(file.lines) != 1:
        return ""
    return file.path[: file.path.rfind("/") + 1]


def _add_file_heading(plan: Plan, file: FileMatches, should_join: bool) -> None:
    """Move the path into a heading. An unnumbered line keeps its colon or dash, which distinguishes it from a path."""
    prefix_length = len(file.path) + file.is_numbered
    texts = [_DIVIDER if line.text == _DIVIDER else line.text[prefix_length:] for line in file.lines]
    plan.add_heading(file.lines, file.path, GROUPED_CHANGE)
    plan.rewrite(file.lines, texts, GROUPED_CHANGE)
    if should_join and file.is_numbered and len(texts) > 1:
        join_equal_texts(plan, file.lines, [text.partition(":")[2] for text in texts])


def add_directory_heading(plan: Plan, files: list[FileMatches], directory: str) -> None:
    """Move `directory` into a heading above `files`, which have one line each."""
    lines = [file.lines[0] for file in files]
    texts = []
    for file, line in zip(files, lines, strict=True):
        text = line.text[len(file.path) + 1 :]
        if file.is_numbered:
            text = text.partition(":")[2]
        texts.append(text)
    plan.add_heading(lines, directory, GROUPED_CHANGE)
    plan.rewrite(lines, [f" {line.text[len(directory) :]}" for line in lines], GROUPED_CHANGE)
    join_equal_texts(plan, lines, texts)


def join_equal_texts(plan: Plan, lines: list[Line], texts: list[str]) -> None:
    """Merge consecutive `lines` whose `texts` are equal. Each line is a location, a colon and its text.

    A space follows each comma, because `1,234` would read as one number.
    """
    if not any(map(str.__eq__, texts, texts[1:], strict=False)):
        return
    start = 0
    for text, group in groupby(texts):
        stop = start + len(list(group))
        for row_start in range(start, stop - 1, _MAX_LOCATIONS_PER_ROW):
            row = lines[row_start : min(row_start + _MAX_LOCATIONS_PER_ROW, stop)]
            locations = [line.text[: len(line.text) - len(text) - 1] for line in row]
            plan.merge(row, ", ".join([locations[0], *map(str.lstrip, locations[1:])]) + f":{text}", _JOINED_CHANGE)
        start = stop
