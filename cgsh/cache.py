"""Caches data parsed from source files until one of the files changes, so that a call imports no parser.

A cache file holds a length, that many bytes of bulk data, then the rest of the table, marshalled.
"""

import marshal
import mmap
import os
import sys

from cgsh.digest import create_hasher
from cgsh.files import make_private_directory, write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_LENGTH_BYTES = 8


def load_cached(
    directories: list[str], name: str, paths: list[str], build: Callable[[], dict[str, Any]]
) -> dict[str, Any]:
    """Return the table cached as `name`, calling `build` to recreate it if a file in `paths` has changed.

    Use the first usable directory of `directories`; with none, nothing is cached. `build` returns plain data. The bytes
    under the key `bulk` are memory-mapped rather than read, so a call pays only for the range that it accesses.
    """
    fingerprints = _get_fingerprints(paths)
    for path in _get_cache_paths(directories, name):
        try:
            with open(path, "rb") as file:
                content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            bulk_end = _LENGTH_BYTES + int.from_bytes(content[:_LENGTH_BYTES], "big")
            cached_fingerprints, table = marshal.loads(content[bulk_end:])
        except OSError, EOFError, ValueError, TypeError:
            continue
        if cached_fingerprints == fingerprints:
            return {**table, "bulk": content[_LENGTH_BYTES:bulk_end]}
    value = build()
    _write_entry(directories, name, fingerprints, value)
    return value


def replace_cached(directories: list[str], name: str, value: dict[str, Any]) -> None:
    """Overwrite the cache entry `name` with `value`. The entry must depend on no source file."""
    _write_entry(directories, name, _get_fingerprints([]), value)


def _write_entry(
    directories: list[str], name: str, fingerprints: list[tuple[object, ...]], value: dict[str, Any]
) -> None:
    bulk = value.get("bulk", b"")
    chunks = [len(bulk).to_bytes(_LENGTH_BYTES, "big"), bulk, marshal.dumps((fingerprints, {**value, "bulk": None}))]
    for path in _get_cache_paths(directories, name):
        try:
            make_private_directory(os.path.dirname(path))
            write_atomically(path, chunks)
        except OSError:
            continue
        break


def _get_cache_paths(directories: list[str], name: str) -> list[str]:
    """Return the path of the cache entry `name` in each of `directories`."""
    # Two installations must not evict each other's entries.
    installation_key = create_hasher(os.fsencode(__file__ + sys.version)).hexdigest()[:8]
    return [os.path.join(directory, f"{name}.{installation_key}.marshal") for directory in directories]


def _get_fingerprints(paths: list[str]) -> list[tuple[object, ...]]:
    return [_get_fingerprint(path) for path in (__file__, *paths)]  # this file changes with every installation


def _get_fingerprint(path: str) -> tuple[object, ...]:
    """Return the file metadata that changes whenever the file at `path` does."""
    try:
        status = os.stat(path)
    except OSError:
        return (path,)
    return path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
