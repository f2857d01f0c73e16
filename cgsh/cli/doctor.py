import sys

import click

from cgsh.doctor import run_checks
from cgsh.environment import Environment

_VERDICT_COLOURS = {"ok": "green", "warn": "yellow", "FAIL": "red"}


@click.command()
def command() -> None:
    """Check that each agent's output is filtered, and print a fix for each problem."""
    has_failure = False
    for heading, check_results in run_checks(Environment()):
        click.secho(heading, bold=True)
        for check_result in check_results:
            verdict = click.style(check_result.verdict.ljust(4), fg=_VERDICT_COLOURS[check_result.verdict])
            click.echo(f"  {verdict}  {check_result.text}")
            if check_result.fix:
                click.echo(f"        fix: {check_result.fix}")
            has_failure |= check_result.verdict == "FAIL"
    sys.exit(has_failure)
