"""The `SessionStart` hook. It gives the model the note about bare test runs, and prepares the session for the relay."""

import compileall
import json
import os
import sys

import cgsh
from cgsh.catalogue import load_catalogue
from cgsh.environment import Environment
from cgsh.hosts.after_call import is_installed
from cgsh.hosts.codex.locations import get_hook_file
from cgsh.hosts.codex.user_variables import record_session
from cgsh.hosts.note import get_agent_note


def main() -> None:
    payload = json.load(sys.stdin)
    environment = Environment(cwd=payload["cwd"])
    # This hook also runs after each compaction, which may come after an uninstall.
    if not is_installed(get_hook_file(environment)):
        return
    if payload["transcript_path"]:
        print(get_agent_note(environment) or "", end="", flush=True)
    record_session(payload["session_id"], environment)
    _fill_caches(environment)


def _fill_caches(environment: Environment) -> None:
    """Write the filter index and the bytecode, which the relay cannot write from inside the sandbox."""
    load_catalogue(environment)
    package_directory = os.path.dirname(cgsh.__file__)
    if os.access(package_directory, os.W_OK):
        compileall.compile_dir(package_directory, quiet=2)
