"""Check 3: two source lines that differ, even in whitespace, are not shown as equal next to each other."""

from itertools import pairwise

from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.verifier.violation import DIFFERENCES, Violation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from cgsh.engine.line import Line
    from cgsh.engine.verifier.evidence import Evidence

# The start of a line that shows one side of a comparison.
_SIDE_LABEL = (
    r"(?i)\s*+(?:E(?= ))?\s*+(?:(?P<sign>[-+])"
    r"|(?P<name>expected|actual|received|left|right|got|want|but was|but got)[\w ]{0,12}+:\s*)"
)
_SIDE_INITIALS = frozenset("-+earlgwbEARLGWB")


def check_differences(evidence: Evidence) -> Iterator[Violation]:
    if not evidence.rewritten_lines:
        return
    for first, second in _find_candidate_pairs(evidence):
        line = first if second.text == second.source else second
        if first.source == second.source or line.text == line.source or evidence.is_exempt(line):
            continue
        if first.note[:1].isdigit():  # each row is a count of other lines
            continue
        if (first.note, first.headers) == (second.note, second.headers) and _hides_difference(first, second):
            yield Violation(DIFFERENCES, line, f"lines {first.number} and {second.number} differ, but are shown equal")


def _find_candidate_pairs(evidence: Evidence) -> list[tuple[Line, Line]]:
    """Return the adjacent rows that are equal, or of which one may be a rewritten side of a comparison."""
    sides = {line for line in evidence.rewritten_lines if line.text.lstrip()[:1] in _SIDE_INITIALS}
    if not sides:
        return [(first, second) for first, second in pairwise(evidence.shown_lines) if first.text == second.text]
    # Python's difflib puts a line of carets, which starts with `?`, between the two sides.
    lines = [line for line in evidence.shown_lines if "? " not in line.text or line.text.strip(" E?^+-")]
    return [
        (first, second)
        for first, second in pairwise(lines)
        if first.text == second.text or ((first in sides or second in sides) and first.text[-1:] == second.text[-1:])
    ]


def _hides_difference(first: Line, second: Line) -> bool:
    if first.text == second.text:
        return bool(first.text.strip()) and any(map(str.isalnum, first.source + second.source))
    match_label = compile_builtin_pattern(_SIDE_LABEL).match
    first_label = match_label(first.text)
    if not first_label or not (second_label := match_label(second.text)):
        return False
    if first.text[first_label.end() :] != second.text[second_label.end() :]:
        return False
    source_values = {line.source[label.end() :] for line in (first, second) if (label := match_label(line.source))}
    return len(source_values) == 2
