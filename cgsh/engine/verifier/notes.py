"""Check 1 for notes, the bracketed text after a row. Their words are cgsh's own, but each number must be true."""

from cgsh.engine.line import SHOWN
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.verifier.evidence import Evidence, join_sources
from cgsh.engine.verifier.tokens import format_token, mask_values, split_tokens
from cgsh.engine.verifier.violation import WORDING, Violation
from cgsh.engine.verifier.wording import SUCCESS_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from cgsh.engine.line import Line

_COPY = r"lines (\d+)-(\d+) folded: same as lines (\d+)-(\d+)(?: but for addresses)?(?: x(\d+))?$"
_CLAIM = (
    r"\boutput line (?P<own_number>\d+)|\bsame as at line (?P<reference>\d+)"
    r"|(?P<see>see )?\bcause (?P<cause>\d+)|\b(?P<following_count>\d+) lines folded\b|\((?P<value_count>\d+) values\)"
    r"|(?:^|(?<=, ))(?:x(?P<total_count>\d+)\b|\+?(?P<count>\d+)(?= [a-z]))"
)


def check_notes(evidence: Evidence) -> Iterator[Violation]:
    checker = _NoteChecker(evidence)
    for line in evidence.annotated_lines:
        if problem := checker.find_problem(line):
            yield Violation(WORDING, line, f"the note `{line.note}` {problem}")


class _NoteChecker:
    """Each `_find` method returns the end of a sentence about a note, or "" if the note is true."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.counted_lines: set[Line] = set()
        self.cause_numbers = set(
            compile_builtin_pattern(r"(?<!see )\bcause (\d+)").findall(
                "\n".join([line.note for line in evidence.annotated_lines])
            )
        )

    def find_problem(self, line: Line) -> str:
        if copy := compile_builtin_pattern(_COPY).match(line.note):
            return self._find_copy_problem(line, *map(int, copy.groups("1")))
        claim_pattern = compile_builtin_pattern(_CLAIM)
        for claim in claim_pattern.finditer(line.note):
            kind = str(claim.lastgroup)
            if problem := self._find_claim_problem(line, kind, int(claim[kind])):
                return problem
        return self._find_unsupported_token(line, claim_pattern.sub("", line.note))

    def _find_claim_problem(self, line: Line, kind: str, number: int) -> str:
        """Check `number`, which the group `kind` of `_CLAIM` matched in the note of `line`."""
        evidence = self.evidence
        if kind in ("count", "total_count"):
            return self._find_count_problem(line, number, is_total=kind == "total_count")
        if kind == "own_number":
            is_true = number == line.number
        elif kind == "reference":
            is_true = mask_values(self._get_lines(number, number)[0].source) == mask_values(line.source)
        elif kind == "cause":
            is_true = str(number) in self.cause_numbers
        elif kind == "value_count":
            is_true = number <= len(evidence.get_counted_lines(line))
        else:
            following_lines = self._get_lines(line.last_number + 1, line.last_number + number)
            is_true = len(following_lines) == number and not any(other.state in SHOWN for other in following_lines)
        return "" if is_true else f"has a wrong number, {number}"

    def _find_count_problem(self, line: Line, count: int, is_total: bool) -> str:
        """Check the `count` of the lines that `line` stands for. With `is_total`, it includes `line` itself."""
        counted_lines = set(self.evidence.get_counted_lines(line))
        if is_total and not counted_lines and line in self.evidence.rows:
            texts = [mask_values(other.source) for other in self.evidence.expand_items([line])]
            return "" if count in map(texts.count, set(texts)) else "counts no repeated line of its item"
        if is_total:
            counted_lines.add(line)
        if count != len(counted_lines):
            return f"should count {len(counted_lines)}"
        counted_lines.discard(line)
        if any(other.state in SHOWN and other not in self.evidence.rows for other in counted_lines):
            return "counts a line that is shown"
        if not self.counted_lines.isdisjoint(counted_lines):
            return "counts a line that another note counts"
        self.counted_lines |= counted_lines
        if is_total and not _are_equal([line, *counted_lines]):
            return "counts lines that differ"
        return ""

    def _find_copy_problem(
        self, line: Line, first: int, last: int, source_first: int, source_last: int, copy_count: int
    ) -> str:
        """Check that the lines `first` to `last` are `copy_count` copies of `source_first` to `source_last`."""
        copies = self.evidence.get_source_lines(line)
        if (first, last) != (copies[0].number, max(other.last_number for other in copies)):
            return "gives a wrong range"
        shown_lines = [other for other in self._get_lines(source_first, source_last) if other.state in SHOWN]
        sources = [each for other in shown_lines for each in self.evidence.get_source_lines(other)] * copy_count
        if sorted(mask_values(each.source) for each in copies) != sorted(mask_values(each.source) for each in sources):
            return "refers to lines that differ or are not shown"
        return ""

    def _find_unsupported_token(self, line: Line, text: str) -> str:
        """Check the numbers, and the words for success, in `text`, which is the rest of the note of `line`."""
        tokens = {token for token in split_tokens(text) if not token.isalpha() or token.lower() in SUCCESS_WORDS}
        if not tokens:
            return ""
        evidence = self.evidence
        source = join_sources(evidence.expand_items([line]) + evidence.get_counted_lines(line))
        if text.startswith("in "):  # the path of a hunk, from a file header above it
            source = join_sources(other for other in evidence.plan.lines if other.source.startswith(("--- ", "+++ ")))
        tokens = {token for token in tokens if not _has_token(source, token.decode())}
        if tokens:
            return f"has {format_token(tokens)}, which is not in the source lines"
        return ""

    def _get_lines(self, first: int, last: int) -> list[Line]:
        get_index = self.evidence.get_line_index
        return self.evidence.plan.lines[max(get_index(first), 0) : max(get_index(last), 0) + 1]


def _are_equal(lines: list[Line]) -> bool:
    """Return whether `lines` differ only in numbers, as the tool printed them or as an earlier rule left them."""
    variants = ({line.source for line in lines}, {line.text for line in lines})
    return any(len(texts) == 1 or len(set(map(mask_values, texts))) == 1 for texts in variants)


def _has_token(source: str, token: str) -> bool:
    """Return whether `token` occurs in `source` without a digit on either side. A unit may follow a number."""
    position = source.find(token)
    while position >= 0:
        end = position + len(token)
        if not source[position - 1 : position].isdigit() and not source[end : end + 1].isdigit():
            return True
        position = source.find(token, end)
    return False
