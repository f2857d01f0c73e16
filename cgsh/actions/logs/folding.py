"""Fold the log entries that another entry represents, and annotate that entry with what was folded.

An entry at warning level or above represents only entries that are equal except for their time. A lower-level entry
represents all entries with the same template and status, and its note gives the range of each other value.

No count spans a heading or a pause. A group's last entry stays if other entries precede it or its values vary, so that
the last state that the result shows is the last state in the log.
"""

from itertools import compress

from cgsh.actions.logs.entries import LogEntry, parse_entries
from cgsh.actions.logs.gaps import get_intervals, split_at_gaps
from cgsh.actions.logs.values import find_anomalous_indexes, get_varying_columns
from cgsh.engine.line import OPEN, SPANNING_NOTE, Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.patterns.pattern import Pattern
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule
from cgsh.engine.severity import find_error_positions

_QUERY = compile_builtin_pattern(r"(?i)\bselect\b")
_TABLE_HEADER = compile_builtin_pattern(r"(?im)^ *-{2,}(?:[ +]+-{2,})+ *$|^[^0:=\n]*\b(?:level|severity)\b[^0:=\n]*$")
_MIN_EQUAL_ENTRIES = 4
_MIN_SIMILAR_ENTRIES = 8
_MIN_MEASUREMENTS = 100  # the agent reads a shorter series of results value by value
_TAIL_LINE_COUNT = 3
_CONTEXT_OFFSETS = (-2, -1, 1)  # the entries that stay around the first important entry of each template


def fold_log(
    plan: Plan, rule: Rule, lines: list[Line], digit_mask: str, is_declared_log: bool, divider_pattern: Pattern
) -> None:
    """Fold the equal and the similar log entries in `lines`, whose joined text has the mask `digit_mask`.

    If the command succeeded, entries are grouped across lines that match `divider_pattern`.
    """
    if not is_declared_log and (_QUERY.search(rule.args) or _TABLE_HEADER.search(digit_mask[:400])):
        return  # query results are requested data, even if each row has a time and a level
    ignored_lines: set[Line] = set()
    dividers: list[Line] = []
    if rule.context.has_succeeded:  # then it does not matter which test logged a line
        dividers = list(divider_pattern.scan(lines))
        ignored_lines = {*dividers, *(line for line in lines if not line.is_shown)}
    entries = parse_entries(lines, digit_mask, is_declared_log, ignored_lines, rule.context.is_loop)
    if rule.context.is_loop:
        _start_segments_at_time_resets(entries)
    error_indexes = find_error_positions([entry.line.text for entry in entries])
    equal_groups: dict[object, list[LogEntry]] = {}
    similar_groups: dict[object, list[LogEntry]] = {}
    first_important_indexes: dict[tuple[str, ...], int] = {}
    for index, entry in enumerate(entries):
        scope, template = (entry.segment_index, entry.line.headers), entry.template
        if template.is_important or index in error_indexes or (template.status_indexes and _has_error_status(entry)):
            first_important_indexes.setdefault(template.literals, index)
            if entry.is_self_contained and all(line.state == OPEN for line in entry.trailing_lines):
                key = (scope, entry.text_without_time, *(line.text for line in entry.trailing_lines))
                equal_groups.setdefault(key, []).append(entry)
        elif not entry.trailing_lines:
            similar_groups.setdefault((scope, template.literals), []).append(entry)
    for group in equal_groups.values():
        for series in split_at_gaps(group, [entry.time for entry in group]):
            _fold_equal_entries(plan, series)
    context_indexes = {index + offset for index in first_important_indexes.values() for offset in _CONTEXT_OFFSETS}
    kept_lines = {entries[index].line for index in context_indexes if 0 <= index < len(entries)}
    kept_lines.update(lines[-_TAIL_LINE_COUNT:])
    for similar_entries in similar_groups.values():
        if len(similar_entries) >= _MIN_SIMILAR_ENTRIES:
            for group in _group_by_status(similar_entries):
                all_series = split_at_gaps(group, [entry.time for entry in group])
                kept_lines.update(series[-1].line for series in all_series[:-1])
                for series in all_series:
                    _fold_similar_entries(plan, rule, series, kept_lines)
    if dividers:
        _mark_spanning_notes(plan, entries, dividers)


def _mark_spanning_notes(plan: Plan, entries: list[LogEntry], dividers: list[Line]) -> None:
    """Extend the note of each of `entries` that also counts lines below one of `dividers`."""
    for line in [entry.line for entry in entries if entry.line in plan.change_log.noted_lines]:
        last_number = plan.change_log.noted_lines[line][-1].number
        if any(line.number < divider.number < last_number for divider in dividers):
            plan.annotate(line, f"{line.note}, {SPANNING_NOTE}")


def _start_segments_at_time_resets(entries: list[LogEntry]) -> None:
    """Start a new segment wherever the time goes back: a loop has moved on to another source."""
    reset_count = 0
    for entry, interval in zip(entries[1:], get_intervals([entry.time for entry in entries]), strict=False):
        reset_count += interval < -1
        entry.segment_index += reset_count


def _is_interleaved(group: list[LogEntry]) -> bool:
    """Return whether other entries lie between the first and the last of `group`."""
    return group[-1].index - group[0].index >= len(group)


def _has_error_status(entry: LogEntry) -> bool:
    template = entry.template
    return any(
        _is_error_status(entry.line.text[template.value_slices[index]], template.literals[index])
        for index in template.status_indexes
    )


def _is_error_status(status: str, preceding_text: str) -> bool:
    """Return whether `status` is an HTTP error, a numeric level of warning or above, or a non-zero exit status."""
    field_name = preceding_text[-20:].lower()
    if "levelno" in field_name:  # Python's logging module
        return status not in ("10", "20")
    if "level" in field_name or "priority" in field_name or "severity" in field_name:  # pino or syslog
        return status not in ("10", "20", "30", "5", "6", "7")
    return status != "0" and ("exit" in field_name or len(status) != 3 or status[0] not in "123")


def _fold_equal_entries(plan: Plan, group: list[LogEntry]) -> None:
    if _is_interleaved(group):
        group = group[:-1]
    first, *duplicates = group
    if len(group) >= _MIN_EQUAL_ENTRIES:
        plan.fold((line for entry in duplicates for line in (entry.line, *entry.trailing_lines)), "repeats")
        plan.annotate(first.line, f"x{len(group)}{_format_end_time(duplicates)}", [entry.line for entry in duplicates])


def _group_by_status(entries: list[LogEntry]) -> list[list[LogEntry]]:
    """Split `entries`, which share a template, by status. Omit small groups and groups with an HTTP error."""
    status_columns = [column.values for column in get_varying_columns(entries) if column.is_status]
    if not status_columns:
        return [entries]
    groups: dict[tuple[str, ...], list[LogEntry]] = {}
    for entry, statuses in zip(entries, zip(*status_columns, strict=True), strict=True):
        groups.setdefault(statuses, []).append(entry)
    is_http = ["200" in column for column in status_columns]  # even if the template does not name the column
    return [
        group
        for statuses, group in groups.items()
        if len(group) >= _MIN_SIMILAR_ENTRIES
        and not any(_is_error_status(status, "") for status in compress(statuses, is_http))
    ]


def _fold_similar_entries(plan: Plan, rule: Rule, group: list[LogEntry], kept_lines: set[Line]) -> None:
    """Fold `group` except for its first entries, its anomalies and `kept_lines`, if that folds more than half."""
    if len(group) < _MIN_SIMILAR_ENTRIES:
        return
    columns = get_varying_columns(group)
    if _is_interleaved(group) or any(not column.is_cost for column in columns):
        kept_lines.add(group[-1].line)
    if len(group) < _MIN_MEASUREMENTS and any(column.is_measurement for column in columns):
        return
    anomalous_indexes = find_anomalous_indexes(columns)
    folded_indexes = [
        index
        for index in range(max(rule.get_cap("warnings"), 1), len(group))
        if index not in anomalous_indexes and group[index].line not in kept_lines
    ]
    if len(folded_indexes) <= len(group) // 2:
        return
    folded_entries = [group[index] for index in folded_indexes]
    note = f"+{len(folded_entries)} similar{_format_end_time(folded_entries)}"
    if columns:
        note += ": " + ", ".join(column.format_range(folded_indexes) for column in columns)
    plan.fold((entry.line for entry in folded_entries), rule.get_label("similar lines"))
    plan.annotate(group[0].line, note, [entry.line for entry in folded_entries])


def _format_end_time(entries: list[LogEntry]) -> str:
    if not entries[-1].time:
        return ""
    return f" until {entries[-1].time}"
