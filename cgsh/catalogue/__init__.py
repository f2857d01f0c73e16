"""Loads the active filters: a trusted project's, then the user's, then the built-in ones."""

import os

from cgsh.cache import load_cached
from cgsh.catalogue import sources
from cgsh.catalogue.active import ActiveCatalogue
from cgsh.engine.filters import BUILT_IN
from cgsh.engine.json_schema import Table
from cgsh.environment import Environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.trust import Trust


def load_catalogue(environment: Environment) -> ActiveCatalogue:
    """Return the active filters. Each origin's index is cached until one of its files changes."""
    cache_directories = [environment.cache_dir]
    indexes = {}
    if project_files := sources.find_project_filter_files(environment.find_project_root()):
        from cgsh.trust import Trust

        trust = Trust(environment)
        watched_paths = [trust.record_path, *project_files]
        indexes[sources.PROJECT] = load_cached(
            cache_directories, trust.project_key, watched_paths, lambda: _build_index(project_files, trust=trust)
        )
    if user_files := sources.find_filter_files(sources.get_user_directory(environment)):
        indexes[sources.USER] = load_cached(cache_directories, "user", user_files, lambda: _build_index(user_files))
    indexes[BUILT_IN] = _load_built_in_index(sources.get_built_in_cache_directories(environment))
    return ActiveCatalogue(indexes)


def _load_built_in_index(cache_directories: list[str]) -> Table:
    """Return the index of the built-in filters, without validation: the test suite validates those files."""
    directory = sources.get_built_in_directory()
    watched_paths = []
    is_installed = directory.startswith(sources.PACKAGE_DIR + os.sep)
    if not is_installed:  # installed files change only with the package
        watched_paths = sources.find_filter_files(directory)
    return load_cached(
        cache_directories,
        "built-in",
        watched_paths,
        lambda: _build_index(sources.find_filter_files(directory), validate=False),
    )


def _build_index(paths: list[str], validate: bool = True, trust: Trust | None = None) -> Table:
    """Call `index_files`. The import is lazy, so that a cache hit loads no parser."""
    from cgsh.catalogue.loading import index_files

    return index_files(paths, validate=validate, trust=trust)
