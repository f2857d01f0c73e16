"""The retention policy: how long entries are kept, and how much disk space they may use."""

import time

SECONDS_PER_DAY = 24 * 60 * 60

BLOCK_BYTES = 4096
UNLIMITED_RETENTION = {"days": float("inf"), "protected_days": float("inf")}


class Retention:
    def __init__(self, days: float = 30, megabytes: float = 2048, protected_days: float = 7) -> None:
        self.days, self.megabytes = days, megabytes
        self.max_blocks = int(megabytes * 1024 * 1024) // BLOCK_BYTES
        self.protected_days = protected_days  # younger entries are never evicted to free space

    def has_expired(self, mtime: float) -> bool:
        return time.time() - mtime > self.days * SECONDS_PER_DAY

    def is_protected(self, mtime: float) -> bool:
        """Return whether an entry last modified at `mtime` is too young to be evicted."""
        return time.time() - mtime <= min(self.protected_days, self.days) * SECONDS_PER_DAY


def count_blocks(size: int) -> int:
    return size // BLOCK_BYTES + 1
