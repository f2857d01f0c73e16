"""Applies the rows of an item list to the lines of a plan."""

from cgsh.engine.line import FOLDED, KEPT, MERGED, create_heading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.engine.items import ItemList, Row
    from cgsh.engine.plan import Plan


def add_items(plan: Plan, item_list: ItemList) -> None:
    """Register `item_list`, so that truncation reduces the detail of its items instead of selecting lines."""
    item_list.attribution = plan.attribution
    rewritten_lines = plan.change_log.user_rewritten_lines
    item_list.added_words += [line.text for line in rewritten_lines if line in item_list.sort_keys]
    plan.item_lists.append(item_list)


def lay_out_items(plan: Plan, item_list: ItemList) -> None:
    """Show the items of `item_list` at their current levels.

    If the rows have sort keys, the lines that no row shows form one gap after the rows.
    """
    plan.attribution = item_list.attribution
    rows = item_list.rows = item_list.build_rows()
    states = [row.line.state if row.line.is_shown else KEPT for row in rows]
    last_row_key = max((row.sort_key for row in rows), default=())
    _hide_lines(item_list, (*last_row_key, len(rows)) if last_row_key else None)
    _show_rows(item_list, rows, states)
    plan.record_layout(has_moved_lines=bool(last_row_key))

    changed_lines = [row.line for row in rows if row.headers or row.text != row.line.source]
    plan.keep(changed_lines)
    plan.record_rewrite(changed_lines, item_list.change)
    if len(rows) < len(item_list.sort_keys):
        plan.change_log.record_filter(item_list.attribution)


def _hide_lines(item_list: ItemList, gap_key: tuple[int, ...] | None) -> None:
    """Hide every line of `item_list`, and move it to `gap_key` or else to its original position."""
    attribution, original_keys = item_list.attribution, item_list.sort_keys
    for item in item_list.items:
        is_named = item.is_named
        for line, label in item.lines.items():
            if not is_named:
                line.state, line.label = FOLDED, item.cap_class
            elif label:
                line.state, line.label = FOLDED, label
            else:
                line.state, line.label = MERGED, label
            line.attribution = attribution
            line.sort_key = gap_key or original_keys[line]


def _show_rows(item_list: ItemList, rows: list[Row], states: list[str]) -> None:
    """Give the line of each of `rows` that row's content, and the corresponding one of `states`."""
    headings = {
        headers: (*item_list.headers, *(create_heading(header, item_list.change) for header in headers))
        for headers in {row.headers for row in rows}
    }
    for index, (row, state) in enumerate(zip(rows, states, strict=True)):
        line = row.line
        line.text, line.note, line.state = row.text, row.note, state
        line.headers = headings[row.headers]
        if row.sort_key:
            line.sort_key = (*row.sort_key, index)
        else:
            line.sort_key = item_list.sort_keys[line]
        if line.end == "\r":
            line.end = "\n"
