"""Resolves one `--item` name against the items of an original, which arrive one at a time."""

import re
from difflib import get_close_matches
from typing import NamedTuple

from cgsh.engine.item_names import split_words
from cgsh.errors import CgshError
from cgsh.files import format_tsv_field
from cgsh.recall.blocks import LineRange

_MAX_LISTED_NAMES = 20
_MAX_REMEMBERED_NAMES = 2000
_MAX_NAME_LENGTH = 200
_LINE_NUMBER_SUFFIX = re.compile(r":\d+$")  # a result shows a test as `test_total:21`

# How well a name matches a query, from the best to the worst.
_EXACT, _SAME_WORDS, _LAST_COMPONENTS, _LAST_WORDS, _WITHOUT_PARAMETERS, _NO_MATCH = range(6)


class Section(NamedTuple):
    """Lines that belong to the item `name`. An item may have several sections."""

    name: str
    lines: LineRange
    is_file: bool = True
    old_name: str = ""  # the file's path before a rename


class NameQuery:
    """Keeps the sections whose names match `text` best, and a bounded number of other names for an error message."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._spellings = list(dict.fromkeys([text, _LINE_NUMBER_SUFFIX.sub("", text)]))
        self.required_word = max(split_words(self._spellings[-1]), key=len, default="")  # in every matching name
        self._best_rank = _NO_MATCH
        self._ranges_by_name: dict[str, list[LineRange]] = {}
        self._containing_names: dict[str, None] = {}
        self._other_names: dict[str, None] = {}

    @property
    def has_match(self) -> bool:
        return bool(self._ranges_by_name)

    def add_section(self, section: Section) -> None:
        rank = _NO_MATCH
        if self.required_word in section.name or self.required_word in section.old_name:
            rank = min(_rank_section(section, spelling) for spelling in self._spellings)
        if rank < self._best_rank:
            self._best_rank, self._ranges_by_name = rank, {}
        if rank == _NO_MATCH:
            names = self._containing_names if self.text.lower() in section.name.lower() else self._other_names
            if len(names) < _MAX_REMEMBERED_NAMES:
                names[section.name] = None
        elif rank == self._best_rank and len(self._ranges_by_name) < _MAX_REMEMBERED_NAMES:
            self._ranges_by_name.setdefault(section.name, []).append(section.lines)

    def get_ranges(self) -> list[LineRange]:
        """Return the lines of the one item that matches. Otherwise raise a CgshError that lists the candidates."""
        if len(self._ranges_by_name) == 1:
            return next(iter(self._ranges_by_name.values()))
        if self._ranges_by_name:
            raise _build_error(f"--item {self.text!r} is ambiguous", list(self._ranges_by_name))
        other_names = list(self._other_names)
        names = list(self._containing_names) or [*_find_close_names(self.text, other_names), *other_names]
        if not names:
            raise CgshError(
                f"--item {self.text!r}: this output has no failing test, diagnostic, diff or search result "
                "that cgsh recognises by that name; use --grep or --lines"
            )
        raise _build_error(f"no item is called {self.text!r}", list(dict.fromkeys(names)))


def _rank_section(section: Section, query: str) -> int:
    name, words = section.name, split_words(query)
    if query == name:
        return _EXACT
    name_words = split_words(name)
    if words and words == name_words:
        return _SAME_WORDS
    if section.is_file:
        path = query.removeprefix("./")
        if f"/{name}".endswith(f"/{path}") or path in (f"a/{name}", f"b/{name}", section.old_name or None):
            return _LAST_COMPONENTS
        return _NO_MATCH
    if not words:
        return _NO_MATCH
    if name_words[-len(words) :] == words:
        return _LAST_COMPONENTS if name.endswith(query) else _LAST_WORDS
    if split_words(name.partition("[")[0])[-len(words) :] == words:
        return _WITHOUT_PARAMETERS
    return _NO_MATCH


def _find_close_names(query: str, names: list[str]) -> list[str]:
    """Return those of `names` whose end resembles `query`, the closest first."""
    query = query[-_MAX_NAME_LENGTH:]
    word_count = max(len(split_words(query)), 1)
    names_by_end: dict[str, list[str]] = {}
    for name in names:
        names_by_end.setdefault(" ".join(split_words(name[-_MAX_NAME_LENGTH:])[-word_count:]), []).append(name)
    close_ends = get_close_matches(" ".join(split_words(query)), names_by_end, _MAX_LISTED_NAMES)
    return [name for end in close_ends for name in names_by_end[end]]


def _build_error(problem: str, names: list[str]) -> CgshError:
    rows = [format_tsv_field(name[-_MAX_NAME_LENGTH:]) for name in names[:_MAX_LISTED_NAMES]]
    if len(names) > len(rows):
        rows.append("(and more; give a part of a name to list the names that contain it)")
    return CgshError("\n  ".join([f"{problem}. Candidates:", *rows]))
