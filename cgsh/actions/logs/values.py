"""Analyse the values that vary among the entries of one log template: statuses, outliers and ranges."""

from collections import Counter
from itertools import pairwise
from operator import ne

from cgsh.actions.logs.entries import LogEntry
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

_MAX_DISTINCT_STATUSES = 8
_MIN_COMMON_COUNT = 3  # a value with fewer occurrences is rare
_MAX_NAME_LENGTH = 24
_OUTLIER_FACTOR = 2  # a multiple of the range of the middle 80% of the values
_UNIT = r" ?(?:[mµun]?s|sec\w*|min|[kKMG]i?B|bytes)\b|%"
_COST_FIELD_NAME = r"(?i)(?:[_a-z](?:ms|secs?|seconds|time)|duration|latency|elapsed|took|bytes|size)\W{0,3}$"


class Column:
    """The values at one position of a template, one for each entry. A cost is a duration or a size."""

    def __init__(self, values: list[str], text_before: str, text_after: str, is_named_status: bool) -> None:
        self.values = values
        name_text = text_before[-_MAX_NAME_LENGTH:].replace('"', "")
        self.name = "".join(compile_builtin_pattern(r"[\w/][^\s,]* ?$").findall(name_text))
        unit_match = compile_builtin_pattern(_UNIT).match(text_after)
        self.unit = unit_match[0] if unit_match else ""
        self.is_cost = self.unit not in ("", "%") or bool(compile_builtin_pattern(_COST_FIELD_NAME).search(self.name))
        self._is_named_status = is_named_status
        try:
            self._numbers = [float(value.replace(",", "")) for value in values]
        except ValueError:  # addresses, versions or ids
            self._numbers = []

    @property
    def is_status(self) -> bool:
        """Whether the column is named as a status, or is not a cost and has few distinct values or a dominant one."""
        counts, value_count = Counter(self.values), len(self.values)
        has_few_values = len(counts) <= min(_MAX_DISTINCT_STATUSES, value_count // _MIN_COMMON_COUNT)
        is_categorical = has_few_values or max(counts.values()) > value_count // 2
        return self._is_named_status or (is_categorical and not self.is_cost)

    @property
    def is_measurement(self) -> bool:
        """Whether the values are results: decimals that are not costs (a loss, a score), or unsorted percentages."""
        if self.unit == "%":
            return self._numbers != sorted(self._numbers)
        return bool(self._numbers) and "." in self.values[0] and not self.is_cost

    def find_outlier_indexes(self) -> list[int]:
        """Return the indexes of values far outside the typical range, and of rare zero or negative values.

        A cost that only doubles or halves is not an outlier.
        """
        if not self._numbers:
            return []
        sorted_numbers = sorted(self._numbers)
        trim_count = max(_MIN_COMMON_COUNT - 1, len(self._numbers) // 10)
        low, high = sorted_numbers[trim_count], sorted_numbers[-1 - trim_count]
        margin = _OUTLIER_FACTOR * (high - low)
        lower_bound, upper_bound = low - margin, high + margin
        if self.is_cost:
            lower_bound = min(lower_bound, low / _OUTLIER_FACTOR)
            upper_bound = max(upper_bound, _OUTLIER_FACTOR * high) or sorted_numbers[-1]
        return [
            index
            for index, number in enumerate(self._numbers)
            if not lower_bound <= number <= upper_bound or number <= 0 < low or number < 0 <= low
        ]

    def format_range(self, indexes: list[int]) -> str:
        """Format the range of the values at `indexes`, as in `took 12..95ms`. Ids have no order, so count them."""
        if self._numbers:
            minimum = self.values[min(indexes, key=self._numbers.__getitem__)]
            maximum = self.values[max(indexes, key=self._numbers.__getitem__)]
        else:
            values = {self.values[index] for index in indexes}
            if compile_builtin_pattern("[a-f]").search("".join(values)):
                return f"{self.name}* ({len(values)} values)"
            minimum, maximum = min(values, key=_get_sort_key), max(values, key=_get_sort_key)
        if minimum == maximum:
            return f"{self.name}{minimum}{self.unit}"
        return f"{self.name}{minimum}..{maximum}{self.unit}"


def get_varying_columns(entries: list[LogEntry]) -> list[Column]:
    """Return the columns whose value differs among `entries`, which must share their template's literals."""
    template, columns = entries[0].template, []
    for index in range(len(template.value_slices)):
        values = [entry.line.text[entry.template.value_slices[index]] for entry in entries]
        if len(set(values)) > 1:
            text_before, text_after = template.literals[index], template.literals[index + 1]
            columns.append(Column(values, text_before, text_after, index in template.status_indexes))
    return columns


def find_anomalous_indexes(columns: list[Column]) -> set[int]:
    """Return the indexes of entries with an outlier, or where two usually equal columns differ (`wrote 40/41`)."""
    indexes = {index for column in columns for index in column.find_outlier_indexes()}
    for left, right in pairwise(columns):
        mismatches = list(map(ne, left.values, right.values, strict=False))
        if 2 * sum(mismatches) < len(mismatches):
            indexes.update(index for index, is_mismatch in enumerate(mismatches) if is_mismatch)
    return indexes


def _get_sort_key(value: str) -> tuple[list[float], str]:
    """Return a key that sorts dates, versions and addresses by their numeric components."""
    return list(map(float, compile_builtin_pattern(r"[0-9]+").findall(value))), value
