"""Checks 1 and 2 for the headings that rules add: a heading is true of every line under it."""

from itertools import groupby

from cgsh.engine.verifier.evidence import Evidence, join_sources
from cgsh.engine.verifier.tokens import (
    format_token,
    remove_cut_tokens,
    remove_escape_sequences,
    remove_supported_tokens,
    split_tokens,
)
from cgsh.engine.verifier.violation import STRUCTURE, Violation
from cgsh.engine.verifier.wording import SUCCESS_WORDS, get_added_tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from cgsh.engine.line import Line

_MAX_COMPARED_HEADINGS = 100


def check_added_headings(evidence: Evidence) -> Iterator[Violation]:
    lines_by_heading: dict[str, list[Line]] = {}
    for headings, group in groupby([line for line in evidence.shown_lines if line.headers], lambda line: line.headers):
        lines = list(group)
        for heading in filter(None, headings):
            lines_by_heading.setdefault(heading, []).extend(lines)
    checker = _HeadingChecker(evidence, list(lines_by_heading))
    for heading, lines in lines_by_heading.items():
        yield from checker.check_heading(heading, lines)


class _HeadingChecker:
    def __init__(self, evidence: Evidence, headings: list[str]) -> None:
        self.evidence = evidence
        self.added_tokens = get_added_tokens(evidence)
        self.heading_tokens = [
            set(split_tokens(each)) - self.added_tokens for each in headings[:_MAX_COMPARED_HEADINGS]
        ]
        self._context_tokens: set[bytes] | None = None

    def check_heading(self, heading: str, lines: list[Line]) -> Iterator[Violation]:
        """Check that each of the shown `lines`, and each line that they stand for, has the words of `heading`."""
        evidence = self.evidence
        raw_sources, rows = evidence.change_log.raw_sources, evidence.rows
        other_lines = [other for line in lines if line in rows for other in rows[line].sources] if rows else []
        if not [line for line in lines + other_lines if heading not in line.source]:
            return
        tokens = set(split_tokens(heading)) - self.added_tokens
        if heading.startswith("{"):  # the keys of a table; an object may lack some of them
            source_lines = [each for line in lines for each in evidence.get_source_lines(line)]
            if not remove_supported_tokens(tokens, join_sources(source_lines)):
                return
        for line in [line for line in lines if heading not in line.source or line in evidence.rows]:
            if evidence.is_exempt(line) or heading in raw_sources.get(line, ""):
                continue
            row = evidence.rows.get(line)
            if row and heading in row.headers:
                missing_tokens = self._check_row(heading, tokens, row.sources or [line])
            elif not line.source.strip(" -"):
                continue  # a separator between two lines that have the heading
            else:
                raw_source = remove_escape_sequences(raw_sources.get(line, ""))
                source = f"{raw_source}\n{join_sources(evidence.get_source_lines(line))}"
                missing_tokens = remove_supported_tokens(tokens, source)
            if missing_tokens:
                token = format_token(missing_tokens)
                yield Violation(STRUCTURE, line, f"{token} in the heading `{heading}` is not in the source lines")

    def _check_row(self, heading: str, tokens: set[bytes], source_lines: Sequence[Line]) -> set[bytes]:
        """Return the `tokens` of `heading` that one of `source_lines` lacks, as does the rest of its item."""
        evidence = self.evidence
        start, _, end = heading.partition("…")  # stands for the text in which the lines differ
        for line in [line for line in source_lines if start not in line.source or end not in line.source]:
            missing_tokens = tokens.difference(split_tokens(line.source))
            if missing_tokens:
                source = join_sources(evidence.expand_items([line]))
                missing_tokens = remove_cut_tokens(remove_supported_tokens(missing_tokens, source), heading, source)
            if missing_tokens and self._may_take_context(line, tokens):
                verdicts = {token for token in missing_tokens if token.lower() in SUCCESS_WORDS}
                missing_tokens = verdicts | (missing_tokens - self._get_context_tokens())
            if missing_tokens:
                return missing_tokens
        return set()

    def _may_take_context(self, line: Line, tokens: set[bytes]) -> bool:
        """Return whether the heading of `line`, with `tokens`, may come from lines outside the item of `line`.

        A runner may print a file or a suite once for several tests. That does not apply to a diagnostic, or to a test
        whose own lines support one of the other headings.
        """
        item = self.evidence.get_item(line)
        if not item or item.cap_class != "failures":
            return False
        own_tokens = set(split_tokens(join_sources(item.lines)))
        return not any(other <= own_tokens and not other <= tokens for other in self.heading_tokens)

    def _get_context_tokens(self) -> set[bytes]:
        if self._context_tokens is None:
            self._context_tokens = set(split_tokens(join_sources(self.evidence.plan.lines)))
        return self._context_tokens
