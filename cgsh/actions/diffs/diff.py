"""Reduce the unchanged context lines in a unified diff, and update the line numbers in each hunk header to match.

    @@ -4,7 +4,7 @@ def area(side):        @@ -6,3 +6,3 @@ def area
         check(side)                             side = abs(side)
         # never negative                   -    size = side * 2
         side = abs(side)                   +    size = side * side
    -    size = side * 2                         return size
    +    size = side * side
         return size
     (two blank lines)

Where the nearest context line is only punctuation, the next line also stays if it has an identifier that is shown
nowhere else. So do a title's parameters. The agent may need that identifier for its next step.
"""

from cgsh.actions.diffs.hunk_titles import find_last_definition, shorten_title
from cgsh.actions.diffs.identifiers import KnownIdentifiers
from cgsh.engine import keys
from cgsh.engine.hunks import CONTEXT, CONTINUATION, Hunk, count_new_lines, count_old_lines
from cgsh.engine.line import FOLDED, SHOWN, Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False

_CHANGE = "hunks trimmed"
_MIN_INNER_GAP_SIZE = 80  # characters; the extra header for a split hunk costs about two thirds of this

type Gap = tuple[int, int]  # the start and stop indexes of context lines to fold in `Hunk.body`


class Options(keys.Options):
    context = keys.Number(
        "The number of non-blank context lines to keep on each side of a change. Unless the preset is `tight`, one more"
        " stays after a line of only punctuation, if it has an identifier that no shown line has. By default all"
        " context stays."
    )
    generated = keys.Patterns("Paths of generated files. Their hunks are folded, unless the command names the file.")
    prose = keys.Patterns(
        "Paths of prose files, such as Markdown. There the title after `@@` is an arbitrary earlier line, so it is"
        " removed unless it is a heading."
    )


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    hunks = []
    for hunk in get_unfolded_hunks(plan):
        if options.generated.search(hunk.path) and not is_file_in_args(hunk, rule):
            plan.fold(hunk.lines, "hunks of this generated file", in_place=True)
        elif not hunk.is_merge and min(hunk.missing_old_count, hunk.missing_new_count) >= 0:
            hunks.append(hunk)
    if options.context is None or not hunks:
        return
    gaps_by_hunk = {hunk: _find_gaps(hunk, options.context) for hunk in hunks}
    identifiers = None
    if rule.preset != "tight":
        identifiers = _collect_shown_identifiers(plan, gaps_by_hunk)
    previous_location = ("", "")
    for hunk, gaps in gaps_by_hunk.items():
        if identifiers:
            gaps = [_narrow_gap(hunk, gap, identifiers) for gap in gaps]
        is_prose = bool(options.prose.search(hunk.path))
        for line, header, title in _fold_gaps(plan, hunk, [(start, stop) for start, stop in gaps if start < stop]):
            if (hunk.path, title) != previous_location:
                header += shorten_title(title, is_prose, identifiers)
            plan.merge([line], header, _CHANGE)
            previous_location = (hunk.path, title)


def get_unfolded_hunks(plan: Plan) -> list[Hunk]:
    """Return the hunks without a folded line. Another filter for the same command may have processed the others."""
    return [hunk for hunk in plan.hunks if FOLDED not in [line.state for line in hunk.lines]]


def is_file_in_args(hunk: Hunk, rule: Rule) -> bool:
    """Return whether the command's arguments contain the base name of `hunk.path`."""
    return hunk.path.rpartition("/")[2] in rule.args


def _find_gaps(hunk: Hunk, context_count: int) -> list[Gap]:
    """Return the ranges of context in `hunk` that are more than `context_count` non-blank lines from any change."""
    prefixes, body = hunk.diff_prefixes, hunk.body
    if not prefixes.strip(CONTEXT):
        return []
    gaps = []
    for context_run in compile_builtin_pattern(" +").finditer(prefixes):
        start, stop = context_run.span()
        is_inner = start > 0 and stop < len(prefixes)
        if stop < len(prefixes):
            kept_count = _count_kept_lines(body[start:stop][::-1], context_count)
            stop -= max(kept_count, prefixes[stop] == CONTINUATION)
        elif hunk.missing_old_count or hunk.missing_new_count:
            continue  # the hunk is truncated, and its missing part may start with a change
        if start:
            start += _count_kept_lines(body[start:stop], context_count)
        if start < stop and not (is_inner and _is_too_small_to_split(body[start:stop])):
            gaps.append((start, stop))
    return gaps


def _count_kept_lines(lines: list[Line], non_blank_count: int) -> int:
    """Return the length of the shortest prefix of `lines` with `non_blank_count` non-blank lines, or of all `lines`."""
    for index, line in enumerate(lines):
        if not non_blank_count:
            return index
        non_blank_count -= bool(line.text.strip())
    return len(lines)


def _collect_shown_identifiers(plan: Plan, gaps_by_hunk: dict[Hunk, list[Gap]]) -> KnownIdentifiers:
    """Return the identifiers in all shown lines except the gaps and the hunk headers."""
    excluded = {line for hunk, gaps in gaps_by_hunk.items() for start, stop in gaps for line in hunk.body[start:stop]}
    excluded.update(hunk.header for hunk in gaps_by_hunk)
    return KnownIdentifiers([line.text for line in plan.lines if line.state in SHOWN and line not in excluded])


def _narrow_gap(hunk: Hunk, gap: Gap, identifiers: KnownIdentifiers) -> Gap:
    """Return `gap` without its outermost line at each end where the kept context is only punctuation, such as `}`.

    Such a line is shown only if it has a new identifier. Add its words to `identifiers`.
    """
    (start, stop), body = gap, hunk.body
    indexes = [index for index in range(start, stop) if body[index].text.strip()]
    if not indexes:
        return gap
    if stop < len(body) and _is_punctuation(body[stop]) and identifiers.has_new_identifier(body[indexes[-1]].text):
        stop = indexes[-1]
    if start and _is_punctuation(body[start - 1]) and identifiers.has_new_identifier(body[indexes[0]].text):
        start = min(indexes[0] + 1, stop)
    if gap[0] and gap[1] < len(body) and _is_too_small_to_split(body[start:stop]):
        start = stop
    identifiers.add_words(" ".join(line.text for line in body[gap[0] : start] + body[stop : gap[1]]))
    return start, stop


def _is_punctuation(line: Line) -> bool:
    return not any(map(str.isalnum, line.text))


def _is_too_small_to_split(lines: list[Line]) -> bool:
    """Return whether folding `lines` inside a hunk saves less than the extra header costs."""
    return sum(len(line.text) for line in lines) < _MIN_INNER_GAP_SIZE


def _fold_gaps(plan: Plan, hunk: Hunk, gaps: list[Gap]) -> list[tuple[Line, str, str]]:
    """Fold `gaps`. For each remaining sub-hunk, return the line to use as its header, its `@@` ranges and its title."""
    if not gaps:
        return [(hunk.header, hunk.header.text.removesuffix(hunk.title), hunk.title)]
    headers: list[tuple[Line, str, str]] = []
    prefixes, title = hunk.diff_prefixes, hunk.title
    old_number, new_number, previous_stop = hunk.old_start, hunk.new_start, 0
    boundaries = [0, *(boundary for gap in gaps for boundary in gap), len(prefixes)]
    for start, stop in zip(boundaries[::2], boundaries[1::2], strict=True):
        folded_lines, shown_prefixes = hunk.body[previous_stop:start], prefixes[start:stop]
        header_line = hunk.header
        if headers and shown_prefixes:
            header_line = folded_lines.pop()
        plan.fold(folded_lines, "outer context")
        if shown_prefixes:
            old_number += start - previous_stop
            new_number += start - previous_stop
            old_count, new_count = count_old_lines(shown_prefixes), count_new_lines(shown_prefixes)
            if stop == len(prefixes):  # the last header also counts the missing lines of a truncated hunk
                old_count += hunk.missing_old_count
                new_count += hunk.missing_new_count
            title = find_last_definition(hunk.body[previous_stop:start], title) or title
            ranges = f"@@ -{_format_range(old_number, old_count)} +{_format_range(new_number, new_count)} @@"
            if start and find_last_definition(hunk.body[start : start + 1], title):
                headers.append((header_line, ranges, ""))  # the sub-hunk starts with its own definition
            else:
                headers.append((header_line, ranges, title))
            old_number += old_count
            new_number += new_count
            if stop < boundaries[-2]:
                title = find_last_definition(hunk.body[start:stop], title) or title
        previous_stop = stop
    return headers


def _format_range(start: int, count: int) -> str:
    """Format a range for a hunk header. An empty range gives the number of the preceding line."""
    if count == 1:
        return str(start)
    return f"{start - (count == 0)},{count}"
