"""Printing: exact UTF-8 in a pipe; on a terminal, colour, and no control character of anyone else's."""

import json
import os
import re
import sys
import time
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

import click

from scratchpad.model import Receipt
from scratchpad.text.times import iso_time

# Controls other than tab, and the marks that reorder the text after them.
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Output:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.is_terminal = stream.isatty()
        self._coloured = (
            self.is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        )

    def text(self, text: str, **style: Any) -> str:
        """Text for one line, made safe for this stream. `style` is as for `click.style`."""
        if self.is_terminal:
            text = _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)
        return click.style(text, **style) if self._coloured and style and text else text

    def write(self, text: str) -> None:
        """Send exactly this, whatever the locale and the platform's line ends."""
        # An argument that is not Unicode can come back in an error's message.
        data = memoryview(text.encode(errors="backslashreplace"))
        while data:  # An unbuffered stream may take only part.
            data = data[self._stream.buffer.write(data) :]
        self._stream.buffer.flush()

    def line(self, *parts: str) -> None:
        self.write(" ".join(parts) + "\n")

    def json(self, value: object) -> None:
        """Records become objects."""
        self.line(json.dumps(_plain(value), ensure_ascii=self.is_terminal))

    def table(self, rows: Iterable[Sequence[str]], styles: Sequence[dict[str, Any]]) -> None:
        """Columns, each with a style: aligned on a terminal, parted by tabs in a pipe."""
        if not self.is_terminal:
            self.write("".join("\t".join(row) + "\n" for row in rows))
            return
        cells = [[self.text(cell) for cell in row] for row in rows]
        widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
        for row in cells:
            padded = (
                self.text(cell, **style) + " " * (width - _width(cell))
                for cell, style, width in zip(row, styles, widths, strict=True)
            )
            self.line("  ".join(padded).rstrip())

    def time(self, at_ms: int) -> str:
        """Local time for a person, UTC for a script."""
        if self.is_terminal:
            return time.strftime("%Y-%m-%d %H:%M", time.localtime(at_ms // 1000))
        return iso_time(at_ms)


def stdout() -> Output:
    return Output(sys.stdout)


def stderr() -> Output:
    return Output(sys.stderr)


def log_to_stderr(level: str) -> None:
    import logging

    logging.basicConfig(level=level, format="scratchpad: %(levelname)s %(name)s: %(message)s")


def line_counts(added: int, removed: int) -> str:
    return " ".join(f"{sign}{count}" for sign, count in (("+", added), ("-", removed)) if count)


def print_receipt(receipt: Receipt, as_json: bool) -> None:
    out = stdout()
    if as_json:
        out.json({"path": receipt.path, "version": receipt.version, **receipt._asdict()})
        return
    parts = [out.text(receipt.path, bold=True), f"v{receipt.version}"]
    if not receipt.changed:
        parts.append("unchanged")
    if counts := line_counts(receipt.lines_added, receipt.lines_removed):
        parts += [counts, "line" if receipt.lines_added + receipt.lines_removed == 1 else "lines"]
    if receipt.note:
        parts.append(out.text(f"({receipt.note})", dim=True))
    out.line(*parts)


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    spacing = (char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)
