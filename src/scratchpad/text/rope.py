"""A pad's text as a list of chunks that are loaded only when touched."""

import sys
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from itertools import accumulate, chain, count, filterfalse, pairwise
from typing import NamedTuple

from scratchpad.text import chunks
from scratchpad.text.lines import line_offset
from scratchpad.text.passage import Mark, Passage, Splice, join, unpack_marks

LAYOUT_COLUMNS, LAYOUT_NUMBER_BYTES = 4, 4

Loader = Callable[[list[int]], Iterable[tuple[int, str, str]]]
"""Gives the number, text and packed marks of each chunk asked for."""


class Settled(NamedTuple):
    """What to store after changing a rope."""

    layout: bytes
    written: dict[int, Passage]
    dropped: list[int]


class _Column:
    """A size for each chunk, with running totals that are summed only when needed."""

    def __init__(self, sizes: "array[int]") -> None:
        self.sizes = sizes
        self._before = [0]

    @property
    def before(self) -> list[int]:
        """The total before each chunk, and then the total of all."""
        if (known := len(self._before) - 1) < len(self.sizes):
            self._before[known:] = accumulate(self.sizes[known:], initial=self._before[known])
        return self._before

    def replace(self, first: int, stop: int, sizes: Iterable[int]) -> None:
        self.sizes[first:stop] = array("i", sizes)
        del self._before[first + 1 :]


class Rope:
    """The layout has each chunk's sizes, so offsets, lines and blocks are found without reading the rest.

    It is little-endian 32-bit numbers: whether the last line lacks its end, then the chunks' numbers, their
    characters, their newlines and their marks. A chunk that is not stored yet has a negative number.
    """

    def __init__(self, layout: bytes, load: Loader) -> None:
        self.stored_layout = layout
        values = _little_endian(array("i", layout or bytes(LAYOUT_NUMBER_BYTES)))
        size = len(values) // LAYOUT_COLUMNS
        self._open_end = bool(values[0])
        self._numbers, *columns = (values[1 + size * n : 1 + size * (n + 1)] for n in range(LAYOUT_COLUMNS))
        self._chars, self._newlines, self._marks = map(_Column, columns)
        self._load = load
        self._loaded: dict[int, tuple[str, str]] = {}
        self._unstored: dict[int, Passage] = {}
        self._next_unstored = count(-1, -1)
        self._freed: list[int] = []
        self._first_changed = size

    def __len__(self) -> int:
        return self._chars.before[-1]

    @property
    def lines(self) -> int:
        return self._newlines.before[-1] + self._open_end

    @property
    def blocks(self) -> int:
        return self._marks.before[-1]

    def copy(self) -> "Rope":
        twin = copy(self)
        twin._numbers, twin._unstored, twin._freed = self._numbers[:], dict(self._unstored), self._freed[:]
        twin._chars, twin._newlines, twin._marks = (
            _Column(column.sizes[:]) for column in (self._chars, self._newlines, self._marks)
        )
        return twin

    def text(self, start: int = 0, end: int | None = None) -> str:
        starts = self._chars.before
        start, end = max(start, 0), starts[-1] if end is None else min(end, starts[-1])
        if start >= end:
            return ""
        first, stop = self._span(start, end)
        return "".join(self._texts(first, stop))[start - starts[first] : end - starts[first]]

    def passage(self, start: int, end: int) -> Passage:
        first, stop = self._span(start, end)
        base = self._chars.before[first]
        return self._passage(first, stop).slice(start - base, end - base)

    def chunk_at(self, offset: int) -> tuple[str, int]:
        """The text of the chunk that `offset` lies in or ends, and the offset within it."""
        first, stop = self._span(offset, offset)
        return "".join(self._texts(first, stop)), offset - self._chars.before[first]

    def line_start(self, line: int) -> int:
        """The offset of a line, counted from 1; the rope's length for any line after the last."""
        if line <= 1:
            return 0
        above = self._newlines.before
        if line - 1 > above[-1]:
            return len(self)
        index = bisect_left(above, line - 1) - 1
        (text,) = self._texts(index, index + 1)
        return self._chars.before[index] + line_offset(text, line - 1 - above[index])

    def line_at(self, offset: int) -> int:
        starts = self._chars.before
        index = bisect_right(starts, offset) - 1
        return 1 + self._newlines.before[index] + self.text(starts[index], offset).count("\n")

    def whole_lines(self, start: int, end: int) -> tuple[int, int]:
        """From the start of the line at `start` to the end of the line at `end`."""
        return self.line_start(self.line_at(start)), self.line_start(self.line_at(end) + 1)

    def mark(self, block: int) -> Mark:
        """Where a block, counted from 0, begins."""
        before = self._marks.before
        index = bisect_right(before, block) - 1
        return self._passage(index, index + 1).marks[block - before[index]].shifted(self._chars.before[index])

    def block_at(self, offset: int) -> int:
        """The block, counted from 0, that holds the character at `offset`."""
        starts = self._chars.before
        index = bisect_right(starts, offset) - 1
        return self._marks.before[index] + len(self.passage(starts[index], offset + 1).marks) - 1

    def chunk_spans(self) -> dict[int, tuple[int, int]]:
        """The start and end of each chunk, by its number."""
        starts = self._chars.before
        return dict(zip(self._numbers, pairwise(starts), strict=True))

    def apply(self, splices: Sequence[Splice]) -> list[Splice]:
        """Make splices that are in order and do not overlap. Returns those that undo them."""
        undo: list[Splice] = []
        growth = 0
        rewritten = []
        for first, stop, run in self._runs(splices):
            old, base = self._passage(first, stop), self._chars.before[first]
            parts, kept_from = [], 0
            for start, end, passage in run:
                parts += [old.slice(kept_from, start - base), passage]
                kept_from = end - base
                removed = old.slice(start - base, end - base)
                undo.append(Splice(start + growth, start + growth + len(passage.text), removed))
                growth += len(passage.text) - (end - start)
            rewritten.append((first, stop, join([*parts, old.slice(kept_from, len(old.text))])))
        for first, stop, passage in reversed(rewritten):
            self._rewrite(first, stop, passage)
        if splices and undo[-1].end == len(self):
            self._open_end = self.text(len(self) - 1) not in ("", "\n")
        return undo

    def differences(self, other: "Rope") -> Iterator[tuple[int, int, int, int]]:
        """Where this rope and a relative of it do not share chunks: start and end here, then there."""
        theirs = dict(zip(other._numbers, count()))
        shared = [(i, theirs[number]) for i, number in enumerate(self._numbers) if number in theirs]
        starts, other_starts = self._chars.before, other._chars.before
        here = there = 0
        for i, j in [*shared, (len(self._numbers), len(other._numbers))]:
            if i > here or j > there:
                yield starts[here], starts[i], other_starts[there], other_starts[j]
            here, there = i + 1, j + 1

    def settle(self) -> Settled:
        """Number the new chunks, reusing free numbers so that a chunk rewritten in place keeps its row."""
        numbers, freed = self._numbers[:], sorted(self._freed)
        free: Iterator[int] = iter(freed)
        if len(self._unstored) > len(freed):
            free = chain(freed, filterfalse({*numbers, *freed}.__contains__, count()))
        written: dict[int, Passage] = {}
        index = self._first_changed
        while len(written) < len(self._unstored):
            if (number := numbers[index]) < 0:
                numbers[index] = next(free)
                written[numbers[index]] = self._unstored[number]
            index += 1
        values = array("i", [self._open_end]) + numbers + self._chars.sizes
        values += self._newlines.sizes + self._marks.sizes
        return Settled(_little_endian(values).tobytes(), written, freed[len(written) :])

    def _span(self, start: int, end: int) -> tuple[int, int]:
        """The chunks that hold these characters. An empty range gets the chunk that it would be put in."""
        size, starts = len(self._numbers), self._chars.before
        first = max(min(bisect_right(starts, start), size) - 1, 0)
        return first, min(max(bisect_left(starts, end), first + 1), size)

    def _runs(self, splices: Sequence[Splice]) -> list[tuple[int, int, list[Splice]]]:
        """Group splices that share a chunk."""
        runs: list[tuple[int, int, list[Splice]]] = []
        for splice in splices:
            first, stop = self._span(splice.start, splice.end)
            run: list[Splice] = []
            if runs and first < runs[-1][1]:
                first, _, run = runs.pop()
            run.append(splice)
            runs.append((first, stop, run))
        return runs

    def _rewrite(self, first: int, stop: int, passage: Passage) -> None:
        if passage.text and stop < len(self._numbers) and not chunks.stands_alone(passage):
            passage = join([passage, self._passage(stop, stop + 1)])
            stop += 1
        for number in self._numbers[first:stop]:
            if number < 0:
                del self._unstored[number]
            else:
                self._freed.append(number)
        pieces = {next(self._next_unstored): piece for piece in chunks.cut(passage)}
        self._unstored |= pieces
        self._numbers[first:stop] = array("i", pieces)
        self._chars.replace(first, stop, [len(piece.text) for piece in pieces.values()])
        self._newlines.replace(first, stop, [piece.text.count("\n") for piece in pieces.values()])
        self._marks.replace(first, stop, [len(piece.marks) for piece in pieces.values()])
        self._first_changed = min(self._first_changed, first)

    def _fetch(self, first: int, stop: int) -> Sequence[int]:
        numbers = self._numbers[first:stop]
        if missing := [number for number in numbers if number >= 0 and number not in self._loaded]:
            self._loaded.update((number, (text, marks)) for number, text, marks in self._load(missing))
        return numbers

    def _texts(self, first: int, stop: int) -> list[str]:
        return [
            (self._unstored if number < 0 else self._loaded)[number][0] for number in self._fetch(first, stop)
        ]

    def _passage(self, first: int, stop: int) -> Passage:
        return join(
            self._unstored[number]
            if number < 0
            else Passage(self._loaded[number][0], unpack_marks(self._loaded[number][1]))
            for number in self._fetch(first, stop)
        )


def _little_endian(values: "array[int]") -> "array[int]":
    if sys.byteorder == "big":
        values.byteswap()
    return values
