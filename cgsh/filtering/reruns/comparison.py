"""Takes the snapshot of a run, and adds the line that compares it with the previous run's snapshot."""

from cgsh.engine.call import Call
from cgsh.engine.items import Item
from cgsh.engine.line import SHOWN, Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.plan import Plan
from cgsh.engine.run_snapshot import RunHistory, RunSnapshot
from cgsh.engine.selection import FilterMatch
from cgsh.filtering.reruns.completeness import has_stopped_early, is_whole_output
from cgsh.filtering.reruns.totals import TestTotals

_MAX_FINDINGS = 5000  # each costs a digest on every run
_MAX_TEXT_LINES = 2000  # outside items; totals and the reason for stopping are at the end
_MAX_NAMES = 3
_MAX_NAMES_LENGTH = 150
_MIN_BUDGET = 1000  # a smaller budget has no room for the line
_LINE_REFERENCE = r"l(?<=\bl)ine \d+|:(?<=\w:)\d+(?::\d+)?"  # each branch starts with a literal, for speed


class Finding:
    """A failing test or a diagnostic. `key` identifies it across runs, and `label` names it for the reader."""

    def __init__(self, key: str, label: str, line: Line, path: str = "") -> None:
        self.key, self.label, self.line, self.path = key, label, line, path


def compare_with_previous_run(
    plan: Plan, call: Call, history: RunHistory, filter_matches: list[FilterMatch]
) -> RunSnapshot | None:
    """Add the comparison with `history.previous` to `plan`, if both runs cover the same work.

    Return this run's snapshot, or None if the output may lack some findings.
    """
    items = [item for item_list in plan.item_lists for item in item_list.items]
    if sum([item.count for item in items]) > _MAX_FINDINGS or not is_whole_output(call, len(plan.lines)):
        return None
    findings = [finding for item in items for finding in _list_findings(item)]
    item_lines = set().union(*[item_list.sort_keys for item_list in plan.item_lists])
    text_lines = [line for line in plan.lines if line.state in SHOWN and line not in item_lines][-_MAX_TEXT_LINES:]
    totals = TestTotals([line.source for line in text_lines])
    failure_count = sum([item.count for item in items if item.cap_class == "failures"])
    if not totals.agrees_with(failure_count) or not (findings or totals.summary_count or call.exit_code == 0):
        return None
    if has_stopped_early(call, text_lines + [finding.line for finding in findings], filter_matches):
        return None
    findings_by_digest: dict[str, list[Finding]] = {}
    for finding in findings:
        findings_by_digest.setdefault(history.hash_text(finding.key), []).append(finding)
    paths = sorted({finding.path for finding in findings if finding.path})
    files_digest = ""
    if paths and any(match.filter.match.incremental for match in filter_matches):
        files_digest = history.hash_text("\n".join(paths))
    reporting_filters = {each.attribution.filter_name for each in plan.item_lists if each.attribution}
    snapshot = RunSnapshot(
        finding_counts={digest: len(group) for digest, group in findings_by_digest.items()},
        reporting_filters=reporting_filters,
        active_filters={*reporting_filters, *plan.change_log.applied_filters},
        has_failures=failure_count > 0,
        has_errors=any(item.cap_class == "errors" for item in items),
        files_digest=files_digest,
        summary_count=totals.summary_count,
        test_count=totals.test_count,
    )
    has_room = not call.budget or call.budget.target >= _MIN_BUDGET
    if has_room and history.previous and _covers_same_work(history.previous, snapshot, totals.error_count):
        plan.add_notice(_format_comparison(history.previous, findings_by_digest), plan.lines[-1], is_below=True)
    return snapshot


def _list_findings(item: Item) -> list[Finding]:
    """Return the test or the diagnostics of `item`. A diagnostic's key has no line number, since edits move lines."""
    if item.cap_class == "failures":
        return [Finding(item.name, getattr(item, "short_name", item.name), next(iter(item.lines)))]
    remove_line_references = compile_builtin_pattern(_LINE_REFERENCE).sub
    return [
        Finding(
            f"{diagnostic.path}\0{remove_line_references('', diagnostic.message)}",
            f"{diagnostic.path}:{diagnostic.line}",
            diagnostic.head[0],
            diagnostic.path,
        )
        for diagnostic in getattr(item, "diagnostics", ())
    ]


def _covers_same_work(previous: RunSnapshot, current: RunSnapshot, error_count: int) -> bool:
    """Return whether both runs reached the same tools, files and tests. `error_count` tests had no verdict."""
    for run, other_run in ((previous, current), (current, previous)):
        if not set(run.reporting_filters) <= set(other_run.active_filters):
            return False
        if run.has_failures and other_run.has_errors and not other_run.has_failures:  # the tests did not compile
            return False
    return (
        previous.files_digest == current.files_digest
        and previous.summary_count == current.summary_count
        and previous.test_count <= current.test_count + error_count
    )


def _format_comparison(previous: RunSnapshot, findings_by_digest: dict[str, list[Finding]]) -> str:
    new_labels, unchanged_count = [], 0
    for digest, findings in findings_by_digest.items():
        previous_count = previous.finding_counts.get(digest, 0)
        unchanged_count += min(previous_count, len(findings))
        for finding in findings[previous_count:]:
            if previous_count and finding.path:  # of equal diagnostics in one file, any may be the new one
                new_labels.append(finding.path)
            else:
                new_labels.append(finding.label)
    gone_count = sum(previous.finding_counts.values()) - unchanged_count
    new_text = f"{len(new_labels)} new{_format_labels(new_labels)}"
    return f"since the previous run: {new_text}, {gone_count} gone, {unchanged_count} unchanged"


def _format_labels(labels: list[str]) -> str:
    """Return the first few distinct `labels` in parentheses, or "" if none is short enough."""
    labels = list(dict.fromkeys(labels))
    shown_labels = [label for label in labels if label.isprintable()][:_MAX_NAMES]
    while len(", ".join(shown_labels)) > _MAX_NAMES_LENGTH:
        shown_labels.pop()
    if not shown_labels:
        return ""
    if len(shown_labels) < len(labels):
        shown_labels.append("...")
    return f" ({', '.join(shown_labels)})"
