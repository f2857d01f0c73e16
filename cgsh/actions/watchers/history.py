"""Track each row across frames. A watcher's rows change monotonically, whereas the fields of records fluctuate."""

from collections import Counter

from cgsh.actions.watchers.rows import Row
from cgsh.engine.digit_mask import mask_digits

_MAX_TURNING_ROWS = 3


class RowHistory:
    """The changes to one row from frame to frame."""

    def __init__(self, row: Row) -> None:
        self.reversal_count = 0  # how often the row returned to earlier words, or a number changed direction
        self._transient_rows: list[Row] = []  # the row as it was in each status that it entered and left again
        self._turning_rows: list[Row] = []  # the row as it was just before a number changed direction
        self._day_counts = {row.day_count}
        self._previous_row, self._previous_numbers = row, row.numbers
        self._seen_wordings = {row.wording}
        self._directions: dict[int, bool] = {}  # by the index of each number: whether its last change was an increase

    @property
    def spans_days(self) -> bool:
        """Whether an age in days has more values than a watcher can live to see."""
        return len(self._day_counts) > 2

    def find_notable_rows(self) -> list[Row]:
        """Return the row in each temporary status, and at each peak and trough. Of a gauge, return the extremes."""
        turning_rows = list({row.state: row for row in self._turning_rows}.values())
        if len(turning_rows) > _MAX_TURNING_ROWS:
            turning_rows = [min(turning_rows, key=_get_numbers), max(turning_rows, key=_get_numbers)]
        return self._transient_rows + turning_rows

    def add_row(self, row: Row) -> None:
        """Record `row` as the version in the next frame."""
        if row.line.text == self._previous_row.line.text:
            return
        numbers, wording = row.numbers, row.wording
        self._day_counts.add(row.day_count)
        if self._previous_row.is_fully_ready and row.is_fully_ready is False:
            self._transient_rows.append(row)
        if wording != self._previous_row.wording:
            is_return = wording in self._seen_wordings
            self.reversal_count += is_return
            if is_return or (len(self._seen_wordings) > 1 and not self._previous_row.is_in_progress):
                self._transient_rows.append(self._previous_row)
            self._seen_wordings.add(wording)
            self._directions = {}
        else:
            pairs = enumerate(zip(self._previous_numbers, numbers, strict=False))
            directions = {index: new > old for index, (old, new) in pairs if new != old}
            if any(self._directions.get(index, direction) != direction for index, direction in directions.items()):
                self.reversal_count += 1
                self._turning_rows.append(self._previous_row)
            self._directions.update(directions)
        self._previous_row, self._previous_numbers = row, numbers


def _get_numbers(row: Row) -> list[float]:
    return row.numbers


def build_histories(frames: list[list[Row]]) -> list[RowHistory]:
    """Return a history for each row in `frames`. Rows whose names differ only in digits are matched by order."""
    histories: dict[tuple[str, int], RowHistory] = {}
    for frame in frames:
        name_counts: Counter[str] = Counter()
        for row in frame:
            name = "#".join(filter(None, f" {mask_digits(row.name)} ".split("0")))
            name_counts[name] += 1
            key = (name, name_counts[name])
            if key in histories:
                histories[key].add_row(row)
            else:
                histories[key] = RowHistory(row)
    return list(histories.values())
