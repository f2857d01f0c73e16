"""The options and the reporting that `install` and `uninstall` share."""

import click

from cgsh.hosts import changes, registry

HOST_CHOICE = click.Choice(registry.list_host_names())
HOSTS_HELP = f"HOST is one of: {', '.join(registry.list_host_names())}."
project_option = click.option("--project", is_flag=True, help="Change this project's settings, not the user's.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes without applying them.")


def apply_install_plan(install_plan: changes.InstallPlan, dry_run: bool, unchanged_message: str) -> None:
    """Apply and report the changes in `install_plan`, or with `dry_run` print their diffs.

    Print `unchanged_message` instead of the report if only cgsh's internal files would change.
    """
    pending_changes = changes.get_pending_changes(install_plan.changes)
    visible_changes = [change for change in pending_changes if not change.is_internal]
    if dry_run:
        report = [*map(changes.format_diff, visible_changes), "Dry run: nothing was changed."]
    else:
        for change in pending_changes:
            changes.apply_change(change)
        report = []
        for change in visible_changes:
            verb = "Removed" if change.content is None else "Wrote"
            report.append(f"{verb} {change.path}")
        report += install_plan.notes
    if visible_changes:
        click.echo("\n".join(report))
    else:
        click.echo(unchanged_message)
    for warning in install_plan.warnings:
        click.echo(f"Warning: {warning}", err=True)
