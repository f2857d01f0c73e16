"""Items: failing tests and diagnostics. An item is shown at a level of detail, never truncated line by line.

A shape parses the items and builds their rows for any levels. `cgsh.engine.levels` chooses the levels.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence

    from cgsh.engine.line import Line, RuleAttribution

WHOLE = 0  # with the source listing and every frame
CAUSE = 1  # everything needed to fix the item
LINE = 2  # name, location and message
BRIEF = 3  # the same, with a long message truncated
NAME = 4
COUNT = 5  # counted for its file or suite
TOTAL = 6  # no row; counted in the footer


class Item:
    def __init__(self, lines: dict[Line, str], kinds: Sequence[object], cap_class: str, name: str = "") -> None:
        self.name = name  # the full name of a failing test, such as `tests/test_cart.py::TestCart::test_total`
        self.lines = lines  # each line's label for when no row shows it; "" if another row then has the same content
        self.kinds = kinds  # keys for grouping items, from the coarsest (an error's type) to the whole message
        self.cap_class = cap_class  # "failures", "errors" or "warnings"
        self.level = WHOLE
        self.max_detail_level = WHOLE  # the most detailed level under any preset but "lossless"
        self.count = 1  # above 1 if the item represents several duplicates
        self.group: object = None  # the item's file or suite
        self.has_details = True  # the output has more about the item than fits on one line
        self.is_kept = False  # a rule kept some of `lines`, so every preset shows at least the cause
        self.free_text: Collection[Line] = ()  # such as captured output; that of the first item may be truncated

    @property
    def is_named(self) -> bool:
        return self.level <= NAME

    def get_related_lines(self, line: Line) -> Collection[Line]:
        """Return the lines from which a row for `line`, one of `lines`, may take its words and numbers."""
        return self.lines


class Row:
    """A row of the result. It is stored in `line`, one of the items' lines, which no other row may use.

    A row that names or counts other items gives their lines as `sources`: for a count, one line for each thing counted.
    """

    __slots__ = ("headers", "line", "note", "sort_key", "sources", "text")

    def __init__(
        self,
        line: Line,
        text: str,
        headers: tuple[str, ...] = (),
        note: str = "",
        sort_key: tuple[int, ...] = (),
        sources: Sequence[Line] = (),
    ) -> None:
        self.line, self.text, self.headers, self.note = line, text, headers, note
        self.sort_key = sort_key  # the row follows earlier rows with this `Line.sort_key`; if empty, it is not moved
        self.sources = sources


class ItemList:
    """Items that are laid out together, such as the failures of one run.

    `build_rows` is called for each combination of levels. It must have no side effects and must read no line's `text`,
    which an earlier layout may have replaced.
    """

    def __init__(
        self, items: Sequence[Item], build_rows: Callable[[], list[Row]], change: str, added_words: Collection[str] = ()
    ) -> None:
        self.items, self.build_rows = items, build_rows
        self.change = change  # describes the layout in the footer
        self.added_words = list(added_words)  # the words that the layout adds; the verifier allows no others
        self.rows: list[Row] = []  # of the latest layout
        self.sort_keys = {line: line.sort_key for item in items for line in item.lines}  # before any layout
        self.headers = next(iter(self.sort_keys)).headers  # the headings that all of the lines already had
        self.attribution: RuleAttribution | None = None
