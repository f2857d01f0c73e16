"""Installs OpenCode's plugin for Kilo, user-wide."""

from cgsh.hosts.kilo.locations import get_hook_file
from cgsh.hosts.plugin_setup import Plugin

TITLE = "Kilo"
ROUTES = ("plugin",)

_PLUGIN = Plugin(
    "kilo", TITLE, get_hook_file, "opencode/plugin.js", default_permission="ask", disable_variable="KILO_PURE"
)
install, uninstall, check = _PLUGIN.install, _PLUGIN.uninstall, _PLUGIN.check
