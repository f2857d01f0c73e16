"""Finds the lines of the items that `cgsh show --item` names.

The filters hold every line in memory, so of a large original they get only excerpts around the name's occurrences.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from cgsh.engine.call import Call
from cgsh.engine.filters import Catalogue
from cgsh.engine.item_names import split_words
from cgsh.engine.line import Line, encode_text, split_lines
from cgsh.engine.settings import Settings
from cgsh.engine.size import HUGE_BYTES, HUGE_LINES
from cgsh.recall.blocks import Block, LineRange, merge_ranges
from cgsh.recall.diff_sections import find_diff_sections
from cgsh.recall.name_query import NameQuery, Section

_MAX_EXCERPT_BYTES = 4 * 1024 * 1024
_MAX_EXCERPT_LINES = 80_000


class ItemSearch:
    """A search in the output of `call`. Each call of `read_blocks` reads that output from its start."""

    def __init__(
        self, call: Call, read_blocks: Callable[[], Iterable[Block]], catalogue: Catalogue, settings: Settings
    ) -> None:
        self._call, self._read_blocks, self._catalogue, self._settings = call, read_blocks, catalogue, settings
        self.excerpt_ends: set[int] = set()  # a test's report that reaches one of these line numbers may continue

    def find_ranges(self, names: Iterable[str]) -> list[LineRange]:
        """Return the lines of the items called `names`. Raise CgshError if a name is unknown or ambiguous."""
        queries = [NameQuery(name) for name in names]
        _add_sections(queries, find_diff_sections(self._read_blocks()))
        calls = [self._call]
        command = self._call.get_parsed_command()
        if len(command.parts) > 1:  # the parts may be inseparable now, if a file that one of them printed has changed
            calls += [Call(text) for text in dict.fromkeys(program.text for program in command.programs)]
        for call in calls:
            if unmatched_queries := [query for query in queries if not query.has_match]:
                _add_sections(unmatched_queries, self._find_sections(call, [query.text for query in unmatched_queries]))
        return merge_ranges([lines for query in queries for lines in query.get_ranges()])

    def _find_sections(self, call: Call, names: list[str]) -> Iterator[Section]:
        from cgsh.recall.plan_sections import find_plan_sections

        is_search = any(part.is_search for part in call.get_parsed_command().parts)
        for blocks in self._read_excerpts(names, is_search):
            gaps = {
                above.last_number: below.first_number
                for above, below in pairwise(blocks)
                if below.first_number > above.last_number + 1
            }
            absorbed_start = None  # of the lines after a gap, which a report that reaches the gap takes for its own
            for section in find_plan_sections(call, _split_blocks(blocks), self._catalogue, self._settings):
                first, last = section.lines
                if (section.name, first) != absorbed_start:
                    yield section
                if not section.is_file and last in gaps:
                    self.excerpt_ends.add(last)
                    absorbed_start = (section.name, gaps[last])

    def _read_excerpts(self, names: list[str], is_search: bool) -> Iterator[list[Block]]:
        """Yield the whole output if it is small enough, and otherwise the excerpts that mention `names`."""
        needles = [name.removeprefix("./") for name in names]
        if not is_search:
            needles = [word for name in names for word in split_words(name)]
        indexes_by_needle: dict[bytes, list[int]] = {encode_text(needle): [] for needle in needles}
        sizes: list[tuple[int, int]] = []
        for index, block in enumerate(self._read_blocks()):
            sizes.append(_measure_block(block))
            for needle, indexes in indexes_by_needle.items():
                if needle in block.data:
                    indexes.append(index)
        if _fits_limits(sizes, HUGE_BYTES, HUGE_LINES):
            yield list(self._read_blocks())
            return
        # The start identifies the tool, and the end has its list of failures.
        selected_indexes = {0, len(sizes) - 1}
        for hit_indexes in sorted(indexes_by_needle.values(), key=len):
            for index in hit_indexes:
                new_indexes = set(range(len(sizes))[max(index - 1, 0) : index + 2])
                if is_search or _fits_limits([sizes[each] for each in selected_indexes | new_indexes]):
                    selected_indexes |= new_indexes
        excerpt: list[Block] = []
        for index, block in enumerate(self._read_blocks()):
            if index in selected_indexes:
                if is_search and len(excerpt) > 1 and not _fits_limits(list(map(_measure_block, [*excerpt, block]))):
                    yield excerpt
                    del excerpt[:-1]  # the overlap keeps a match and its context together
                excerpt.append(block)
        yield excerpt


def _add_sections(queries: list[NameQuery], sections: Iterable[Section]) -> None:
    for section in sections:
        for query in queries:
            query.add_section(section)


def _measure_block(block: Block) -> tuple[int, int]:
    """Return the byte count and the line count of `block`."""
    return len(block.data), block.last_number - block.first_number + 1


def _fits_limits(
    sizes: list[tuple[int, int]], max_bytes: int = _MAX_EXCERPT_BYTES, max_lines: int = _MAX_EXCERPT_LINES
) -> bool:
    return sum(size for size, _ in sizes) <= max_bytes and sum(line_count for _, line_count in sizes) <= max_lines


def _split_blocks(blocks: list[Block]) -> list[Line]:
    """Return the lines of `blocks`. Of a line that spans several blocks, keep only the first part."""
    return [line for block in blocks for line in split_lines(block.data, block.first_number)[block.is_continuation :]]
