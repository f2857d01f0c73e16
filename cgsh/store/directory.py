"""One directory of entries: tracks its disk usage, deletes expired entries, and evicts old ones.

No lock is taken, and a call does not examine every entry. A scan writes the ids to a queue, sorted by age, and later
calls examine only the oldest. A race can cause a small miscount or reorder the queue, which the next scan corrects. A
race cannot delete an entry too early, since each entry's own mtime decides.
"""

import os
import time

from cgsh.files import TEMPORARY_SUFFIX, append_bytes, overwrite_file, write_atomically
from cgsh.store.entry import ID_DIGITS, is_id
from cgsh.store.retention import BLOCK_BYTES, SECONDS_PER_DAY, Retention, count_blocks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_USAGE_FILE = "usage"  # one byte for each block in use, so appending increments the count and `stat` reads it
_QUEUE_FILE = "queue"  # the ids that the last scan found, the oldest last
_SCAN_TIME_FILE = "swept"  # its mtime is the time of the last scan
_EXPIRED_FILE = "expired"  # the ids of deleted entries, one per line
_MAX_EXPIRED_BYTES = 200_000 * (ID_DIGITS + 1)
_ABANDONED_SECONDS = 60 * 60


class StoreDirectory:
    def __init__(self, path: str, retention: Retention) -> None:
        self.path, self._retention = path, retention

    def reserve(self, size: int, deadline: float) -> bool:
        """Reserve space for an entry of `size` bytes. Return False if the directory is full of protected entries.

        A directory far over its limit, as after the limit was lowered, accepts the entry once at least as much is
        freed.
        """
        required_blocks = count_blocks(size)
        if required_blocks > self._retention.max_blocks:
            return False
        if (
            not self._has_free_blocks(required_blocks)
            and self.delete_old_entries(deadline, required_blocks) < required_blocks
            and not self._has_free_blocks(required_blocks)
        ):
            return False
        append_bytes(self._get_path(_USAGE_FILE), bytes(required_blocks))
        return True

    def delete_old_entries(self, deadline: float = float("inf"), required_blocks: int = 0) -> int:
        """Delete expired entries, then evict old ones until `required_blocks` are free. Return the blocks freed.

        After `deadline`, a `time.monotonic()` value, free only `required_blocks` and leave the rest to later calls.
        """
        freed_blocks, deleted_ids = 0, []
        for name, status in self._iterate_oldest_first():
            must_evict = (
                required_blocks
                and not self._has_free_blocks(required_blocks)
                and not self._retention.is_protected(status.st_mtime)
            )
            should_delete = must_evict or self._retention.has_expired(status.st_mtime)
            if not should_delete or (freed_blocks >= max(required_blocks, 1) and time.monotonic() > deadline):
                break
            if self._delete_file(name, status.st_mtime):
                deleted_ids.append(name)
                blocks = count_blocks(status.st_size)
                freed_blocks += blocks
                os.truncate(self._get_path(_USAGE_FILE), max(self._get_used_blocks() - blocks, 0))
        self._record_deleted(deleted_ids)
        return freed_blocks

    def scan(self) -> list[tuple[float, int, str]]:
        """Rebuild the usage count and the queue. Return each entry's mtime, block count and id, oldest last."""
        overwrite_file(self._get_path(_SCAN_TIME_FILE), b"")
        entries = []
        for name, status in self._iterate_files():
            if is_id(name):
                entries.append((status.st_mtime, count_blocks(status.st_size), name))
            elif time.time() - status.st_mtime > _ABANDONED_SECONDS:
                self._delete_file(name, status.st_mtime)
        entries.sort(reverse=True)
        overwrite_file(self._get_path(_QUEUE_FILE), "".join([name for _, _, name in entries]).encode())
        overwrite_file(self._get_path(_USAGE_FILE), bytes(sum([blocks for _, blocks, _ in entries])))
        return entries

    def delete_all(self) -> int:
        """Delete every entry, and return the number deleted."""
        deleted_ids = [
            name
            for name, status in list(self._iterate_files())
            if self._delete_file(name, status.st_mtime) and is_id(name)
        ]
        self._record_deleted(deleted_ids)
        self.scan()
        return len(deleted_ids)

    def get_available_bytes(self) -> int:
        """Rescan the directory, and return the number of bytes that are free or could be freed."""
        protected_blocks = sum(blocks for mtime, blocks, _ in self.scan() if self._retention.is_protected(mtime))
        return max(self._retention.max_blocks - protected_blocks, 0) * BLOCK_BYTES

    def is_full(self, size: int) -> bool:
        """Return whether an entry of `size` bytes does not fit and no entry may be evicted.

        Unlike `get_available_bytes`, this examines only the oldest entry.
        """
        if self._has_free_blocks(count_blocks(size)):
            return False
        oldest = next(self._iterate_oldest_first(), None)
        return not self._has_free_blocks(count_blocks(size)) and (
            not oldest or self._retention.is_protected(oldest[1].st_mtime)
        )

    def was_deleted(self, entry_id: str) -> bool:
        return entry_id.encode() in self._read_expired_ids()

    def list_known_ids(self) -> list[str]:
        """Return the ids of the entries, and of those that were deleted."""
        deleted_ids = (name.decode(errors="replace") for name in self._read_expired_ids())
        return list(filter(is_id, [*os.listdir(self.path), *deleted_ids]))

    def _is_scan_due(self) -> bool:
        """Return whether the last scan is too old.

        A scan's cost grows with the entry count, and so does the interval: a second for 100 entries, 15 minutes for
        3,000.
        """
        try:
            entry_count = os.stat(self._get_path(_QUEUE_FILE)).st_size / ID_DIGITS
            return abs(time.time() - os.stat(self._get_path(_SCAN_TIME_FILE)).st_mtime) > min(
                (entry_count / 100) ** 2, SECONDS_PER_DAY
            )
        except FileNotFoundError:
            return True

    def _iterate_oldest_first(self) -> Iterator[tuple[str, os.stat_result]]:
        """Yield each entry's id and status, oldest first.

        An entry is dequeued when the next is requested. A scan refills an empty queue.
        """
        if not self._is_scan_due():
            yield from self._iterate_queue()
        self.scan()
        yield from self._iterate_queue()

    def _iterate_queue(self) -> Iterator[tuple[str, os.stat_result]]:
        scan_time = os.stat(self._get_path(_SCAN_TIME_FILE)).st_mtime
        queue = os.open(self._get_path(_QUEUE_FILE), os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            for end in range(os.fstat(queue).st_size, ID_DIGITS - 1, -ID_DIGITS):
                name = os.pread(queue, ID_DIGITS, end - ID_DIGITS).decode(errors="replace")
                status = self._stat_file(name) if is_id(name) else None
                if status and status.st_mtime <= scan_time:  # otherwise deleted, or renewed since the scan
                    yield name, status
                os.ftruncate(queue, end - ID_DIGITS)
        finally:
            os.close(queue)

    def _has_free_blocks(self, required_blocks: int) -> bool:
        return self._get_used_blocks() + required_blocks <= self._retention.max_blocks

    def _get_used_blocks(self) -> int:
        status = self._stat_file(_USAGE_FILE)
        return status.st_size if status else 0

    def _iterate_files(self) -> Iterator[tuple[str, os.stat_result]]:
        for name in os.listdir(self.path):
            if (is_id(name) or name.endswith(TEMPORARY_SUFFIX)) and (status := self._stat_file(name)):
                yield name, status

    def _stat_file(self, name: str) -> os.stat_result | None:
        try:
            return os.lstat(self._get_path(name))
        except FileNotFoundError:
            return None

    def _delete_file(self, name: str, mtime: float) -> bool:
        """Delete the file `name` unless its mtime differs from `mtime`, and return whether it was deleted.

        A different mtime means that another process has stored the same output again, and printed its hint.
        """
        path = self._get_path(name)
        temporary_path = f"{path}.{os.getpid()}{TEMPORARY_SUFFIX}"
        try:
            os.rename(path, temporary_path)
            if os.lstat(temporary_path).st_mtime != mtime:
                os.rename(temporary_path, path)
                return False
            os.unlink(temporary_path)
        except FileNotFoundError:  # another process deleted the file first
            return False
        return True

    def _record_deleted(self, deleted_ids: list[str]) -> None:
        """Append `deleted_ids` to the list of expired ids, dropping the older half if the list is too large."""
        lines = "".join(f"{name}\n" for name in deleted_ids).encode()
        if lines and append_bytes(self._get_path(_EXPIRED_FILE), lines) > _MAX_EXPIRED_BYTES:
            ids = self._read_expired_ids()
            write_atomically(self._get_path(_EXPIRED_FILE), (name + b"\n" for name in ids[len(ids) // 2 :]))

    def _read_expired_ids(self) -> list[bytes]:
        try:
            with open(self._get_path(_EXPIRED_FILE), "rb") as file:
                return file.read().split()
        except OSError:
            return []

    def _get_path(self, name: str) -> str:
        return f"{self.path}/{name}"
