"""Shows only the first and last lines. This can hide important lines, so no built-in filter uses `limit`."""

from cgsh.engine import keys
from cgsh.engine.line import OPEN, Line
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False


class Options(keys.Options):
    limit = keys.Number("The number of lines to show from the start.")
    tail = keys.Number("The number of lines to show from the end.")


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    for region in rule.find_regions(plan):
        rows = _split_into_rows(region, plan.limited_lines)
        hidden_rows = rows[options.limit : max(len(rows) - (options.tail or 0), 0)]
        label = f"{len(hidden_rows)} lines {rule.get_label('omitted')}"
        plan.limit([line for row in hidden_rows for line in row], label)


def _split_into_rows(region: list[Line], limited_lines: set[Line]) -> list[list[Line]]:
    """Split `region` into rows as the agent counts them: each run of `limited_lines` is one marker, so one row."""
    rows: list[list[Line]] = []
    for line in region:
        if line in limited_lines and rows and rows[-1][0] in limited_lines:
            rows[-1].append(line)
        elif line in limited_lines or line.state == OPEN:
            rows.append([line])
    return rows
