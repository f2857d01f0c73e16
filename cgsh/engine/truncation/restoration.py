"""Undoes changes of built-in filters that would break up or mislead in a truncated log."""

from cgsh.engine.items import Item, ItemList
from cgsh.engine.line import KEPT, Line
from cgsh.engine.plan import Plan
from cgsh.engine.truncation.decorations import strip_decorations, undecorate_lines
from cgsh.engine.truncation.evidence import is_pass
from cgsh.engine.truncation.steps import Step

_MAX_RESTORED_LINES = 60
_PLAIN_ERRORS_FRACTION = 0.7  # of the budget; errors up to this size are shown as the tool printed them
_MIN_LISTED_ERRORS = 5
_MAX_ITEM_LINES = 400
_MAX_LINES_AFTER_LIST = 200


def find_claimed_lines(plan: Plan) -> set[Line]:
    """Return the lines that must stay folded, since an item, a hunk, a reference or a note accounts for them."""
    return set().union(
        *[item_list.sort_keys for item_list in plan.item_lists],
        *[hunk.lines for hunk in plan.hunks],
        *[duplicate for duplicate, _, _ in plan.references],
        *plan.change_log.noted_lines.values(),
    )


def is_restorable(folded_lines: list[Line], claimed_lines: set[Line]) -> bool:
    """Return whether `folded_lines` may be shown again: a built-in filter folded them, and they are not routine."""
    is_contiguous = folded_lines[-1].number - folded_lines[0].number == len(folded_lines) - 1
    return (
        is_contiguous
        and len(folded_lines) <= _MAX_RESTORED_LINES
        and all(
            line not in claimed_lines
            and line.attribution is not None
            and not line.attribution.is_user_filter
            and line.end != "\r"
            and line.number == line.last_number
            and not is_pass(line.text)
            for line in folded_lines
        )
    )


def dissolve_minor_items(plan: Plan, failed_steps: list[Step], max_size: int) -> None:
    """Turn item lists into plain text where they are a minor part of a failed build's log.

    Otherwise warnings, and errors in steps that succeeded, would take the budget from the text that explains the
    failure. A list stays if the errors that matter need its compact layout.
    """
    item_lines = {line for item_list in plan.item_lists for line in item_list.sort_keys}
    text_size = sum([len(line.text) for line in plan.lines if line.is_shown and line not in item_lines])
    if not (failed_steps or text_size > max_size) or any(plan.change_log.applied_filters.values()):
        return
    errors_by_list = {
        item_list: [
            item
            for item in item_list.items
            if item.cap_class != "warnings" and _is_in_steps(next(iter(item.lines)), failed_steps)
        ]
        for item_list in plan.item_lists
    }
    error_lines = [line for errors in errors_by_list.values() for item in errors for line in item.lines]
    error_size = sum([len(strip_decorations(line.source)) + 1 for line in error_lines[:max_size]])
    for item_list, errors in errors_by_list.items():
        needs_layout = errors and error_size > max_size * _PLAIN_ERRORS_FRACTION
        if not needs_layout or (failed_steps and not _explain_failure(errors, failed_steps)):
            _dissolve_items(plan, item_list)


def _explain_failure(errors: list[Item], failed_steps: list[Step]) -> bool:
    """Return whether `errors` are a long list after which one of `failed_steps` soon failed.

    A step may run several tools. An item with very many lines has probably absorbed the output of the next one.
    """
    if len(errors) < _MIN_LISTED_ERRORS or any(len(item.lines) > _MAX_ITEM_LINES for item in errors):
        return False
    last_number = max(line.number for item in errors for line in item.lines)
    return any(0 <= step.failure_number - last_number <= _MAX_LINES_AFTER_LIST for step in failed_steps)


def _is_in_steps(line: Line, steps: list[Step]) -> bool:
    """Return whether `line` is in one of `steps`. Without steps, the whole output counts as one."""
    return not steps or any(step.first_number <= line.number <= step.last_number for step in steps)


def _dissolve_items(plan: Plan, item_list: ItemList) -> None:
    """Show the lines of `item_list` as the tool printed them and in their original positions, as plain text."""
    plan.item_lists.remove(item_list)
    for line, sort_key in item_list.sort_keys.items():
        _restore_line(plan, line, line.source)
        line.sort_key, line.headers = sort_key, item_list.headers
    undecorate_lines(plan, list(item_list.sort_keys))
    if not any(other.change == item_list.change for other in plan.item_lists):
        plan.change_log.remove_remark(item_list.change)
    plan.record_layout(has_moved_lines=False)


def find_broken_references(plan: Plan) -> list[int]:
    """Return the indexes in `plan.references` of the shown references to lines that truncation has hidden."""
    return [
        index
        for index, (duplicate, _, target) in enumerate(plan.references)
        if duplicate[0].is_shown and not all(line.is_shown for line in target)
    ]


def restore_duplicates(plan: Plan, indexes: list[int]) -> None:
    """Replace the references at `indexes` in `plan.references` with the lines that they stood for."""
    for index in reversed(indexes):
        duplicate, first_text, _ = plan.references.pop(index)
        duplicate[0].text = first_text
        # A line of the duplicate may itself have stood for others, such as its repeats.
        duplicate = duplicate + plan.change_log.merged_lines.get(duplicate[0], [])
        sort_key = max(line.sort_key for line in duplicate)  # the names of a block may have been moved up
        for line in duplicate:
            _restore_line(plan, line, line.text)
            line.sort_key = sort_key
        undecorate_lines(plan, duplicate)
    plan.record_layout(has_moved_lines=False)


def _restore_line(plan: Plan, line: Line, text: str) -> None:
    line.text, line.note, line.state, line.last_number = text, "", KEPT, line.number
    plan.change_log.merged_lines.pop(line, None)
    plan.change_log.noted_lines.pop(line, None)
