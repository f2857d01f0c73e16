"""Adds the `cgsh show --item` form to the footer of a truncated result, with the name of an incomplete item."""

from cgsh.engine.item_names import MAX_ARGUMENT_LENGTH, format_name_argument
from cgsh.engine.items import CAUSE, LINE, WHOLE, Item
from cgsh.engine.line import FOLDED, encode_text
from cgsh.engine.plan import Plan

_MAX_BUDGET_FRACTION = 0.2
_SEPARATOR_SIZE = 2  # between the fields of the footer
_MAX_ATTEMPTS = 20  # names that may be tried, since one may be too long or have no safe spelling


def measure_item_hint(plan: Plan, show_command: str, budget_size: int) -> int:
    """Return the size to reserve for the hint before `plan` is truncated, or 0 if there will be no hint."""
    names = _list_names(plan)
    if not names:
        return 0
    argument_size = min(len(encode_text(max(names, key=len))) + 2, MAX_ARGUMENT_LENGTH)
    size = len(encode_text(_format_hint(show_command, ""))) + argument_size + _SEPARATOR_SIZE
    if size > budget_size * _MAX_BUDGET_FRACTION:
        return 0
    return size


def add_item_hint(plan: Plan, show_command: str, reserved_size: int) -> None:
    """Add the hint to the footer of the truncated `plan`, if some incomplete item's name fits in `reserved_size`."""
    all_names = _list_names(plan)
    for name in list(dict.fromkeys(_list_incomplete_names(plan)))[:_MAX_ATTEMPTS]:
        argument = format_name_argument(name, all_names)
        hint = _format_hint(show_command, argument)
        if argument and len(encode_text(hint)) + _SEPARATOR_SIZE <= reserved_size:
            plan.add_remark(hint)
            return


def _format_hint(show_command: str, argument: str) -> str:
    return f"one in full: `{show_command} --item {argument}`"


def _list_names(plan: Plan) -> list[str]:
    names = [*plan.change_log.omitted_names, *[hunk.path for hunk in plan.hunks]]
    names += [path for path, _, _ in plan.search_files]
    names += [entry.name for entry in plan.sampled_matches]
    names += [_get_name(item) for item_list in plan.item_lists for item in item_list.items]
    return list(dict.fromkeys(filter(None, names)))


def _list_incomplete_names(plan: Plan) -> list[str]:
    """Return the names of what `plan` does not show in full, with the most useful example first."""
    names = list(plan.change_log.omitted_names)
    # A hunk in a failure's report compares values, and its path is only a label such as `actual`.
    item_lines = {line for item_list in plan.item_lists for line in item_list.sort_keys}
    names += [hunk.path for hunk in plan.hunks if hunk.header.state == FOLDED and hunk.header not in item_lines]
    names += [path for path, lines, _ in plan.search_files if lines[-1].state == FOLDED]
    items = [item for item_list in plan.item_lists for item in item_list.items]
    for level in (LINE, CAUSE, WHOLE):
        names += [_get_name(item) for item in items if item.level > level]
    return list(filter(None, names))


def _get_name(item: Item) -> str:
    """Return the name of a failing test, or the file of a diagnostic."""
    for diagnostic in getattr(item, "diagnostics", ()):
        return str(diagnostic.path)
    return item.name
