"""Group consecutive paths by directory, and show each directory once before its file names. The order is preserved.

src/cart.py             src/: cart.py tax.py
src/tax.py              docs/: api/index.md faq/index.md guide/index.md
docs/api/index.md
docs/faq/index.md
docs/guide/index.md
"""

from itertools import groupby

from cgsh.actions.rules.group import group_by_header, join_items_with_prefix
from cgsh.engine import keys
from cgsh.engine.line import Line, find_runs
from cgsh.engine.patterns.pattern import fill_template
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Iterator

LOSSLESS = True

_MIN_PATHS_PER_ANCESTOR = 3

type GroupKey = tuple[str, str]  # a header and a directory


class Options(keys.Options):
    path = keys.Patterns("Lines that contain a file path, captured in the group `path`.", "path")
    header = keys.Template(
        "Text that consecutive lines must share, in addition to the directory, to be grouped, such as `{action}`. It is"
        " shown once, before the directory."
    )
    before = keys.Template("Text to show before each file name, such as the file's size.")
    after = keys.Template("Text to show after each file name.")
    join = keys.Text("The separator between file names. The default is a space.")
    gather = keys.Flag("Reorder the lines to group all files of each directory. Use it if the order has no meaning.")
    ordered_by = keys.Patterns(
        "Arguments that request an order, such as `--sort`. If the command has one, `gather` is disabled."
    )


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    for region in rule.find_regions(plan):
        matches = {line: match for line, match in options.path.scan(region).items() if match["path"]}
        if not matches:
            continue
        ordered_lines = sorted(region, key=lambda line: line.sort_key)  # an earlier rule may have reordered the lines
        for run in find_runs(ordered_lines, matches):
            if options.gather and not options.ordered_by.search(rule.args):
                titles = map("".join, _get_group_keys([matches[line] for line in run], options.header))
                groups = group_by_header(plan, list(zip(titles, run, strict=True)), gather=True)
                run = [line for _, lines in groups for line in lines] or run
            _join_paths(plan, run, [matches[line] for line in run], options, rule.get_label("grouped by directory"))


def _get_group_keys(matches: list[re.Match[str]], header_template: str) -> list[GroupKey]:
    paths = [match["path"] for match in matches]
    directories = [path[: path.rfind("/", 0, -1) + 1] for path in paths]
    headers = [""] * len(matches)
    if header_template:
        headers = [fill_template(header_template, match) for match in matches]
    return list(zip(headers, directories, strict=True))


def _join_paths(plan: Plan, lines: list[Line], matches: list[re.Match[str]], options: Options, change: str) -> None:
    """Merge each group of `lines` into rows that start with the group's header and directory."""
    before, after = options.before, options.after
    separator = " " if options.join is None else options.join
    for (header, directory), start, stop in _find_groups(_get_group_keys(matches, options.header)):
        names = [match["path"][len(directory) :] for match in matches[start:stop]]
        if before or after:
            names = [
                fill_template(before, match) + name + fill_template(after, match)
                for match, name in zip(matches[start:stop], names, strict=True)
            ]
        prefix = header
        if directory:
            prefix += f"{directory}: "
        join_items_with_prefix(plan, prefix, list(zip(lines[start:stop], names, strict=True)), separator, change)


def _find_groups(group_keys: list[GroupKey]) -> Iterator[tuple[GroupKey, int, int]]:
    """Yield the key, start and stop of each run of equal `group_keys`.

    Consecutive paths that are each alone in their directory are grouped by a common ancestor.
    """
    start, ungrouped_start = 0, 0
    for key, group in groupby(group_keys):
        stop = start + len(list(group))
        if stop - start > 1:
            yield from _find_ancestor_groups(group_keys, ungrouped_start, start)
            yield key, start, stop
            ungrouped_start = stop
        start = stop
    yield from _find_ancestor_groups(group_keys, ungrouped_start, start)


def _find_ancestor_groups(group_keys: list[GroupKey], start: int, end: int) -> Iterator[tuple[GroupKey, int, int]]:
    """Yield the key, start and stop of each run in `group_keys[start:end]` with a common header and ancestor."""
    while start < end - 1:
        header, ancestor = group_keys[start]
        while not group_keys[start + 1][1].startswith(ancestor):
            ancestor = ancestor[: ancestor.rfind("/", 0, -1) + 1]
        stop = start + 1
        if ancestor.strip("./"):
            while stop < end and group_keys[stop][0] == header and group_keys[stop][1].startswith(ancestor):
                stop += 1
        if stop - start >= _MIN_PATHS_PER_ANCESTOR:
            yield (header, ancestor), start, stop
            start = stop
        else:
            start += 1
