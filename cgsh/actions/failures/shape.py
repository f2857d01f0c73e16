"""Lists the failing tests by file and suite, naming each test once. The more tests fail, the less detail each gets.

    ---- cart::total stdout ----                FAILED in src/cart.rs:
    panicked at src/cart.rs:14:5:                cart::total:14 assertion failed left: 90 right: 100
    assertion failed
      left: 90
     right: 100

A report is the text that a runner prints about one failure. `from` matches the report's title and captures the test's
`name`, and also its `suite`, `file`, `line`, `verdict` and `message` if the title has them. A group `case` is appended
to the name. Without a group `name`, a report that is shown in detail keeps its original layout, and later rules may
still change its title. A report whose title an earlier rule has handled is unchanged.
"""

from cgsh.actions.failures.options import Options as Options
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = True  # under the `lossless` preset this shape changes nothing, unless the budget requires it

_MAX_FAILURES = 20_000  # more would take seconds, and a hook times out after ten


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    regions = rule.find_regions(plan)
    failure_count = max(len(regions), len(options.entry.scan(plan.get_unmerged_lines())))
    if 0 < failure_count <= _MAX_FAILURES:
        from cgsh.actions.failures.collection import list_failures  # a run without failures skips this import

        list_failures(plan, regions, rule, options)
