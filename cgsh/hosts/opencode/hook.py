"""The Python entry point that the plugin runs."""

from cgsh.hosts.opencode.locations import get_hook_file
from cgsh.hosts.plugin_hook import handle_request


def main() -> None:
    handle_request("opencode", get_hook_file, "Exit code: {}\n")  # version 1 does not report the exit code
