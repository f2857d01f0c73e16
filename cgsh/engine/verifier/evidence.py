"""A read-only index of a plan: what the result shows, and which lines of the original each row stands for."""

from _bisect import bisect_right

from cgsh.engine.line import FOLDED, SHOWN, Line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from cgsh.engine.items import Item
    from cgsh.engine.plan import Plan


class Evidence:
    """`shown_lines` are in display order. `rewritten_lines` and `annotated_lines` are those of them to check."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.change_log = plan, plan.change_log
        self.folded_lines = [line for line in plan.lines if line.state == FOLDED]
        self.labels = {line.label for line in self.folded_lines}
        self.shown_lines = [line for line in plan.lines if line.state in SHOWN]
        self.has_moved_lines = plan.has_moved_lines
        if self.has_moved_lines:
            self.shown_lines.sort(key=lambda line: line.sort_key)
        self.rewritten_lines = [line for line in self.shown_lines if line.text != line.source]
        self.annotated_lines = [line for line in self.shown_lines if line.note and not self.is_exempt(line)]
        self.rows = {
            row.line: row for item_list in plan.item_lists for row in item_list.rows if row.line.state in SHOWN
        }
        self._item_by_line: dict[Line, Item] = {}

    def is_exempt(self, line: Line) -> bool:
        """Return whether `line` is a notice by cgsh, or a user's rule changed it. Such a rule may show any text."""
        if line.attribution and line.attribution.is_user_rule:
            return True
        return line in self.change_log.user_rewritten_lines or line in self.change_log.notices

    def get_item(self, line: Line) -> Item | None:
        if not self._item_by_line:
            for item_list in self.plan.item_lists:
                for item in item_list.items:
                    self._item_by_line.update(dict.fromkeys(item.lines, item))
        return self._item_by_line.get(line)

    def get_source_lines(self, line: Line) -> list[Line]:
        """Return `line` and the other lines that its text stands for."""
        lines = [line, *self.change_log.merged_lines.get(line, ())]
        if line in self.rows:
            lines += self.rows[line].sources
        return lines

    def get_counted_lines(self, line: Line) -> list[Line]:
        """Return the lines that the note of `line` describes, one for each thing that it counts."""
        if line in self.change_log.noted_lines:
            return self.change_log.noted_lines[line]
        if line in self.rows:
            return list(self.rows[line].sources)
        return []

    def expand_items(self, lines: Iterable[Line]) -> list[Line]:
        """Return `lines` with the other lines of their failures or diagnostics."""
        expanded_lines: list[Line] = []
        for line in dict.fromkeys(lines):
            item = self.get_item(line)
            expanded_lines += item.get_related_lines(line) if item else [line]
        return self.expand_lines(expanded_lines)

    def expand_lines(self, lines: Collection[Line]) -> list[Line]:
        """Return `lines` with the lines that were merged into them."""
        merged_lines = self.change_log.merged_lines
        return [*lines, *[other for line in lines if line in merged_lines for other in merged_lines[line]]]

    def get_line_index(self, number: int) -> int:
        """Return the index in `plan.lines` of the last line whose number is at most `number`."""
        return bisect_right(self.plan.lines, number, key=lambda line: line.number) - 1


def join_sources(lines: Iterable[Line]) -> str:
    return "\n".join([line.source for line in lines])
