"""Renders a plan as text: the shown lines, the markers and the footer. A gap is a run of folded lines."""

from cgsh.engine.headings import build_heading_rows
from cgsh.engine.line import FOLDED, MERGED, Line
from cgsh.engine.plan import Plan

# A marker costs about as much as a line, so small gaps and frequent ones are counted together at the end.
_SMALL_GAP_CHARACTERS = 300
_LARGE_GAP_LINES = 30
_MAX_MARKERS_PER_LABEL = 3
_MAX_LABELS_IN_FOOTER = 2


def render_plan(plan: Plan, hints: list[str] | None = None) -> str:
    """Return the text for `plan`.

    `hints` are the commands that print the original. If they are given, the text ends in the footer, which also counts
    the gaps that have no marker.
    """
    elements = _group_gaps(plan)
    gaps = [element for element in elements if isinstance(element, list)]
    marked_gap_starts = _select_marked_gaps(gaps, plan.in_place_labels)
    if hints is not None and len(gaps) > 1:
        marked_gap_starts -= _find_small_edge_gaps(elements, plan.in_place_labels)
    fragments: list[str] = []
    unmarked_lines: list[Line] = []
    heading_rows = build_heading_rows([element for element in elements if isinstance(element, Line)])
    for element in elements:
        if isinstance(element, Line):
            if element in heading_rows:
                _terminate_row(fragments)
                fragments.append(heading_rows[element])
            fragments.append(element.text)
            if element.note:
                fragments.append(f" [{element.note}]")
            fragments.append(element.end or "\n")
        elif element[0] in marked_gap_starts:
            _terminate_row(fragments)
            fragments.append(_format_marker(plan, element))
        else:
            _terminate_row(fragments)
            unmarked_lines += element
    _terminate_row(fragments)
    if hints is not None:
        fragments.append(_format_footer(plan, unmarked_lines, bool(marked_gap_starts), hints))
    elif unmarked_lines:
        fragments.append(_format_marker(plan, unmarked_lines))
    return "".join(fragments)


def ends_in_footer(output: bytes) -> bool:
    last_line = output[-1000:].rstrip().rpartition(b"\n")[2]
    return last_line.startswith(b"[") and last_line.endswith(b"`]") and b"original: `" in last_line


def _format_footer(plan: Plan, unmarked_lines: list[Line], has_markers: bool, hints: list[str]) -> str:
    fields = []
    if unmarked_lines:
        fields.append(_format_folded_count(plan, unmarked_lines, has_markers))
    changes = [
        change
        for change in plan.change_log.remarks
        if not any(other.startswith(f"{change} ") for other in plan.change_log.remarks)
    ]
    changes += [
        f"by your filter {name}" for name, is_user_defined in plan.change_log.applied_filters.items() if is_user_defined
    ]
    fields.append(", ".join(changes))
    fields.append("original: " + " or ".join(f"`{hint}`" for hint in hints))
    return f"[{'; '.join(filter(None, fields))}]\n"


def _format_folded_count(plan: Plan, lines: list[Line], has_markers: bool) -> str:
    """Return the footer field with the number of `lines` and their most frequent labels.

    With `has_markers`, the field says that the lines are in addition to those of the markers.
    """
    line_labels = [line.label for line in lines]
    labels = sorted(_deduplicate_labels(line_labels), key=line_labels.count, reverse=True)
    if len(labels) > _MAX_LABELS_IN_FOOTER:
        labels[_MAX_LABELS_IN_FOOTER - 1 :] = ["etc."]
    count = _count_original_lines(plan, lines)
    noun = "line" if count == 1 else "lines"
    if has_markers:
        noun = f"more {noun}"
    return f"{count} {noun} folded: {', '.join(labels)}"


def _format_marker(plan: Plan, lines: list[Line]) -> str:
    first, last = _get_number_range(lines)
    span = f"lines {first}-{last}"
    if first == last:
        span = f"line {first}"
    count = _count_original_lines(plan, lines)
    if count <= last - first:
        span = f"{count} of {span}"
    return f"[{span} folded: {', '.join(_get_labels(lines))}]\n"


def _get_number_range(lines: list[Line]) -> tuple[int, int]:
    """Return the lowest and the highest original line number that `lines` represent."""
    return min([line.number for line in lines]), max([line.last_number for line in lines])


def _count_original_lines(plan: Plan, lines: list[Line]) -> int:
    """Return how many lines of the original `lines` represent. A line may be a merged record or an unsampled range."""
    merged_lines = plan.change_log.merged_lines
    compound_lines = [line for line in lines if line.last_number != line.number or line in merged_lines]
    return len(lines) + sum(
        len(merged_lines.get(line, ())) or line.last_number - line.number for line in compound_lines
    )


def _is_contiguous(lines: list[Line]) -> bool:
    """Return whether `lines` cover their whole number range. After reordering, a gap may hold lines from anywhere."""
    first, last = _get_number_range(lines)
    return sum([line.last_number - line.number for line in lines]) + len(lines) > last - first


def _group_gaps(plan: Plan) -> list[Line | list[Line]]:
    """Return the shown lines and the gaps of `plan` in display order, each gap as the list of its lines."""
    elements: list[Line | list[Line]] = []
    gap: list[Line] = []
    for line in plan.get_ordered_lines():
        if line.state == FOLDED:
            if not gap:
                elements.append(gap)
            gap.append(line)
        elif line.state != MERGED:
            elements.append(line)
            if gap:
                gap = []
    return elements


def _select_marked_gaps(gaps: list[list[Line]], in_place_labels: set[str]) -> set[Line]:
    """Return the first line of each of `gaps` that gets its own marker."""
    marked_starts = set()
    similar_starts: dict[tuple[str, bool], list[Line]] = {}
    for gap in gaps:
        is_large = len(gap) >= _LARGE_GAP_LINES
        is_small = not is_large and (len(gap) <= 2 or sum(len(line.source) for line in gap) <= _SMALL_GAP_CHARACTERS)
        if len(gaps) == 1 or (in_place_labels and not in_place_labels.isdisjoint({line.label for line in gap})):
            marked_starts.add(gap[0])
        elif not is_small and _is_contiguous(gap):
            similar_starts.setdefault((min(_get_labels(gap)), is_large), []).append(gap[0])
    return marked_starts.union(*(starts for starts in similar_starts.values() if len(starts) <= _MAX_MARKERS_PER_LABEL))


def _find_small_edge_gaps(elements: list[Line | list[Line]], in_place_labels: set[str]) -> set[Line]:
    """Return the first line of a small gap at either end of `elements`.

    Such a gap interrupts no text, so the count in the footer is sufficient.
    """
    gaps = [edge for edge in (elements[0], elements[-1]) if isinstance(edge, list) and len(edge) < _LARGE_GAP_LINES]
    return {gap[0] for gap in gaps if in_place_labels.isdisjoint(line.label for line in gap)}


def _get_labels(lines: list[Line]) -> list[str]:
    return _deduplicate_labels([line.label for line in lines])


def _deduplicate_labels(line_labels: list[str]) -> list[str]:
    """Return the distinct `line_labels`, with "blank" only if there is no other."""
    labels = list(dict.fromkeys(line_labels))
    if len(labels) > 1 and "blank" in labels:
        labels.remove("blank")
    return labels


def _terminate_row(fragments: list[str]) -> None:
    """Replace a lone CR at the end of `fragments` with LF.

    The text that overwrote the line in the original does not follow here, and no other text may overwrite the line.
    """
    if fragments and fragments[-1] == "\r":
        fragments[-1] = "\n"
