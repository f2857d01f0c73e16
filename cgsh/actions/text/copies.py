"""Replace a block of lines that was already shown with a marker that gives the line numbers of the earlier block.

    leak of 20 bytes at
        #0 malloc [output line 2]
        #1 copy_name
        #2 add_item [output line 4]
        #3 read_prices
    leak of 8 bytes at
        [lines 7-9 folded: same as lines 2-4]
        #3 read_stock

A block has at least three lines. Unless they are stack frames, the block must also be long and consist of whole
entries. An entry is a line with all the lines that are indented below it.
"""

from collections import Counter
from itertools import groupby, pairwise

from cgsh.engine import keys
from cgsh.engine.line import FOLDED, MERGED, Line
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator

LOSSLESS = True

type Copy = tuple[list[Line], list[Line]]  # the repeated lines, and the earlier lines that they repeat

_MIN_LINES = 3
_MIN_BLOCK_SIZE = 400  # characters; records that only share a few fields are easier to read whole
_MIN_STACK_SIZE = 100  # characters; about two markers


class Options(keys.Options):
    frame = keys.Patterns("Stack frame lines. A block of these may be shorter than others, and may end at any frame.")
    address = keys.Patterns(
        "A memory address in a stack frame. Addresses are ignored when blocks are compared, except under `lossless`."
    )


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    texts = {line: line.text for line in rule.get_open_lines(plan) if not line.note and not line.headers}
    if options.address and rule.preset != "lossless":
        for line in options.frame.scan(list(options.address.scan(list(texts)))):
            texts[line] = options.address.substitute(lambda _: "", line.text)
    counts = Counter(texts.values())
    recurring_lines = {line for line, text in texts.items() if counts[text] > 1}
    if not recurring_lines:
        return
    unmerged_lines = [line for line in plan.get_ordered_lines() if line.state != MERGED]
    groups = (
        list(group) for is_recurring, group in groupby(unmerged_lines, recurring_lines.__contains__) if is_recurring
    )
    segments = [
        _Segment(lines, texts)
        for lines in groups
        if len(lines) >= _MIN_LINES and sum([len(line.text) for line in lines]) >= _MIN_STACK_SIZE
    ]
    if segments:
        next_lines = dict(pairwise([line for line in unmerged_lines if line.state != FOLDED]))
        finder = _CopyFinder(options.frame.scan([line for segment in segments for line in segment.lines]), next_lines)
        _replace_copies(plan, [copy for segment in segments for copy in finder.find_copies(segment)], next_lines)


class _Segment:
    """Consecutive shown lines, with the texts by which they are compared."""

    def __init__(self, lines: list[Line], texts: dict[Line, str]) -> None:
        self.lines = lines
        self.texts = [texts[line] for line in lines]
        self.is_copy = [False] * len(lines)


class _CopyFinder:
    """An index of the blocks seen so far. `next_lines` maps each shown line to the next shown line."""

    def __init__(self, frame_lines: Container[Line], next_lines: dict[Line, Line]) -> None:
        self.frame_lines, self.next_lines = frame_lines, next_lines
        # The first and the latest position of each sequence of `_MIN_LINES` texts.
        self.positions_by_prefix: dict[tuple[str, ...], list[tuple[_Segment, int]]] = {}

    def find_copies(self, segment: _Segment) -> Iterator[Copy]:
        """Yield the blocks in `segment` that repeat earlier ones, and add its other lines to the index."""
        index = 0
        while index + _MIN_LINES <= len(segment.lines):
            positions = self.positions_by_prefix.setdefault(tuple(segment.texts[index : index + _MIN_LINES]), [])
            source = max((self._match_block(segment, index, *position) for position in positions), key=len, default=[])
            if len(source) >= _MIN_LINES:
                yield segment.lines[index : index + len(source)], source
                segment.is_copy[index : index + len(source)] = [True] * len(source)
                index += len(source)
                continue
            if segment.texts[index].strip():
                positions[1:] = [(segment, index)]
            index += 1

    def _match_block(self, segment: _Segment, start: int, source: _Segment, source_start: int) -> list[Line]:
        """Return the longest block at `source_start` in `source` that recurs at `start` in `segment`."""
        source_end = start if source is segment else len(source.lines)
        max_length = min(len(segment.lines) - start, source_end - source_start)
        indent, is_stack, size, length = segment.lines[start].indent, True, 0, 0
        for offset in range(max_length):
            line, source_index = segment.lines[start + offset], source_start + offset
            if source.is_copy[source_index] or source.texts[source_index] != segment.texts[start + offset]:
                break
            is_stack, size = is_stack and line in self.frame_lines, size + len(line.text)
            if is_stack:
                if size >= _MIN_STACK_SIZE:
                    length = offset + 1
            elif not line.text.strip():
                continue
            elif line.indent < indent:
                break
            elif size >= _MIN_BLOCK_SIZE and self._is_entry_end(line, indent):
                length = offset + 1
        return source.lines[source_start : source_start + length]

    def _is_entry_end(self, line: Line, indent: int) -> bool:
        """Return whether `line` is the last line of an entry that starts at `indent`."""
        next_line = self.next_lines.get(line)
        return not next_line or next_line.indent <= indent or not next_line.text.strip()


def _replace_copies(plan: Plan, copies: list[Copy], next_lines: dict[Line, Line]) -> None:
    """Replace each run of `copies` of one source with a marker, and annotate the ends of the source.

    Each marker is a note on a kept line. An ordinary fold marker would be merged with adjacent ones, and so would lose
    its position.
    """
    copy_runs: list[tuple[str, list[Line], list[list[Line]]]] = []
    previous_reference, line_after_previous = "", None
    for copy, source in copies:
        first, last = source[0], source[-1]
        plan.keep(source)
        plan.annotate(first, f"output line {first.number}")
        plan.annotate(last, f"output line {last.number}")
        reference = f"lines {first.number}-{last.number}"
        if any(line.text != source_line.text for line, source_line in zip(copy, source, strict=True)):
            reference += " but for addresses"
        if reference != previous_reference or copy[0] is not line_after_previous:
            copy_runs.append((reference, source, []))
        copy_runs[-1][2].append(copy)
        previous_reference, line_after_previous = reference, next_lines.get(copy[-1])
    for reference, source, blocks in copy_runs:
        lines = [line for block in blocks for line in block]
        if len(blocks) > 1:
            reference += f" x{len(blocks)}"
        plan.add_reference(lines, source)
        plan.merge(lines, " " * (lines[0].indent - 1), "repeated blocks shown once")
        plan.keep(lines[:1])
        plan.annotate(lines[0], f"lines {lines[0].number}-{lines[0].last_number} folded: same as {reference}")
