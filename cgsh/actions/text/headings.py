"""Fold each region's first line, its heading, unless a line under it is shown. Blank lines do not count.

    > Task :api:jar
    > Task :api:status          > Task :api:status
    2 migrations pending        2 migrations pending
    > Task :web:jar

The test is repeated after all other rules. Until then the heading stays, so no rule groups lines across it.
"""

from cgsh.engine import keys
from cgsh.engine.line import OPEN, Line
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False


class Options(keys.Options):
    except_ = keys.Patterns("Lines to show even if nothing under them is shown.")
    located = keys.Patterns(
        "A line that gives its own origin in the group `path`, such as a warning. The heading above it is folded,"
        " unless a line under it reports an error or several headings name that path. An error keeps the heading that"
        " names its path, which in a parallel build may be an earlier one.",
        "path",
    )
    nested = keys.Patterns(
        "Further lines of a region to fold, each unless a line that is indented under it is shown. With this key, a"
        " region must follow a blank line."
    )


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    regions = rule.find_regions(plan)
    if options.nested:
        regions = _find_nested_regions(plan, regions, options)
    exceptions = options.except_.scan([region[0] for region in regions])
    origins, located_lines = _find_origins(plan, rule, regions, options)
    label = rule.get_label("headings")
    bodies: dict[Line, list[Line]] = {}
    for heading, *body in regions:
        is_last_line = heading is plan.lines[-1]  # then the heading shows what was running when the output ended
        if heading.state != OPEN or is_last_line or heading in exceptions:
            continue
        bodies[heading] = []
        if located_lines and not located_lines.isdisjoint(body) and not _has_error(body):
            continue
        for origin in {origins[line] for line in body if line in origins} or {heading}:
            if origin in bodies:
                bodies[origin] += body
    plan.add_foldable_headings(bodies, label)


def _find_origins(
    plan: Plan, rule: Rule, regions: list[list[Line]], options: Options
) -> tuple[dict[Line, Line], set[Line]]:
    """Return the latest heading that names the path of each located line, and the lines that their path identifies.

    A path identifies no region if several headings name it, as when one file is compiled twice.
    """
    if not options.located:
        return {}, set()
    matches = options.located.scan([line for region in regions for line in region[1:]])
    if not matches:
        return {}, set()
    headings = rule.scope.from_.scan(plan.lines)  # `regions` lacks those that `spare` excludes
    origins: dict[Line, Line] = {}
    heading_by_word: dict[str, Line] = {}
    shared_words: set[str] = set()
    for line in sorted([*headings, *matches], key=lambda line: line.number):
        if line in headings:
            words = set(line.text.split())
            shared_words |= words & heading_by_word.keys()
            heading_by_word.update(dict.fromkeys(words, line))
        elif origin := heading_by_word.get(matches[line]["path"]):
            origins[line] = origin
    return origins, {line for line, match in matches.items() if match["path"] not in shared_words}


def _has_error(lines: list[Line]) -> bool:
    """Return whether one of `lines` reports an error. Indented lines quote source code, which may mention one."""
    from cgsh.engine.severity import find_error_positions

    return bool(find_error_positions([line.text for line in lines if not line.text[:1].isspace()]))


def _find_nested_regions(plan: Plan, regions: list[list[Line]], options: Options) -> list[list[Line]]:
    """Return a region for each heading in the indented trees `regions`, an outer one before those inside it."""
    previous_lines = dict(zip(plan.lines[1:], plan.lines, strict=False))
    nested_regions = []
    for root, *body in regions:
        nested_lines = options.nested.scan(body)
        if not nested_lines:
            continue
        open_regions: list[list[Line]] = []
        if root not in previous_lines or not previous_lines[root].text.strip():  # otherwise a test printed `root`
            nested_regions.append([root, *body])
        for line in body:
            while open_regions and open_regions[-1][0].indent >= line.indent:
                open_regions.pop()
            for region in open_regions:
                region.append(line)
            if line in nested_lines:
                open_regions.append([line])
                nested_regions.append(open_regions[-1])
    return nested_regions
