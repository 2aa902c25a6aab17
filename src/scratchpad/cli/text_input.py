"""Text from a file or stdin, exactly as its UTF-8 bytes have it."""

import sys
from pathlib import Path
from typing import BinaryIO

from scratchpad.cli import output
from scratchpad.errors import InvalidInputError, LimitError


def read_file(path: Path, most_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            return _read(file, str(path), most_bytes)
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}. Check the file's path.") from None


def read_stdin(most_bytes: int) -> str:
    if sys.stdin.isatty():
        end_key = "Ctrl-Z" if sys.platform == "win32" else "Ctrl-D"
        output.stderr().line(f"Type the text, then {end_key} on a new line.")
    return _read(sys.stdin.buffer, "The input", most_bytes)


def _read(stream: BinaryIO, name: str, most_bytes: int) -> str:
    data = stream.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise LimitError(
            f"{name} is larger than {most_bytes:,} bytes, the limit for a pad. Put the text in several pads."
        )
    if b"\0" in data:
        raise InvalidInputError(f"{name} holds NUL bytes, as UTF-16 and binary files do. Save it as UTF-8.")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInputError(
            f"{name} is not UTF-8: line {line} holds the byte 0x{data[error.start]:02X}. Save it as UTF-8."
        ) from None
