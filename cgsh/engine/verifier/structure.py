"""Check 2: a line keeps its part and its heading, a heading is shown with its lines, and no count spans two."""

from _bisect import bisect_right

from cgsh.engine.line import SHOWN, SPANNING_NOTE
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.verifier.violation import STRUCTURE, Violation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from cgsh.engine.line import Line
    from cgsh.engine.verifier.evidence import Evidence

# A line that starts or ends a section in the output of any tool: a banner, an echoed command, or the totals of a run.
_DIVIDER = (
    r"(?:\[INFO\] )?(?:={2,}>?|-{3,}|\*{3,}|#{1,4}|>{1,3}|\$|\+{1,2}) +[^\s=*-]"
    r"|##\[group\]|make(?:\[\d+\])?: Entering directory|Found \d+ errors?\b"
)
_DIVIDER_INITIALS = frozenset("[=-*#>$+mF")
# The start that the headings of one series share, such as `> Task ` or `=== RUN `.
_HEADING_FORM = r"(?:={2,}>?|#{1,4}|>) [A-Z]\w+ |\[INFO\] --- |make(?:\[\d+\])?: Entering "


def check_structure(evidence: Evidence) -> Iterator[Violation]:
    yield from _check_declared_headings(evidence)
    change_log = evidence.change_log
    dividers = _find_dividers(evidence)
    yield from _check_hidden_siblings(evidence, dividers)
    if not dividers and len(change_log.part_starts) < 2:
        return
    spans = _find_spans(evidence)
    if not spans and not evidence.has_moved_lines:
        return
    if len(change_log.part_starts) > 1:
        boundary_name = "the start of another command's output"
        yield from _check_sections(evidence, evidence.shown_lines, spans, change_log.part_starts, boundary_name)
    for lines in _split_by_task(evidence):
        # A heading is a section of its own, so that its lines cannot precede it.
        if numbers := sorted([line.number + offset for line in dividers.intersection(lines) for offset in (0, 1)]):
            own_spans = {line: spans[line] for line in lines if line in spans and SPANNING_NOTE not in line.note}
            yield from _check_sections(evidence, lines, own_spans, numbers, "a heading")


def _find_dividers(evidence: Evidence) -> set[Line]:
    """Return the shown headings, other than those that belong to items or hunks or stand for several lines."""
    change_log = evidence.change_log
    candidates = {line for line in evidence.shown_lines if line.source[:1] in _DIVIDER_INITIALS}
    if candidates:
        candidates.difference_update(*[hunk.lines for hunk in evidence.plan.hunks])
    match_divider = compile_builtin_pattern(_DIVIDER).match
    dividers = {line for line in candidates if match_divider(line.source)}
    dividers.update([line for line in change_log.heading_bodies if line.state in SHOWN])
    dividers.difference_update(change_log.merged_lines, change_log.noted_lines)
    return {line for line in dividers if not evidence.get_item(line)}


def _check_hidden_siblings(evidence: Evidence, dividers: set[Line]) -> Iterator[Violation]:
    """Check that no line appears under a shown heading because its own heading, of the same form, is hidden."""
    match_form = compile_builtin_pattern(_HEADING_FORM).match
    form_by_divider = {line: match[0] for line in dividers if (match := match_form(line.source))}
    forms = tuple(set(form_by_divider.values()))
    if not forms:
        return
    siblings = {line for line in evidence.folded_lines if line.source.startswith(forms)}
    siblings = {line for line in siblings if line.label not in evidence.plan.in_place_labels}
    siblings = {line for line in siblings if line not in evidence.change_log.heading_bodies}
    shown_form, hidden_heading = "", None
    for line in evidence.plan.lines if siblings else ():
        if line in dividers:
            shown_form, hidden_heading = form_by_divider.get(line, ""), None
        elif line in siblings:
            if shown_form and line.source.startswith(shown_form) and not evidence.is_exempt(line):
                hidden_heading = line
        elif hidden_heading and line.state in SHOWN and line.text.strip() and line not in evidence.rows:
            yield _create_hidden_heading_violation(hidden_heading, line)


def _create_hidden_heading_violation(heading: Line, line: Line) -> Violation:
    return Violation(STRUCTURE, heading, f"this heading is hidden, but line {line.number} under it is shown")


def _check_declared_headings(evidence: Evidence) -> Iterator[Violation]:
    """Check that each heading that a filter declares is shown if a line under it is shown in its original position."""
    is_exempt = evidence.is_exempt
    for heading, body in evidence.change_log.heading_bodies.items():
        if not body or heading.state in SHOWN or heading.label in evidence.plan.in_place_labels:
            continue
        for line in body:
            if line.state in SHOWN and line.text.strip() and line not in evidence.rows and not is_exempt(heading):
                yield _create_hidden_heading_violation(heading, line)
                break


def _find_spans(evidence: Evidence) -> dict[Line, tuple[int, int]]:
    """Return the lowest and the highest line number for each shown line that stands for other lines."""
    change_log = evidence.change_log
    others_by_line = [
        *change_log.merged_lines.items(),
        *[pair for pair in change_log.noted_lines.items() if pair[0].note],
    ]
    spans: dict[Line, tuple[int, int]] = {}
    for line, others in [*others_by_line, *[(line, row.sources) for line, row in evidence.rows.items()]]:
        if others and line.state in SHOWN and not evidence.is_exempt(line):
            numbers = [*spans.get(line, (line.number,)), *[other.number for other in others]]
            spans[line] = (min(numbers), max(numbers))
    return spans


def _split_by_task(evidence: Evidence) -> list[list[Line]]:
    """Return the shown lines of each task whose lines were gathered under its name, and all the other shown lines."""
    task_by_line = {line: index for index, task in enumerate(evidence.change_log.tasks, 1) for line in task}
    if not task_by_line:
        return [evidence.shown_lines]
    groups: dict[int, list[Line]] = {}
    for line in evidence.shown_lines:
        groups.setdefault(task_by_line.get(line, 0), []).append(line)
    return list(groups.values())


def _check_sections(
    evidence: Evidence,
    lines: list[Line],
    spans: dict[Line, tuple[int, int]],
    section_starts: list[int],
    boundary_name: str,
) -> Iterator[Violation]:
    """Check that `lines`, which are in display order, and their `spans` stay in the sections at `section_starts`."""
    for line, (first, last) in spans.items():
        if bisect_right(section_starts, first) != bisect_right(section_starts, last):
            yield Violation(STRUCTURE, line, f"this row combines lines {first} and {last}, across {boundary_name}")
    lines = [line for line in lines if line not in evidence.change_log.notices]
    sections = [bisect_right(section_starts, line.number) for line in lines]
    if sections == sorted(sections):
        return
    current_section, previous_line = 0, lines[0]
    for line, section in zip(lines, sections, strict=True):
        if section != current_section:
            # A test may have lines in several sections, such as its report and its entry in a summary.
            own_lines = evidence.expand_items([line]) if line in evidence.rows else [line]
            own_sections = {bisect_right(section_starts, other.number) for other in own_lines}
            moved_line = max(previous_line, line, key=lambda each: len(each.sort_key))
            if max(own_sections) < current_section and not evidence.is_exempt(moved_line):
                yield Violation(STRUCTURE, moved_line, f"this line was moved across {boundary_name}")
            current_section = min([each for each in own_sections if each >= current_section], default=current_section)
        previous_line = line
