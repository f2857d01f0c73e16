"""Reduce a lock file's diff to the packages that were added, removed or changed, with their versions. Fold the rest.

    @@ -7,7 +7,7 @@                      name = "itoa"
     [[package]]                        -version = "1.0.9"
     name = "itoa"                      +version = "1.0.11"
    -version = "1.0.9"                  [5 of lines 5-12 folded: rest of this lock file's diff]
    +version = "1.0.11"
     source = "registry+https://..."
    -checksum = "af150ab688ff2122"
    +checksum = "49f1f14873335454"

If a package's version is unchanged, its other changed lines are shown. The patterns are matched against each line
including its diff prefix (`+`, `-` or a space).
"""

from itertools import groupby, pairwise

from cgsh.actions.diffs.diff import get_unfolded_hunks, is_file_in_args
from cgsh.engine import keys
from cgsh.engine.hunks import CONTEXT, Hunk
from cgsh.engine.line import Line
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False


class Options(keys.Options):
    files = keys.Patterns("Paths of lock files. A file that the command names is not summarised.")
    package = keys.Patterns(
        "The line that names a package and starts its entry. The line is shown up to the end of the match."
    )
    version = keys.Patterns("The line with a package's version, if that is not the `package` line.")
    checksum = keys.Patterns(
        "Lines with a checksum or a download URL. They are shown only for a package that has no other change."
    )
    filler = keys.Patterns("Lines without information, such as a closing bracket.")


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    paths = {path for path in {hunk.path for hunk in plan.hunks} if options.files.search(path)}
    if not paths:
        return
    hunks = [hunk for hunk in get_unfolded_hunks(plan) if hunk.path in paths and not is_file_in_args(hunk, rule)]
    for _, file_hunks in groupby(hunks, lambda hunk: hunk.path):
        for adjacent_hunks in _group_adjacent_hunks(list(file_hunks)):
            _summarise_hunks(plan, adjacent_hunks, options)


def _group_adjacent_hunks(hunks: list[Hunk]) -> list[list[Hunk]]:
    """Split `hunks` wherever other lines separate them. `git log -p` prints several diffs of one file."""
    groups = [hunks[:1]]
    for previous_hunk, hunk in pairwise(hunks):
        if hunk.header.number != previous_hunk.lines[-1].number + 1:
            groups.append([])
        groups[-1].append(hunk)
    return groups


def _summarise_hunks(plan: Plan, hunks: list[Hunk], options: Options) -> None:
    """Show the significant lines of each package entry in `hunks`, followed by one marker for all other lines."""
    lines = [line for hunk in hunks for line in hunk.lines]
    package_names = {line: line.text[: match.end()] for line, match in options.package.scan(lines).items()}
    version_lines = set(options.version.scan(lines))
    shown_lines: list[Line] = []
    for hunk in hunks:
        entry_starts = [index for index, line in enumerate(hunk.body, 1) if line in package_names]
        for start, stop in pairwise([0, *entry_starts, len(hunk.lines)]):
            shown_lines += _select_significant_lines(hunk.lines[start:stop], start > 0, version_lines, options)
    shown_lines = _shorten_package_lines(plan, shown_lines, package_names)
    shown_set = set(shown_lines)
    folded_lines = [line for line in lines if line not in shown_set]
    plan.release_hunks(hunks)
    plan.fold(folded_lines, "rest of this lock file's diff", in_place=True)
    plan.reorder(shown_lines + folded_lines)


def _select_significant_lines(
    entry_lines: list[Line], has_name: bool, version_lines: set[Line], options: Options
) -> list[Line]:
    """Return the lines to show for one package entry.

    `has_name` is false if the hunk starts inside the entry. The hunk header is then shown in place of the name.
    """
    first_line, *body = entry_lines
    changed_lines = [line for line in body if _is_changed(line)]
    if (has_name and _is_changed(first_line)) or not version_lines.isdisjoint(changed_lines):
        return [first_line, *(line for line in body if line in version_lines)]
    filler_lines, checksum_lines = options.filler.scan(changed_lines), options.checksum.scan(changed_lines)
    significant_lines = [line for line in changed_lines if line not in filler_lines and line not in checksum_lines]
    if not significant_lines:
        first_checksum_by_prefix = {line.text[0]: line for line in reversed(changed_lines) if line in checksum_lines}
        significant_lines = sorted(first_checksum_by_prefix.values(), key=lambda line: line.number)
    if not significant_lines:
        return []
    return [first_line, *significant_lines]


def _shorten_package_lines(plan: Plan, lines: list[Line], package_names: dict[Line, str]) -> list[Line]:
    """Shorten each package line in `lines` to its name, and return `lines` without consecutive duplicates.

    A name that is both removed and added keeps its whole line, because the change is in the rest of that line.
    """
    removed, added = ({text[1:] for text in package_names.values() if text[:1] == prefix} for prefix in "-+")
    modified = removed & added
    short_texts = {line: name for line, name in package_names.items() if name[1:] not in modified}
    texts = {line: short_texts.get(line, line.text) for line in lines}
    distinct_lines = [next(group) for _, group in groupby(lines, texts.__getitem__)]
    shortened_lines = [line for line in distinct_lines if texts[line] != line.text]
    plan.rewrite(shortened_lines, [texts[line] for line in shortened_lines], "lock file's checksums cut")
    return distinct_lines


def _is_changed(line: Line) -> bool:
    return line.text[:1] not in ("", CONTEXT)
