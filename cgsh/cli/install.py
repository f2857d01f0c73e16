import click

from cgsh.cli._hosts import HOST_CHOICE, HOSTS_HELP, apply_install_plan, dry_run_option, project_option
from cgsh.environment import Environment
from cgsh.hosts import registry


@click.command(epilog=HOSTS_HELP)
@click.argument("host_name", metavar="[HOST]", type=HOST_CHOICE, required=False)
@project_option
@click.option("--via", "route", metavar="ROUTE", help="The integration method, if the host has more than one.")
@dry_run_option
def command(host_name: str | None, project: bool, route: str | None, dry_run: bool) -> None:
    """Attach cgsh to a coding agent.

    With no HOST, list the agents on this machine and change nothing.
    """
    if host_name is None:
        click.echo(_describe_detected_hosts(Environment()))
        return
    host = registry.load_host(host_name)
    if route is not None and route not in host.ROUTES:
        raise click.BadParameter(f"{host.TITLE} offers: {', '.join(host.ROUTES)}.", param_hint="--via")
    install_plan = host.install(Environment(), project, route or host.ROUTES[0])
    apply_install_plan(install_plan, dry_run, f"cgsh is already installed for {host.TITLE}.")


def _describe_detected_hosts(environment: Environment) -> str:
    host_names = [name for name in registry.list_host_names() if registry.is_on_this_machine(name, environment)]
    if not host_names:
        return f"No coding agent was found on this machine. You can still run `cgsh install HOST`. {HOSTS_HELP}"
    rows = (f"  {registry.load_host(name).TITLE:<14}cgsh install {name}" for name in host_names)
    return "\n".join(["Agents on this machine, and the command that attaches cgsh to each:", *rows])
