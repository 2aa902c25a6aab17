"""Checks on arguments, made alike for every interface and database."""

import re
import unicodedata
from collections.abc import Mapping

from scratchpad.errors import InvalidInputError, LimitError
from scratchpad.model import Limits

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def storable(text: str, name: str) -> int:
    """Refuse the two things that not every database can hold. Returns the size in bytes."""
    if (offset := text.find("\0")) >= 0:
        raise InvalidInputError(f"{name} holds a NUL character at offset {offset}. Remove or escape it.")
    try:
        return len(text) if text.isascii() else len(text.encode())
    except UnicodeEncodeError as error:
        raise InvalidInputError(
            f"{name} holds a lone surrogate at offset {error.start}, which is not Unicode text. Remove it."
        ) from None


def length(text: str, name: str, most_chars: int, advice: str = "Shorten it.") -> None:
    if len(text) > most_chars:
        raise LimitError(f"{name} has {len(text):,} characters; the limit is {most_chars:,}. {advice}")


def label(text: str, name: str, most_chars: int) -> str:
    """A name that is shown on one line and compared as NFC."""
    if len(text) <= 4 * most_chars:  # Any longer is too long in that form as well.
        text = unicodedata.normalize("NFC", text)
    length(text, name, most_chars)
    if control := _CONTROL.search(text):
        raise InvalidInputError(f"{name} holds the control character U+{ord(control[0]):04X}. Remove it.")
    storable(text, name)
    return text


def pad_size(size_bytes: int, subject: str, limits: Limits) -> None:
    if size_bytes > limits.pad_bytes:
        raise LimitError(
            f"{subject} would take {size_bytes:,} bytes; the limit for a pad is {limits.pad_bytes:,}. "
            "Nothing was changed. Put the text in several pads."
        )


def pad_text(text: str, name: str, limits: Limits) -> None:
    pad_size(storable(text, name), name, limits)


def query(text: str, limits: Limits) -> None:
    length(text, "The query", limits.query_chars)
    if not text:
        raise InvalidInputError("The query is empty. Give something to look for.")
    storable(text, "The query")


def at_least(least: int, **numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and not (isinstance(number, int) and least <= number < 2**53):
            raise InvalidInputError(f"{name} is {number}; it must be a whole number from {least} up.")


def at_most_one(choices: Mapping[str, object]) -> str | None:
    """The name of the one choice that was made, if any."""
    given = [name for name, value in choices.items() if value is not None]
    if len(given) > 1:
        raise InvalidInputError(f"{' and '.join(given)} cannot be combined. Give one of them.")
    return given[0] if given else None


def quoted(text: str, most_chars: int = 80) -> str:
    """Users' text, short and on one line, for a message."""
    return repr(text if len(text) <= most_chars else text[:most_chars] + "…")
