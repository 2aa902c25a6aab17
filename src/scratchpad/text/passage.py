"""Text together with the marks at which its blocks begin."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

SEPARATOR = "\n\n---\n<!--- block start --->\n"
"""What begins a block in the `workflows` server's text."""

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Mark(NamedTuple):
    """A block begins at this character: with a `separator`, the first after that one's leading newlines."""

    offset: int
    separator: str
    author: str | None
    at_ms: int

    def shifted(self, by: int) -> "Mark":
        return Mark(self.offset + by, self.separator, self.author, self.at_ms)


class Passage(NamedTuple):
    """Marks stay with their characters through slicing and joining."""

    text: str = ""
    marks: Sequence[Mark] = ()

    def slice(self, start: int, end: int) -> "Passage":
        if start <= 0 and end >= len(self.text):
            return self
        marks = self.marks[bisect_left(self.marks, (start,)) : bisect_left(self.marks, (end,))]
        return Passage(self.text[start:end], [mark.shifted(-start) for mark in marks] if start else marks)


def join(passages: Iterable[Passage]) -> Passage:
    texts: list[str] = []
    marks: list[Mark] = []
    offset = 0
    for passage in passages:
        texts.append(passage.text)
        marks += [mark.shifted(offset) for mark in passage.marks] if offset else passage.marks
        offset += len(passage.text)
    return Passage("".join(texts), marks)


def pack_marks(marks: Sequence[Mark]) -> str:
    return _to_json(marks) if marks else ""


def unpack_marks(packed: str) -> list[Mark]:
    return list(map(Mark._make, json.loads(packed))) if packed else []


class Splice(NamedTuple):
    """`passage` takes the place of the characters from `start` up to `end`."""

    start: int
    end: int
    passage: Passage


def pack_splices(splices: Iterable[Splice]) -> bytes:
    """A line of JSON with each splice's place, length and marks, and then their texts as they are."""
    splices = list(splices)
    header = [(start, end, len(passage.text), passage.marks) for start, end, passage in splices]
    return "".join([_to_json(header), "\n", *(s.passage.text for s in splices)]).encode()


def unpack_splices(packed: bytes) -> list[Splice]:
    header, _, texts = packed.decode().partition("\n")
    splices = []
    offset = 0
    for start, end, length, marks in json.loads(header):
        splices.append(
            Splice(start, end, Passage(texts[offset : offset + length], list(map(Mark._make, marks))))
        )
        offset += length
    return splices
