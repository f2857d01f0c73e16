"""Turns the failures of an unknown runner into items, whose rows are the runner's own lines in their original order.

| Level | Rows |
|---|---|
| whole | Every line |
| cause | Every line but the stack frames that a similar, earlier failure has too |
| line | The lines with the name, the likely message, and every line that such a failure does not have |
| brief | One line with the name, and the likely message |
| name | The status line |

No line is known to be the message, so only a budget hides a line in which a failure differs from the others.
"""

from cgsh.actions.clusters import cluster_blocks
from cgsh.actions.test_runs.failures import Failure
from cgsh.actions.test_runs.listing import DETAIL, END, HEADING, SEPARATOR, START, Listing
from cgsh.actions.test_runs.messages import find_frames, select_message
from cgsh.engine.digit_mask import mask_digits
from cgsh.engine.items import BRIEF, CAUSE, LINE, NAME, WHOLE, Item, ItemList, Row
from cgsh.engine.line import OPEN, Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

_FRAMING_ROLES = (SEPARATOR, START, HEADING, END)
_MAX_DIFFERING_LINES = 2
_MAX_BRIEF_LINE_LENGTH = 200
_ERROR_TYPE_LENGTH = 12  # characters at the start of a message that make up its coarsest kind


def create_item_list(failures: list[Failure], listing: Listing, lines: list[Line]) -> ItemList | None:
    """Return the items of `failures`, or None if an earlier rule handled any of them. `lines` parallels `listing`."""
    if not failures or any(lines[failure.sections[0].title].state != OPEN for failure in failures):
        return None
    bodies = [_get_body(failure, listing, lines) for failure in failures]
    shared_indexes: set[int] = set()
    for cluster in cluster_blocks([listing.get_texts(body) for body in bodies]):
        for member, difference in cluster.members.items():
            shared_indexes |= set(bodies[member]) - {bodies[member][position] for position in difference.changed}
    items = [
        _FailureItem(failure, listing, lines, body, shared_indexes)
        for failure, body in zip(failures, bodies, strict=True)
    ]
    return ItemList(items, lambda: [row for item in items for row in item.build_rows()], "failures shortened")


def _get_body(failure: Failure, listing: Listing, lines: list[Line]) -> list[int]:
    """Return the indexes of the open lines of `failure` that do more than name or delimit it."""
    titles = {section.title for section in failure.sections}
    return [
        index
        for index in failure.indexes
        if lines[index].state == OPEN and index not in titles and listing.roles[index] not in _FRAMING_ROLES
    ]


class _FailureItem(Item):
    """The item of `failure`. An earlier, similar failure also has the lines of `body` that are in `shared_indexes`."""

    def __init__(
        self, failure: Failure, listing: Listing, lines: list[Line], body: list[int], shared_indexes: set[int]
    ) -> None:
        self._lines = lines
        self._texts = {index: lines[index].text for index in failure.indexes}  # with a task's prefix, unlike `listing`
        self.name = failure.name
        self._status_index = failure.sections[0].title
        owned_indexes = [index for index in failure.indexes if lines[index].state == OPEN]
        titles = {section.title for section in failure.sections}.intersection(owned_indexes)
        indexes = [index for index in owned_indexes if listing.roles[index] != END]
        frames = find_frames(listing.texts, body)
        prose = {index for index in body if index not in frames and listing.roles[index] != DETAIL}
        sections = [section for section in failure.sections if section.title in titles]
        section = max(sections, key=lambda each: len(prose.intersection(each.indexes)))
        brief_title, prose = section.title, prose.intersection(section.indexes)
        message = select_message(listing.texts, sorted(prose))
        if shared_indexes.issuperset(message):  # then it does not tell this failure from the other
            differing = [index for index in sorted(prose - shared_indexes) if self.name not in self._texts[index]]
            message = sorted({*message, *differing[:_MAX_DIFFERING_LINES]})
        start_lines = [index for index in indexes if listing.roles[index] in (START, HEADING)]
        self._naming_indexes = [index for index in start_lines if self.name not in self._texts[self._status_index]]
        self._indexes_by_level = {
            WHOLE: indexes,
            CAUSE: [index for index in indexes if index not in frames or index not in shared_indexes],
            LINE: sorted({*titles, *start_lines, *message, *(index for index in body if index not in shared_indexes)}),
            BRIEF: sorted({brief_title, *message}),
        }
        if start_lines and (not message or message[0] < brief_title or self.name not in self._texts[brief_title]):
            self._indexes_by_level[BRIEF] = sorted({*start_lines, brief_title, *message})
        kind = mask_digits(" ".join(listing.texts[index].strip() for index in message[:1]))
        labels = {lines[index]: "details of failures" for index in owned_indexes}
        super().__init__(labels, (kind[:_ERROR_TYPE_LENGTH], kind), "failures", failure.name)
        self.has_details = bool(body)
        self.free_text = [lines[index] for index in body if index not in message]

    def build_rows(self) -> list[Row]:
        if self.level == NAME:
            rows = [Row(self._lines[index], self._texts[index]) for index in self._naming_indexes]
            return [*rows, Row(self._lines[self._status_index], self._get_short_status())]
        rows = [Row(self._lines[index], self._texts[index]) for index in self._indexes_by_level.get(self.level, ())]
        if self.level == BRIEF:
            for row in rows:
                row.text = _shorten(row.text)
        return rows

    def _get_short_status(self) -> str:
        """Return the status line without its padding, and without the message if one follows the name and status."""
        text = self._texts[self._status_index]
        status = compile_builtin_pattern(r"\b(?:FAIL(?:ED|URE)?|ERROR)(?=:)|[✗✘✖✕]").search(text)
        if status and self.name and self.name in text[: status.start()]:
            text = text[: status.end()]
        return _shorten(text)


def _shorten(text: str) -> str:
    text = compile_builtin_pattern(r"(?<=\S) {4,}").sub("  ", text)
    if len(text) > _MAX_BRIEF_LINE_LENGTH:
        return text[:_MAX_BRIEF_LINE_LENGTH].rpartition(" ")[0] + " …"
    return text
