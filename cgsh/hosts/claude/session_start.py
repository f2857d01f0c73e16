"""The SessionStart hook. It makes every Bash call of the session source cgsh's script, and sends the agent a note."""

import compileall
import json
import os
import shlex
import sys
from pathlib import Path

import cgsh
from cgsh import catalogue, config
from cgsh.environment import Environment
from cgsh.hosts.claude import POST_TOOL_USE, TRAP, env_file, preferences, scripts, shell_check
from cgsh.hosts.claude.entries import SESSION_START_MODULE, find_installed_hooks
from cgsh.hosts.note import get_agent_note
from cgsh.ledger.recording import try_ingest_journal


def main() -> None:
    environment = Environment()
    payload = json.load(sys.stdin)
    route = sys.argv[1]
    env_file_path = environment.variables.get("CLAUDE_ENV_FILE")
    if not env_file_path or payload.get("hook_event_name") != "SessionStart":  # other agents read these settings too
        return
    session_directory = Path(env_file_path).parent
    if shell_check.find_incompatibility(route, environment):
        scripts.clear_scripts(session_directory, route)
        return
    scripts.write_scripts(session_directory, route, payload.get("transcript_path") or "", environment)
    env_file.add_lines(Path(env_file_path), route)
    if _is_filtering_test_runs(route, environment) and _is_primary_install(environment):
        _print_note(environment)
    _warm_caches(environment)
    try_ingest_journal(environment)  # sandboxed calls write the journal, but cannot write the ledger


def _is_filtering_test_runs(route: str, environment: Environment) -> bool:
    """Return whether this session's test runs will be filtered.

    The PostToolUse route misses failing runs, and in a session without a transcript slow calls are not filtered.
    """
    return route != POST_TOOL_USE and not environment.variables.get("CLAUDE_CODE_STARTER_SAVES_NOTHING")


def _is_primary_install(environment: Environment) -> bool:
    """Return whether this process should print the note, which only one of several installations does.

    That is the first trap hook in the settings whose module and Python still exist.
    """
    for _, settings in preferences.read_settings_files(environment):
        for hook in find_installed_hooks(settings, "SessionStart"):
            argv = shlex.split(hook)
            if TRAP in argv and SESSION_START_MODULE in hook and os.path.exists(argv[0]):
                return argv[: len(sys.orig_argv)] == sys.orig_argv
    return True


def _print_note(environment: Environment) -> None:
    if note := get_agent_note(environment):
        reply = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": note}}
        print(json.dumps(reply), flush=True)


def _warm_caches(environment: Environment) -> None:
    """Fill the settings, filter and bytecode caches. A trap in the client's sandbox can read but not write them."""
    config.load_config(environment)
    catalogue.load_catalogue(environment)
    compileall.compile_dir(os.path.dirname(cgsh.__file__), quiet=2)
