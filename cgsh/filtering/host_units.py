"""Truncates a plan to a size in the host's unit, UTF-8 bytes or UTF-16 units. Truncation itself counts characters."""

from cgsh.engine.call import Budget
from cgsh.engine.plan import Plan
from cgsh.engine.render import render_plan
from cgsh.engine.truncation.budget import truncate_plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_MAX_ESTIMATES = 2
_RETRY_FRACTION = 0.97  # of the target; a margin, since a shorter result consists of other lines


def render_truncated(
    plan: Plan, text: str, hints: list[str], budget: Budget, max_length: int, rebuild_plan: Callable[[], Plan]
) -> str:
    """Return `plan`, which renders as `text`, truncated to `budget` and to `max_length` characters.

    The number of characters that fit is estimated from `text`. If the lines that remain have wider characters and
    exceed the limit, `rebuild_plan` supplies an untruncated plan for another attempt. The last attempt assumes the
    widest characters.
    """
    file_reads = "".join(line.text + "\n" for line in plan.exact_lines)
    target_size = budget.get_target_size(budget.measure(file_reads))
    if not target_size:
        return text
    if budget.measure(file_reads) >= target_size:  # no result can fit
        truncate_plan(plan, min(target_size * len(text) // budget.measure(text), max_length), hints)
        return render_plan(plan, hints)
    max_size = target_size
    if budget.host_truncation_size < budget.limit:  # the target serves only to keep the text short
        max_size = budget.limit
    length = min(_estimate_length(text, file_reads, budget, target_size), max_length)
    safe_length = _get_safe_length(text, file_reads, budget, max_size)
    for _ in range(_MAX_ESTIMATES):
        if length <= safe_length:
            break
        truncate_plan(plan, length, hints)
        text = render_plan(plan, hints)
        if budget.measure(text) <= max_size:
            return text
        retry_size = int(target_size * _RETRY_FRACTION)
        length = min(length, _estimate_length(text, file_reads, budget, retry_size))
        plan = rebuild_plan()
    truncate_plan(plan, min(length, safe_length), hints)
    return render_plan(plan, hints)


def _estimate_length(text: str, file_reads: str, budget: Budget, size: int) -> int:
    """Return the character count of a result of `size` that has all `file_reads` and average lines of `text`."""
    file_read_size = budget.measure(file_reads)
    other_length, other_size = len(text) - len(file_reads), budget.measure(text) - file_read_size
    return len(file_reads) + (size - file_read_size) * max(other_length, 1) // max(other_size, 1)


def _get_safe_length(text: str, file_reads: str, budget: Budget, size: int) -> int:
    """Return a character count at which any selection from `text` that has all `file_reads` fits `size`."""
    extra_size = budget.measure(text) - len(text)
    if not extra_size:
        return size
    max_character_size = budget.measure(max(text))
    return max(size - extra_size, len(file_reads) + (size - budget.measure(file_reads)) // max_character_size)
