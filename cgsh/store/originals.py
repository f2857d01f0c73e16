"""Stores originals, and opens them by id."""

import os
import time

from cgsh.engine.size import HUGE_BYTES
from cgsh.environment import Environment
from cgsh.errors import CgshError
from cgsh.files import make_private_directory, read_chunks, write_atomically
from cgsh.state_directories import find_existing_state_dirs, iterate_writable_state_dirs
from cgsh.store.directory import StoreDirectory
from cgsh.store.entry import COMPRESSED_VERSION, ID_DIGITS, PLAIN_VERSION, Header, is_id, is_id_prefix, read_entry
from cgsh.store.retention import Retention, count_blocks
from cgsh.store.run_records import delete_all_records, delete_expired_records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO

    from cgsh.store.encoder import BackgroundEncoder

TYPICAL_ENTRY_BYTES = 64 * 1024  # few originals are larger

_DIRECTORY_NAME = "store"
_MAX_LISTED_IDS = 10
_DELETION_TIMEOUT_SECONDS = 0.1  # the agent is waiting for its output


class StoreFullError(Exception):
    """The store is at its size limit, and no entry may be evicted."""


class Store:
    def __init__(self, environment: Environment, retention: Retention) -> None:
        self.environment, self.retention = environment, retention

    def put(self, header: Header, original: BinaryIO, encoder: BackgroundEncoder | None = None) -> bool:
        """Store `original` under `header.id`, and return whether it can now be recalled.

        Storing an existing entry renews it. Raise `StoreFullError` if there is no space. `encoder` may have
        compressed `original` already.
        """
        deadline = time.monotonic() + _DELETION_TIMEOUT_SECONDS
        self.delete_expired(deadline)
        for state_dir in iterate_writable_state_dirs(self.environment):
            directory = self.get_directory(state_dir)
            path = os.path.join(directory.path, header.id)
            try:
                make_private_directory(directory.path)
                stored_header = _read_stored_header(path, header.id)
                if stored_header and stored_header.digest != header.digest:
                    return False
                if stored_header and vars(stored_header) == vars(header) and _renew_entry(path):
                    return True
                original.seek(0)
                payload = _compress_original(original, header.size, encoder)
                write_atomically(path, self._encode_entry(header, original, payload, directory, deadline))
            except OSError:
                continue
            return True
        return False

    def has_capacity(self) -> bool:
        """Return whether an original of typical size could be stored now."""
        self.delete_expired(time.monotonic() + _DELETION_TIMEOUT_SECONDS)
        for directory in map(self.get_directory, iterate_writable_state_dirs(self.environment)):
            try:
                make_private_directory(directory.path)
                return not directory.is_full(TYPICAL_ENTRY_BYTES)
            except OSError:
                continue
        return False

    def resolve_id(self, prefix: str) -> str:
        """Return the one id that starts with `prefix`.

        Deleted entries count too, so that the prefix of an expired id never selects another output.
        """
        if is_id(prefix):
            return prefix
        if not is_id_prefix(prefix):
            raise CgshError(f"{prefix!r} is not an id: copy the {ID_DIGITS} hex digits from the output's last line")
        ids = self.find_ids(prefix)
        if not ids:
            raise CgshError(f"unknown id {prefix}: no stored output has an id that starts with it")
        if len(ids) > 1:
            candidates = "\n  ".join(ids[:_MAX_LISTED_IDS])
            raise CgshError(f"the id {prefix} is ambiguous: {len(ids):,} ids start with it, such as\n  {candidates}")
        return ids[0]

    def find_ids(self, prefix: str) -> list[str]:
        """Return the sorted ids of the stored and the deleted entries that start with `prefix`."""
        ids = (entry_id for directory in self._get_existing_directories() for entry_id in directory.list_known_ids())
        return sorted({entry_id for entry_id in ids if entry_id.startswith(prefix)})

    def open(self, entry_id: str) -> tuple[Header, BinaryIO]:
        """Return the header of `entry_id` and a stream of its original. Only entries can be opened."""
        if not is_id(entry_id):
            raise CgshError(f"{entry_id!r} is not an id of {ID_DIGITS} hex digits")
        self.delete_expired()
        has_expired = False
        for directory in self._get_existing_directories():
            try:
                file = _open_entry(os.path.join(directory.path, entry_id))
            except OSError:
                has_expired |= directory.was_deleted(entry_id)
                continue
            try:
                if not self.retention.has_expired(os.fstat(file.fileno()).st_mtime):
                    return read_entry(file, entry_id)
            except CgshError:
                file.close()
                raise
            file.close()
            has_expired = True
            self.delete_expired(scan=True)  # the entry was missing from the queue
        if has_expired:
            raise CgshError(f"the output {entry_id} has expired or was purged; run the command again to see it")
        raise CgshError(f"unknown id {entry_id}: no output was stored under it for this user; check it for a typo")

    def delete_expired(self, deadline: float = float("inf"), scan: bool = False) -> None:
        """Delete expired entries in every writable store directory, both in the home and the temporary ones."""
        delete_expired_records(self.environment, self.retention)
        for directory in self._get_existing_directories():
            try:
                if scan:
                    directory.scan()
                directory.delete_old_entries(deadline)
            except OSError:
                continue

    def purge(self) -> int:
        """Delete every original, and return the number deleted. The records of previous runs go too."""
        delete_all_records(self.environment)
        return sum(directory.delete_all() for directory in self._get_existing_directories())

    def get_directory(self, state_dir: str) -> StoreDirectory:
        return StoreDirectory(os.path.join(state_dir, _DIRECTORY_NAME), self.retention)

    def _encode_entry(
        self,
        header: Header,
        original: BinaryIO,
        payload: Iterator[bytes] | None,
        directory: StoreDirectory,
        deadline: float,
    ) -> Iterator[bytes]:
        """Yield the bytes of the entry, and reserve its space in `directory` or raise `StoreFullError`.

        The size of a compressed `payload` is known only at its end, so its space is reserved last.
        """
        if payload is None:
            _reserve_space(directory, header.size, deadline)
            yield header.to_bytes(PLAIN_VERSION)
            yield from read_chunks(original, header.size)
            return
        yield header.to_bytes(COMPRESSED_VERSION)
        size = 0
        for data in payload:
            size += len(data)
            if count_blocks(size) > self.retention.max_blocks:
                raise StoreFullError
            yield data
        _reserve_space(directory, size, deadline)

    def _get_existing_directories(self) -> list[StoreDirectory]:
        directories = map(self.get_directory, find_existing_state_dirs(self.environment))
        return [directory for directory in directories if os.path.isdir(directory.path)]


def _compress_original(original: BinaryIO, size: int, encoder: BackgroundEncoder | None) -> Iterator[bytes] | None:
    """Return the chunks of the compressed payload, or None if `original` is to be stored uncompressed."""
    if size <= HUGE_BYTES:  # compression would add a tenth to the call's time
        return None
    from cgsh.store import compression

    if encoder and (payload := encoder.read_payload()):
        return payload
    if compression.is_available():
        return compression.compress_chunks(read_chunks(original, size))
    return None


def _reserve_space(directory: StoreDirectory, size: int, deadline: float) -> None:
    if not directory.reserve(size, deadline):
        raise StoreFullError


def _open_entry(path: str) -> BinaryIO:
    """Open `path` without following a symlink or blocking on a FIFO that a sandboxed command may have put there."""
    return open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK))


def _renew_entry(path: str) -> bool:
    """Set the mtime of `path` to now. Return False if the file does not exist."""
    try:
        os.utime(path)
    except FileNotFoundError:  # another process has just deleted the entry
        return False
    return True


def _read_stored_header(path: str, entry_id: str) -> Header | None:
    try:
        with _open_entry(path) as file:
            return read_entry(file, entry_id)[0]
    except OSError, CgshError:
        return None
