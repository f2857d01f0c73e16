"""Writes and reads the payload of a compressed entry: one Zstandard frame, then a trailer with the frame's length.

The trailer is a skippable frame, so `zstd -d` accepts the payload. It reveals a truncated file without decompression.
"""

import io
import os

from cgsh.errors import CgshError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Buffer, Iterable, Iterator
    from typing import BinaryIO

_LEVEL = 1  # the agent is waiting for its output
_HASH_LOG = 10  # a table that fits the fastest cache; on a log it is faster and compresses as well
_MAX_WORKERS = 4
_JOB_BYTES = 1024 * 1024  # bounds each worker's buffers
_TRAILER_HEADER = b"\x50\x2a\x4d\x18\x08\0\0\0"  # the magic number of a skippable frame, and its length of 8 bytes
_TRAILER_BYTES = 16


def is_available() -> bool:
    """Return whether this Python has `compression.zstd`, which is optional at build time."""
    try:
        import compression.zstd  # noqa: F401
    except ImportError:
        return False
    return True


def compress_chunks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the payload for the original that consists of `chunks`."""
    from compression.zstd import CompressionParameter, ZstdCompressor

    options: dict[int, int] = {
        CompressionParameter.compression_level: _LEVEL,
        CompressionParameter.hash_log: _HASH_LOG,
        CompressionParameter.checksum_flag: 1,
    }
    worker_count = min(os.process_cpu_count() or 1, _MAX_WORKERS, CompressionParameter.nb_workers.bounds()[1])
    if worker_count > 1:
        options |= {CompressionParameter.nb_workers: worker_count, CompressionParameter.job_size: _JOB_BYTES}
    compressor, frame_size = ZstdCompressor(options=options), 0
    for data in map(compressor.compress, chunks):
        frame_size += len(data)
        yield data
    data = compressor.flush()
    yield data + _build_trailer(frame_size + len(data))


def is_payload_complete(file: BinaryIO) -> bool:
    """Return whether `file`, which is positioned at a payload, ends in that payload's trailer."""
    frame_size = os.fstat(file.fileno()).st_size - file.tell() - _TRAILER_BYTES
    if frame_size < 0:
        return False
    return os.pread(file.fileno(), _TRAILER_BYTES, file.tell() + frame_size) == _build_trailer(frame_size)


def open_payload(file: BinaryIO, damaged_error: CgshError) -> BinaryIO:
    """Return a seekable stream of the original in the payload at which `file` is positioned. The stream owns `file`."""
    return io.BufferedReader(_PayloadReader(file, damaged_error))


def _build_trailer(frame_size: int) -> bytes:
    return _TRAILER_HEADER + frame_size.to_bytes(_TRAILER_BYTES - len(_TRAILER_HEADER), "little")


class _PayloadReader(io.RawIOBase):
    """Unlike a plain `ZstdFile`, this rewinds to the payload's offset and raises `damaged_error` for invalid data."""

    def __init__(self, file: BinaryIO, damaged_error: CgshError) -> None:
        self._file, self._payload_offset, self._damaged_error = file, file.tell(), damaged_error
        self._rewind()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        from compression.zstd import ZstdError

        try:
            return self._stream.readinto(buffer)
        except ZstdError, EOFError:
            raise self._damaged_error from None

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence == os.SEEK_END:
            raise io.UnsupportedOperation("cannot seek from the end of a compressed original")
        if whence == os.SEEK_CUR:
            offset += self._stream.tell()
        if offset < self._stream.tell():
            self._rewind()
        return self._stream.seek(offset)

    def close(self) -> None:
        self._file.close()
        super().close()

    def _rewind(self) -> None:
        from compression.zstd import ZstdFile

        self._file.seek(self._payload_offset)
        self._stream = ZstdFile(self._file)
