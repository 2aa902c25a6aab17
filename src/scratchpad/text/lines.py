"""Lines end at `\\n` only, and a final newline adds no empty line."""

import re
from io import StringIO
from typing import NamedTuple

BOM = "\ufeff"

_BARE_NEWLINE = re.compile(r"(?<!\r)\n")


class Replacement(NamedTuple):
    """`text` takes the place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


def split_lines(text: str) -> list[str]:
    """The lines with their ends. `str.splitlines` would also cut at `\\r`, form feeds and U+2028."""
    return StringIO(text, newline="\n").readlines()


def count_lines(text: str) -> int:
    return text.count("\n") + (text[-1:] not in ("", "\n"))


def line_offset(text: str, newlines: int) -> int:
    """The offset just after that many newlines, which `text` must hold."""
    return len(text) - len(text.split("\n", newlines)[-1])


def without_line_end(text: str) -> str:
    return text[:-1].removesuffix("\r") if text.endswith("\n") else text


def line_end_at(text: str, offset: int) -> str:
    """The line end in use at `offset`: that of its line, else of the line above, else `\\n`."""
    newline = text.find("\n", offset)
    if newline < 0:
        newline = text.rfind("\n")
    return "\r\n" if newline > 0 and text[newline - 1] == "\r" else "\n"


def with_line_ends(text: str, line_end: str) -> str:
    """Fit new text to a pad. Bare newlines become CRLF in a CRLF pad; no character is ever dropped."""
    return _BARE_NEWLINE.sub("\r\n", text) if line_end == "\r\n" else text
