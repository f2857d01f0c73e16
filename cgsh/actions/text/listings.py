"""Fold the source code excerpt in an error message, except for the line that the caret (`^`) points to."""

from itertools import pairwise

from cgsh.engine import keys
from cgsh.engine.line import find_runs
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False


class Options(keys.Options):
    listing = keys.Patterns("The source code lines of an excerpt.")
    pointer = keys.Patterns("The line with the caret. Source lines without a caret line are not folded.")
    marked = keys.Flag("Also fold the line that the caret points to.")


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    lines = rule.get_open_lines(plan)
    caret_lines = options.pointer.scan(lines)
    if not caret_lines:
        return
    candidates = find_runs(plan.lines, [*caret_lines, *options.listing.scan(lines)])
    listings = [run for run in candidates if any(line in caret_lines for line in run[1:])]
    if not rule.is_scoped:  # in a scoped rule, `cap` and `spare` have already been applied to the regions
        listings = rule.drop_excluded(listings)
    for listing in listings:
        kept_lines = {line for line, next_line in pairwise(listing) if next_line in caret_lines and not options.marked}
        plan.fold((line for line in listing if line not in kept_lines), rule.get_label("source listings"))
