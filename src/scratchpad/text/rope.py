"""A pad's text as a list of chunks that are loaded only when touched."""

import struct
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from itertools import accumulate, count
from typing import NamedTuple

from scratchpad.text import chunks
from scratchpad.text.lines import line_offset
from scratchpad.text.passage import Mark, Passage, Splice, join, unpack_marks

Piece = int | Passage
"""A stored chunk's number, or a chunk that is not stored yet."""

Loader = Callable[[list[int]], Iterable[tuple[int, str, str]]]
"""Gives the number, text and packed marks of each chunk asked for."""


class Settled(NamedTuple):
    """What to store after changing a rope."""

    layout: bytes
    written: dict[int, Passage]
    dropped: list[int]


class Rope:
    """The layout holds each chunk's size, so offsets, lines and blocks are found without reading the rest."""

    def __init__(self, layout: bytes, load: Loader) -> None:
        open_end, *columns = struct.unpack(f"<{len(layout) // 4}i", layout) or (False,)
        size = len(columns) // 4
        self._stored: list[int] = columns[:size]
        self._pieces: list[Piece] = columns[:size]
        self._chars: list[int] = columns[size : 2 * size]
        self._newlines: list[int] = columns[2 * size : 3 * size]
        self._marks: list[int] = columns[3 * size :]
        self._open_end = bool(open_end)
        self._starts = list(accumulate(self._chars, initial=0))
        self._load = load
        self._loaded: dict[int, tuple[str, str]] = {}

    def __len__(self) -> int:
        return self._starts[-1]

    @property
    def lines(self) -> int:
        return sum(self._newlines) + self._open_end

    @property
    def blocks(self) -> int:
        return sum(self._marks)

    def copy(self) -> "Rope":
        twin = copy(self)
        twin._pieces, twin._chars = self._pieces[:], self._chars[:]
        twin._newlines, twin._marks = self._newlines[:], self._marks[:]
        return twin

    def text(self, start: int = 0, end: int | None = None) -> str:
        start, end = max(start, 0), len(self) if end is None else min(end, len(self))
        if start >= end:
            return ""
        first, stop = self._span(start, end)
        base = self._starts[first]
        return "".join(self._texts(first, stop))[start - base : end - base]

    def passage(self, start: int, end: int) -> Passage:
        first, stop = self._span(start, end)
        base = self._starts[first]
        return join(self._passages(first, stop)).slice(start - base, end - base)

    def line_start(self, line: int) -> int:
        """The offset of a line, counted from 1; the rope's length for any line after the last."""
        above = list(accumulate(self._newlines, initial=0))
        if line <= 1 or line - 1 > above[-1]:
            return 0 if line <= 1 else len(self)
        index = bisect_left(above, line - 1) - 1
        (text,) = self._texts(index, index + 1)
        return self._starts[index] + line_offset(text, line - 1 - above[index])

    def line_at(self, offset: int) -> int:
        index = bisect_right(self._starts, offset) - 1
        return 1 + sum(self._newlines[:index]) + self.text(self._starts[index], offset).count("\n")

    def whole_lines(self, start: int, end: int) -> tuple[int, int]:
        """From the start of the line at `start` to the end of the line at `end`."""
        return self.line_start(self.line_at(start)), self.line_start(self.line_at(end) + 1)

    def mark(self, block: int) -> Mark:
        """Where a block, counted from 0, begins."""
        before = list(accumulate(self._marks, initial=0))
        index = bisect_right(before, block) - 1
        (passage,) = self._passages(index, index + 1)
        return passage.marks[block - before[index]].shifted(self._starts[index])

    def block_at(self, offset: int) -> int:
        """The block, counted from 0, that holds the character at `offset`."""
        index = bisect_right(self._starts, offset) - 1
        return sum(self._marks[:index]) + len(self.passage(self._starts[index], offset + 1).marks) - 1

    def chunk_spans(self) -> dict[int, tuple[int, int]]:
        """The start and end of each stored chunk, by its number."""
        spans = zip(self._pieces, self._starts, self._starts[1:], strict=False)
        return {piece: (start, end) for piece, start, end in spans if isinstance(piece, int)}

    def apply(self, splices: Sequence[Splice]) -> list[Splice]:
        """Make splices that are in order and do not overlap. Returns those that undo them."""
        undo: list[Splice] = []
        growth = 0
        rewritten = []
        for first, stop, run in self._runs(splices):
            old, base = join(self._passages(first, stop)), self._starts[first]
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
        self._starts = list(accumulate(self._chars, initial=0))
        if splices and undo[-1].end == len(self):
            self._open_end = self.text(len(self) - 1) not in ("", "\n")
        return undo

    def differences(self, other: "Rope") -> Iterator[tuple[int, int, int, int]]:
        """Where this rope and a relative of it do not share chunks: start and end here, then there."""
        theirs = {_identity(piece): index for index, piece in enumerate(other._pieces)}
        shared = [
            (i, j) for i, piece in enumerate(self._pieces) if (j := theirs.get(_identity(piece))) is not None
        ]
        here = there = 0
        for i, j in [*shared, (len(self._pieces), len(other._pieces))]:
            if i > here or j > there:
                yield self._starts[here], self._starts[i], other._starts[there], other._starts[j]
            here, there = i + 1, j + 1

    def settle(self) -> Settled:
        """Number the new chunks, reusing free numbers so that a chunk rewritten in place keeps its row."""
        kept = {piece for piece in self._pieces if isinstance(piece, int)}
        free = (number for number in count() if number not in kept)
        written: dict[int, Passage] = {}
        numbers = [
            piece if isinstance(piece, int) else _assign(written, next(free), piece) for piece in self._pieces
        ]
        values = (self._open_end, *numbers, *self._chars, *self._newlines, *self._marks)
        dropped = sorted(set(self._stored).difference(numbers))
        return Settled(struct.pack(f"<{len(values)}i", *values), written, dropped)

    def _span(self, start: int, end: int) -> tuple[int, int]:
        """The chunks that hold these characters. An empty range gets the chunk that it would be put in."""
        size = len(self._pieces)
        first = max(min(bisect_right(self._starts, start), size) - 1, 0)
        return first, min(max(bisect_left(self._starts, end), first + 1), size)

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
        if passage.text and stop < len(self._pieces) and not chunks.stands_alone(passage):
            passage = join([passage, *self._passages(stop, stop + 1)])
            stop += 1
        pieces = list(chunks.cut(passage))
        self._pieces[first:stop] = pieces
        self._chars[first:stop] = [len(piece.text) for piece in pieces]
        self._newlines[first:stop] = [piece.text.count("\n") for piece in pieces]
        self._marks[first:stop] = [len(piece.marks) for piece in pieces]

    def _fetch(self, first: int, stop: int) -> list[Piece]:
        pieces = self._pieces[first:stop]
        if missing := [piece for piece in pieces if isinstance(piece, int) and piece not in self._loaded]:
            self._loaded.update((number, (text, marks)) for number, text, marks in self._load(missing))
        return pieces

    def _texts(self, first: int, stop: int) -> list[str]:
        pieces = self._fetch(first, stop)
        return [self._loaded[piece][0] if isinstance(piece, int) else piece.text for piece in pieces]

    def _passages(self, first: int, stop: int) -> Iterator[Passage]:
        for piece in self._fetch(first, stop):
            if isinstance(piece, int):
                text, marks = self._loaded[piece]
                yield Passage(text, unpack_marks(marks))
            else:
                yield piece


def _identity(piece: Piece) -> int:
    return piece if isinstance(piece, int) else -id(piece)


def _assign(written: dict[int, Passage], number: int, passage: Passage) -> int:
    written[number] = passage
    return number
