"""Shorten search results that already have a heading for each file, to the layout of `matches`.

    /src/cart.py:                       /src/cart.py:
      Line 3: import tax                3:import tax
                                        40:    tax.add(total)
      Line 40:     tax.add(total)

Every path, line number and matched text stays, in order. The label of each match and the empty lines go. If many files
share an absolute directory, the first heading names it and the other paths become relative.
"""

from itertools import groupby

from cgsh.actions.paths import matches
from cgsh.engine import keys
from cgsh.engine.line import Line, find_runs
from cgsh.engine.patterns.pattern import MAX_RECOGNISED_LINE_LENGTH
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = True

_MIN_ROOT_SAVING = 200  # characters


class Options(keys.Options):
    heading = keys.Patterns("A line that names the file of the matches below it, in the group `path`.", "path")
    match = keys.Patterns(
        "The start of a result line, up to the matched text. It must capture the line number as `number`.", "number"
    )
    context = keys.Patterns("The start of a context line, with the same group as `match`.", "number")


class _File:
    def __init__(self, path: str, heading: Line) -> None:
        self.path, self.heading = path, heading
        self.rows: list[tuple[list[Line], str]] = []  # each result line with the empty lines below it, and its new text
        self.match_lines: list[Line] = []

    @property
    def directory(self) -> str:
        """The directory under which the file can be grouped, or "" unless its only line is a match."""
        if len(self.rows) != 1 or not self.match_lines:
            return ""
        return self.path[: self.path.rfind("/") + 1]


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    for region in rule.find_regions(plan):
        for run in find_runs(region):
            files = _parse_files(run, options)
            if root := _find_root(files):
                first_file = next(file for file in files if file.rows)
                plan.annotate(first_file.heading, f"the paths below are relative to {root}")
                _shorten_rows(plan, first_file, root="")
                files.remove(first_file)
            for directory, group in groupby(files, lambda file: file.directory):
                siblings = list(group)
                if directory.removeprefix(root).strip("./") and len(siblings) >= matches.MIN_FILES_PER_DIRECTORY:
                    _group_by_directory(plan, siblings, root, directory.removeprefix(root))
                else:
                    for file in siblings:
                        _shorten_rows(plan, file, root)


def _find_root(files: list[_File]) -> str:
    """Return the absolute directory that contains all `files`, or "" if omitting it would save little."""
    paths = [file.path for file in files if file.rows]
    root, last_path = min(paths, default=""), max(paths, default="")  # any prefix of both is a prefix of all
    root = root[: root.rfind("/") + 1]
    while not last_path.startswith(root):
        root = root[: root.rfind("/", 0, -1) + 1]
    if not root.startswith("/") or len(root) * (len(paths) - 1) < _MIN_ROOT_SAVING:
        return ""
    return root


def _parse_files(lines: list[Line], options: Options) -> list[_File]:
    """Return a `_File` for each heading in `lines`. An unrecognised line ends a file, and gives a file without rows."""
    files = [_File("", lines[0])]
    for line in lines:
        file, prefix = files[-1], line.text[:MAX_RECOGNISED_LINE_LENGTH]
        if not line.text and file.rows:
            file.rows[-1][0].append(line)
        elif file.path and (match := options.match.search(prefix)):
            file.rows.append(([line], f"{match['number']}:{line.text[match.end() :]}"))
            file.match_lines.append(line)
        elif file.path and (match := options.context.search(prefix)):
            file.rows.append(([line], f"{match['number']}-{line.text[match.end() :]}"))
        elif match := options.heading.search(line.text):
            files.append(_File(match["path"], line))
        else:
            if file.rows and len(file.rows[-1][0]) > 1:
                file.rows[-1][0].pop()  # one empty line stays before the unrecognised line
            files.append(_File("", line))
    return files


def _shorten_rows(plan: Plan, file: _File, root: str) -> None:
    """Rewrite the result lines of `file` below its own heading, whose path becomes relative to `root`."""
    if not file.rows:
        return
    plan.merge([file.heading], file.heading.text.replace(root, "", 1), matches.GROUPED_CHANGE)
    for lines, text in file.rows:
        plan.merge(lines, text, matches.GROUPED_CHANGE)
    row_lines = [lines[0] for lines, _ in file.rows]
    plan.search_files.append((file.path, [file.heading, *row_lines], file.match_lines))
    if row_lines == file.match_lines:
        matches.join_equal_texts(plan, row_lines, [text.partition(":")[2] for _, text in file.rows])


def _group_by_directory(plan: Plan, files: list[_File], root: str, directory: str) -> None:
    """Merge the heading and the only match of each of `files` into one line, below a heading for `directory`."""
    for file in files:
        ((lines, text),) = file.rows
        plan.merge([file.heading, *lines], f"{file.path.removeprefix(root)}:{text}", matches.GROUPED_CHANGE)
        plan.search_files.append((file.path, [file.heading, lines[0]], file.match_lines))
    matches.add_directory_heading(
        plan, [matches.FileMatches(file.path.removeprefix(root), True, [file.heading]) for file in files], directory
    )
