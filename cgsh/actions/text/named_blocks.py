"""Implements the `variants` shape: clusters named blocks, and lays out each cluster."""

from collections import Counter
from itertools import groupby

from cgsh.actions.clusters import Difference, cluster_blocks, compare_blocks, get_line_key
from cgsh.engine.line import OPEN, Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

    from cgsh.engine.patterns.pattern import Pattern

_MIN_BLOCKS = 3  # two blocks are easier to read whole
_MAX_ROUNDS = 3  # a block that lacks a line of its representative is clustered again with the other such blocks
_MAX_TITLED_VARIANTS = 3  # more variants than this get one row each
_MAX_INLINE_LINES = 3
_MIN_RANGE_LENGTH = 4
_PLACEHOLDER = "\0"
_CHANGE = "similar blocks merged"

_WORD_CHARACTER = compile_builtin_pattern(r"[^\W_]")


class _Block:
    """The `lines` of one region. `match` is that of the rule's `from` pattern on the first of them."""

    def __init__(self, lines: list[Line], match: re.Match[str], ignore_pattern: Pattern) -> None:
        self.title, *self.body = lines
        self.name = match["name"]
        self.prefix, self.suffix = self.title.text[: match.start("name")], self.title.text[match.end("name") :]
        texts = [self.suffix, *(line.text for line in self.body)]
        if ignore_pattern:
            texts = [ignore_pattern.substitute(lambda _: "", text) for text in texts]
        self.suffix_text, *self.texts = texts

    def mask_name(self, text: str) -> str:
        """Return `text` with a placeholder for each occurrence of this block's name that is not part of a word."""
        name = self.name.strip('"')
        masked_text, *fragments = text.split(name) if name else [text]
        for fragment in fragments:
            is_in_word = _WORD_CHARACTER.search(masked_text[-1:] + fragment[:1])
            masked_text += (name if is_in_word else _PLACEHOLDER) + fragment
        return masked_text

    def get_reference(self) -> str:
        """Return the name with the text that adjoins it in the title, such as `tile[0]`."""
        return self.prefix.rpartition(" ")[2] + self.name + self.suffix.partition(" ")[0].removesuffix(":")


def merge_similar_blocks(
    plan: Plan, regions: list[list[Line]], rule: Rule, section_pattern: Pattern, ignore_pattern: Pattern
) -> None:
    """Lay out the similar blocks among `regions`, separately below each line that matches `section_pattern`."""
    titles = rule.scope.from_.scan([region[0] for region in regions])
    heading_numbers = [line.number for line in section_pattern.scan(plan.get_unmerged_lines())]
    heading_numbers.sort(reverse=True)
    groups: dict[tuple[object, ...], list[_Block]] = {}
    for region in regions:
        while heading_numbers and heading_numbers[-1] <= region[0].number:
            heading_numbers.pop()
        lines = [line for line in region if line.is_shown and line.text.strip()]
        match = titles.get(region[0])
        is_unchanged = lines[:1] == region[:1] and all(line.state == OPEN and not line.note for line in lines)
        if match and match.groupdict().get("name") and is_unchanged:
            block = _Block(lines, match, ignore_pattern)
            key = (len(heading_numbers), block.title.headers, block.prefix, block.mask_name(block.suffix_text))
            groups.setdefault(key, []).append(block)
    for blocks in groups.values():
        for _ in range(_MAX_ROUNDS):
            blocks = _merge_clusters(plan, blocks, rule.get_label("repeated lines"))


def _merge_clusters(plan: Plan, blocks: list[_Block], label: str) -> list[_Block]:
    """Lay out each cluster of `blocks`. Return the blocks that lack a line of their representative, unchanged."""
    remaining_indexes = []
    for cluster in cluster_blocks([block.texts for block in blocks]):
        remaining_indexes += [index for index, difference in cluster.members.items() if difference.missing]
        members = {blocks[index]: difference for index, difference in cluster.members.items() if not difference.missing}
        if len(members) + 1 >= _MIN_BLOCKS:
            _lay_out_cluster(plan, blocks[cluster.representative], members, label)
    return [blocks[index] for index in sorted(remaining_indexes)]


def _lay_out_cluster(plan: Plan, first: _Block, members: dict[_Block, Difference], label: str) -> None:
    """Show `first` in full, then each distinct difference of `members` once, with the names of those that have it."""
    named_indexes = _find_named_indexes(first, members)
    key_counts = Counter(map(get_line_key, first.texts))
    variants: dict[tuple[object, ...], list[_Block]] = {(): [first]}
    shown_lines = {first: first.body}
    for member, difference in members.items():
        indexes = _find_shown_indexes(first, member, difference, named_indexes, key_counts)
        variants.setdefault(tuple((index, member.texts[index]) for index in indexes), []).append(member)
        shown_lines[member] = [member.body[index] for index in indexes]
    name_note = f"each has its own name for {first.name.strip('"')}"
    for index in named_indexes:
        plan.annotate(first.body[index], name_note, [first.title])
    ordered_lines = []
    equal_blocks, *other_variants = variants.values()
    other_variants.sort(key=lambda blocks: len(shown_lines[blocks[0]]) > _MAX_INLINE_LINES)  # rows precede blocks
    for blocks in (equal_blocks, *other_variants):
        block, lines = blocks[0], shown_lines[blocks[0]]
        kept_lines = set(lines)
        plan.fold([line for each in blocks for line in each.body if line not in kept_lines], label)
        titles, names = [each.title for each in blocks], _join_names([each.name for each in blocks])
        is_inline = block is not first and len(variants) > _MAX_TITLED_VARIANTS + 1 and len(lines) <= _MAX_INLINE_LINES
        if is_inline:
            values = " | ".join(" ".join(line.text.split()) for line in lines)
            plan.merge(titles + lines, f"{block.get_reference().replace(block.name, names, 1)}: {values}", _CHANGE)
            notes = [name_note] * (len(first.body) - 1 in named_indexes) + ["each of the following is the same, except"]
            plan.annotate(first.body[-1], "; ".join(notes), [first.title])
        else:
            plan.merge(titles, block.prefix + names + block.suffix, _CHANGE)
        if block is not first and not is_inline:
            plan.annotate(block.title, f"same as {first.get_reference()}, except", [first.title])
        elif any(each.suffix_text != block.suffix_text for each in blocks) and not is_inline:
            plan.annotate(block.title, name_note, [first.title])
        ordered_lines += [block.title, *lines]
    plan.reorder(ordered_lines)


def _find_named_indexes(first: _Block, members: dict[_Block, Difference]) -> set[int]:
    """Return the indexes of the lines of `first` that most `members` have with their own name instead."""
    counts = Counter(
        index
        for member, difference in members.items()
        for own_index, index in difference.replaced.items()
        if member.mask_name(member.texts[own_index]) == first.mask_name(first.texts[index])
    )
    return {index for index, count in counts.items() if 2 * count > len(members)}


def _find_shown_indexes(
    first: _Block, member: _Block, difference: Difference, named_indexes: set[int], key_counts: Counter[str]
) -> list[int]:
    """Return the indexes of the lines in which `member` differs from `first`, apart from its name in `named_indexes`.

    A line that its key does not identify is shown with its context.
    """
    if named_indexes:
        expected_texts = list(first.texts)
        for index in named_indexes:
            expected_texts[index] = first.mask_name(first.texts[index]).replace(_PLACEHOLDER, member.name.strip('"'))
        difference = compare_blocks(expected_texts, member.texts)
        if difference.missing:
            return list(range(len(member.body)))
    indexes = set(difference.changed)
    unidentified_indexes = [
        index
        for index in indexes
        if index not in difference.replaced or key_counts[get_line_key(member.texts[index])] > 1
    ]
    if unidentified_indexes:
        indexes.update(_find_context(member.body, unidentified_indexes))
    return sorted(indexes)


def _find_context(lines: list[Line], indexes: list[int]) -> set[int]:
    """Return the indexes of the less indented `lines` that enclose each of `indexes`.

    If those do not identify a line either, as in one of several `rule {` blocks, also return the line's siblings.
    """
    ancestors: list[tuple[int, ...]] = []
    stack: list[int] = []
    for index, line in enumerate(lines):
        while stack and lines[stack[-1]].indent >= line.indent:
            stack.pop()
        ancestors.append(tuple(stack))
        stack.append(index)
    keys = [get_line_key(line.text) for line in lines]
    paths = [tuple(keys[each] for each in (*ancestors[index], index)) for index in range(len(lines))]
    path_counts = Counter(paths)
    ambiguous_ancestors = {ancestors[index] for index in indexes if path_counts[paths[index]] > 1}
    siblings = {index for index in range(len(lines)) if ancestors[index] in ambiguous_ancestors}
    return siblings.union(*(ancestors[index] for index in indexes))


def _join_names(names: list[str]) -> str:
    """Return `names` separated by commas, with a long run of consecutive integers as a range."""
    if not all(name.isdecimal() and len(name) < 10 for name in names):
        return ", ".join(names)
    texts = []
    for _, group in groupby(enumerate(names), lambda pair: int(pair[1]) - pair[0]):
        run = [name for _, name in group]
        if len(run) >= _MIN_RANGE_LENGTH:
            run = [f"{run[0]}-{run[-1]}"]
        texts += run
    return ", ".join(texts)
