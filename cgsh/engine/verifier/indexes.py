"""Check 1 for the index of a truncated diff or search: recomputes its counts from the lines of the original."""

from cgsh.engine.verifier.tokens import format_token, split_tokens
from cgsh.engine.verifier.violation import WORDING, Violation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from cgsh.engine.verifier.evidence import Evidence


def check_indexes(evidence: Evidence) -> Iterator[Violation]:
    if not evidence.plan.index_rows:
        return
    lines = [line for line in evidence.plan.lines if line not in evidence.change_log.notices]
    first_number = lines[0].number
    is_sample = lines[-1].number - first_number >= len(lines)  # of a huge output; most lines cannot be counted again
    sources = [line.source for line in lines]
    for index in [index for index, line in enumerate(lines[:-1], 1) if line.end == "\r"]:
        sources[index] = ""  # the rest of the same line of a file, whatever its first character
    for row, entries in evidence.plan.index_rows.items():
        facts = " ".join([f"{entry.name!r} {entry.name} {entry.file_count} {entry.counts}" for entry in entries])
        if numbers := set(filter(bytes.isdigit, split_tokens(row.text))).difference(split_tokens(facts)):
            yield Violation(WORDING, row, f"{format_token(numbers)} in the index counts nothing")
        for entry in () if is_sample else entries:
            texts = [
                text for first, last in entry.ranges for text in sources[first - first_number : last - first_number + 1]
            ]
            if not _are_counts_true(entry.counts, texts):
                yield Violation(WORDING, row, f"the index has a wrong count for {entry.name}")


def _are_counts_true(counts: tuple[int, ...], texts: list[str]) -> bool:
    """Return whether `counts` are the added and removed lines in `texts`, or a possible number of matches."""
    if len(counts) == 1:
        return counts[0] <= len(texts)  # the others are context lines
    text = "\n" + "\n".join(texts)
    if "\n@@@" in text:  # a merge has one column of signs for each parent
        return sum(counts) <= len(texts)
    return counts == (text.count("\n+"), text.count("\n-"))
