"""Fold repetitive lines: consecutive equal lines, the middle of a counter, and similar low-severity log entries.

    retrying [x40]
    copied part 1 of 90
    [lines 42-129 folded: counter]
    copied part 90 of 90
    09:00:00 INFO job 7 took 31ms [+212 similar until 09:14:02: job 8..219, took 12..95ms]

Values are omitted only from a log, and only below warning level. A log is either output that a filter declares to be
one, or lines that each have a time and a level. A dry run keeps every value, and so do fewer than 200 lines selected
by `head` or `tail`.
"""

from itertools import groupby

from cgsh.engine import keys
from cgsh.engine.digit_mask import mask_digits
from cgsh.engine.line import Line, find_runs
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = True  # under the `lossless` preset, only equal lines are folded

_MIN_EQUAL_LINES = 4
_MIN_COUNTER_LINES = 12
_SELECTED_RANGE_LIMIT = 200  # `tail -n 80` selects lines to read, whereas `tail -n 5000` only bounds a log
_DRY_RUN = r"dry[-_ ]?run(?!\W{1,3}(?:false|no|off|0)\b)"
_DRY_RUN_OPTIONS = (
    *("-dry", "dry_run", "dryrun", "--noop", "--no-act", "--simulate", "--pretend", "--preview", "--plan "),
    *("-whatif", "--what-if"),
)
_RANGE_OPTIONS = ("--tail", "--lines")
_LOG_INDICATORS = ("0:00:00", '"level"')


class Options(keys.Options):
    log = keys.Flag("Treat the output as a log, even if its lines do not have both a timestamp and a log level.")
    across = keys.Patterns(
        "Lines that divide a log into sections, such as test names. If the command succeeded, similar entries are"
        " counted together across these lines."
    )


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    if rule.context.has_query and not rule.context.is_single_program:
        return  # some lines are query results, and they cannot be told from the others
    regions = rule.find_regions(plan)
    if not regions or not plan.is_first_time("repeats"):
        return  # in a second pass, the anomalies that the first pass kept would look common
    for region in regions:
        text = "\n".join([line.text for line in region])
        if rule.preset != "lossless" and not _should_keep_all_values(text, plan, rule):
            digit_mask = mask_digits(text)
            is_declared_log = options.log and rule.context.is_single_program
            if is_declared_log or any(indicator in digit_mask for indicator in _LOG_INDICATORS):
                from cgsh.actions.logs.folding import fold_log

                fold_log(plan, rule, region, digit_mask, is_declared_log, options.across)
            _fold_counters(plan, rule, region, digit_mask)
        _fold_equal_lines(plan, region)


def _should_keep_all_values(text: str, plan: Plan, rule: Rule) -> bool:
    """Return whether the output is a dry run or a short selected range. The agent reads every line of those."""
    invocation = f" {rule.context.invocation.lower()} "
    is_selected_range = rule.context.is_truncated or any(option in invocation for option in _RANGE_OPTIONS)
    if is_selected_range and len(plan.lines) < _SELECTED_RANGE_LIMIT:
        return True
    return any(option in invocation for option in _DRY_RUN_OPTIONS) or _has_dry_run_notice(text)


def _has_dry_run_notice(text: str) -> bool:
    lowered = text.lower()
    return "dry" in lowered and compile_builtin_pattern(_DRY_RUN).search(lowered) is not None


def _fold_counters(plan: Plan, rule: Rule, region: list[Line], digit_mask: str) -> None:
    """Fold each counter in `region` except for its first and last lines."""
    while "00" in digit_mask:  # a counter continues when its number gains a digit
        digit_mask = digit_mask.replace("00", "0")
    for run in _find_equal_key_runs(region, digit_mask.split("\n"), _MIN_COUNTER_LINES):
        from cgsh.actions.logs.counters import is_counter

        if is_counter(run):
            for series in _split_at_pauses(run):
                plan.fold(series[1:-1], rule.get_label("counter"), in_place=True)


def _split_at_pauses(lines: list[Line]) -> list[list[Line]]:
    """Split the counter `lines` wherever their timestamps, if they have any, show a pause."""
    if "0:00:00" not in mask_digits(lines[0].text):
        return [lines]
    from cgsh.actions.logs.gaps import find_timestamp, split_at_gaps

    return split_at_gaps(lines, [find_timestamp(line.text) for line in lines])


def _fold_equal_lines(plan: Plan, region: list[Line]) -> None:
    """Replace each run of equal lines with one line and a count. Skip diff lines and list items in code or JSON."""
    for first, *duplicates in _find_equal_key_runs(region, [line.text for line in region], _MIN_EQUAL_LINES):
        if first.text.strip() and first.text[-1] not in ",;" and first.text[0] not in "+-":
            plan.fold(duplicates, "repeats")
            plan.annotate(first, f"x{len(duplicates) + 1}", duplicates)


def _find_equal_key_runs(lines: list[Line], line_keys: list[str], min_length: int) -> list[list[Line]]:
    """Return the runs of at least `min_length` open, unannotated `lines` whose `line_keys` are equal."""
    if not any(map(str.__eq__, line_keys, line_keys[min_length - 1 :], strict=False)):
        return []
    equal_runs, start = [], 0
    for _, group in groupby(line_keys):
        end = start + len(list(group))
        if end - start >= min_length:
            candidates = lines[start:end]
            unannotated = (line for line in candidates if not line.note)
            equal_runs += [run for run in find_runs(candidates, unannotated) if len(run) >= min_length]
        start = end
    return equal_runs
