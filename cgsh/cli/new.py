import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator

import click

from cgsh import catalogue, config
from cgsh.authoring.draft import Draft, build_draft
from cgsh.authoring.explaining import escape_unprintable
from cgsh.authoring.forecast import describe_forecast, simulate_run
from cgsh.authoring.testing import check_and_update_file
from cgsh.catalogue import sources
from cgsh.catalogue.loading import index_files
from cgsh.cli._outputs import get_stdin, join_command_line
from cgsh.engine.call import Call
from cgsh.engine.filters import BUILT_IN, Catalogue
from cgsh.engine.size import HUGE_BYTES
from cgsh.environment import Environment
from cgsh.errors import CgshError
from cgsh.files import make_private_directory, write_atomically
from cgsh.run.child import Child
from cgsh.run.signals import get_shell_status
from cgsh.store.entry import is_id
from cgsh.store.originals import Store


@click.command()
@click.argument("name")
@click.argument("arguments", metavar="[-- COMMAND... | ID]", nargs=-1)
@click.option(
    "--command", "stdin_command", metavar="STR", help="The command that wrote the output on stdin; NAME by default."
)
@click.option("--exit-code", type=click.IntRange(min=0), help="The exit status of the command that wrote stdin.")
@click.option("--project", is_flag=True, help="Write the filter to the project's .cgsh/filters, to share it.")
@click.option("--force", is_flag=True, help="Overwrite an existing filter file called NAME.")
def command(
    name: str, arguments: tuple[str, ...], stdin_command: str | None, exit_code: int | None, project: bool, force: bool
) -> None:
    """Draft a filter from real output.

    \b
    cgsh new deploy -- ./deploy.sh staging     runs the command
    cgsh new deploy 3f2a9c1b7d04               reads a stored output
    cgsh new deploy --command ./deploy.sh < saved.txt
    """
    if not re.fullmatch(r"\w[\w.+-]{0,99}", name):
        raise click.BadParameter("use letters, digits, dots and dashes; NAME becomes the file name.", param_hint="NAME")
    if arguments and (stdin_command or exit_code is not None):
        raise click.UsageError("--command and --exit-code describe output on stdin, so give no command or id with them")
    environment = Environment()
    if project:
        origin, directory = sources.PROJECT, sources.get_project_directory(environment.find_project_root())
    else:
        origin, directory = sources.USER, sources.get_user_directory(environment)
    filter_name = name.removesuffix(".toml")
    path = os.path.join(directory, f"{filter_name}.toml")
    if os.path.lexists(path) and not force:
        raise CgshError(f"{path} exists; choose another name, or replace it with --force")
    if arguments:
        command_line, exit_code, output = _capture_output(arguments, environment)
    else:
        command_line, output = stdin_command or name, _read_stdin()

    active_filters, settings = catalogue.load_catalogue(environment), config.load_config(environment).settings
    filters_without_draft = _exclude_filter(active_filters, origin, filter_name)
    draft = build_draft(filter_name, command_line, exit_code, output, filters_without_draft)
    _write_draft(draft, path, active_filters)
    click.echo(f"Wrote {path}\nIts test passes. It is for commands that run `{escape_unprintable(draft.command)}`.")
    if not arguments and not stdin_command:
        click.echo("That is a guess from its name. If the command is another, draft again with --command and --force.")
    click.echo("\n".join(_describe_rules(draft)))

    filters_with_draft = catalogue.load_catalogue(environment)
    if project:  # forecast the result for when the project is trusted
        filters_with_draft.indexes[origin] = index_files(
            sources.find_project_filter_files(environment.find_project_root())
        )
    result_before = simulate_run(Call(command_line, exit_code), output, filters_without_draft, settings)
    result_after = simulate_run(Call(command_line, exit_code), output, filters_with_draft, settings)
    click.echo("\n".join(describe_forecast(filter_name, path, output, result_before, result_after)))
    if filter_name in active_filters.indexes[BUILT_IN]["filters"]:
        click.echo("It overrides the built-in filter of that name.")
    click.echo(f"Read its rules, and check its capture for secrets. After an edit, run: cgsh test {shlex.quote(path)}")
    if project:
        click.echo("It does nothing until you run: cgsh trust")


def _exclude_filter(filters: Catalogue, origin: str, filter_name: str) -> Catalogue:
    """Return `filters` without `filter_name` from `origin`, so that a file that --force replaces is not a baseline."""
    indexes = dict(filters.indexes)
    if index := indexes.get(origin):
        remaining_filters = {name: entry for name, entry in index["filters"].items() if name != filter_name}
        indexes[origin] = index | {"filters": remaining_filters}
    return Catalogue(indexes)


def _write_draft(draft: Draft, path: str, filters: Catalogue) -> None:
    """Write `draft` to `path`, and fill in its test's `expected`. Raise CgshError if that test fails."""
    make_private_directory(os.path.dirname(path))
    write_atomically(path, [draft.text.encode(errors="replace")])  # owner-only, because a capture may contain secrets
    outcomes, _ = check_and_update_file(path, filters)
    if outcomes[0].failure:
        raise CgshError(f"wrote {path}, but its test fails: {outcomes[0].failure}")


def _describe_rules(draft: Draft) -> Iterator[str]:
    for proposal in draft.proposals:
        pattern = escape_unprintable(proposal.pattern)
        if proposal.keep_reason:
            yield f"  leaves {len(proposal.lines):,} lines, since {proposal.keep_reason}: {pattern}"
        else:
            yield f"  folds {len(proposal.lines):,} lines: {pattern}"
    if all(proposal.keep_reason for proposal in draft.proposals):
        yield "No rule could be proposed: no line that repeats is clearly routine. Add your own, or delete the file."


def _capture_output(arguments: tuple[str, ...], environment: Environment) -> tuple[str, int | None, bytes]:
    """Return the command line, exit code and output for `arguments`: a stored id, or a command to run."""
    if len(arguments) == 1 and is_id(arguments[0]):
        header, original = Store(environment, config.load_config(environment).retention).open(arguments[0])
        with original:
            return header.command, header.exit_code, original.read(HUGE_BYTES)
    child = Child(list(arguments), is_shell_string=len(arguments) == 1 and " " in arguments[0])
    with tempfile.TemporaryFile() as output_file:
        try:
            return_code = subprocess.call(child.argv, stdout=output_file, stderr=output_file)
        except OSError as error:
            raise CgshError(f"cannot run {arguments[0]}: {error.strerror}") from None
        output_file.seek(0)
        return join_command_line(arguments), get_shell_status(return_code), output_file.read(HUGE_BYTES)


def _read_stdin() -> bytes:
    if get_stdin().isatty():
        raise click.UsageError("give a command after --, a stored id, or output on stdin")
    return get_stdin().read(HUGE_BYTES)
