"""Chooses a more conservative result after the verifier has rejected one."""

from cgsh.engine.call import Budget
from cgsh.engine.line import Line
from cgsh.engine.plan import Plan
from cgsh.engine.settings import Settings
from cgsh.engine.verifier.violation import Violation

_MAX_SKIPPED_RULES = 2
_MAX_LINES_FOR_RETRIES = 50_000  # each attempt filters the whole output again, and a hook times out after ten seconds
_MAX_LINE_FRACTION = 0.05  # of the budget; a character may take four of its units


def choose_fallback(violation: Violation, settings: Settings, line_count: int) -> Settings | None:
    """Return the settings for the attempt after the one with `settings`, or None if no rule is left to turn off.

    The attempts are: without the offending rule, then with the `lossless` preset, then without any rule.
    """
    if not settings.are_rules_enabled:
        return None
    fallback = settings.copy_with_preset(settings.preset)
    fallback.backed_off_filters, fallback.skipped_rules = settings.backed_off_filters, settings.skipped_rules
    can_retry = line_count <= _MAX_LINES_FOR_RETRIES
    if can_retry and violation.attribution and len(settings.skipped_rules) < _MAX_SKIPPED_RULES:
        fallback.skipped_rules += (violation.attribution.title,)
        violation.fallback = "without that rule"
    elif can_retry and settings.preset != "lossless":
        fallback.preset = "lossless"
        violation.fallback = "the lossless preset"
    else:
        fallback.are_rules_enabled = False
        violation.fallback = "without any rule"
    return fallback


def render_both_ends(plan: Plan, budget: Budget, hints: list[str]) -> str:
    """Return the first and the last lines of the original of `plan`, within `budget`.

    This is the last resort for an output that exceeds the budget, so it uses neither truncation nor the renderer.
    """
    lines = [line for line in plan.lines if line not in plan.change_log.notices]
    footer = f"[original: `{hints[0]}`]\n"
    first, last = lines[0].number, lines[-1].number
    size = (budget.target - budget.measure(_format_marker(last, last) + footer)) // 2
    head = _take_rows(plan, lines, size, budget)
    tail = _take_rows(plan, lines[len(head) :][::-1], size, budget)[::-1]
    marker = ""
    if first + len(head) <= last - len(tail):
        marker = _format_marker(first + len(head), last - len(tail))
    return "".join([*head, marker, *tail, footer])


def _take_rows(plan: Plan, lines: list[Line], size: int, budget: Budget) -> list[str]:
    """Return the rows for as many of the first `lines` as fit in `size`."""
    rows: list[str] = []
    width = int(budget.target * _MAX_LINE_FRACTION)
    for line in lines:
        row = plan.change_log.raw_sources.get(line, line.source)
        if len(row) > width:
            row = f"{row[:width]} [...]"
        size -= budget.measure(row) + 1
        if size < 0 or (not row and line.last_number != line.number):  # a range of a huge output that was not sampled
            break
        rows.append(row + "\n")
    return rows


def _format_marker(first: int, last: int) -> str:
    return f"[lines {first}-{last} folded: over the size limit]\n"
