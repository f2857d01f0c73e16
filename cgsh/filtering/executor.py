"""Runs the selected filters' rules on one segment, in an order in which they do not interfere with each other."""

from cgsh.actions import registry
from cgsh.engine.filters import Filter
from cgsh.engine.line import Line
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule, RuleContext
from cgsh.engine.segmentation.segments import Segment, create_single_segment
from cgsh.engine.selection import FilterError, FilterMatch, Selection
from cgsh.engine.settings import Settings
from cgsh.shell.part import TOOL, has_several_inputs

# The filters that the executor selects by name, because they match no command.
COLOUR = "colour"
TERMINAL = "terminal"
PROGRESS = "progress"
PREFIXES = "prefixes"
GENERIC = "generic"
PASSING_CHECKS = "passing-checks"
PICKED = "picked"


class RuleExecutor:
    """Applies filters to `plan`, which holds the lines of `segment`, or of the whole command if `segment` is None."""

    def __init__(
        self,
        plan: Plan,
        selection: Selection,
        settings: Settings,
        exit_code: int | None,
        segment: Segment | None = None,
    ) -> None:
        self.plan, self.selection, self._exit_code = plan, selection, exit_code
        self._is_section = segment is not None
        self.segment = segment or create_single_segment(plan.lines, selection)
        parts = self.segment.parts
        self._program_matches = [match for part in parts for match in selection.get_matches(part)]
        programs = [program for part in parts for program in part.programs]
        names = [name for part in parts for name in part.program_names]
        filter_names = [match.filter.name for match in self._program_matches if match]
        self._args = " ".join(arg for program in programs for arg in program.args)
        self.applied_matches: list[FilterMatch] = []
        self._wrapped_matches: list[FilterMatch] = []  # the filters that a runner names with `wraps`
        self.used_filter_names: set[str] = set()  # the applied filters, and those that they include with `use`
        self.context = RuleContext(
            settings,
            has_succeeded=exit_code == 0 and selection.command.is_single_program,
            is_single_program=len(self._program_matches) <= 1,
            has_query=any(match and match.filter.match.read_only for match in self._program_matches),
            is_truncated=any(part.line_slices for part in parts),
            invocation=" ".join([*names, *(word for program in programs for word in program.wrappers), self._args]),
            is_recognised=self._has_signature,
            first_filter_name="".join(match.filter.name for match in self._program_matches[:1] if match),
            is_loop=any(part.is_loop for part in parts),
            has_several_inputs=has_several_inputs(parts),
            has_several_runs=len(set(filter_names)) < len(filter_names),
        )

    def remove_colour(self) -> None:
        self.plan.protect_hunks()  # first, because escape codes in a file's own text are part of a change
        self._apply_by_name(COLOUR, "it applies to all output")
        if self.plan.change_log.remarks:
            self.plan.protect_hunks()

    def remove_terminal_noise(self) -> None:
        self.remove_colour()
        self._apply_by_name(TERMINAL, "it applies to all output")

    def remove_framing(self) -> None:
        """Remove terminal noise and the prefixes that the command's runners add. Apply no tool's filter."""
        if self.segment.kind > TOOL:
            self.remove_colour()
            return
        self.remove_terminal_noise()
        self.apply_matches([match for match in self._program_matches if match and _removes_prefixes(match.filter)])

    def apply_filters(self) -> None:
        """Select and apply all the filters for the segment."""
        if self.segment.kind > TOOL:
            self.remove_colour()
            self._apply_by_name(PICKED, "a later stage of the pipeline picked these lines")
            return
        self.remove_terminal_noise()
        matches = _merge_duplicate_matches([match for match in self._program_matches if match])
        for match in matches:
            self._apply_to_own_lines(match)
        tool_matches = [match for match in matches if not match.filter.match.runner]
        has_runner = len(tool_matches) < len(matches)
        if not matches or has_runner or None in self._program_matches:
            self._apply_by_signature(tool_matches)
        else:
            self._apply_generic(tool_matches)

    def apply_matches(self, filter_matches: list[FilterMatch]) -> None:
        """Apply each filter in `filter_matches` that has not been applied yet."""
        for filter_match in filter_matches:
            if self._is_pending(filter_match):
                self.applied_matches.append(filter_match)
                self._apply_rules(filter_match.filter, filter_match, [filter_match.filter.name])

    def _apply_to_own_lines(self, filter_match: FilterMatch) -> None:
        """Apply `filter_match`, which the command selected, to the lines that its programs may have printed."""
        parts = [
            part
            for part in self.segment.parts
            if any(
                match and match.filter.name == filter_match.filter.name for match in self.selection.get_matches(part)
            )
        ]
        lines = self.segment.get_possible_lines(parts, self.plan.lines)
        needs_whole_plan = filter_match.filter.match.runner or filter_match.filter.match.read_only  # tasks and hunks
        if needs_whole_plan or len(lines) == len(self.plan.lines):
            self.apply_matches([filter_match])
            return
        child = self._create_child(lines)
        child.apply_matches([filter_match])
        self._merge_child(child)
        self.plan.prefilter.invalidate()

    def _apply_by_name(self, name: str, reason: str) -> None:
        self.apply_matches(self.selection.find_by_name(name, reason, self._args))

    def _apply_by_signature(self, tool_matches: list[FilterMatch]) -> None:
        """Apply the filters whose signature is in the output, separately to each task of a runner.

        `tool_matches` are the filters, other than runners, that the command itself selected.
        """
        self._apply_by_name(PROGRESS, "a runner or an unknown program may report its progress")
        signature_matches: list[FilterMatch] = []
        while not self.plan.tasks:  # the output of a nested runner may also obscure hunks and signatures
            self.plan.protect_hunks()
            signature_matches += filter(self._is_pending, self.selection.find_by_signature(self.plan, self._args))
            runners = [match for match in signature_matches if match.filter.match.runner and self._is_pending(match)]
            if not runners:
                self._apply_by_name(PREFIXES, "a runner may have put its tasks' names before their lines")
                break
            self.apply_matches(runners)
        for runner in self.applied_matches:
            if name := runner.filter.match.wraps:
                self._wrapped_matches += self.selection.find_by_name(name, f"{runner.filter.name} runs it", self._args)
        if self.plan.tasks:
            self._filter_tasks(tool_matches)
            return
        signature_matches[:0] = self._wrapped_matches
        self.apply_matches(signature_matches)
        self._apply_generic(tool_matches + [match for match in signature_matches if not match.filter.match.runner])
        if PASSING_CHECKS not in self.used_filter_names:
            self._apply_by_name(PASSING_CHECKS, "a script may run tests after a known tool")

    def _filter_tasks(self, tool_matches: list[FilterMatch]) -> None:
        """Filter each task of the plan in its own section, and then the runner's own lines."""
        tasks, self.plan.tasks = self.plan.tasks, []
        task_lines = {line for task in tasks for line in task}
        runner_executor = self._create_child([line for line in self.plan.lines if line not in task_lines])
        runner_executor.applied_matches += self.applied_matches
        for task_executor in [self._create_child(task) for task in tasks]:
            self._run_child(task_executor, [])
        self._run_child(runner_executor, tool_matches)

    def _create_child(self, lines: list[Line]) -> RuleExecutor:
        section = self.plan.create_section(lines)
        return RuleExecutor(section, self.selection, self.context.settings, self._exit_code, self.segment)

    def _run_child(self, child: RuleExecutor, tool_matches: list[FilterMatch]) -> None:
        child._wrapped_matches += self._wrapped_matches
        child._apply_by_signature(tool_matches)
        self._merge_child(child)

    def _merge_child(self, child: RuleExecutor) -> None:
        self.plan.merge_section(child.plan)
        self.applied_matches += filter(self._is_pending, child.applied_matches)
        self.used_filter_names |= child.used_filter_names

    def _apply_generic(self, tool_matches: list[FilterMatch]) -> None:
        """Apply the generic filter if `tool_matches` is empty or one of its filters sets the `generic` key."""
        if not tool_matches or any(match.filter.definition.get("generic") for match in tool_matches):
            if self._is_section:
                self.plan.prune_closed_runs()
            self._apply_by_name(GENERIC, "no other filter knows these lines")

    def _has_signature(self, texts: list[str]) -> bool:
        """Return whether one of `texts` matches some filter's signature."""
        return bool(self.selection.find_by_signature(Plan([Line(0, text, "\n") for text in texts]), self._args))

    def _is_pending(self, filter_match: FilterMatch) -> bool:
        """Return whether the filter of `filter_match` has not been applied yet."""
        return all(filter_match.filter.name != applied.filter.name for applied in self.applied_matches)

    def _apply_rules(self, defining_filter: Filter, filter_match: FilterMatch, include_stack: list[str]) -> None:
        """Apply the rules of `defining_filter`. A `use` of a filter in `include_stack` is a cycle and is skipped."""
        self.used_filter_names.add(defining_filter.name)
        settings = self.context.settings
        for number, table in enumerate(defining_filter.definition.get("rule", ()), 1):
            title = f"{defining_filter.name} rule {number} ({registry.get_action_name(table)})"
            if title in settings.skipped_rules or not settings.are_rules_enabled:
                continue
            rule = Rule(table, title, defining_filter, filter_match, self.context)
            try:
                if not rule.should_apply(self.plan):
                    continue
                if "use" not in table:
                    registry.apply_rule(self.plan, rule)
                    if self._is_section and not any(match.filter.is_user_defined for match in self.applied_matches):
                        self.plan.prune_folded_runs()
                    continue
            except Exception as cause:
                raise FilterError(defining_filter.name, cause) from cause
            if table["use"] not in include_stack:
                for included in self.selection.find_by_name(table["use"], "included"):
                    self._apply_rules(included.filter, filter_match, [*include_stack, included.filter.name])


def _removes_prefixes(candidate: Filter) -> bool:
    """Return whether `candidate` is a runner that removes the names of its tasks from their lines."""
    rules = candidate.definition.get("rule", ())
    return bool(candidate.match.runner) and any(rule.get("shape") == "prefixes" for rule in rules)


def _merge_duplicate_matches(filter_matches: list[FilterMatch]) -> list[FilterMatch]:
    """Return one match for each filter in `filter_matches`, with the arguments of all its matches.

    Duplicates occur if a tool ran twice and the output of the runs cannot be separated.
    """
    matches_by_name: dict[str, list[FilterMatch]] = {}
    for filter_match in filter_matches:
        matches_by_name.setdefault(filter_match.filter.name, []).append(filter_match)
    return [
        FilterMatch(matches[0].filter, matches[0].reason, " ".join(match.args for match in matches))
        for matches in matches_by_name.values()
    ]
