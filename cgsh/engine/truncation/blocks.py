"""Selects a few contiguous blocks of a log by growing them from seeds, the cheapest extension first.

A unit is what is shown or hidden as a whole: one line, the lines of one hunk, or a run of lines that filters folded.
The cost of a unit is that of its neighbour in the block, plus its number of characters times a weight. Only the units
at the ends of blocks are examined, so the work depends on the budget and not on the length of the log.
"""

from heapq import heappop, heappush

from cgsh.engine.line import Line
from cgsh.engine.truncation.evidence import MENTION, Evidence
from cgsh.engine.truncation.frontier import Frontier, ShownTexts
from cgsh.engine.truncation.seeds import DELAY_OUTSIDE_FAILED_STEPS, Seed
from cgsh.engine.truncation.sizes import MARKER_SIZE, OVER_BUDGET, estimate_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

type Unit = list[Line]

_MIN_LINE_COST = 20
_MAX_FOLDED_RUN_COST = 100
_WEIGHT_OUTSIDE_FAILED_STEPS = 4

# Showing a folded run again closes a gap in a block. Delays are fractions of the budget.
_DETAILS_DELAY = 0.1  # for the details of an error, such as library frames
_DETAILS_WEIGHT = 0.35
_SMALL_RUN_DELAY = 0.3
_MAX_SMALL_RUN_SIZE = 600


class BlockSelector:
    """Selects `units` for up to `allowance` characters. The units at `fixed_indexes` are shown at no charge.

    `measure_unit` returns the size that the unit at an index will have when it is shown. `is_restorable` tests
    whether a folded run may be shown again.
    """

    def __init__(
        self,
        units: list[Unit],
        fixed_indexes: set[int],
        evidence: dict[int, Evidence],
        allowance: int,
        measure_unit: Callable[[int], int],
        is_restorable: Callable[[Unit], bool],
    ) -> None:
        self.selected = set(fixed_indexes)  # includes the folded runs that lie within a block
        self.restored: set[int] = set()  # the folded runs to show again
        self._units, self._evidence, self._measure_unit = units, evidence, measure_unit
        self._allowance, self._is_restorable = allowance, is_restorable
        self._remaining_size = allowance - MARKER_SIZE
        self._queue: list[tuple[float, int, Seed | Frontier | int]] = []  # an int is the index of a run to restore
        self._push_count = 0
        self._visited: set[tuple[int, int, bool]] = set()
        self._is_full = False
        self._shown_texts = ShownTexts()

    def grow_blocks(self, seeds: list[Seed]) -> None:
        """Fill `selected` and `restored`."""
        for seed in seeds:
            self._push(seed.delay * self._allowance, seed)
        while self._queue:
            cost, _, task = heappop(self._queue)
            if isinstance(task, Seed):
                self._start_block(cost, task)
            elif isinstance(task, Frontier):
                self._extend_block(cost, task)
            elif task in self.selected and task not in self.restored and self._reserve(self._measure_run(task)):
                self.restored.add(task)

    def _push(self, cost: float, task: Seed | Frontier | int) -> None:
        self._push_count += 1
        heappush(self._queue, (cost, self._push_count, task))

    def _start_block(self, cost: float, seed: Seed) -> None:
        if self._is_full and seed.index not in self.selected:
            return  # the remaining characters would give only a fragment
        if self._select(seed.index) or self._is_hunk(seed.index):
            for direction in (1, -1):
                self._advance(cost, Frontier(seed, self._units[seed.index][0].text, direction))

    def _extend_block(self, cost: float, frontier: Frontier) -> None:
        state = (frontier.index, frontier.direction, frontier.error_indent is None)
        if state in self._visited and frontier.weight > 1:
            return
        self._visited.add(state)
        if self._select(frontier.index) or self._is_hunk(frontier.index):  # smaller units may follow a hunk
            self._advance(cost, frontier)
        else:
            self._is_full = True

    def _is_hunk(self, index: int) -> bool:
        return len(self._units[index]) > 1 and self._units[index][0].is_shown

    def _advance(self, cost: float, frontier: Frontier) -> None:
        """Move `frontier` to its next unit, and queue that extension."""
        index = frontier.index = frontier.index + frontier.direction
        if not 0 <= index < len(self._units):
            return
        if frontier.span and not frontier.span[0] <= index <= frontier.span[1]:
            cost += DELAY_OUTSIDE_FAILED_STEPS * self._allowance
            frontier.span, frontier.weight = None, frontier.weight * _WEIGHT_OUTSIDE_FAILED_STEPS
        line = self._units[index][0]
        if line.is_shown:
            is_error = index in self._evidence and self._evidence[index].grade < MENTION
            shown_texts = ShownTexts() if index in self.selected else self._shown_texts
            size = max(min(self._measure_unit(index), self._allowance // 4), _MIN_LINE_COST)
            self._push(cost + size * frontier.weigh_line(line.text, is_error, shown_texts), frontier)
        elif not any(line.label == OVER_BUDGET for line in self._units[index]):  # the sampler has not kept those
            self._cross_folded_run(cost, frontier)

    def _cross_folded_run(self, cost: float, frontier: Frontier) -> None:
        lines = self._units[frontier.index]
        size = self._measure_run(frontier.index)
        is_detail = frontier.direction > 0 and frontier.error_indent is not None and lines[0].indent > 0
        if is_detail and self._is_restorable(lines):
            self._push(cost + _DETAILS_DELAY * self._allowance + size * _DETAILS_WEIGHT, frontier.index)
        else:
            cost += min(size / 4, _MAX_FOLDED_RUN_COST) * frontier.weight
            if size <= _MAX_SMALL_RUN_SIZE and self._is_restorable(lines):
                self._push(cost + _SMALL_RUN_DELAY * self._allowance + size * frontier.weight, frontier.index)
        self._push(cost, frontier)

    def _measure_run(self, index: int) -> int:
        return estimate_size(self._units[index])

    def _select(self, index: int) -> bool:
        """Select the unit at `index` if it fits, and return whether it is selected."""
        if index in self.selected:
            return True
        # An isolated unit splits a gap and adds a marker. A unit that fills a gap removes a marker.
        neighbours = [other for other in (index - 1, index + 1) if other in self.selected]
        size = (1 - len(neighbours) - (index == 0) - (index == len(self._units) - 1)) * MARKER_SIZE
        line = self._units[index][0]
        if line.is_shown:
            size += self._measure_unit(index)
            if not any(self._units[other][0].headers == line.headers for other in neighbours):
                size += sum(len(header) + 1 for header in line.headers)
        if not self._reserve(size):
            return False
        self.selected.add(index)
        self._shown_texts.add_text(line.text)
        return True

    def _reserve(self, size: int) -> bool:
        if size > self._remaining_size:
            return False
        self._remaining_size -= size
        return True
