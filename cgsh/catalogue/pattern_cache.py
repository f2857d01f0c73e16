"""Caches the built-in patterns that earlier calls compiled, in the same directory as the built-in filters' index."""

from cgsh.cache import load_cached, replace_cached
from cgsh.catalogue.sources import get_built_in_cache_directories
from cgsh.engine.patterns.compile_cache import serialised_patterns
from cgsh.environment import Environment

_CACHE_NAME = "patterns"


class PatternCache:
    """A context manager that restores the compiled patterns on entry, and saves them on exit if there are new ones."""

    def __init__(self, environment: Environment) -> None:
        self._directories = get_built_in_cache_directories(environment)

    def __enter__(self) -> None:
        if not serialised_patterns:
            serialised_patterns.update(
                load_cached(self._directories, _CACHE_NAME, [], lambda: {"patterns": {}})["patterns"]
            )
        self._initial_count = len(serialised_patterns)

    def __exit__(self, *_: object) -> None:
        if len(serialised_patterns) > self._initial_count:
            replace_cached(self._directories, _CACHE_NAME, {"patterns": dict(serialised_patterns)})
