"""Text from a file or stdin."""

import sys
from pathlib import Path
from typing import BinaryIO

from scratchpad.cli import output
from scratchpad.errors import InvalidInputError, LimitError
from scratchpad.text.lines import BOM
from scratchpad.transfer.disk import decoded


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


def text_to_add(argument: str | None, most_bytes: int) -> str:
    """The argument, or else stdin without its BOM, which in the middle of a pad would hide a heading."""
    return read_stdin(most_bytes).removeprefix(BOM) if argument is None or argument == "-" else argument


def _read(stream: BinaryIO, name: str, most_bytes: int) -> str:
    data = stream.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise LimitError(
            f"{name} is larger than {most_bytes:,} bytes, the limit for a pad. Put the text in several pads."
        )
    return decoded(data, name)
