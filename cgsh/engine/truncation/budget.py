"""Truncates a plan to a number of characters. Only truncation hides lines that no rule recognised.

A diff or a search becomes an index and a part of its files. Items lose detail one level at a time. Other text is cut to
a few blocks. File reads and cgsh's own notices are never changed.
"""

from cgsh.engine.item_layout import lay_out_items
from cgsh.engine.items import CAUSE, Item
from cgsh.engine.line import EXACT, Line
from cgsh.engine.plan import Plan
from cgsh.engine.render import render_plan
from cgsh.engine.truncation.decorations import remove_decorations
from cgsh.engine.truncation.detail_reducer import DetailReducer
from cgsh.engine.truncation.lines import LineTruncator
from cgsh.engine.truncation.listings import truncate_listings
from cgsh.engine.truncation.restoration import dissolve_minor_items
from cgsh.engine.truncation.sizes import OVER_BUDGET, estimate_size, measure_footer
from cgsh.engine.truncation.steps import find_steps, select_failed_steps

_FRACTION_BESIDE_READS = 0.25  # of the budget, for the other lines, if file reads alone exceed the budget
_MARKER_ALLOWANCE = 250  # characters; about what the markers and the footer's remarks add

# The fraction reserved for other text while items lose details, and once they would lose names and messages.
_TEXT_FRACTION_BESIDE_DETAILS = 0.33
_TEXT_FRACTION_BESIDE_NAMES = 0.08
_LARGE_ITEM_FRACTION = 0.25
_CLOSING_FRACTION = 0.1  # of the budget
_MAX_CLOSING_SIZE = 500  # characters


def truncate_plan(plan: Plan, max_size: int, hints: list[str]) -> None:
    """Modify `plan` so that it renders, with a footer for `hints`, in `max_size` characters.

    The result is longer only if the lines that may not change leave too little of `max_size`.
    """
    fixed_lines = {line for line in plan.lines if line.state == EXACT or _is_notice(line)}
    file_read_size = sum(len(line.text) + len(line.end) for line in fixed_lines if line.state == EXACT)
    overhead = measure_footer(hints) + _MARKER_ALLOWANCE
    if file_read_size and file_read_size + overhead > max_size:
        max_size = file_read_size + int(max_size * _FRACTION_BESIDE_READS)
    steps = find_steps(plan.lines)
    failed_steps = select_failed_steps(steps)
    has_failed = bool(failed_steps or plan.has_failed)
    if has_failed:
        dissolve_minor_items(plan, failed_steps, max_size)
    protected_lines = fixed_lines.union(
        *[hunk.lines for hunk in plan.hunks], *[item_list.sort_keys for item_list in plan.item_lists]
    )
    remove_decorations(
        plan, [line for line in plan.lines if line.is_shown and line not in protected_lines], bool(steps)
    )
    if not failed_steps:
        fixed_lines |= truncate_listings(plan, fixed_lines, max_size - estimate_size(fixed_lines) - overhead)
    truncator = LineTruncator(plan, max_size, hints, failed_steps, has_failed)
    if plan.item_lists:
        _truncate_with_items(
            truncator, fixed_lines, max_size - estimate_size(fixed_lines) - overhead, bool(failed_steps)
        )
    else:
        truncator.truncate(fixed_lines)


def _is_notice(line: Line) -> bool:
    return line.is_shown and not line.source and line.text.startswith("[")


def _truncate_with_items(
    truncator: LineTruncator, fixed_lines: set[Line], remaining_size: int, has_failed_steps: bool
) -> None:
    """Reduce the items of `plan`, then truncate its other text, and retry until the result fits `max_size`.

    `remaining_size` is the estimated number of characters that the items and the other text can use. Unless
    the output `has_failed_steps`, its last lines hold the totals and the verdict, so items are reduced in their favour.
    """
    plan, max_size, hints = truncator.plan, truncator.max_size, truncator.hints
    items = [item for item_list in plan.item_lists for item in item_list.items]
    item_lines = {line for item_list in plan.item_lists for line in item_list.sort_keys}
    text_size = sum(
        len(line.text) + 1
        for line in plan.lines
        if line.is_shown and line not in item_lines and line not in fixed_lines
    )
    row_sizes = {row.line: len(row.text) for item_list in plan.item_lists for row in item_list.build_rows()}
    large_size = remaining_size * _LARGE_ITEM_FRACTION
    reducer = DetailReducer(items, lambda lines: sum(row_sizes.get(line, 0) for line in lines) > large_size)
    remark = ""
    closing_lines = set() if has_failed_steps else _find_closing_lines(plan, item_lines, max_size)

    def fits_budget(text_fraction: float) -> bool:
        rows = [row for item_list in plan.item_lists for row in item_list.build_rows()]
        free_text = _get_free_text(reducer.first_item)
        free_text_size = sum(len(row.text) + 1 for row in rows if row.line in free_text)
        reserved_size = min(text_size + free_text_size, remaining_size * text_fraction)
        return estimate_size(rows) - free_text_size + reserved_size <= remaining_size

    while True:
        detail_step_count = reducer.detail_step_count
        if not reducer.reduce_until(lambda: fits_budget(_TEXT_FRACTION_BESIDE_DETAILS), 0, detail_step_count):
            reducer.reduce_until(
                lambda: fits_budget(_TEXT_FRACTION_BESIDE_NAMES), detail_step_count, len(reducer.steps)
            )
        for item_list in plan.item_lists:
            lay_out_items(plan, item_list)
        plan.change_log.remove_remark(remark)
        if remark := _format_remark(items, reducer):
            plan.add_remark(remark)
        row_lines = {line for line in item_lines if line.is_shown}
        may_fit = text_size + sum(len(line.text) for line in row_lines) <= max_size
        if may_fit and len(render_plan(plan, hints)) <= max_size:
            return
        row_lines -= _get_free_text(reducer.first_item)
        does_fit = truncator.truncate(fixed_lines | row_lines)
        if does_fit and row_lines and not all(line.is_shown for line in closing_lines):
            truncator.undo()
            does_fit = truncator.truncate(fixed_lines | row_lines | closing_lines)
        if does_fit or not row_lines:
            return
        remaining_size -= max(len(render_plan(plan, hints)) - max_size, max_size // 20)
        truncator.undo()


def _find_closing_lines(plan: Plan, item_lines: set[Line], max_size: int) -> set[Line]:
    """Return the last shown lines of `plan` outside `item_lines` and hunks, up to a small fraction of `max_size`."""
    remaining_size = min(max_size * _CLOSING_FRACTION, _MAX_CLOSING_SIZE)
    excluded_lines = item_lines.union(*[hunk.lines for hunk in plan.hunks])
    closing_lines: set[Line] = set()
    for line in reversed(plan.lines):
        if line.is_shown and line not in excluded_lines:
            remaining_size -= len(line.text) + 1
            if remaining_size < 0:
                break
            closing_lines.add(line)
    return closing_lines


def _get_free_text(item: Item) -> set[Line]:
    """Return the free text that `item` shows at its current level."""
    if item.level > CAUSE:
        return set()
    return set(item.free_text)


def _format_remark(items: list[Item], reducer: DetailReducer) -> str:
    """Return the one footer remark that covers all that `reducer` removed from `items`, or "" if it removed nothing."""
    if unnamed_items := [item for item in items if not item.is_named]:
        classes = " and ".join(dict.fromkeys(item.cap_class for item in unnamed_items))
        return f"{sum(item.count for item in unnamed_items)} {classes} {OVER_BUDGET} not shown"
    if reducer.has_reduced:
        return f"details {OVER_BUDGET} not shown"
    return ""
