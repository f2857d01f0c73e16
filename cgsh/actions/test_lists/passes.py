"""Folds the passing checks of a test runner that has no filter. The last one stays, to show how far the run got.

    [lines 1-499 folded: passing checks]
    [pass] empty document
    [FAIL] unclosed tag

A few matching lines among other output are ordinary messages, not a test run, and are not folded. Nor are checks that
report a value, such as `PASS cart: 31 rows`.
"""

from itertools import pairwise

from cgsh.engine import keys
from cgsh.engine.line import Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False

_MIN_CHECK_COUNT = 20
_MIN_CHECK_RATIO = 1 / 3  # of the non-blank lines
_SAMPLE_SIZE = 500
_DURATION = r"(?<![\w=.])\d[\d.]* ?(?:[mµn]?s|sec\w*)\b"
_NUMBER = r"(?<![\w-])\d{1,15}"
_MIN_DECREASE_RATIO = 1 / 3  # of the checks


class Options(keys.Options):
    passed = keys.Patterns("The line of a check that passed.")
    except_ = keys.Patterns("Lines to show even though `passed` matches them.")
    tally = keys.Patterns("A line with the total number of checks. If set, nothing is folded unless a line matches.")


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    lines = rule.get_open_lines(plan)
    checks = options.passed.scan(lines)
    if len(checks) < _MIN_CHECK_COUNT:
        return
    lines = [line for line in lines if line.text.strip()]
    if len(checks) < _MIN_CHECK_RATIO * len(lines) or (options.tally and not options.tally.matches_any(plan.lines)):
        return
    if _has_result_values([line for line in lines if line in checks][:_SAMPLE_SIZE]):
        return
    kept_checks = {max(checks, key=lambda line: line.number), *options.except_.scan(list(checks))}
    # Keep a check that has indented output below it, or the output would appear to belong to another line.
    kept_checks.update(
        line for line, next_line in pairwise(lines) if next_line not in checks and next_line.indent > line.indent
    )
    plan.fold((line for line in lines if line in checks and line not in kept_checks), rule.get_label("passing checks"))


def _has_result_values(checks: list[Line]) -> bool:
    """Return whether many `checks` contain a number that is neither a duration nor a counter.

    A counter only increases or restarts, so a number that decreases to more than 1 is taken for a result.
    """
    replace_durations, find_numbers = compile_builtin_pattern(_DURATION).sub, compile_builtin_pattern(_NUMBER).findall
    numbers = [list(map(int, find_numbers(replace_durations("", check.text)))) for check in checks]
    decreases = [
        any(1 < new < old for old, new in zip(previous, current, strict=False))
        for previous, current in pairwise(numbers)
    ]
    return sum(decreases) >= _MIN_DECREASE_RATIO * len(checks)
