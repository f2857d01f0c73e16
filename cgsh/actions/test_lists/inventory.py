"""Joins lines that differ only in a name, such as those of skipped tests, into one line that lists the names.

    test cart::refund ... ignored           test cart::refund, rebate ... ignored
    test cart::rebate ... ignored

Names beyond the `inventory` cap are only counted, but each distinct `after` text, such as a reason, is shown once.
"""

from cgsh.engine import keys
from cgsh.engine.line import Line, find_runs
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False

_SEPARATOR = ", "


class Options(keys.Options):
    entry = keys.Patterns(
        "A line to list, with a group `name`. Lines are joined if their groups `before` and `after` are equal. Text"
        " outside these three groups is removed.",
        "name",
    )
    gather = keys.Flag("Also join names that have other shown lines between them.")


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    lines = rule.get_open_lines(plan)
    fields = {line: match.groupdict("") for line, match in options.entry.scan(lines).items()}
    entries = [line for line in lines if line in fields]
    if not entries:
        return
    first_by_suffix = {fields[line].get("after", ""): line for line in reversed(entries)}
    listed_entries = {*entries[: rule.get_cap("inventory")], *first_by_suffix.values()}
    counted_entries = [line for line in entries if line not in listed_entries]
    plan.fold(counted_entries, rule.get_label("names"))
    rows: dict[tuple[str, str, object], list[Line]] = {}
    for run_index, run in enumerate(find_runs(plan.lines, listed_entries)):
        run_key = 0 if options.gather else run_index
        for line in run:
            prefix, name, suffix = (fields[line].get(key, "") for key in ("before", "name", "after"))
            row_key: object = (line.headers, run_key)
            if _SEPARATOR in name:  # in a joined row, this name would read as two names
                row_key = line
            rows.setdefault((prefix, suffix, row_key), []).append(line)
    for (prefix, suffix, _), row in rows.items():
        plan.merge(row, f"{prefix}{_SEPARATOR.join(fields[line]['name'] for line in row)}{suffix}", "grouped")
    shown_lines = [row[0] for row in rows.values()]
    plan.keep(shown_lines)
    if counted_entries:
        note = f"{len(counted_entries)} more {rule.get_label('names')} not listed"
        plan.annotate(shown_lines[-1], note, counted_entries)
