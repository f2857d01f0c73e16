"""Runs one case bare, through cgsh, through rtk and through `tail`."""

import io
import json
import random
import shlex
from dataclasses import dataclass

from bench.savings import client
from bench.savings.cases import Case
from bench.savings.facts import Fact
from bench.savings.projects.project import Project
from bench.savings.workspace import Run, Workspace
from cgsh.engine.call import Call
from cgsh.environment import Environment
from cgsh.hosts.hints import get_raw_rerun_command
from cgsh.pipeline import process_output

TAIL_LINES = 20  # the median count that agents pass to `tail` in published transcripts


@dataclass(frozen=True)
class Outputs:
    case: Case
    planted_facts: list[Fact]
    bare: Run
    cgsh: Run
    cgsh_hook: Run  # truncated to Claude Code's limits, as by the hook
    rtk: Run

    @property
    def tail(self) -> Run:
        """The output of `COMMAND 2>&1 | tail -n 20`, which is what agents use without a filter."""
        lines = self.bare.output.removesuffix("\n").split("\n")
        return Run(self.bare.command, 0, "\n".join(lines[-TAIL_LINES:]) + "\n")


def run_case(case: Case, workspace: Workspace, seed: int) -> Outputs:
    def generate_project() -> list[Fact]:
        workspace.clear()
        return case.generate(Project(workspace, random.Random(f"{seed} {case.name}")))

    planted_facts = generate_project()
    bare = workspace.run(case.command)
    cgsh, cgsh_hook = _run_through_cgsh(case, bare, workspace), _run_through_hook(bare, workspace)
    rtk_command = _rewrite_with_rtk(case.command, workspace)
    if rtk_command is None:
        return Outputs(case, planted_facts, bare, cgsh, cgsh_hook, bare)
    if not case.is_repeatable:
        generate_project()  # rtk must not find the first run's caches and build products
    return Outputs(case, planted_facts, bare, cgsh, cgsh_hook, workspace.run(rtk_command))


def _run_through_cgsh(case: Case, bare: Run, workspace: Workspace) -> Run:
    """Run a repeatable `case` again under cg-run. Otherwise pass the output of `bare` to `cgsh filter`."""
    command = shlex.quote(case.command)
    if case.is_repeatable:
        return workspace.run(f"cg-run --force -c {command}")
    return workspace.run(f"cgsh filter --command {command} --exit-code {bare.exit_code}", stdin=bare.output)


def _run_through_hook(bare: Run, workspace: Workspace) -> Run:
    """Filter the output of `bare` with the budget that the Claude Code hook uses."""
    budget = client.get_budget(bare.command, bare.exit_code)
    call = Call(bare.command, bare.exit_code, budget=budget, rerun=get_raw_rerun_command(bare.command))
    environment = Environment(workspace.variables, str(workspace.project_directory))
    text = process_output(call, io.BytesIO(bare.output.encode()), environment, "bench").text
    if text is None:
        return bare
    return Run(bare.command, bare.exit_code, text.decode())


def _rewrite_with_rtk(command: str, workspace: Workspace) -> str | None:
    """Return the command that rtk's hook substitutes for `command`, or None if the hook leaves it unchanged."""
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    response = workspace.run("rtk hook claude", stdin=json.dumps(event)).output
    if not response.strip():
        return None
    return str(json.loads(response)["hookSpecificOutput"]["updatedInput"]["command"])
