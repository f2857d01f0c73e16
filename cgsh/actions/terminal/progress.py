"""Fold a progress bar or spinner that prints each update on a new line. Keep the last update of each bar.

    [lines 1-18 folded: progress]
    lint  [==================] 19/19

Updates belong to one bar if they have the same words and their amounts increase. Bar charts and gauge readings
therefore stay.
"""

from itertools import pairwise

from cgsh.engine import keys
from cgsh.engine.line import Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False

_MIN_STEPS = 4
_COMPLETED_AMOUNT = r"(\d{1,15}(?:\.\d+)?)(?: ?%| ?(?:[kKMG]i?B)? ?(?:/|of) ?\d)"
# Percentages, sizes, rates and times. A number without a unit, or with a name as in `loss=0.31`, is a result instead.
_UNIT = r" ?(?:[kKMG]?i?B|it|m?s|m|h|%)"
_COST = (
    rf"(?<![\w=.])(?<![a-z]: )\d[\d.,]*(?:(?:{_UNIT}|[kMG])? ?(?:/|of) ?\d[\d.,]*(?:{_UNIT}|[kMG])?|{_UNIT}|:[\d:]+)"
    r"|(?i:eta|elapsed)\W+[\d:.hms]+"
)


class Options(keys.Options):
    step = keys.Patterns(
        "The part of a line that shows progress: a bar, a spinner or a percentage. The text before the match identifies"
        " the job that the line belongs to."
    )
    beside = keys.Patterns(
        "If set, a line must also contain a match for this, such as `Downloading`. Use it so that a table of"
        " percentages is not treated as progress."
    )


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    lines = rule.get_open_lines(plan)
    matches = options.step.scan(lines)
    if options.beside:
        matches = {line: matches[line] for line in options.beside.scan(list(matches))}
    if len(matches) < _MIN_STEPS:
        return
    replace_costs, find_amount = compile_builtin_pattern(_COST).sub, compile_builtin_pattern(_COMPLETED_AMOUNT).search
    steps_by_job: dict[object, list[tuple[Line, float]]] = {}
    for line in lines:
        if match := matches.get(line):
            label, suffix = line.text[: match.start()], replace_costs("", line.text[match.end() :])
            amount_match = find_amount(line.text, match.start())
            amount = float(amount_match[1]) if amount_match else 0
            steps_by_job.setdefault((line.headers, *label.split(), "", *suffix.split()), []).append((line, amount))
    for steps in steps_by_job.values():
        if len(steps) >= _MIN_STEPS:
            plan.fold(_find_superseded_lines(steps), rule.get_label("progress"))


def _find_superseded_lines(steps: list[tuple[Line, float]]) -> list[Line]:
    """Return the lines of `steps` whose next step has an equal or greater amount.

    Return no lines if the last step reports an error, or if the amount often decreases: a progress bar may restart,
    but only a gauge fluctuates.
    """
    from cgsh.engine.severity import find_error_position

    superseded_lines = [line for (line, amount), (_, next_amount) in pairwise(steps) if amount <= next_amount]
    is_progress = (len(steps) - len(superseded_lines)) * _MIN_STEPS <= len(steps)
    if not is_progress or find_error_position(steps[-1][0].text) is not None:
        return []
    return superseded_lines
