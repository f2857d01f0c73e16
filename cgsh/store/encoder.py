"""Hashes and compresses a huge original in a thread, while the command is still printing it."""

import os
import tempfile
from queue import SimpleQueue
from threading import Thread

from cgsh.digest import create_hasher
from cgsh.files import read_chunks
from cgsh.store import compression

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO

_CHUNK_BYTES = 1024 * 1024


class BackgroundEncoder:
    """Follows a growing file. Its work is optional: after a failure, the caller hashes and compresses the file itself.

    The caller must call `close` before it closes the file.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._descriptor = file.fileno()
        self._payload_file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._end_offsets: SimpleQueue[int | None] = SimpleQueue()  # of the chunks to encode; None ends the input
        self._queued_size = 0
        self._hasher = create_hasher()
        self._payload_size: int | None = None  # set once the whole file is encoded
        self._is_closed = False
        self._thread = Thread(target=self._encode_file, daemon=True)
        self._thread.start()

    def advance(self, size: int) -> None:
        """Declare that the first `size` bytes of the file will not change."""
        while self._queued_size + _CHUNK_BYTES <= size:
            self._queued_size += _CHUNK_BYTES
            self._end_offsets.put(self._queued_size)

    def finish(self, size: int) -> None:
        """Declare that the file is complete at `size` bytes."""
        self.advance(size)
        self._end_offsets.put(size)
        self._end_offsets.put(None)

    def wait_for_digest(self) -> str | None:
        """Return the digest of the finished file, or None if encoding failed."""
        self._thread.join()
        if self._payload_size is None:
            return None
        return self._hasher.hexdigest()

    def read_payload(self) -> Iterator[bytes] | None:
        """Return the chunks of the finished file's compressed payload, or None if encoding failed."""
        self._thread.join()
        if self._payload_size is None:
            return None
        self._payload_file.seek(0)
        return read_chunks(self._payload_file, self._payload_size)

    def close(self) -> None:
        """Stop the thread, and delete the payload."""
        self._is_closed = True
        self._end_offsets.put(None)
        self._thread.join()
        self._payload_file.close()

    def _encode_file(self) -> None:
        try:
            for data in compression.compress_chunks(self._read_and_hash_chunks()):
                if self._payload_file.write(data) != len(data):
                    return
            self._payload_size = self._payload_file.tell()
        except Exception:  # such as a full disk, or a Python without Zstandard
            return

    def _read_and_hash_chunks(self) -> Iterator[bytes]:
        offset = 0
        for end_offset in iter(self._end_offsets.get, None):
            if self._is_closed:
                return
            chunk = os.pread(self._descriptor, end_offset - offset, offset)
            if len(chunk) != end_offset - offset:
                raise OSError(f"the file ends before offset {end_offset}")
            self._hasher.update(chunk)
            offset = end_offset
            yield chunk
