"""Masks the digits in a line. Lines that one print statement produced are usually equal after masking."""

from cgsh.engine.line import decode_text, encode_text

DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)


def mask_digits(text: str) -> str:
    """Return the digit mask of `text`: `text` with every ASCII digit replaced by 0."""
    return decode_text(encode_text(text).translate(DIGITS_TO_ZERO))
