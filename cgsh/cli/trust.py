import os

import click

from cgsh import catalogue, config
from cgsh.authoring.explaining import describe_ignored_files, escape_unprintable
from cgsh.catalogue import sources
from cgsh.documents.document import read_file
from cgsh.environment import Environment
from cgsh.errors import CgshError
from cgsh.trust import Trust


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Skip the confirmation prompt.")
@click.option("--revoke", is_flag=True, help="Ignore this project's files again.")
def command(yes: bool, revoke: bool) -> None:
    """Trust the current content of this project's filters and settings.

    Filters control what an agent reads, so a project's are ignored until you trust them, and after any edit.
    """
    environment = Environment()
    trust = Trust(environment)
    if revoke:
        trust.grant({})
        click.echo(f"The filters and settings of {trust.project_root} are no longer trusted.")
        return
    contents = _read_project_files(trust.project_root)
    untrusted_contents = {path: content for path, content in contents.items() if not trust.is_trusted(path, content)}
    for path, content in untrusted_contents.items():
        click.secho(escape_unprintable(f"==> {path} <=="), bold=True)
        for line in content.decode("utf-8-sig", "replace").splitlines():
            click.echo(escape_unprintable(line))  # an escape code could hide a rule from the reviewer
    if untrusted_contents:
        if not yes and not click.confirm("Trust these files?"):
            raise CgshError("nothing was trusted")
        trust.grant(contents)  # the displayed content, even if a file has changed since
        click.echo(f"Trusted {len(untrusted_contents)} in {trust.project_root}")
    else:
        click.echo(f"{trust.project_root} has no filters or settings that are untrusted.")
    for line in describe_ignored_files(catalogue.load_catalogue(environment), config.load_config(environment)):
        click.echo(line, err=True)


def _read_project_files(project: str) -> dict[str, bytes]:
    """Return the content of each readable filter file and config.toml in `project`, by path."""
    paths = [sources.get_project_config_path(project), *sources.find_project_filter_files(project)]
    contents = {}
    for path in filter(os.path.lexists, paths):
        try:
            contents[path] = read_file(path)
        except CgshError:
            continue  # `describe_ignored_files` reports the error
    return contents
