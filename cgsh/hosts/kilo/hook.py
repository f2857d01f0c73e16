"""The Python entry point that the plugin runs."""

from cgsh.hosts.kilo.locations import get_hook_file
from cgsh.hosts.plugin_hook import handle_request


def main() -> None:
    handle_request("kilo", get_hook_file, "Exit code: {}\n")  # the host does not report the exit code to the model
