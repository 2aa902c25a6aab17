"""Stores to measure on: real prose, and the awkward data that the product was not built around."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import prose, xquad
from jobs import PAD

from scratchpad import Scratchpad

_BATCH = 500


class Shape(NamedTuple):
    unit: str
    sizes: tuple[int, ...]
    make: Callable[[Scratchpad, Path, int], object]
    """Fills a store, which then has `PAD`."""
    is_of_the_store: bool = False


def _text(data: Path, size: int, seed: int = 0) -> str:
    """Cutting can leave a fence open, which would hide the headings after it."""
    return prose(data, size, seed).replace("```", "'''").replace("~~~", "'''")


def _chinese(data: Path) -> list[str]:
    return [passage["context"] for article in xquad(data)["zh"] for passage in article]


def _in_batches(pads: Scratchpad, total: int, change: Callable[[Scratchpad, int], object]) -> None:
    for first in range(0, total, _BATCH):
        numbers = range(first, min(first + _BATCH, total))
        pads.transaction(lambda pads, numbers=numbers: [change(pads, number) for number in numbers])


def _one_line(pads: Scratchpad, data: Path, size: int) -> None:
    pads.write(PAD, _text(data, size).replace("\n", " "))


def _in_chinese(pads: Scratchpad, data: Path, size: int) -> None:
    pads.write(PAD, "\n".join(_chinese(data) * 10)[: size // 3])


def _appends(pads: Scratchpad, data: Path, size: int) -> None:
    _in_batches(pads, size, lambda pads, number: pads.append(PAD, f"tick {number}"))


def _versions(pads: Scratchpad, data: Path, size: int) -> None:
    pads.write(PAD, _text(data, 20_000))
    _in_batches(
        pads, size, lambda pads, n: pads.parts.replace_lines(PAD, 1 + n % 50, 1 + n % 50, f"take {n}")
    )


def _notes(pads: Scratchpad, data: Path, size: int) -> None:
    """Of 2 to 10 KB; every fourth is Chinese."""
    chinese = _chinese(data)

    def text(number: int) -> str:
        if number % 4 < 3:
            return prose(data, 2000 + number % 9 * 1000, number)
        step = number % 13 + 1
        return "\n".join(chinese[(number * 7 + part * step) % len(chinese)] for part in range(2 + number % 9))

    _in_batches(pads, size, lambda pads, n: pads.write(f"space-{n // 50}/pad-{n}", text(n)))
    pads.write(PAD, _text(data, 2000))


def _small_pads(pads: Scratchpad, data: Path, size: int) -> None:
    _in_batches(pads, size, lambda pads, n: pads.write(f"space-{n // 50}/pad-{n}", prose(data, 300, n)))
    pads.write(PAD, _text(data, 2000))


SHAPES = {
    "prose": Shape(
        "bytes of prose",
        (2000, 100_000, 1_000_000, 10_000_000),
        lambda pads, data, size: pads.write(PAD, _text(data, size)),
    ),
    "notes": Shape("notes", (100, 10_000), _notes, is_of_the_store=True),
    "line": Shape("bytes on one line", (100_000, 1_000_000), _one_line),
    "chinese": Shape("bytes of Chinese", (100_000, 1_000_000), _in_chinese),
    "appends": Shape("tiny appends", (10_000, 100_000), _appends),
    "versions": Shape("versions", (1000, 10_000), _versions),
    "pads": Shape("small pads", (10_000, 100_000), _small_pads, is_of_the_store=True),
}
