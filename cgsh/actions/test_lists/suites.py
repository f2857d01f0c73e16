"""In an indented tree of suites and tests, folds the name of each suite whose tests are all folded."""

from itertools import pairwise

from cgsh.engine import keys
from cgsh.engine.line import OPEN, Line
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False

_INDENT_STEP = 2


class Options(keys.Options):
    suite = keys.Patterns(
        "A line that may name a suite. The line is a suite only if the next line is a suite or a test that is indented"
        " by two more spaces."
    )
    test = keys.Patterns("The line of a test, whether it passed, failed or was skipped.")


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    for region in rule.find_regions(plan):
        tests = set(options.test.scan(region))
        if not tests:
            continue
        suites = _find_suites(region, tests, set(options.suite.scan(region)) - tests)
        suite_stack: list[Line] = []
        needed_suites: set[Line] = set()
        for line in region:
            if line in suites or line in tests:
                while suite_stack and _count_leading_spaces(suite_stack[-1]) >= _count_leading_spaces(line):
                    suite_stack.pop()
                if line in suites:
                    suite_stack.append(line)
                elif line.is_shown:
                    needed_suites.update(suite_stack)
        plan.fold((line for line in suites - needed_suites if line.state == OPEN), rule.get_label("suite names"))


def _find_suites(region: list[Line], tests: set[Line], candidates: set[Line]) -> set[Line]:
    """Return the `candidates` that name a suite.

    The last line of a test's indented output can also be directly above a test. Such a line is rejected because the
    line above it is unrecognised.
    """
    parents: set[Line] = set()
    for next_line, line in pairwise(reversed(region)):
        if (
            line in candidates
            and (next_line in tests or next_line in parents)
            and _count_leading_spaces(next_line) == _count_leading_spaces(line) + _INDENT_STEP
        ):
            parents.add(line)
    suites = parents.intersection(region[:1])
    for previous_line, line in pairwise(region):
        if line in parents and (previous_line in tests or previous_line in suites or _is_boundary(previous_line)):
            suites.add(line)
    return suites


def _is_boundary(line: Line) -> bool:
    """Return whether `line` is blank or was handled by an earlier rule, as a line that names a test file is."""
    return line.state != OPEN or not line.text.strip()


def _count_leading_spaces(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip(" "))
