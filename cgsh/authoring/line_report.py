"""Reports what each rule did to the lines of a plan, for `cgsh explain`."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from cgsh.authoring.explaining import escape_unprintable
from cgsh.engine.line import FOLDED, KEPT, MERGED, Line
from cgsh.engine.plan import Plan

_MAX_RULE_ROWS = 8
_MAX_LINE_ROWS = 40
_MAX_TEXT_LENGTH = 160
_MAX_UNABRIDGED_RUN = 3


def summarize_rules(plan: Plan) -> Iterator[str]:
    """Yield the number of lines in each state, and the rules that handled the most lines."""
    counts: Counter[tuple[str, str]] = Counter()
    for line in _get_original_lines(plan):
        is_unsampled_range = line.state == FOLDED and not line.source
        counts[_get_outcome(line)] += line.last_number - line.number + 1 if is_unsampled_range else 1
    state_counts: Counter[str] = Counter()
    for (state, _), count in counts.items():
        state_counts[state] += count
    states = ", ".join(f"{count:,} {state}" for state, count in state_counts.most_common())
    yield f"Lines:    {counts.total():,} ({states})"
    rule_rows = [(count, state, title) for (state, title), count in counts.most_common() if title]
    for count, state, title in rule_rows[:_MAX_RULE_ROWS]:
        yield f"{count:9,} {state:9} {title}"
    if len(rule_rows) > _MAX_RULE_ROWS:
        yield f"{sum(count for count, _, _ in rule_rows[_MAX_RULE_ROWS:]):9,} by other rules"


def describe_lines(plan: Plan, show_all: bool) -> Iterator[str]:
    """Yield a row for each line of `plan`. Without `show_all`, abridge runs with one outcome, and limit the rows."""
    lines = _get_original_lines(plan)
    rows: list[Line | None] = list(lines)
    if not show_all:
        rows = _abridge_runs(lines)[:_MAX_LINE_ROWS]
    title_width = max((len(_get_outcome(line)[1]) for line in rows if line), default=0)
    for line in rows:
        if line:
            state, title = _get_outcome(line)
            text = escape_unprintable(line.source[:_MAX_TEXT_LENGTH])[:_MAX_TEXT_LENGTH]
            yield f"{line.number:6} {state:9} {title:{title_width}} | {text}"
        else:
            yield f"{'...':>6}"
    if hidden_count := len(lines) - len(list(filter(None, rows))):
        yield f"{hidden_count:,} lines are not listed; add --all to list every line."


def _get_original_lines(plan: Plan) -> list[Line]:
    """Return the lines of `plan` without the notices that cgsh added."""
    return [line for line in plan.lines if line.source or not line.text]


def _abridge_runs(lines: list[Line]) -> list[Line | None]:
    """Return `lines` with None for the middle of each long run of lines that have the same outcome."""
    rows: list[Line | None] = []
    for _, group in groupby(lines, _get_outcome):
        run = list(group)
        if len(run) > _MAX_UNABRIDGED_RUN:
            rows += [run[0], None, run[-1]]
        else:
            rows += run
    return rows


def _get_outcome(line: Line) -> tuple[str, str]:
    """Return the label of the state of `line`, and the title of the last rule that handled the line."""
    title = line.attribution.title if line.attribution else ""
    if line.state in (FOLDED, MERGED):
        return line.state, title or line.label
    if line.text != line.source or line.headers:
        return "rewritten", title
    if line.state == KEPT:
        return KEPT, title
    return "stays", title
