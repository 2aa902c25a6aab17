"""A diff as rows to read: context around each change, and the changed words marked."""

import re
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from rapidfuzz.distance import Indel

from scratchpad.core.pads import sources
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.model import Hunk
from scratchpad.text.lines import count_lines, split_lines, without_line_end
from scratchpad.text.rope import Rope

_ROWS_A_PAGE = 1000
_CONTEXT_LINES = 3
_MOST_LINE_CHARS = 2000
_ALIKE = 0.5
_WORD = re.compile(r"\w+|.", re.ASCII | re.DOTALL)

Spans = list[tuple[int, int]]


class Row(NamedTuple):
    kind: str
    """`same`, `removed`, `added`, or `gap` for lines left out."""
    old_line: int | None = None
    new_line: int | None = None
    text: str = ""
    marked: Spans | None = None


class Comparison(NamedTuple):
    old_version: int
    new_version: int
    added: int
    removed: int
    rows: list[Row]
    more: bool


def compare(pads: Scratchpad, path: str, old: int | None, new: int, page: int = 1) -> Comparison:
    diff = pads.diff(path, old, new)
    hunks = list(map(_without_ended_line, diff.hunks))
    start = (page - 1) * _ROWS_A_PAGE
    rows = sources.reading(
        pads,
        path,
        new,
        lambda source: list(islice(_rows(hunks, source.rope), start, start + _ROWS_A_PAGE + 1)),
    )
    added = sum(count_lines(hunk.added) for hunk in hunks)
    removed = sum(count_lines(hunk.removed) for hunk in hunks)
    return Comparison(diff.old_version, new, added, removed, rows[:_ROWS_A_PAGE], len(rows) > _ROWS_A_PAGE)


def _without_ended_line(hunk: Hunk) -> Hunk:
    """An append first ends the pad's last line, which to a reader is no change."""
    first, _, rest = hunk.added.partition("\n")
    if hunk.removed and rest and hunk.removed == first.removesuffix("\r"):
        return Hunk(hunk.old_line + 1, hunk.new_line + 1, hunk.old_offset + len(hunk.removed), "", rest)
    return hunk


def _rows(hunks: list[Hunk], new: Rope) -> Iterator[Row]:
    def context(first: int, stop: int, shift: int) -> Iterator[Row]:
        text = new.text(new.line_start(first), new.line_start(stop)) if first < stop else ""
        for number, line in enumerate(split_lines(text), first):
            yield Row("same", number + shift, number, _shown(line))

    following = 1
    for index, hunk in enumerate(hunks, 1):
        if (first := max(hunk.new_line - _CONTEXT_LINES, following)) > following:
            yield Row("gap")
        yield from context(first, hunk.new_line, hunk.old_line - hunk.new_line)
        yield from _changed(hunk)
        end = hunk.new_line + count_lines(hunk.added)
        following = min(end + _CONTEXT_LINES, hunks[index].new_line if index < len(hunks) else new.lines + 1)
        yield from context(end, following, hunk.old_line + count_lines(hunk.removed) - end)


def _changed(hunk: Hunk) -> Iterator[Row]:
    removed, added = split_lines(hunk.removed), split_lines(hunk.added)
    for index, line in enumerate(removed):
        yield Row("removed", hunk.old_line + index, None, *_against(line, added[index : index + 1]))
    for index, line in enumerate(added):
        yield Row("added", None, hunk.new_line + index, *_against(line, removed[index : index + 1]))


def _shown(line: str) -> str:
    text = without_line_end(line)
    return text[:_MOST_LINE_CHARS] + "…" * (len(text) > _MOST_LINE_CHARS)


def _against(line: str, counterpart: list[str]) -> tuple[str, Spans]:
    """The line as shown, and its words that the line on the other side lacks, if the two are alike."""
    text = _shown(line)
    words, others = _WORD.findall(text), _WORD.findall(_shown("".join(counterpart)))
    if words == others and line.endswith("\r\n"):
        return text + "␍", [(len(text), len(text) + 1)]
    if Indel.normalized_similarity(words, others) < _ALIKE:
        return text, []
    offsets = [0, *accumulate(map(len, words))]
    changes = Indel.opcodes(words, others)
    return text, [(offsets[op.src_start], offsets[op.src_end]) for op in changes if op.tag == "delete"]
