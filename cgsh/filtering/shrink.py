"""The entry point of filtering: selects filters, applies their rules, truncates, checks and renders the result."""

from cgsh.engine import guard
from cgsh.engine.call import Budget, Call
from cgsh.engine.filters import Catalogue
from cgsh.engine.line import decode_text, encode_text, split_lines
from cgsh.engine.plan import Plan
from cgsh.engine.render import render_plan
from cgsh.engine.result import FILTERED, UNVERIFIED, Result
from cgsh.engine.segmentation.cut_notices import add_truncation_notices
from cgsh.engine.selection import FilterError, Selection, matches_command
from cgsh.engine.settings import Settings
from cgsh.filtering.segments import filter_parts
from cgsh.shell.command import Command
from cgsh.shell.part import REQUESTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from cgsh.engine.truncation.sampler import OutputSampler
    from cgsh.filtering.ci_logs import Attempt

HUGE_BUDGET = Budget(28_000)
MAX_RERUN_LENGTH = 100
MAX_SECOND_HINT_LENGTH = 32  # beside a recall, a longer command would double the size of the footer
EXCLUDED = "left alone by a setting"
REFUSED = "the host would cut it"
# A log with steps (see `cgsh.engine.truncation.steps`) contains one of these. Other outputs skip the imports.
_CI_LITERALS = (b"##[", b"section_start:", b'The command "', b"marked build as failure", b"Finished: FAILURE")


def shrink_output(
    call: Call, output: bytes | OutputSampler, catalogue: Catalogue, settings: Settings, entry_id: str | None
) -> Result:
    """Return the result of filtering `output`. If a filter raises an error, start again without that filter.

    `entry_id` is the id under which the caller stores the original before printing, or None if it cannot be stored.
    """
    command = call.get_parsed_command()
    output_prefix = output if isinstance(output, bytes) else output.first_chunk
    is_whole = isinstance(output, bytes) and call.first_line == 1
    filter_errors: dict[str, str] = {}
    while True:
        result = Result()
        result.programs = command.programs
        result.filter_errors = filter_errors
        try:
            selection = Selection(command, catalogue, {*settings.disabled_filters, *filter_errors}, output_prefix)
            result.filter_matches = selection.filter_matches
            verdict = _check_selection(selection, settings) or guard.check_input(command, output_prefix, is_whole)
            if not verdict and not is_whole and REQUESTED in selection.kinds:
                verdict = guard.ASKED_FOR  # without both ends of the output, any line may belong to the file read
            result.verdict = verdict or _populate_verified_result(result, call, output, selection, settings, entry_id)
            return result
        except FilterError as error:
            filter_errors[error.name] = str(error)


def should_stream_output(
    command_text: str, catalogue: Catalogue, settings: Settings, in_pipeline: bool = False
) -> bool:
    """Return whether `command_text` alone shows that the output must be streamed, not buffered.

    `in_pipeline` is true if the command is known to follow an unseen one, as `grep` does in `tail -f log | grep x`.
    """
    selection = Selection(Command(command_text), catalogue, settings.disabled_filters)
    if _check_selection(selection, settings) or guard.check_input(selection.command, b"", is_whole=False):
        return True
    if in_pipeline and any(match.filter.match.reads_stdin for match in selection.filter_matches):
        return True
    return selection.is_endless


def _check_selection(selection: Selection, settings: Settings) -> str | None:
    """Return the verdict if `settings` or a filter exclude the command from filtering, otherwise None."""
    programs = selection.command.programs
    if any(matches_command(program, excluded, []) for program in programs for excluded in settings.excluded_commands):
        return EXCLUDED
    if selection.is_passthrough:
        return guard.ASKED_FOR
    return None


def _populate_verified_result(
    result: Result,
    call: Call,
    output: bytes | OutputSampler,
    selection: Selection,
    settings: Settings,
    entry_id: str | None,
) -> str:
    """Call `_populate_result`, with more conservative settings after each violation, and return the verdict."""
    verdict = _populate_result(result, call, output, selection, settings, entry_id)
    if verdict != UNVERIFIED:
        return verdict
    from cgsh.filtering.fallback import choose_fallback, render_both_ends

    assert result.plan
    while verdict == UNVERIFIED and isinstance(output, bytes):
        fallback = choose_fallback(result.violations[-1], settings, len(result.plan.lines))
        if not fallback:
            break
        settings = fallback
        verdict = _populate_result(result, call, output, selection, settings, entry_id)
    budget = _get_exceeded_budget(call, output)
    if verdict == UNVERIFIED and budget and not result.plan.exact_lines:
        result.violations[-1].fallback = "the start and the end of the original"
        text = render_both_ends(result.plan, budget, _build_hints(call, selection, entry_id))
        verdict = _accept_text(result, call, text, entry_id)
    if verdict == FILTERED:
        return FILTERED
    result.violations[-1].fallback = "the original"
    return UNVERIFIED


def _populate_result(
    result: Result,
    call: Call,
    output: bytes | OutputSampler,
    selection: Selection,
    settings: Settings,
    entry_id: str | None,
) -> str:
    """Filter `output`, store the plan and any accepted text in `result`, and return the verdict."""
    hints, budget = _build_hints(call, selection, entry_id), _get_exceeded_budget(call, output)
    ci_log = None
    if budget and isinstance(output, bytes) and any(literal in output for literal in _CI_LITERALS):
        from cgsh.filtering.ci_logs import find_ci_log

        ci_log = find_ci_log(split_lines(output, call.first_line), selection)

    def build_plan() -> Plan:
        if isinstance(output, bytes):
            plan = result.plan = Plan(split_lines(output, call.first_line))
            applied = filter_parts(plan, call, selection, settings, ci_log)
            add_truncation_notices(plan, applied.segments)
            result.filter_matches = applied.filter_matches
            if call.run_history and not ci_log and (plan.item_lists or call.run_history.previous):
                from cgsh.filtering.reruns.comparison import compare_with_previous_run

                result.snapshot = compare_with_previous_run(plan, call, call.run_history, applied.filter_matches)
        else:
            from cgsh.filtering.sampled import build_sampled_plan

            plan = result.plan = build_sampled_plan(output, call, selection, settings)
        plan.has_failed = bool(call.exit_code)
        return plan

    def run_attempt() -> Attempt:
        build_plan()
        text = _render_within_budget(result, hints, budget, original_length, bool(entry_id), build_plan)
        assert result.plan
        return text, result.plan, result.filter_matches

    original_length = _count_characters(output) if isinstance(output, bytes) else output.size
    text, result.plan, result.filter_matches = ci_log.choose_attempt(run_attempt) if ci_log else run_attempt()
    if verdict := guard.check_text(text, original_length, hints):
        return verdict
    from cgsh.engine.verifier.checks import find_violation

    if violation := find_violation(result.plan, text):
        result.violations.append(violation)
        return UNVERIFIED
    return _accept_text(result, call, text, entry_id)


def _accept_text(result: Result, call: Call, text: str, entry_id: str | None) -> str:
    """Store `text` in `result` unless the host would cut it, and return the verdict."""
    encoded_text = encode_text(text)
    if call.host_accepts and not call.host_accepts(encoded_text):
        return REFUSED
    result.text, result.entry_id = encoded_text, entry_id
    return FILTERED


def _get_exceeded_budget(call: Call, output: bytes | OutputSampler) -> Budget | None:
    """Return the budget that `output` exceeds, or None if the host would show all of it."""
    if isinstance(output, bytes):
        if call.budget and call.budget.is_exceeded_by(output):
            return call.budget
        return None
    if call.budget:
        return Budget(min(call.budget.target, HUGE_BUDGET.target), unit=call.budget.unit)
    return HUGE_BUDGET


def _count_characters(output: bytes) -> int:
    if output.isascii():
        return len(output)
    return len(decode_text(output))


def _render_within_budget(
    result: Result,
    hints: list[str],
    budget: Budget | None,
    original_length: int,
    is_stored: bool,
    rebuild_plan: Callable[[], Plan],
) -> str:
    """Render `result.plan`, and truncate it if it exceeds `budget`, which is None if the original fits the limit.

    If the original `is_stored`, the first of `hints` is its recall, and a truncated result also offers one item.
    """
    plan = result.plan
    assert plan
    text = render_plan(plan, hints)
    max_length = guard.get_max_result_length(original_length)
    if not budget or (len(text) <= max_length and budget.measure(text) <= budget.limit):
        return text
    from cgsh.filtering.host_units import render_truncated
    from cgsh.filtering.item_hint import add_item_hint, measure_item_hint

    reserved_size = measure_item_hint(plan, hints[0], budget.target) if is_stored else 0
    if not reserved_size:
        return render_truncated(plan, text, hints, budget, max_length, rebuild_plan)
    padded_hints = [hints[0] + " " * reserved_size, *hints[1:]]
    if render_truncated(plan, text, padded_hints, budget, max_length, rebuild_plan) is text:
        return text
    assert result.plan  # `rebuild_plan` may have replaced `plan`
    add_item_hint(result.plan, hints[0], reserved_size)
    return render_plan(result.plan, hints)


def _build_hints(call: Call, selection: Selection, entry_id: str | None) -> list[str]:
    """Return the commands that print the original: a recall of `entry_id`, and a re-run if that is safe."""
    hints, max_length = [], MAX_RERUN_LENGTH
    if entry_id:
        hints, max_length = [f"{call.cgsh} show {entry_id}"], MAX_SECOND_HINT_LENGTH
    is_quotable = call.rerun and call.rerun.isprintable() and "`" not in call.rerun
    if call.rerun and is_quotable and len(call.command) <= max_length and selection.is_read_only(call.has_stdin):
        hints.append(call.rerun)
    return hints
