import json

import click

from cgsh.catalogue.schema import build_filter_schema
from cgsh.config.schema import CONFIG_SCHEMA


def format_schema(kind: str) -> str:
    """Return the JSON Schema for `kind`, which is "filter" or "config", as JSON text."""
    if kind == "filter":
        return json.dumps(build_filter_schema(), indent=1)
    return json.dumps(CONFIG_SCHEMA, indent=1)


@click.command()
@click.argument("kind", type=click.Choice(["filter", "config"]), default="filter")
def command(kind: str) -> None:
    """Print the JSON Schema of filter files or of config.toml, for editors."""
    click.echo(format_schema(kind))
