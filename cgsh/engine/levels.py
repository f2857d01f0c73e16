"""Chooses each item's level of detail from the preset, in the same way for every test runner and compiler."""

from cgsh.engine.item_layout import add_items, lay_out_items
from cgsh.engine.items import CAUSE, LINE, WHOLE, Item, ItemList

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cgsh.engine.plan import Plan
    from cgsh.engine.rule import Rule

_KINDS_WITH_OWN_CAUSE = 2  # a failure that is new in one of its two coarsest kinds shows its cause


def show_items(plan: Plan, rule: Rule, item_lists: list[ItemList]) -> None:
    """Add `item_lists`, which hold all the items that `rule` parsed, to `plan` at the levels of the rule's preset."""
    items = [item for item_list in item_lists for item in item_list.items]
    _set_failure_levels([item for item in items if item.cap_class == "failures"], rule.get_cap("failures"))
    for cap_class in ("errors", "warnings"):
        _set_diagnostic_levels([item for item in items if item.cap_class == cap_class], rule.get_cap(cap_class))
    for item in items:
        if rule.preset == "lossless":
            item.level = WHOLE
        elif item.is_kept:
            item.level = min(item.level, CAUSE)
    for item_list in item_lists:
        add_items(plan, item_list)
        if rule.preset != "lossless" or item_list.items[0].cap_class != "failures":
            lay_out_items(plan, item_list)


def count_seen_kinds(items: Sequence[Item]) -> dict[Item, int]:
    """Return, for each of `items`, how many of its kinds an earlier item also has. 0 means entirely new."""
    seen_kinds: set[tuple[object, ...]] = set()
    seen_counts = {}
    for item in items:
        kinds = [(item.cap_class, *item.kinds[: depth + 1]) for depth in range(len(item.kinds))]
        seen_counts[item] = len(seen_kinds.intersection(kinds))
        seen_kinds.update(kinds)
    return seen_counts


def _set_failure_levels(failures: list[Item], cap: int) -> None:
    """Show the first of `failures` in full detail, up to `cap` with their cause, and the others as one line."""
    for failure in failures:
        failure.level = LINE
    detailed_failures = [failure for failure in failures if failure.has_details]
    for failure in _select_representatives(detailed_failures, cap):
        failure.level = CAUSE
    if detailed_failures:
        detailed_failures[0].level = detailed_failures[0].max_detail_level


def _select_representatives(failures: list[Item], cap: int) -> list[Item]:
    """Return all `failures` if there are at most `cap`; otherwise the first of each kind, then of each file."""
    if len(failures) <= cap:
        return failures
    seen_counts = count_seen_kinds(failures)
    new_failures = [failure for failure in failures if seen_counts[failure] < _KINDS_WITH_OWN_CAUSE]
    selected = sorted(new_failures, key=seen_counts.__getitem__)[:cap]
    groups = {failure.group for failure in selected}
    for failure in failures:
        if len(selected) < cap // 2 and failure.group not in groups and seen_counts[failure] < len(failure.kinds):
            selected.append(failure)
            groups.add(failure.group)
    return selected


def _set_diagnostic_levels(diagnostics: list[Item], cap: int) -> None:
    """Show the first `cap` of `diagnostics` with distinct messages whole, and the others with their cause."""
    seen_counts = count_seen_kinds(diagnostics)
    for diagnostic in diagnostics:
        diagnostic.level = CAUSE
    distinct = [diagnostic for diagnostic in diagnostics if seen_counts[diagnostic] < len(diagnostic.kinds)]
    for diagnostic in distinct[:cap]:
        diagnostic.level = WHOLE
