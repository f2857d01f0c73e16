"""Installs an extension for Pi, user-wide."""

from cgsh.hosts.pi.locations import get_hook_file
from cgsh.hosts.plugin_setup import Plugin

TITLE = "Pi"
ROUTES = ("extension",)

_PLUGIN = Plugin("pi", TITLE, get_hook_file, "pi/extension.js")
install, uninstall, check = _PLUGIN.install, _PLUGIN.uninstall, _PLUGIN.check
