"""Cursors: a few numbers, with a check that ties them to what they were made for."""

import re
import zlib

from scratchpad.errors import InvalidInputError

_CURSOR = re.compile("[0-9a-f]{4}(?:x[0-9a-f]+)+")


def seal(purpose: str, *numbers: int) -> str:
    body = "".join(f"x{number:x}" for number in numbers)
    return f"{zlib.crc32((purpose + body).encode(errors='replace')) & 0xFFFF:04x}{body}"


def unseal(purpose: str, cursor: str, count: int, *, bits: int = 53) -> list[int]:
    if _CURSOR.fullmatch(cursor := cursor.strip()):
        numbers = [int(digits, 16) for digits in cursor.split("x")[1:]]
        if len(numbers) == count and max(numbers).bit_length() <= bits and seal(purpose, *numbers) == cursor:
            return numbers
    raise _foreign()


def seal_text(purpose: str, text: str) -> str:
    return seal(purpose, int.from_bytes(text.encode()))


def unseal_text(purpose: str, cursor: str) -> str:
    (number,) = unseal(purpose, cursor, 1, bits=1 << 16)
    try:
        return number.to_bytes((number.bit_length() + 7) // 8).decode()
    except UnicodeDecodeError:
        raise _foreign() from None


def _foreign() -> InvalidInputError:
    return InvalidInputError(
        "That cursor is not from this call. "
        "Pass it back unchanged with the same arguments, or start without it."
    )
