"""Installs a plugin for OpenCode, user-wide."""

from cgsh.hosts.opencode.locations import get_hook_file
from cgsh.hosts.plugin_setup import Plugin

TITLE = "OpenCode"
ROUTES = ("plugin",)

_PLUGIN = Plugin(
    "opencode", TITLE, get_hook_file, "opencode/plugin.js", default_permission="allow", disable_variable="OPENCODE_PURE"
)
install, uninstall, check = _PLUGIN.install, _PLUGIN.uninstall, _PLUGIN.check
