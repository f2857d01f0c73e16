"""The checks of `cgsh doctor`: the store, the filters, the settings and each installed hook."""

import os
import tempfile
import time
from collections.abc import Iterator

from cgsh import catalogue, config
from cgsh.environment import Environment
from cgsh.errors import CgshError
from cgsh.hosts import registry
from cgsh.hosts.health_check import CheckResult, create_failure, create_pass, create_warning
from cgsh.hosts.versions import check_version
from cgsh.state_directories import iterate_writable_state_dirs
from cgsh.store.originals import TYPICAL_ENTRY_BYTES, Store
from cgsh.store.retention import SECONDS_PER_DAY


def run_checks(environment: Environment) -> Iterator[tuple[str, list[CheckResult]]]:
    """Yield each heading of the report with its results: cgsh first, then each host that has a hook."""
    yield "cgsh", [_check_store(environment), *_check_filters_and_settings(environment), *_check_crash_log(environment)]
    has_installed_hook = False
    host_names = registry.list_host_names()
    for host_name in host_names:
        if results := list(_check_host(host_name, environment)):
            has_installed_hook = True
            title = registry.load_host(host_name).TITLE
            yield title, [*check_version(host_name, title, environment), *results]
    if not has_installed_hook:
        fix = f"run `cgsh install HOST`, with one of: {', '.join(host_names)}"
        yield "Agents", [create_failure("no agent has cgsh's hook", fix)]


def _check_host(host_name: str, environment: Environment) -> Iterator[CheckResult]:
    try:
        yield from registry.load_host(host_name).check(environment)
    except CgshError as error:
        yield create_failure("the host's settings cannot be checked", str(error))


def _check_store(environment: Environment) -> CheckResult:
    """Delete expired originals, then check that the store has space for a new original."""
    state_directory = next(filter(_can_write_original, iterate_writable_state_dirs(environment)), None)
    retention = config.load_config(environment).retention
    store = Store(environment, retention)
    store.delete_expired()
    fix = f"make {environment.state_dir} writable and free some space, or set XDG_STATE_HOME to another directory"
    if not state_directory:
        return create_failure("originals cannot be stored, so most output is shown whole", fix)
    store_directory = store.get_directory(state_directory)
    if os.path.isdir(store_directory.path) and store_directory.get_available_bytes() < TYPICAL_ENTRY_BYTES:
        return create_failure(
            f"the store is full: its {retention.megabytes:g} MB hold only originals that are too recent to evict, "
            "so output is shown whole",
            "run `cgsh purge`, or under [retention] in config.toml raise megabytes or lower protected_days",
        )
    if state_directory != environment.state_dir:
        return create_warning(f"originals go to the temporary directory {state_directory}", fix)
    return create_pass(f"originals can be stored in {state_directory}")


def _can_write_original(directory: str) -> bool:
    """Return whether a file the size of a typical original can be written in `directory`."""
    try:
        with tempfile.TemporaryFile(dir=directory) as file:
            file.write(bytes(TYPICAL_ENTRY_BYTES))
    except OSError:
        return False
    return True


def _check_filters_and_settings(environment: Environment) -> Iterator[CheckResult]:
    if environment.is_disabled:
        yield create_warning("CGSH=off is set, so nothing is filtered", "unset CGSH")
    filters, settings = catalogue.load_catalogue(environment), config.load_config(environment)
    for message in filters.problems:
        yield create_failure(message, "fix or remove that filter; `cgsh test` checks it")
    settings_errors = settings.find_problems(filters)
    for message in settings_errors:
        yield create_failure(message, f"fix that setting; {settings.fallback_description}")
    for path in (*filters.untrusted_paths, *settings.untrusted_paths):
        yield create_warning(f"{path} is ignored, since it is not trusted", "read it, then run `cgsh trust`")
    if not filters.problems and not settings_errors:
        yield create_pass("filters and settings load")


def _check_crash_log(environment: Environment) -> Iterator[CheckResult]:
    """Yield a warning if crash.log was written in the last 7 days."""
    log_path = os.path.join(environment.state_dir, "crash.log")
    if os.path.exists(log_path) and time.time() - os.path.getmtime(log_path) < 7 * SECONDS_PER_DAY:
        fix = f"report {log_path}, then delete it"
        yield create_warning("cgsh crashed in the last week, and showed an output whole", fix)
