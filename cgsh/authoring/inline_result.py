"""Runs a filter's rules on an inline test's input, with no minimum size and no footer, so that inputs can be short."""

from dataclasses import dataclass

from cgsh.engine.call import Call
from cgsh.engine.filters import Catalogue, Filter
from cgsh.engine.json_schema import Table
from cgsh.engine.line import Line, encode_text, split_lines
from cgsh.engine.plan import Plan
from cgsh.engine.render import render_plan
from cgsh.engine.selection import FilterError, FilterMatch, Selection
from cgsh.engine.settings import DEFAULT_PRESET, Settings
from cgsh.engine.verifier.checks import find_violation
from cgsh.filtering.executor import RuleExecutor
from cgsh.filtering.segments import filter_parts
from cgsh.shell.command import Command
from cgsh.shell.part import TOOL


class NoResultError(Exception):
    """The inline test has no result: the filter raised an error, was not selected, or failed verification."""


@dataclass
class InlineResult:
    text: str
    lines: list[Line]  # in their state after the rules; empty if no rule ran


def is_foreign(tested_filter: Filter) -> bool:
    """Return whether `tested_filter` was translated from another tool's format."""
    return "format" in tested_filter.definition


def get_test_command(tested_filter: Filter, test: Table) -> str:
    """Return the command line of `test`, which defaults to the first command of `tested_filter`."""
    return str(test.get("command") or next(iter(tested_filter.match.commands), "./unknown-tool"))


def run_inline_test(tested_filter: Filter, test: Table, catalogue: Catalogue) -> InlineResult:
    """Return the result of `tested_filter` for the input of `test`, or raise NoResultError."""
    try:
        if is_foreign(tested_filter):
            return _run_foreign_test(tested_filter, test, catalogue)
        return _run_native_test(tested_filter, test, catalogue)
    except FilterError as error:
        raise NoResultError(f"the filter {error.name} failed: {error}") from None


def _run_native_test(tested_filter: Filter, test: Table, catalogue: Catalogue) -> InlineResult:
    command_line, output = get_test_command(tested_filter, test), encode_text(test["input"])
    selection = Selection(Command(command_line), catalogue, (), output)
    if selection.is_passthrough:
        return InlineResult(test["input"], [])
    plan = Plan(split_lines(output))
    call = Call(command_line, test.get("exit_code", 0))
    applied = filter_parts(plan, call, selection, Settings(test.get("preset", DEFAULT_PRESET)))
    used_names = applied.filter_names.union(filter_match.filter.name for filter_match in selection.filter_matches)
    if tested_filter.name not in used_names and selection.kinds <= {TOOL}:
        applied_filters = [filter_match.filter for filter_match in applied.filter_matches]
        selected_names = ", ".join(each.name for each in applied_filters if each.match.table) or "no filter"
        raise NoResultError(
            f"`{command_line}` with this input selects {selected_names}, not {tested_filter.name}; check [match]"
        )
    text = render_plan(plan)
    if violation := find_violation(plan, text):
        raise NoResultError(f"the verifier would reject the result: {violation!r}")
    return InlineResult(text, plan.lines)


def _run_foreign_test(tested_filter: Filter, test: Table, catalogue: Catalogue) -> InlineResult:
    """Return the result as the filter's own tool would print it: its tests have no command, exit status or markers."""
    texts = test["input"].replace("\r\n", "\n").removesuffix("\n").split("\n")
    plan = Plan([Line(number, text, "\n") for number, text in enumerate(texts, 1)])
    executor = RuleExecutor(plan, Selection(Command("true"), catalogue, ()), Settings(), 0)
    executor.apply_matches([FilterMatch(tested_filter, "tested", "")])
    if plan.summary:
        return InlineResult(plan.summary.text, plan.lines)
    rows, printed_labels = [], set()
    for line in plan.lines:
        if line.is_shown:
            rows.append(line.text)
        elif line in plan.limited_lines and line.label not in printed_labels:
            printed_labels.add(line.label)
            rows.append(f"... ({line.label})")
    return InlineResult("\n".join(rows), plan.lines)
