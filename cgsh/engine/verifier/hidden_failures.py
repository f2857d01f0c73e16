"""Check 4: a hidden line that reports a failure repeats a shown one, belongs to a named item, or has a label that says
so."""

from cgsh.engine.line import FOLDED, MERGED, SHOWN
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.verifier.failure_lines import FAILURE_COUNT, find_failure_lines
from cgsh.engine.verifier.known_failures import KnownFailures
from cgsh.engine.verifier.markers import check_pass_labels
from cgsh.engine.verifier.violation import FAILURES, Violation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator

    from cgsh.engine.items import Item, ItemList
    from cgsh.engine.line import Line
    from cgsh.engine.verifier.evidence import Evidence

# A label that tells the reader that failures may be among its lines, or that the lines are quoted from a file.
_WARNING_LABEL = r"size limit|(?<!passing )\b(?:fail|error)(?!.*twice)|\bhunks?\b|\bdiff\b|context|listings|code frames"


def check_hidden_failures(evidence: Evidence) -> Iterator[Violation]:
    is_warning = compile_builtin_pattern(_WARNING_LABEL).search
    warning_labels = {label for label in evidence.labels if is_warning(label)}
    lines = evidence.folded_lines.copy()
    if warning_labels:
        lines = [line for line in lines if line.label not in warning_labels]
    if len(evidence.folded_lines) + len(evidence.shown_lines) < len(evidence.plan.lines):
        lines += [line for line in evidence.plan.lines if line.state == MERGED]
    lines += evidence.rewritten_lines
    item_lists = evidence.plan.item_lists
    item_lines: Container[Line] = ()
    if item_lists:
        yield from _check_items(evidence, warning_labels)
        item_lines = item_lists[0].sort_keys
        if len(item_lists) > 1:
            item_lines = set().union(*[item_list.sort_keys for item_list in item_lists])
        lines = [line for line in lines if line not in item_lines]
    reports = find_failure_lines(lines)
    if not reports:
        return
    yield from check_pass_labels(evidence, reports)
    known_failures = KnownFailures(evidence)
    for owner, others in evidence.change_log.merged_lines.items():
        for line in filter(reports.__contains__, others):
            if owner in item_lines or (reports[line] in owner.text and known_failures.has_repeat_of(owner.text)):
                del reports[line]
    for line, report in reports.items():
        if not evidence.is_exempt(line) and not _is_still_reported(line, report, known_failures):
            yield Violation(FAILURES, line, "this line reports a failure that the result does not show")


def _is_still_reported(line: Line, report: str, known_failures: KnownFailures) -> bool:
    """Return whether the result still has the failure that the words `report` in the source of `line` announce."""
    if line.state in SHOWN and (report in line.text or " [...] " in line.text or report in "".join(line.headers)):
        return True
    if subtotal := compile_builtin_pattern(FAILURE_COUNT).search(line.source):
        return int(subtotal[2]) <= known_failures.item_count or known_failures.has_phrase(subtotal[1])
    if line.state == FOLDED and line.label in ("advice", "banner"):  # `[ERROR] Re-run with -X`, `✖ failing tests:`
        return known_failures.has_phrase(report)
    return known_failures.has_repeat_of(line.source)


def _check_items(evidence: Evidence, warning_labels: set[str]) -> Iterator[Violation]:
    """Check that rows name or count all of each item, unless a label says that the item's lines are hidden."""
    cited_lines = set(evidence.rows).union(*[row.sources for row in evidence.rows.values()])
    for item_list in evidence.plan.item_lists:
        for item in item_list.items:
            if len(cited_lines.intersection(item.lines)) < item.count and not _is_announced(item, item_list):
                line = next(iter(item.lines))
                if not evidence.is_exempt(line):
                    yield Violation(FAILURES, line, "no row names or counts this item")
        hidden_rows = [row.line for row in item_list.rows if row.line.state == FOLDED]
        for line in find_failure_lines([line for line in hidden_rows if line.label not in warning_labels]):
            if not evidence.is_exempt(line) and line.label != "repeats":
                yield Violation(FAILURES, line, "this row of an item reports a failure, but is hidden")


def _is_announced(item: Item, item_list: ItemList) -> bool:
    """Return whether `item` is shown as the tool printed it, or a label says that it is hidden."""
    if not item_list.rows and any(line.attribution is not item_list.attribution for line in item.lines):
        return True  # no layout was applied, as under the `lossless` preset
    return any(
        line.state == FOLDED and (line.label == item.cap_class or "size limit" in line.label) for line in item.lines
    )
