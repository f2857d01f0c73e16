"""Shows the text that consecutive lines have in common once, as a header above them.

web | starting          web |
web | ready             starting
db | ready              ready
                        db |
                        ready
"""

from cgsh.engine import keys
from cgsh.engine.line import Line, find_runs
from cgsh.engine.patterns.pattern import fill_template
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = True

_MAX_ROW_WIDTH = 400  # characters in a row of joined items


class Options(keys.Options):
    group = keys.Patterns("Lines to group. The templates `header` and `item` use this pattern's named groups.")
    header = keys.Template("The text that the lines share; `{key}` by default.", "{key}")
    item = keys.Template("The text to show for each line; `{item}` by default.", "{item}")
    join = keys.Text("Put several items on one line, with this separator between them.")
    inline = keys.Flag(
        "With `join`, put the header at the start of the joined line instead of above it. A line that is joined with no"
        " other is unchanged."
    )
    fewest = keys.Number("The minimum number of lines that must share a header. Smaller groups are unchanged.")
    gather = keys.Flag("Also group lines that have the same header but are not adjacent. This reorders lines.")
    ordered_by = keys.Patterns(
        "Arguments that request an order, such as `--sort`. If the command's arguments match, `gather` is disabled."
    )


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    header_template, item_template = options.header, options.item
    pattern, change_label, separator = options.group, rule.get_label("grouped"), options.join
    gather = options.gather and not options.ordered_by.search(rule.args)
    for region in rule.find_regions(plan):
        matches = pattern.scan(region)
        if not matches:
            continue
        for run in find_runs(region, matches):
            lines_with_headers = [(fill_template(header_template, matches[line]), line) for line in run]
            for header, lines in group_by_header(plan, lines_with_headers, gather):
                if len(lines) < (options.fewest or 0):
                    continue
                items = [(line, fill_template(item_template, matches[line])) for line in lines]
                if options.inline:
                    join_items_with_prefix(plan, header, items, separator, change_label)
                else:
                    plan.add_heading(lines, header, change_label)
                    join_items(plan, items, separator, change_label)


def group_by_header(
    plan: Plan, lines_with_headers: list[tuple[str, Line]], gather: bool
) -> list[tuple[str, list[Line]]]:
    """Return each header with its lines, in display order, or an empty list if no group has two lines.

    With `gather`, also group lines that are not adjacent, and reorder the lines in `plan` to match.
    """
    groups: list[tuple[str, list[Line]]] = []
    open_groups: dict[str, list[Line]] = {}
    for header, line in lines_with_headers:
        if header not in open_groups:
            if not gather:
                open_groups.clear()
            groups.append((header, open_groups.setdefault(header, [])))
        open_groups[header].append(line)
    if len(groups) == len(lines_with_headers):
        return []
    if gather:
        plan.reorder([line for _, lines in groups for line in lines])
    return groups


def join_items(plan: Plan, items: list[tuple[Line, str]], separator: str | None, change_label: str) -> None:
    """Replace each line in `items` with its item text. With a `separator`, put several items in each row."""
    if not separator:
        changed_items = [(line, text) for line, text in items if text != line.text]
        plan.rewrite([line for line, _ in changed_items], [text for _, text in changed_items], change_label)
        return
    for row in _split_into_rows(items, separator):
        plan.merge([line for line, _ in row], separator.join([text for _, text in row]), change_label)


def join_items_with_prefix(
    plan: Plan, prefix: str, items: list[tuple[Line, str]], separator: str | None, change_label: str
) -> None:
    """Join `items` into rows that each start with `prefix`. Leave a line unchanged if it is alone in its row."""
    for row in _split_into_rows(items, separator):
        if len(row) > 1:
            joined_text = (separator or "").join([text for _, text in row])
            plan.merge([line for line, _ in row], prefix + joined_text, change_label)


def _split_into_rows(items: list[tuple[Line, str]], separator: str | None) -> list[list[tuple[Line, str]]]:
    """Split `items` into rows of at most `_MAX_ROW_WIDTH` characters.

    An item that is empty, contains `separator` or has a note gets its own row, because in a joined row its boundaries
    would be ambiguous.
    """
    rows: list[list[tuple[Line, str]]] = []
    remaining_width = 0
    for line, text in items:
        if separator and text and separator not in text and not line.note:
            width = len(text) + len(separator)
        else:
            width = _MAX_ROW_WIDTH
        if width > remaining_width:
            rows.append([])
            remaining_width = _MAX_ROW_WIDTH
        rows[-1].append((line, text))
        remaining_width -= width
    return rows
