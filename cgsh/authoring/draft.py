"""Generates the first draft of a filter file from one captured output."""

import re
import textwrap
from dataclasses import dataclass

from cgsh.authoring.proposals import RuleProposal, propose_rules
from cgsh.authoring.updating import format_toml_string
from cgsh.engine import guard
from cgsh.engine.filters import Catalogue, Filter
from cgsh.engine.line import split_lines
from cgsh.engine.patterns.pattern import to_list
from cgsh.engine.plan import Plan
from cgsh.engine.selection import Selection
from cgsh.engine.settings import Settings
from cgsh.errors import CgshError
from cgsh.filtering.executor import RuleExecutor
from cgsh.shell.command import Command
from cgsh.shell.part import TOOL
from cgsh.shell.program import SHELLS, Program, skip_options

_INTERPRETERS = {"python", "node", "ruby", "perl", "php", "deno", "tsx", *SHELLS}
_MAX_INPUT_CHARACTERS = 100_000  # keeps the file readable

_GENERIC_KEY = "# Afterwards, filter the remaining lines as for an unknown tool.\ngeneric = true\n"
_USE_RULE_TEMPLATE = "# The built-in filter that this one overrides.\n[[rule]]\nuse = {}\n"
_RULES_COMMENT = """\
# Rules apply in order, and a line that no rule matches is kept. Fold only what is certainly noise:
# one hidden line that the agent needs costs more than many folded lines save.
"""
_EXAMPLE_RULE = """\
# No routine line repeats in the capture. A rule looks like this:
# [[rule]]
# fold = '^Copying \\S+$'
# as = "copied files"
"""


@dataclass
class Draft:
    text: str  # TOML; its test has an empty `expected`, which `check_and_update_file` fills in
    command: str  # the entry of `match.commands`
    proposals: list[RuleProposal]


def build_draft(name: str, command_line: str, exit_code: int | None, output: bytes, catalogue: Catalogue) -> Draft:
    """Return a draft of the filter `name` for `output`.

    The draft extends the built-in filter that matches `command_line` in `catalogue`, or else `generic`.
    """
    command = Command(command_line)
    _check_filterable(command, output)
    plan, selection = Plan(split_lines(output)), Selection(command, catalogue, ())
    RuleExecutor(plan, selection, Settings(), exit_code).remove_terminal_noise()
    program, filter_match = command.programs[-1], selection.program_matches[-1]
    if filter_match and not filter_match.filter.is_user_defined:
        base_filter = filter_match.filter
        is_runner = base_filter.match.runner
    else:
        base_filter = None
        is_runner = bool(selection.find_by_signature(plan))
    match_command = _choose_match_command(program, catalogue)
    proposals = propose_rules([line.text for line in plan.get_open_lines()])
    if "--dry-run" in program.args:
        for proposal in proposals:
            proposal.keep_reason = "they are what the dry run was for"

    header = f"description = {format_toml_string(f'Folds the routine lines of {match_command}.')}\n"
    if not base_filter or base_filter.definition.get("generic"):
        header += _GENERIC_KEY
    sections = [header, _format_match_table(match_command, is_runner, base_filter), _RULES_COMMENT]
    sections += [_format_rule(proposal) for proposal in proposals] or [_EXAMPLE_RULE]
    if base_filter and base_filter.name != name:
        sections.append(_USE_RULE_TEMPLATE.format(format_toml_string(base_filter.name)))
    sections.append(_format_test(command_line, exit_code, output.decode(errors="replace")))
    return Draft("\n".join(sections), match_command, proposals)


def _check_filterable(command: Command, output: bytes) -> None:
    """Raise CgshError if no filter would ever receive `output` from `command`."""
    if not output.strip():
        raise CgshError("there is no output to draft from; run the command so that it prints its usual output")
    if guard.check_input(command, output, is_whole=False) == guard.BINARY:
        raise CgshError("the output is binary, and cgsh never filters binary output")
    if command.is_requested_text or command.is_raw:
        raise CgshError("cgsh never filters this command: it reads a file, prints help or disables cgsh")
    if any(part.kind > TOOL for part in command.parts) or not command.programs:
        raise CgshError("no filter would see this output; give the noisy command alone, without `| grep` or the like")


def _choose_match_command(program: Program, catalogue: Catalogue) -> str:
    """Return the `match.commands` entry for `program`.

    The entry is `npm run deploy` rather than `npm`, which would override the npm filter for every npm command.
    """
    script_name = "".join(skip_options(program.args, [])[:1]).rpartition("/")[2]
    if program.family in _INTERPRETERS and re.fullmatch(r"[\w.+-]+", script_name):
        return f"{program.family} {script_name}"
    words = [program.name]
    has_filter = any(index["programs"].keys() & {program.name, program.family} for index in catalogue.indexes.values())
    if has_filter:
        for argument in program.args[:2]:
            if not re.fullmatch(r"[a-z][\w:-]*", argument):
                break
            words.append(argument)
    return " ".join(words)


def _format_match_table(command: str, is_runner: bool, base_filter: Filter | None) -> str:
    text = f"[match]\n# A program, or a program and its subcommand.\ncommands = [{format_toml_string(command)}]\n"
    if is_runner:
        text += "# The program runs other tools, whose own filters apply after this one.\nrunner = true\n"
    for key in ("leave_alone", "endless"):
        if base_filter and key in base_filter.match.table:
            patterns = to_list(base_filter.match.table[key])
            text += f"{key} = [{', '.join(map(format_toml_string, patterns))}]\n"
    return text


def _format_rule(proposal: RuleProposal) -> str:
    """Return `proposal` as a `[[rule]]`, which is commented out if `proposal` has a `keep_reason`."""
    example = "".join(filter(str.isprintable, proposal.lines[0].strip()[:80]))
    keys = {"fold": proposal.pattern, "except": proposal.except_pattern, "as": proposal.label}
    rule = "[[rule]]\n" + "".join(f"{key} = {format_toml_string(value)}\n" for key, value in keys.items() if value)
    if proposal.keep_reason:
        rule = textwrap.indent(f"They stay, since {proposal.keep_reason}. If they are noise, add:\n{rule}", "# ")
    return f"# {len(proposal.lines)} lines such as: {example}\n{rule}"


def _format_test(command_line: str, exit_code: int | None, output: str) -> str:
    text = "# After a change to the rules, `cgsh test` shows the difference and `cgsh test --update` accepts it.\n"
    if len(output) > _MAX_INPUT_CHARACTERS:
        output = _remove_middle(output)
        text += "# The input is the start and the end of a longer capture.\n"
    text += f'[[test]]\nname = "the first capture"\ncommand = {format_toml_string(command_line)}\n'
    if exit_code:
        text += f"exit_code = {exit_code}\n"
    return f"{text}input = {format_toml_string(output)}\nexpected = ''\n"


def _remove_middle(output: str) -> str:
    """Return the start and the end of `output`, split at newlines, within `_MAX_INPUT_CHARACTERS` in total."""
    half_size = _MAX_INPUT_CHARACTERS // 2
    head_end = output.rfind("\n", 0, half_size) + 1
    tail_start = len(output) - half_size
    newline_index = output.find("\n", tail_start, -1)
    if newline_index >= 0:
        tail_start = newline_index + 1
    return output[:head_end] + output[tail_start:]
