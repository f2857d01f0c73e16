"""Groups diagnostics into batches: the items whose level of detail a preset or a budget chooses."""

from itertools import repeat

from cgsh.actions.diagnostics.diagnostic import Diagnostic
from cgsh.engine.items import COUNT, Item
from cgsh.engine.line import Line
from cgsh.engine.patterns.pattern import Pattern
from cgsh.engine.severity import ERROR_SEVERITIES

_WARNINGS = ("warn", "note", "info", "hint")
_GROWTH_INTERVAL = 10  # the batch size grows by one after this many diagnostics of a kind


class Batch(Item):
    """Diagnostics of one kind that share a level.

    The first few batches of a kind hold one diagnostic each. Later batches are larger, to keep the item count low.
    """

    def __init__(self, diagnostics: list[Diagnostic], labels: dict[Line, str], kind: str, is_error: bool) -> None:
        members: list[Line] = []
        for diagnostic in diagnostics:
            members += diagnostic.lead_lines
            members += diagnostic.head
            members += diagnostic.body
        lines = dict(zip(members, map(labels.get, members, repeat("")), strict=True))
        super().__init__(lines, (kind, diagnostics[0].message), "errors" if is_error else "warnings")
        self.diagnostics, self.kind, self.count = diagnostics, kind, len(diagnostics)
        self.is_first_of_kind = self.is_low_severity = False
        self.primary_batch = self  # the batch in the same list that a budget drops last
        self.free_text = diagnostics[0].detail_lines
        self._lines_by_line: dict[Line, tuple[Line, ...]] = {}  # filled on demand

    @property
    def is_named(self) -> bool:
        """Whether a row names or counts these diagnostics, so that the footer need not.

        That is the case as long as the list shows any row.
        """
        return min(self.level, self.primary_batch.level) <= COUNT

    def get_related_lines(self, line: Line) -> tuple[Line, ...]:
        """Return the lines of the one diagnostic that `line` belongs to."""
        if not self._lines_by_line:
            for each in self.diagnostics:
                lines = (*each.lead_lines, *each.head, *each.body)
                self._lines_by_line.update(dict.fromkeys(lines, each.heading_lines + lines))
        return self._lines_by_line[line]


def build_batches(
    diagnostics: list[Diagnostic], kind_by_message: dict[str, str], labels: dict[Line, str], error_pattern: Pattern
) -> list[Batch]:
    """Split `diagnostics` into batches, ordered by the first diagnostic of each batch.

    `labels` has the marker label of each line that may be folded.
    """
    keys = {message: (kind, _is_error(message, error_pattern)) for message, kind in kind_by_message.items()}
    by_kind: dict[tuple[str, bool], list[Diagnostic]] = {}
    for diagnostic in diagnostics:
        by_kind.setdefault(keys[diagnostic.message], []).append(diagnostic)
    batches = []
    for (kind, is_error), members in by_kind.items():
        start = 0
        while start < len(members):
            batch = Batch(members[start : start + 1 + start // _GROWTH_INTERVAL], labels, kind, is_error)
            batch.is_first_of_kind = start == 0
            if not is_error:
                batch.is_low_severity = bool(error_pattern) or members[start].message.lower().startswith(_WARNINGS)
            batches.append(batch)
            start += batch.count
    batches.sort(key=lambda batch: batch.diagnostics[0].output_line_number)
    primary_batch = next((batch for batch in batches if batch.cap_class == "errors"), batches[0])
    for batch in batches:
        batch.primary_batch = primary_batch
    return batches


def _is_error(message: str, error_pattern: Pattern) -> bool:
    if error_pattern:
        return bool(error_pattern.search(message))
    return message[:5].lower() in ERROR_SEVERITIES
