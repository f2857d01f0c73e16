"""Builds the plan for a huge output from its sample. No filter runs on a sample, since its counts would be wrong."""

from cgsh.engine.call import Call
from cgsh.engine.line import split_lines
from cgsh.engine.plan import Plan
from cgsh.engine.selection import Selection
from cgsh.engine.settings import Settings
from cgsh.engine.truncation.sampler import OutputSampler
from cgsh.filtering.executor import RuleExecutor

_PROBE_BYTES = 16 * 1024


def build_sampled_plan(sampler: OutputSampler, call: Call, selection: Selection, settings: Settings) -> Plan:
    """Return the plan for the lines of `sampler` without colour, with the counts of its files if it is a search."""
    plan = sampler.build_plan()
    RuleExecutor(plan, selection, settings, call.exit_code).remove_colour()
    if sampler.file_counter.search_entries:
        # Compiler messages also start with a path. The filters decide, from the command and the first lines.
        probe = Plan(split_lines(sampler.first_chunk[:_PROBE_BYTES]))
        RuleExecutor(probe, selection, settings, call.exit_code).apply_filters()
        if probe.search_files and all(len(lines) == len(matches) for _, lines, matches in probe.search_files):
            plan.sampled_matches = sampler.file_counter.search_entries
    return plan
