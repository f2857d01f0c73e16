"""The part that truncation shares for diffs and searches: an index, then as much of the files as fits."""

from cgsh.engine.line import Line
from cgsh.engine.plan import Plan
from cgsh.engine.truncation.index import IndexEntry, build_index, measure_index
from cgsh.engine.truncation.sizes import estimate_size

_MAX_INDEX_FRACTION = 0.8  # of the size that the listing may have


class Listing:
    """The `lines` of one diff or one search in `plan`, in display order, with an entry for each of its files."""

    def __init__(self, plan: Plan, lines: list[Line], entries: list[IndexEntry]) -> None:
        self.plan, self.lines, self.entries = plan, lines, entries
        self.anchor = lines[0]  # the index goes above this line
        self.title = "index"
        self.size = estimate_size([line for line in lines if line.is_shown])
        self.required_lines: set[Line] = set()  # other lines without which the shown ones would mislead

    def truncate(self, max_size: int) -> None:
        """Insert the index, and hide enough lines for both to fit `max_size` characters."""
        rows = build_index(self.title, self.entries, int(max_size * _MAX_INDEX_FRACTION))
        self.plan.attribution = None
        self.plan.change_log.omitted_names += self.select_lines(max_size - measure_index(rows))
        for text, entries in rows:
            self.plan.index_rows[self.plan.add_notice(text, self.anchor, is_below=False)] = entries

    def keep_whole(self) -> None:
        """Prepare to show all lines, without an index."""

    def select_lines(self, max_size: int) -> list[str]:
        """Hide all but `max_size` characters, and return the paths that lost lines, the most important first."""
        raise NotImplementedError
