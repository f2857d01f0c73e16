"""The `cgsh doctor` check of the latest real session. A new client may run the hook, yet pass it no call's output."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from cgsh.engine.size import is_short
from cgsh.environment import Environment
from cgsh.hosts.claude import HOST, PLUGIN, POST_TOOL_USE, TRAP, locations
from cgsh.hosts.health_check import CheckResult, create_pass, create_warning
from cgsh.ledger.ingest import open_ledger_for_report
from cgsh.transcripts.claude import TranscriptReader
from cgsh.transcripts.events import ShellResult


def check_latest_session(install_paths: list[Path], environment: Environment) -> Iterator[CheckResult]:
    """Check that the latest session ran the hook, and that its long outputs reached cgsh.

    `install_paths` are the settings files that have cgsh's hook or enable its plugin.
    """
    transcript = max(_find_transcripts(install_paths, environment), key=os.path.getmtime, default=None)
    hook_time = None
    if transcript:
        hook_time = _get_first_hook_time(transcript, environment)
    install_time = max(map(os.path.getmtime, install_paths))
    if transcript is None or (not hook_time and os.path.getmtime(transcript) < install_time):
        yield create_warning("no session has started since the install", "start Claude Code")
        return
    label = time.strftime("the latest session (%Y-%m-%d %H:%M)", time.localtime(os.path.getmtime(transcript)))
    if hook_time:
        yield create_pass(f"{label} ran the hook")
        yield from _check_calls(transcript, hook_time, environment)
    else:
        fix = "restart Claude Code; if that does not help, see whether /hooks lists cgsh's hook"
        yield create_warning(f"{label} did not run the hook", fix)


def _find_transcripts(install_paths: list[Path], environment: Environment) -> Iterator[Path]:
    """Return the transcripts of every project for a user-wide install, and otherwise those of this project."""
    project_glob = "*"
    if Path(locations.list_settings_files(environment)[0]) not in install_paths:
        project_glob = re.sub(r"[^A-Za-z0-9]", "-", os.path.realpath(environment.find_project_root()))
    projects_root = Path(locations.get_config_dir(environment), "projects")
    # When a session enters a worktree, its transcript moves to that worktree's project directory.
    worktree_glob = f"{project_glob}--claude-worktrees-*"
    return chain(projects_root.glob(f"{project_glob}/*.jsonl"), projects_root.glob(f"{worktree_glob}/*.jsonl"))


def _get_first_hook_time(transcript: Path, environment: Environment) -> float | None:
    """Return when the session of `transcript` first ran the hook, or None if it never did.

    The client creates a directory for each session whose hooks it runs, and cgsh's hook writes a script there.
    The oldest file gives the time: resuming rewrites the scripts, but not the environment files.
    """
    session_directory = locations.get_session_dir(environment, transcript.stem)
    if not locations.has_script(session_directory, TRAP, PLUGIN, POST_TOOL_USE):
        return None
    return min(map(os.path.getmtime, Path(session_directory).iterdir()))


def _check_calls(transcript: Path, start_time: float, environment: Environment) -> Iterator[CheckResult]:
    """Compare the number of long outputs in `transcript` with the number in the ledger since `start_time`."""
    with closing(open_ledger_for_report(environment)) as ledger:
        query = "SELECT count(*) FROM outputs WHERE host = ? AND time >= ?"
        (recorded_count,) = ledger.execute(query, (HOST, start_time)).fetchone()
    # A few outputs bypass cgsh by design, such as those of `exec CMD`.
    if _count_long_successes(transcript) > 2 * recorded_count:
        quantity = "few" if recorded_count else "none"
        fix = f"if this stays after another long command, run `cgsh install claude --via {POST_TOOL_USE}`"
        yield create_warning(f"{quantity} of that session's long outputs reached cgsh", fix)
    elif recorded_count == 1:
        yield create_pass("1 long output reached cgsh since then")
    elif recorded_count:
        yield create_pass(f"{recorded_count} long outputs reached cgsh since then")


def _count_long_successes(transcript: Path) -> int:
    """Count the long outputs of successful calls in `transcript`. Either route should have received each of them."""
    with transcript.open("rb") as file:
        results = (
            event for event in TranscriptReader().read_events(file, lambda _: None) if isinstance(event, ShellResult)
        )
        return sum(result.exit_code == 0 and not is_short(result.text.encode(errors="replace")) for result in results)
