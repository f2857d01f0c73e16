import os
import textwrap

import click

from cgsh import catalogue, config
from cgsh.authoring.testing import CheckOutcome, check_and_update_file, check_file
from cgsh.catalogue import sources
from cgsh.catalogue.active import ActiveCatalogue
from cgsh.config.schema import read_config
from cgsh.environment import Environment
from cgsh.errors import CgshError

_DIFF_COLOURS = {"+": "green", "-": "red"}


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True))
@click.option("--update", is_flag=True, help="Rewrite each `expected` that differs from the result.")
def command(paths: tuple[str, ...], update: bool) -> None:
    """Run the inline tests of filters.

    PATHS are filter files or directories; by default, all active filters and the settings are checked.
    """
    environment = Environment()
    filters = catalogue.load_catalogue(environment)
    outcomes = []
    if paths:
        file_paths = [file_path for path in map(os.path.abspath, paths) for file_path in _expand_path(path)]
    else:
        configuration = config.load_config(environment)
        file_paths = list(dict.fromkeys(active_filter.definition["path"] for active_filter in filters))
        problems = filters.problems + configuration.find_problems(filters)
        outcomes += [CheckOutcome("cannot be loaded", problem) for problem in problems]
        for path in filters.untrusted_paths + configuration.untrusted_paths:
            click.echo(f"Skipped {path}: it is not trusted. Test it by its path, or run `cgsh trust`.")
    for path in file_paths:
        outcomes += _check_path(path, filters, update)
    for outcome in outcomes:
        _print_outcome(outcome)
    failed_count = sum(bool(outcome.failure) for outcome in outcomes)
    passed_count = sum(outcome.is_test and not outcome.failure for outcome in outcomes)
    click.secho(f"{passed_count} passed, {failed_count} failed", fg="red" if failed_count else "green")
    raise SystemExit(int(failed_count > 0))


def _expand_path(path: str) -> list[str]:
    """Return the filter files under the directory `path`, or `path` itself if it is a file."""
    if not os.path.isdir(path):
        return [path]
    file_paths = sources.find_filter_files(path)
    if not file_paths:
        raise CgshError(f"{path} contains no .toml or .yaml file; create a filter with `cgsh new`")
    return file_paths


def _check_path(path: str, filters: ActiveCatalogue, update: bool) -> list[CheckOutcome]:
    """Return the outcomes for the filter file or config.toml at `path`."""
    directory, file_name = os.path.split(path)
    if file_name == "config.toml" and os.path.basename(directory) != "filters":
        return [CheckOutcome(path, "\n".join(read_config(path, None)["problems"]))]
    try:
        if update:
            outcomes, updated_count = check_and_update_file(path, filters)
            if updated_count:
                click.echo(f"Updated {updated_count} in {path}")
        else:
            outcomes = list(check_file(path, filters))
    except CgshError as error:
        return [CheckOutcome("cannot be loaded", str(error))]
    for outcome in outcomes:
        outcome.title += f" ({path})"
    return outcomes


def _print_outcome(outcome: CheckOutcome) -> None:
    """Print the failure or warning of `outcome`, if it has one."""
    if outcome.failure:
        label, colour, message = "FAILED", "red", outcome.failure
    elif outcome.warning:
        label, colour, message = "warning", "yellow", outcome.warning
    else:
        return
    click.echo(f"{click.style(label, fg=colour, bold=True)} {outcome.title}")
    for line in message.split("\n"):
        click.secho(textwrap.indent(line, "    "), fg=_DIFF_COLOURS.get(line[:1]))
    click.echo()
