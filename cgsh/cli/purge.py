import click

from cgsh import config
from cgsh.environment import Environment
from cgsh.errors import CgshError
from cgsh.ledger.recording import try_ingest_journal
from cgsh.state_directories import find_existing_state_dirs
from cgsh.store.originals import Store


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Skip the confirmation prompt.")
def command(yes: bool) -> None:
    """Delete every stored original, with its command. The ledger's statistics are kept."""
    environment = Environment()
    if not yes and not click.confirm("Delete all stored originals? `cgsh show` can no longer recall them."):
        raise CgshError("nothing was deleted")
    deleted_count = Store(environment, config.load_config(environment).retention).purge()
    if find_existing_state_dirs(environment):
        try_ingest_journal(environment)  # ingesting also scrubs what cgsh 0.1.0 recorded
    noun = "original" if deleted_count == 1 else "originals"
    click.echo(f"Deleted {deleted_count:,} {noun}.")
