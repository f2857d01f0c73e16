import sqlite3
from contextlib import closing

import click

from cgsh.environment import Environment
from cgsh.errors import CgshError
from cgsh.files import format_tsv_field
from cgsh.ledger import database
from cgsh.ledger.back_off import end_back_off, get_active_back_offs, publish_back_offs
from cgsh.ledger.ingest import ingest_journal


@click.command()
@click.argument("filter_names", metavar="[FILTER]...", nargs=-1)
@click.option("--all", "all_projects", is_flag=True, help="Reset filters in every project, not only this one.")
def command(filter_names: tuple[str, ...], all_projects: bool) -> None:
    """End the back-off of filters in this project. The ledger's statistics are kept."""
    environment = Environment()
    current_project = format_tsv_field(environment.find_project_root())
    try:
        with closing(ingest_journal(environment, timeout_seconds=2)) as connection:
            ended_back_offs = [
                (project, name)
                for project, name, _ in get_active_back_offs(connection)
                if (all_projects or project == current_project) and (name in filter_names or not filter_names)
            ]
            for project, name in ended_back_offs:
                end_back_off(connection, project, name)
            publish_back_offs(connection, environment)
    except sqlite3.Error as error:
        raise CgshError(f"{database.get_path(environment)}: {error}; try again when the file is writable") from None
    for project, name in ended_back_offs:
        click.echo(f"{name} is back to its usual preset in {project}")
    if not ended_back_offs:
        scope = "" if all_projects else f" in {current_project}"
        click.echo(f"Nothing to reset{scope}; `cgsh stats` lists what has backed off.")
