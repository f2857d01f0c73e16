"""The `cgsh` command. Each subcommand is the `command` of the module named after it, imported when called."""

import importlib
import pkgutil

import click

from cgsh.errors import CgshError


class _LazyGroup(click.Group):
    """Imports a subcommand's module on use, and reports CgshError and OSError without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        module_names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.replace("_", "-") for name in module_names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except CgshError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if isinstance(error, BrokenPipeError):
                raise  # click exits without a message
            if error.filename:
                raise click.ClickException(f"{error.filename}: {error.strerror}") from error
            raise click.ClickException(str(error)) from error


@click.group("cgsh", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cgsh")
def main() -> None:
    """Shrink a command's output before a coding agent reads it."""
