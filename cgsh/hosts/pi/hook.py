"""The Python entry point that the extension runs."""

from cgsh.hosts.pi.locations import get_hook_file
from cgsh.hosts.plugin_hook import handle_request


def main() -> None:
    handle_request("pi", get_hook_file, "\nCommand exited with code {}")
