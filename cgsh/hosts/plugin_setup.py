"""Installs and checks a JavaScript plugin, for OpenCode, Kilo and Pi."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cgsh.engine.size import VERBATIM_LINES
from cgsh.environment import Environment
from cgsh.files import read_text_or_empty
from cgsh.hosts import sample
from cgsh.hosts.after_call_setup import (
    MARK,
    check_install,
    get_cgsh_path,
    get_recall_prefixes,
    plan_remove_owned_file,
    plan_write_owned_file,
    reject_project_scope,
)
from cgsh.hosts.changes import InstallPlan
from cgsh.hosts.health_check import CheckResult, create_failure
from cgsh.hosts.launch import TIME_LIMIT_SECONDS, build_python_argv


@dataclass(frozen=True)
class Plugin:
    """Implements the methods of `registry.Host` for a host that loads a JavaScript plugin."""

    host: str
    title: str
    get_hook_file: Callable[[Environment], str]
    source_path: str  # the host-specific JavaScript, relative to this directory
    default_permission: str | None = None  # "ask" or "allow" if no rule matches a command; None: the host has no rules
    disable_variable: str = ""  # the environment variable that stops the host from loading plugins

    def install(self, environment: Environment, project: bool, via: str) -> InstallPlan:
        reject_project_scope(project, self.title)
        settings = {
            "host": self.host,
            "hook": [*build_python_argv(f"cgsh.hosts.{self.host}.hook"), get_cgsh_path()],
            "minLineEndings": VERBATIM_LINES - 1,
            "timeout": TIME_LIMIT_SECONDS * 1000,
        }
        notes = [f"It takes effect when {self.title} next starts. `cgsh doctor` checks it."]
        if self.default_permission:
            settings |= {"recallPrefixes": get_recall_prefixes(), "defaultPermission": self.default_permission}
            notes.insert(0, "Where commands need approval, the plugin allows `cgsh show`, so that hints run.")
        code = "\n".join((Path(__file__).parent / name).read_text() for name in ("bridge.js", self.source_path))
        text = f"// {MARK}\nconst settings = {json.dumps(settings)}\n{code}"
        return InstallPlan([plan_write_owned_file(Path(self.get_hook_file(environment)), text)], notes)

    def uninstall(self, environment: Environment, project: bool) -> InstallPlan:
        if project:
            return InstallPlan([])
        return InstallPlan([plan_remove_owned_file(Path(self.get_hook_file(environment)))])

    def check(self, environment: Environment) -> Iterator[CheckResult]:
        settings_match = re.search(
            r"(?m)^const settings = (\{.*\})$", read_text_or_empty(self.get_hook_file(environment))
        )
        if not settings_match:
            return
        request = {"command": sample.COMMAND, "directory": environment.cwd, "exit": 0, "output": sample.OUTPUT}
        changes = self.install(environment, project=False, via="").changes
        hook_argv = json.loads(settings_match[1])["hook"]
        yield from check_install(self.host, changes, hook_argv, lambda _: request, environment)
        variable = self.disable_variable
        if environment.variables.get(variable, "").lower() in ("1", "true"):
            yield create_failure(f"{variable} is set, so {self.title} loads no plugin", f"unset {variable}")
