"""Reduces the detail of items, step by step, until they fit a budget."""

from cgsh.engine.items import BRIEF, CAUSE, COUNT, LINE, NAME, TOTAL, Item
from cgsh.engine.levels import count_seen_kinds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from cgsh.engine.line import Line

    type Step = tuple[Item, int]  # an item and the level to reduce it to

_MAX_REPRESENTATIVE_ERRORS = 40
_MAX_REPRESENTATIVE_WARNINGS = 8
_MAX_FULL_MESSAGES = 8  # the number of representatives whose messages are shortened last


class DetailReducer:
    """The sequence of steps that reduces `items`: one level at a time, the least important item first.

    Errors outrank warnings, and the first item of a kind outranks any second. These representatives keep their
    messages until all other items are only counted. `is_large` tests whether lines take much of the budget.
    """

    def __init__(self, items: Sequence[Item], is_large: Callable[[Iterable[Line]], bool]) -> None:
        seen_counts = count_seen_kinds(items)
        first, *others = sorted(items, key=lambda item: (item.cap_class == "warnings", seen_counts[item]))
        errors = [item for item in others if item.cap_class != "warnings"]
        warnings = others[len(errors) :]
        representatives = [
            item
            for item in errors[:_MAX_REPRESENTATIVE_ERRORS] + warnings[:_MAX_REPRESENTATIVE_WARNINGS]
            if seen_counts[item] < max(len(item.kinds) - 1, 1)
        ]
        representative_set, full_message_items = set(representatives), set(representatives[:_MAX_FULL_MESSAGES])
        errors = [item for item in errors if item not in representative_set]
        warnings = [item for item in warnings if item not in representative_set]

        self.first_item = first
        self._initial_levels = {item: item.level for item in items}
        self.steps = [
            *_build_steps([item for item in others if item.level < LINE and is_large(item.lines)], CAUSE, LINE),
            *_build_steps(others, CAUSE, LINE),
            *_build_steps([first], CAUSE),
        ]
        self.detail_step_count = len(self.steps)  # these steps remove no name, location or message
        if is_large(first.lines.keys() - first.free_text):
            self.steps += _build_steps([first], LINE)
        self.steps += [
            *_build_steps(warnings, BRIEF, NAME, COUNT),
            *_build_steps([item for item in others if item not in full_message_items], BRIEF),
            *_build_steps(errors, NAME, COUNT),
            *_build_steps(errors + warnings, TOTAL),
            *_build_steps([first], LINE),
            *_build_steps(representatives, BRIEF, TOTAL),
            *_build_steps([first], BRIEF, NAME, TOTAL),
        ]

    @property
    def has_reduced(self) -> bool:
        return any(item.level != level for item, level in self._initial_levels.items())

    def reduce_until(self, fits_budget: Callable[[], bool], min_steps: int, max_steps: int) -> bool:
        """Apply the fewest steps, from `min_steps` to `max_steps`, after which `fits_budget()` is true.

        Return False, with `max_steps` steps applied, if no count in that range is enough.
        """
        self._apply_steps(max_steps)
        if not fits_budget():
            return False
        while min_steps < max_steps:
            middle = (min_steps + max_steps) // 2
            self._apply_steps(middle)
            if fits_budget():
                max_steps = middle
            else:
                min_steps = middle + 1
        self._apply_steps(max_steps)
        return True

    def _apply_steps(self, step_count: int) -> None:
        """Reset the items to their initial levels, then apply the first `step_count` steps."""
        for item, level in self._initial_levels.items():
            item.level = level
        for item, level in self.steps[:step_count]:
            if level > item.level:
                item.level = level


def _build_steps(ranked_items: list[Item], *levels: int) -> list[Step]:
    """Return the steps that reduce `ranked_items` to each of `levels` in turn, the last item first."""
    return [(item, level) for level in levels for item in reversed(ranked_items) if item.level < level]
