"""Loads hosts by name. Each package in this directory is a host, and is named after the host's program.

The package's `setup` module implements `Host`, and its `locations` module implements `Locations`.
"""

import importlib
import os
import pkgutil
from collections.abc import Iterable
from typing import Protocol, cast

import cgsh.hosts
from cgsh.environment import Environment
from cgsh.hosts.changes import InstallPlan
from cgsh.hosts.health_check import CheckResult
from cgsh.programs import find_program


class Host(Protocol):
    TITLE: str
    ROUTES: tuple[str, ...]  # the values of `--via`; the first is the default

    def install(self, environment: Environment, project: bool, via: str) -> InstallPlan:
        """Return the plan that installs route `via`: in this project if `project`, else user-wide. Write nothing."""

    def uninstall(self, environment: Environment, project: bool) -> InstallPlan:
        """Return the plan that undoes `install`. Write nothing."""

    def check(self, environment: Environment) -> Iterable[CheckResult]:
        """Check each step from the host's settings to a filtered result. Yield nothing if cgsh is not installed."""


class Locations(Protocol):
    def get_config_dir(self, environment: Environment) -> str:
        """Return the directory of the host's user-wide settings."""


def list_host_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(cgsh.hosts.__path__) if module.ispkg)


def load_host(name: str) -> Host:
    return cast(Host, importlib.import_module(f"cgsh.hosts.{name}.setup"))


def is_on_this_machine(name: str, environment: Environment) -> bool:
    """Return whether host `name` has a configuration directory or a program on PATH.

    An editor extension creates the directory, but puts no program on PATH.
    """
    locations: Locations = importlib.import_module(f"cgsh.hosts.{name}.locations")
    if os.path.isdir(locations.get_config_dir(environment)):
        return True
    return bool(find_program(name, environment.variables.get("PATH", "")))
