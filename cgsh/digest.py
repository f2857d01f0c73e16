"""The only hash function, used for ids, trust records and file names: 256-bit BLAKE2b."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hashlib import blake2b
else:
    from _blake2 import blake2b  # the same object as hashlib's, without the 3 ms that loading OpenSSL takes


def create_hasher(data: bytes = b"") -> blake2b:
    return blake2b(data, digest_size=32)
