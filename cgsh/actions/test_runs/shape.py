"""Recognises a test run by its structure, whatever printed it. Folds the passing tests, and makes each failure an item.

    [lines 1-71 folded: passing tests]
    test/cart.c:34:test_total:FAIL: Expected 30 Was 35
    72 Tests 1 Failures 0 Ignored

A test run has many lines of one template and a summary whose count agrees with them. Without a summary, the command or
the names must mention tests, and the last pass stays. Lines that report values, as those of a health check do, stay.
"""

from cgsh.actions.test_runs.marks import remove_task_prefixes
from cgsh.actions.test_runs.summary import find_summary
from cgsh.engine import keys
from cgsh.engine.line import OPEN, Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.actions.test_runs.run import Run

LOSSLESS = False

_MIN_LINE_COUNT = 10
_SAMPLE_SIZE = 150  # lines at each end of a long output, and from its middle, that show whether it may be a test run
_MIN_PASS_RATIO = 0.1  # of the sample
_PASS_STATUS = r"\b(?:PASS|OK\b|ok\b|[Pp]ass(?:ed)?\b|SUCCESS)|[✓✔✅√]|\[\+\]"


class Options(keys.Options):
    """The shape has no keys of its own."""


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    for lines in rule.find_regions(plan):
        run = _may_be_test_run(lines) and _recognise(lines, rule)
        if run and not _is_handled(plan, run, lines):
            _apply_to_run(plan, rule, run, lines)


def _may_be_test_run(lines: list[Line]) -> bool:
    """Return whether a sample of `lines` has a summary or many pass statuses. Most outputs stop at this quick test."""
    if len([line for line in lines if line.state == OPEN]) < _MIN_LINE_COUNT:
        return False
    if len(lines) > 3 * _SAMPLE_SIZE:
        middle = lines[_SAMPLE_SIZE : -_SAMPLE_SIZE : len(lines) // _SAMPLE_SIZE]
        lines = [*lines[:_SAMPLE_SIZE], *middle, *lines[-_SAMPLE_SIZE:]]
    texts = [line.text[:300] for line in lines]
    pass_count = len(list(filter(compile_builtin_pattern(_PASS_STATUS).search, texts)))
    if pass_count >= max(_MIN_LINE_COUNT, _MIN_PASS_RATIO * len(texts)):
        return True
    return any(count > 0 for count in find_summary(remove_task_prefixes(texts)).run_counts)


def _recognise(lines: list[Line], rule: Rule) -> Run | None:
    from cgsh.actions.test_runs.run import recognise_run

    texts = [line.text for line in lines]
    is_pruned = lines[-1].number - lines[0].number >= len(lines) and any(not line.is_shown for line in lines)
    return recognise_run(texts, rule.context.invocation, rule.context.is_truncated or is_pruned)


def _is_handled(plan: Plan, run: Run, lines: list[Line]) -> bool:
    """Return whether the runner's own filter has already folded the passes of `run` and parsed its failures."""
    if any(lines[index].state == OPEN for index in run.template.indexes[:-1]):
        return False
    own_lines = set(lines)
    failure_lists = [item_list for item_list in plan.item_lists if item_list.items[0].cap_class == "failures"]
    return any(not own_lines.isdisjoint(item_list.sort_keys) for item_list in failure_lists)


def _apply_to_run(plan: Plan, rule: Rule, run: Run, lines: list[Line]) -> None:
    """Fold the passes of `run`, whose lines are `lines`, and add its failures as items."""
    from cgsh.actions.test_runs.folding import select_folded_indexes
    from cgsh.actions.test_runs.items import create_item_list
    from cgsh.actions.test_runs.listing import TEXT
    from cgsh.engine.levels import show_items

    folded_lines = [lines[index] for index in sorted(select_folded_indexes(run.listing, run.failure_indexes))]
    plan.fold([line for line in folded_lines if line.state == OPEN], rule.get_label("passing tests"))
    if item_list := create_item_list(run.failures, run.listing, lines):
        show_items(plan, rule, [item_list])
    recognised_lines = [
        line for index, line in enumerate(lines) if run.listing.roles[index] != TEXT or index in run.failure_indexes
    ]
    plan.keep(line for line in recognised_lines if line.state == OPEN)
