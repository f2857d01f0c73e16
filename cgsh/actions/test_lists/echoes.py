"""Folds list entries that the output also reports in detail, such as a runner's summary list of failed tests."""

from cgsh.engine import keys
from cgsh.engine.line import OPEN, Line
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from cgsh.engine.patterns.pattern import Pattern


LOSSLESS = False


class Options(keys.Options):
    echo = keys.Patterns(
        "A list entry, with the name in the group `key`. If the pattern has a group `cut`, only that group's text is"
        " removed.",
        "key",
    )
    of = keys.Patterns(
        "The line that starts the detailed report, such as the title of a failed test, with the same name in the group"
        " `key`.",
        "key",
    )
    message = keys.Patterns(
        "A line below an entry that repeats the error message, with the message in the group `key`. The entry and this"
        " line are folded only if a report contains that message.",
        "key",
    )


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    entries = options.echo.scan(rule.get_open_lines(plan))
    if not entries:
        return
    titles = options.of.scan([line for line in plan.lines if line.is_shown and line not in entries])
    # Count entries minus reports for each name: tests may share a name, and truncated output may lack some reports.
    unreported_counts: dict[str, int] = {}
    for matches, increment in ((entries, 1), (titles, -1)):
        for match in matches.values():
            unreported_counts[match["key"]] = unreported_counts.get(match["key"], 0) + increment
    reported_texts: set[str] = set()
    if options.message:
        reported_texts = _collect_reported_texts(plan, entries, titles)
    boundaries = {*entries, *titles}
    message_pattern, label = options.message, rule.get_label("names given twice")
    for index, line in enumerate(plan.lines):
        if line not in entries or unreported_counts[entries[line]["key"]] > 0:
            continue
        if "cut" in entries[line].groupdict():
            start, end = entries[line].span("cut")
            plan.merge([line], line.text[:start] + line.text[end:], rule.get_label("shortened"))
        else:
            plan.fold(_find_redundant_lines(plan.lines, index, message_pattern, boundaries, reported_texts), label)


def _find_redundant_lines(
    lines: list[Line], entry_index: int, message_pattern: Pattern, boundaries: Container[Line], reported_texts: set[str]
) -> list[Line]:
    """Return the entry at `entry_index` and the message lines below the entry that are in `reported_texts`.

    Return an empty list if a line matches `message_pattern` but no report contains its message.
    """
    entry_lines = [lines[entry_index]]
    for index in range(entry_index + 1, len(lines)):
        line = lines[index]
        if line.state != OPEN or line in boundaries:
            break
        if match := message_pattern.search(line.text):
            if (match["key"] or "").strip() not in reported_texts:
                return []
        elif len(entry_lines) == 1 or line.text.strip() not in reported_texts:
            break
        entry_lines.append(line)
    return entry_lines


def _collect_reported_texts(plan: Plan, entries: Container[Line], titles: Container[Line]) -> set[str]:
    """Return the text of each report line, with and without a leading error type such as `TypeError: `.

    A report starts at one of `titles` and ends at one of `entries`, so a later list is not part of the report.
    """
    lines, is_in_report = [], False
    for line in plan.lines:
        is_in_report = line in titles or (is_in_report and line not in entries)
        if is_in_report and line.is_shown:
            lines.append(line)
    return {text.strip() for line in lines for text in (line.text, line.text.partition(": ")[2])} - {""}
