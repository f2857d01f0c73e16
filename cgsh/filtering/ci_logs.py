"""Decides whether the tools' filters run on a CI log that exceeds the budget.

Those filters fold lines inside a failure, and spend most of their time on steps that truncation then hides. So the log
is first truncated *verbatim*, without them. They run, on the failed steps only, if that result hides a failure.
"""

from cgsh.engine.filters import BUILT_IN
from cgsh.engine.line import FOLDED, Line
from cgsh.engine.plan import Plan
from cgsh.engine.selection import FilterMatch, Selection
from cgsh.engine.truncation.decorations import strip_decorations
from cgsh.engine.truncation.evidence import VERDICT, find_evidence
from cgsh.engine.truncation.sizes import OVER_BUDGET
from cgsh.engine.truncation.steps import Step, find_steps, select_failed_steps
from cgsh.filtering.executor import RuleExecutor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    type Attempt = tuple[str, Plan, list[FilterMatch]]  # a text within the budget, its plan, and the applied filters

# Filtering a log of many tools takes about a second for each 15,000 lines, and a hook times out after ten seconds.
_MAX_FILTERED_LINES = 20_000
_MAX_FILTERED_FAILED_LINES = 40_000


class CiLog:
    """An output that has the step markers of a CI system. `failed_steps` may be empty."""

    def __init__(self, failed_steps: list[Step]) -> None:
        self._failed_steps = failed_steps
        self._is_verbatim = True

    def choose_attempt(self, run_attempt: Callable[[], Attempt]) -> Attempt:
        """Return the verbatim result of `run_attempt`, or the filtered one if that hides fewer failures."""
        verbatim = run_attempt()
        line_count = sum(step.last_number - step.first_number + 1 for step in self._failed_steps)
        if line_count <= _MAX_FILTERED_FAILED_LINES and (hidden_count := self._count_hidden_failures(verbatim[1])):
            self._is_verbatim = False
            filtered = run_attempt()
            if self._count_hidden_failures(filtered[1]) < hidden_count:
                return filtered
        return verbatim

    def filter_segment(self, executor: RuleExecutor) -> None:
        """Apply the filters that the current attempt allows to the segment of `executor`."""
        section = executor.plan
        if not section.lines or not find_steps(section.lines):  # another part of the command printed the segment
            executor.apply_filters()
        elif not self._is_verbatim:
            if failed_lines := set(self._select_failed_lines(section)):
                section.fold([line for line in section.lines if line not in failed_lines], OVER_BUDGET, in_place=True)
                section.prune_folded_runs()
            executor.apply_filters()
        elif len(section.lines) > _MAX_FILTERED_LINES:
            executor.remove_colour()
        else:
            executor.remove_framing()

    def _count_hidden_failures(self, plan: Plan) -> int:
        """Return how many distinct verdicts of the failed steps the truncated `plan` neither shows nor names."""
        lines = self._select_failed_lines(plan)
        texts = [strip_decorations(line.source) for line in lines]
        is_named_by_line = {
            line: item.is_named for item_list in plan.item_lists for item in item_list.items for line in item.lines
        }
        hidden_texts, shown_texts = set(), set()
        for index, evidence in find_evidence(texts).items():
            if evidence.grade != VERDICT:
                continue
            line = lines[index]
            is_truncated = line.state == FOLDED and OVER_BUDGET in line.label
            if is_named_by_line.get(line, not is_truncated):
                shown_texts.add(texts[index])
            else:
                hidden_texts.add(texts[index])
        return len(hidden_texts - shown_texts)

    def _select_failed_lines(self, plan: Plan) -> list[Line]:
        numbers = set().union(*[range(step.first_number, step.last_number + 1) for step in self._failed_steps])
        return [line for line in plan.lines if line.number in numbers]


def find_ci_log(lines: list[Line], selection: Selection) -> CiLog | None:
    """Return the CI log in `lines`, or None if they are to be filtered like any other output.

    That is so for a log without a failed step, unless it is very long, and for one that a user-defined filter matches.
    """
    steps = find_steps(lines)
    failed_steps = select_failed_steps(steps)
    is_eligible = failed_steps or (steps and len(lines) > _MAX_FILTERED_LINES)
    if not is_eligible or _has_user_filter(lines, selection):
        return None
    return CiLog(failed_steps)


def _has_user_filter(lines: list[Line], selection: Selection) -> bool:
    """Return whether a user-defined filter matches the command, or one of `lines` with or without its decorations."""
    matches = list(selection.filter_matches)
    if any(index["signatures"] for origin, index in selection.catalogue.indexes.items() if origin != BUILT_IN):
        stripped_lines = [Line(line.number, strip_decorations(line.source), line.end) for line in lines]
        matches += selection.find_by_signature(Plan(lines + stripped_lines))
    return any(match.filter.is_user_defined for match in matches)
