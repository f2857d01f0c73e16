import click

from cgsh.cli._hosts import HOST_CHOICE, HOSTS_HELP, apply_install_plan, dry_run_option, project_option
from cgsh.environment import Environment
from cgsh.hosts import registry


@click.command(epilog=HOSTS_HELP)
@click.argument("host_name", metavar="HOST", type=HOST_CHOICE)
@project_option
@dry_run_option
def command(host_name: str, project: bool, dry_run: bool) -> None:
    """Remove what `cgsh install` added."""
    host = registry.load_host(host_name)
    scope = "in this project" if project else "user-wide"
    install_plan = host.uninstall(Environment(), project)
    apply_install_plan(install_plan, dry_run, f"cgsh is not installed {scope} for {host.TITLE}.")
