"""Loads the settings: the user's config.toml, then a trusted project's, then `CGSH_PRESET`."""

import os

from cgsh.cache import load_cached
from cgsh.catalogue.sources import get_project_config_path
from cgsh.config.back_offs import read_back_offs
from cgsh.config.merged import Config
from cgsh.environment import Environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.engine.json_schema import Table
    from cgsh.trust import Trust


def load_config(environment: Environment) -> Config:
    """Return the merged settings. A config.toml is parsed again only after it or its trust record changes."""
    cache_directories = [environment.cache_dir]
    config_files = []
    user_path = os.path.join(environment.config_dir, "config.toml")
    if not _is_absent(user_path):
        user_file = load_cached(
            cache_directories, "config", [user_path], lambda: _read_file(user_path, None, environment)
        )
        config_files.append(user_file | {"is_user_file": True})
    project_path = get_project_config_path(environment.find_project_root())
    if os.path.lexists(project_path):
        from cgsh.trust import Trust

        trust = Trust(environment)
        project_file = load_cached(
            cache_directories,
            f"config-{trust.project_key}",
            [project_path, trust.record_path],
            lambda: _read_file(project_path, trust, environment),
        )
        config_files.append(project_file)
    return Config(config_files, environment.variables.get("CGSH_PRESET", ""), read_back_offs(environment))


def _is_absent(path: str) -> bool:
    """Return whether `path` does not exist, as opposed to being unreachable.

    A file behind a broken symlink to its directory is unreachable. Applying the default retention in that case could
    delete originals too early.
    """
    try:
        os.lstat(path)
    except FileNotFoundError, NotADirectoryError:
        directory = os.path.dirname(path)
        return os.path.exists(directory) or not os.path.islink(directory)
    except OSError:
        return not os.path.lexists(os.path.dirname(path))
    return False


def _read_file(path: str, trust: Trust | None, environment: Environment) -> Table:
    """Parse the config.toml at `path`. The import is lazy, so that a cache hit loads no parser."""
    from cgsh.config.last_good import read_config_with_fallback

    return read_config_with_fallback(path, trust, environment)
