"""Private directories, and file reads and writes that are safe with concurrent processes."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import BinaryIO

TEMPORARY_SUFFIX = ".tmp"

_CHUNK_BYTES = 256 * 1024


def make_private_directory(path: str) -> None:
    """Create `path` and its missing parents, each with mode 0o700 (unlike `os.makedirs`)."""
    if not os.path.isdir(path):
        make_private_directory(os.path.dirname(os.path.abspath(path)))
        os.makedirs(path, 0o700, exist_ok=True)


def write_atomically(path: str, chunks: Iterable[bytes], mode: int = 0o600) -> None:
    """Write `chunks` to a temporary file with permissions `mode`, then rename the file to `path`."""
    temporary_path = f"{path}.{os.urandom(6).hex()}{TEMPORARY_SUFFIX}"
    descriptor = os.open(temporary_path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "wb") as file:
            os.fchmod(descriptor, mode)
            file.writelines(chunks)
        os.replace(temporary_path, path)
    except BaseException:
        os.unlink(temporary_path)
        raise


def append_bytes(path: str, data: bytes) -> int:
    """Append `data` to `path` and return the new file size.

    A single write is used, so that concurrent appends never interleave.
    """
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
    try:
        os.write(descriptor, data)
        return os.lseek(descriptor, 0, os.SEEK_CUR)
    finally:
        os.close(descriptor)


def overwrite_file(path: str, data: bytes) -> None:
    """Write `data` to `path` in place. This is fast, but a concurrent reader can see a mix of old and new bytes."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
    try:
        os.ftruncate(descriptor, os.write(descriptor, data))
        os.utime(descriptor)
    finally:
        os.close(descriptor)


def read_chunks(file: BinaryIO, size: int, chunk_size: int = _CHUNK_BYTES) -> Iterator[bytes]:
    """Yield the next `size` bytes of `file`. The default `chunk_size` fits the CPU cache."""
    while size > 0:
        chunk = file.read(min(size, chunk_size))
        if not chunk:
            raise OSError("the file shrank while it was being read")
        size -= len(chunk)
        yield chunk


def format_tsv_field(value: object) -> str:
    """Return `value` as a TSV field, with each non-printable character replaced by `?`."""
    text = str(value)
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else "?" for character in text)


def read_text_or_empty(path: str) -> str:
    """Return the text of `path`, or "" if it is unreadable.

    Decoding is lenient, for searching other programs' files.
    """
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read().removeprefix("\ufeff")
    except OSError:
        return ""
