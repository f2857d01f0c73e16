import shlex
import sys

import click

from cgsh.cli._outputs import get_stdin
from cgsh.engine.call import MIN_BUDGET, Budget, Call
from cgsh.environment import Environment
from cgsh.programs import get_hint_command
from cgsh.spool import Spool


@click.command()
@click.option("--command", "command_line", required=True, metavar="STR", help="The command line that wrote the output.")
@click.option("--exit-code", type=int, help="The command's exit status; unknown by default.")
@click.option(
    "--budget",
    "max_characters",
    type=click.IntRange(min=MIN_BUDGET),
    metavar="CHARS",
    help="Truncate a longer result to this many characters.",
)
@click.option("--compare-runs", is_flag=True, help="Compare with the previous run that had this option.")
def command(command_line: str, exit_code: int | None, max_characters: int | None, compare_runs: bool) -> None:
    """Filter stdin as the output of a command."""
    spool = Spool(sys.stdout.buffer.write, Environment(), host="filter")
    while chunk := get_stdin().read(1024 * 1024):
        spool.add(chunk)
    budget = Budget(max_characters) if max_characters else None
    cgsh_command, rerun_hint = get_hint_command("cgsh"), _format_rerun_hint(command_line)
    call = Call(command_line, exit_code, budget=budget, cgsh=cgsh_command, rerun=rerun_hint, compares_runs=compare_runs)
    spool.write_filtered(lambda: call)
    sys.stdout.flush()


def _format_rerun_hint(command_line: str) -> str:
    """Return the command that runs `command_line` again without filtering."""
    prefix = f"{get_hint_command('cg-run')} --raw"
    if all(character.isalnum() or character in " -_./=:,@%+^" for character in command_line):
        return f"{prefix} {command_line}"
    return f"{prefix} -c {shlex.quote(command_line)}"
