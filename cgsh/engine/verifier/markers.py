"""Check 5: a label is true of all its lines, and the markers and the footer count exactly the hidden lines."""

from cgsh.engine.line import FOLDED, SHOWN
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.verifier.evidence import Evidence
from cgsh.engine.verifier.tokens import mask_values
from cgsh.engine.verifier.violation import MARKERS, Violation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from cgsh.engine.line import Line

_MARKER = r"\n\[(?:(\d{1,12}) of )?lines? (\d{1,12})(?:-(\d{1,12}))? folded: (.*)\](?=\r?\n)"
_FOOTER = r"\[(\d+) (more )?lines? folded: "
_BLANK = r"\W*+(?:(?:[A-Z]++|\d++)\W++)?"  # perhaps with a prefix such as `[INFO]` or `==123==`
_PASS_LABEL = r"\bpass(?:ing|ed)\b"
_FAILED_STATUS = (
    r"^\W*(?:FAIL(?:ED)?|ERROR|not ok)\b(?!.*# TODO)|^\s*[✗✕✖✘] |\.\.\. (?:FAIL(?:ED)?|ERROR)$|\S (?:FAILED|ERROR) +\["
)


def check_labels(evidence: Evidence) -> Iterator[Violation]:
    """Check the labels whose meaning does not depend on the tool: blank lines and repeats."""
    for label in sorted(evidence.labels):
        if label == "blank":
            lines = [line for line in _get_lines(evidence, label) if line.text]
            lines = [line for line in lines if not compile_builtin_pattern(_BLANK).fullmatch(line.text)]
        elif label == "repeats":
            lines = _find_unrepeated_lines(evidence, label)
        else:
            continue
        for line in lines:
            if not evidence.is_exempt(line):
                yield Violation(MARKERS, line, f"the label `{label}` is not true of this line")


def check_pass_labels(evidence: Evidence, failure_lines: Iterable[Line]) -> Iterator[Violation]:
    """Check that none of `failure_lines`, which mention a failure, is a failed test that was folded as a pass."""
    for line in failure_lines:
        is_folded_as_pass = line.state == FOLDED and compile_builtin_pattern(_PASS_LABEL).search(line.label)
        has_failed = compile_builtin_pattern(_FAILED_STATUS).search(line.source)
        if is_folded_as_pass and has_failed and not evidence.is_exempt(line):
            yield Violation(MARKERS, line, f"the label `{line.label}` is not true of this line")


def check_counts(evidence: Evidence, text: str) -> Iterator[Violation]:
    """Check the markers and the footer in `text`, which is the rendered result."""
    markers = _find_markers(evidence, text)
    count = 0
    for stated_count, first, last, labels in markers:
        lines = evidence.plan.lines[evidence.get_line_index(first) : evidence.get_line_index(last) + 1]
        count += stated_count or last - first + 1
        if stated_count:
            continue
        if not all(map(evidence.is_exempt, [line for line in lines if line.state != FOLDED and line.state in SHOWN])):
            yield Violation(MARKERS, None, f"the marker for lines {first}-{last} covers a line that is shown")
        if all(label in labels for label in evidence.labels):
            continue
        if not all(label in labels for label in {line.label for line in lines if line.state == FOLDED} - {"blank"}):
            yield Violation(MARKERS, None, f"the marker for lines {first}-{last} lacks the label of one of its lines")
    footer = text[text.rfind("\n", 0, -1) + 1 :]
    if match := compile_builtin_pattern(_FOOTER).match(footer):
        count += int(match[1])
        if bool(match[2]) != bool(markers):
            yield Violation(MARKERS, None, "the footer does not say whether its count includes the markers")
    hidden_count = _count_hidden_lines(evidence)
    if count != hidden_count:
        yield Violation(MARKERS, None, f"the markers and the footer count {count} lines, but {hidden_count} are hidden")


def _get_lines(evidence: Evidence, label: str) -> list[Line]:
    return [line for line in evidence.folded_lines if line.label == label]


def _find_unrepeated_lines(evidence: Evidence, label: str) -> list[Line]:
    """Return the lines with `label` that equal no line with another label, even if their numbers are ignored."""
    sources = {line.source for line in evidence.plan.lines if line.state != FOLDED or line.label != label}
    new_lines = [line for line in _get_lines(evidence, label) if line.source not in sources and line.source.strip()]
    if not new_lines:
        return []
    masks = set(map(mask_values, sources))
    return [line for line in new_lines if mask_values(line.source) not in masks]


def _find_markers(evidence: Evidence, text: str) -> list[tuple[int, int, int, str]]:
    """Return the stated count (or 0), the range and the labels of each marker in `text`.

    A marker that the command itself printed, as when it ran cgsh, is left out.
    """
    matches = list(compile_builtin_pattern(_MARKER).finditer(f"\n{text}"))
    if matches:
        own_rows = [line.text for line in evidence.shown_lines if " folded: " in line.text]
        for match in matches.copy() if own_rows else ():
            if match[0][1:] in own_rows:
                own_rows.remove(match[0][1:])
                matches.remove(match)
    return [(int(match[1] or 0), int(match[2]), int(match[3] or match[2]), match[4]) for match in matches]


def _count_hidden_lines(evidence: Evidence) -> int:
    """Return how many lines of the original are folded, including those that were first merged into a folded line."""
    merged_lines = evidence.change_log.merged_lines
    count = len(evidence.folded_lines)
    count += sum([len(others) for line, others in merged_lines.items() if line.state == FOLDED])
    lines = evidence.plan.lines
    if lines and lines[-1].number - lines[0].number >= len(lines) - len(evidence.change_log.notices):
        # In the sample of a huge output, one line stands for each range that was left out.
        count += sum([line.last_number - line.number for line in evidence.folded_lines if line not in merged_lines])
    return count
