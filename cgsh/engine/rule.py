"""Decides whether one `[[rule]]` of a filter applies, and to which lines. `cgsh.actions` implements its effect."""

from cgsh.engine import keys
from cgsh.engine.line import OPEN, Line, RuleAttribution
from cgsh.engine.patterns.prefilter import attach_prefilter
from cgsh.engine.settings import CAP_CLASSES, PRESETS, is_at_least

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Callable
    from typing import TypeVar

    from cgsh.engine.filters import Filter
    from cgsh.engine.json_schema import Table
    from cgsh.engine.patterns.pattern import Pattern
    from cgsh.engine.plan import Plan
    from cgsh.engine.selection import FilterMatch
    from cgsh.engine.settings import Settings

    T = TypeVar("T")


class Conditions(keys.Options):
    preset = keys.Text(
        "The rule applies in this preset and in tighter ones. By default a rule that hides text starts at `balanced`.",
        *PRESETS,
    )
    if_args = keys.Patterns("The rule applies only if this pattern matches the command's arguments.")
    unless_args = keys.Patterns("The rule does not apply if this pattern matches the command's arguments.")
    if_output = keys.Patterns("The rule applies only if this pattern matches some line of the output.")
    unless_output = keys.Patterns("The rule does not apply if this pattern matches any line of the output.")
    if_succeeded = keys.Flag("The rule applies only if the tool's own exit status is known to be 0.")
    if_alone = keys.Flag("The rule applies only if one program wrote all of the lines that the filter sees.")


class Scope(keys.Options):
    as_ = keys.Text("The label for the lines or the change, in the marker or the footer.")
    from_ = keys.Patterns("Each line that matches starts a region, and the rule sees only regions.")
    while_ = keys.Patterns("A region continues while its lines match.")
    until = keys.Patterns("A region ends before a line that matches.")
    cap = keys.Text(
        "The rule skips its first few regions, or without regions its first few lines. The preset gives the number"
        " for each class.",
        *CAP_CLASSES,
    )
    spare = keys.Text(
        "The rule skips its first or its last region, or without regions that line, in every preset.", "first", "last"
    )


class RuleContext:
    """Facts about the programs whose lines a rule processes."""

    def __init__(
        self,
        settings: Settings,
        has_succeeded: bool,
        is_single_program: bool,
        has_query: bool,
        is_truncated: bool,
        invocation: str,
        is_recognised: Callable[[list[str]], bool],
        first_filter_name: str = "",
        is_loop: bool = False,
        has_several_inputs: bool = False,
        has_several_runs: bool = False,
    ) -> None:
        self.settings = settings
        self.has_succeeded = has_succeeded  # the tool's own exit status is known to be 0
        self.is_single_program = is_single_program  # one program wrote all of the lines
        self.has_query = has_query  # a read-only program wrote some of the lines, so those are query results
        self.is_truncated = is_truncated  # `head`, `tail` or `sed -n` selected some of the lines from a longer text
        self.invocation = invocation  # the programs' names, wrappers, variables and arguments
        self.is_recognised = is_recognised  # tests whether the given line texts contain some filter's signature
        self.first_filter_name = first_filter_name  # the filter of the program that prints first, if it has one
        self.is_loop = is_loop
        self.has_several_inputs = has_several_inputs  # a program ran repeatedly, each time on another input
        self.has_several_runs = has_several_runs  # the command names one tool twice, as in `mypy; edit; mypy`


class Rule:
    """One `[[rule]]` table, bound to the filter match and the context that it runs in."""

    def __init__(
        self, table: Table, title: str, defining_filter: Filter, filter_match: FilterMatch, context: RuleContext
    ) -> None:
        matched_filter = filter_match.filter
        self.table, self.context = table, context
        self.filter = defining_filter  # differs from `matched_filter` if that included the rule with `use`
        self.args = filter_match.args
        self.preset = context.settings.get_preset(matched_filter.name)
        self.attribution = RuleAttribution(
            title, matched_filter.name, matched_filter.is_user_defined, defining_filter.is_user_defined
        )
        self.conditions = Conditions(table, defining_filter.create_pattern)
        self.scope = Scope(table, defining_filter.create_pattern)

    def get_label(self, default: str) -> str:
        """Return the value of the rule's `as` key, or `default` if the key is absent."""
        if self.scope.as_ is None:
            return default
        return self.scope.as_

    def get_cap(self, cap_class: str) -> int:
        """Return how many items of `cap_class` are shown in detail under the rule's preset."""
        return self.context.settings.get_cap(cap_class, self.preset)

    def should_apply(self, plan: Plan) -> bool:
        """Return whether all of the rule's conditions hold for `plan`."""
        conditions = self.conditions
        return (
            is_at_least(self.preset, conditions.preset or "lossless")
            and (self.context.has_succeeded or not conditions.if_succeeded)
            and (self.context.is_single_program or not conditions.if_alone)
            and ("if_args" not in self.table or bool(conditions.if_args.search(self.args)))
            and not conditions.unless_args.search(self.args)
            and ("if_output" not in self.table or conditions.if_output.matches_any(plan.lines))
            and not conditions.unless_output.matches_any(plan.lines)
        )

    @property
    def is_scoped(self) -> bool:
        return "from" in self.table or "until" in self.table

    def find_regions(self, plan: Plan) -> list[list[Line]]:
        """Return the regions of `plan` that `from`, `while` and `until` select. An unscoped rule has one: all lines.

        Regions include kept and folded lines, so that a boundary line still counts after an earlier rule closed it.
        """
        lines = plan.get_unmerged_lines()
        if not self.is_scoped:
            return [lines]
        start_lines = self.scope.from_.scan(lines)
        if "from" in self.table and not start_lines:
            return []
        end_lines, while_pattern = self.scope.until.scan(lines), self.scope.while_
        regions: list[list[Line]] = [[]]
        is_in_region = not start_lines
        for line in lines:
            if line in start_lines:
                regions.append([line])
                is_in_region = True
            elif is_in_region and line not in end_lines and (not while_pattern or while_pattern.search(line.text)):
                regions[-1].append(line)
            else:
                is_in_region = False
        return self.drop_excluded([region for region in regions if region])

    def get_open_lines(self, plan: Plan) -> list[Line]:
        """Return the open lines of `plan` that are in the rule's regions."""
        if not self.is_scoped:
            return plan.get_open_lines()
        lines = [line for region in self.find_regions(plan) for line in region if line.state == OPEN]
        return attach_prefilter(plan.prefilter, lines)

    def find_matches(self, plan: Plan, pattern: Pattern) -> dict[Line, re.Match[str]]:
        """Return each of the rule's open lines that matches `pattern`, with its match."""
        if not pattern.may_match(plan.lines):
            return {}
        return pattern.scan(self.get_open_lines(plan))

    def drop_excluded(self, items: list[T]) -> list[T]:
        """Return `items` without those that the `cap` and `spare` keys exclude from the rule."""
        start = 0
        if self.scope.cap:
            start = self.get_cap(self.scope.cap)
        if self.scope.spare == "first":
            return items[max(start, 1) :]
        if self.scope.spare == "last":
            return items[start:-1]
        return items[start:]
