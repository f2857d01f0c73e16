"""An entry's id and file format: one header line, the command, then the payload.

cgsh-entry VERSION DIGEST EXIT_CODE COMMAND_LENGTH OUTPUT_LENGTH [FIRST_LINE]

FIRST_LINE is present only for a later batch of a long run, whose line numbers do not start at 1. In version 1, the
payload is the original bytes exactly. In version 2, which is written only for a large original, it is compressed.
"""

import os

from cgsh.digest import create_hasher
from cgsh.errors import CgshError
from cgsh.programs import join_shell_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

PLAIN_VERSION = 1
COMPRESSED_VERSION = 2
ID_DIGITS = 12

_MAGIC = b"cgsh-entry"


def is_id(text: str) -> bool:
    return len(text) == ID_DIGITS and is_id_prefix(text)


def is_id_prefix(text: str) -> bool:
    return 0 < len(text) <= ID_DIGITS and not text.strip("0123456789abcdef")


class Header:
    def __init__(self, digest: str, command: str, exit_code: int | None, size: int, first_line: int = 1) -> None:
        self.digest, self.command, self.exit_code, self.size = digest, command, exit_code, size
        self.first_line = first_line

    @property
    def id(self) -> str:
        return self.digest[:ID_DIGITS]

    def to_bytes(self, version: int) -> bytes:
        command = self.command.encode("utf-8", "surrogatepass")
        exit_code = "-" if self.exit_code is None else self.exit_code
        fields = f" {version} {self.digest} {exit_code} {len(command)} {self.size}"
        if self.first_line != 1:
            fields += f" {self.first_line}"
        return _MAGIC + f"{fields}\n".encode() + command


def get_entry_digest(digest: str, first_line: int) -> str:
    """Return the entry digest for content with `digest`. The same bytes at another `first_line` are another entry."""
    if first_line == 1:
        return digest
    return create_hasher(f"{digest} {first_line}".encode()).hexdigest()


def read_entry(file: BinaryIO, entry_id: str) -> tuple[Header, BinaryIO]:
    """Validate the entry `entry_id` in `file`. Return its header, and a stream that is positioned at the original."""
    damaged_error = CgshError(f"the stored output {entry_id} is damaged; run the command again to see it")
    try:
        magic, version, *fields = file.readline(200).split()
        if magic == _MAGIC and int(version) > COMPRESSED_VERSION:
            raise CgshError(f"the output {entry_id} was stored by a newer cgsh; upgrade with ./install.sh")
        if len(fields) == 4:
            fields.append(b"1")  # the default FIRST_LINE
        digest, exit_code, command_length, size, first_line = fields
        command = file.read(int(command_length)).decode("utf-8", "surrogatepass")
        status = None if exit_code == b"-" else int(exit_code)
        header = Header(digest.decode(), command, status, int(size), int(first_line))
    except ValueError:
        raise damaged_error from None
    if magic != _MAGIC or header.id != entry_id:
        raise damaged_error
    if int(version) == COMPRESSED_VERSION:
        return header, _open_compressed_original(file, entry_id, damaged_error)
    if os.fstat(file.fileno()).st_size != file.tell() + header.size:
        raise damaged_error
    return header, file


def _open_compressed_original(file: BinaryIO, entry_id: str, damaged_error: CgshError) -> BinaryIO:
    from cgsh.store import compression

    if not compression.is_payload_complete(file):
        raise damaged_error
    if not compression.is_available():
        decompress_command = f"tail -c +{file.tell() + 1} {join_shell_words([file.name])} | zstd -d"
        raise CgshError(
            f"the output {entry_id} is compressed, and this Python was built without compression.zstd; "
            f"print it with `{decompress_command}`"
        )
    return compression.open_payload(file, damaged_error)
