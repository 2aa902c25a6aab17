"""A diff as rows to read: context around each change, and the changed words marked."""

import re
from collections.abc import Iterator
from itertools import accumulate, chain, islice, repeat
from typing import NamedTuple

from rapidfuzz.distance import Indel

from scratchpad.core.pads import sources
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.model import Hunk
from scratchpad.text.diff import common_ends
from scratchpad.text.lines import count_lines, split_lines, without_line_end
from scratchpad.text.rope import Rope

_ROWS_A_PAGE = 1000
_CONTEXT_LINES = 3
_MOST_LINE_CHARS = 2000
_LEAD_CHARS = 200
"""A line whose change lies far along it is shown from this much before the change."""
_ALIKE = 0.5
_WORD = re.compile(r"\w+|.", re.ASCII | re.DOTALL)

Spans = list[tuple[int, int]]


class Row(NamedTuple):
    kind: str
    """`same`, `removed`, `added`, or `gap` for lines left out."""
    old_line: int | None
    new_line: int | None
    text: str
    marked: Spans


class _Line(NamedTuple):
    """A row before its words are compared, which is done only for the page that is shown."""

    kind: str
    old_line: int | None = None
    new_line: int | None = None
    text: str = ""
    counterpart: str = ""
    """The line across from a changed one, if there is one."""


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
    stop = start + _ROWS_A_PAGE + 1
    lines = sources.reading(
        pads, path, new, lambda source: [*islice(_lines(hunks, source.rope), start, stop)]
    )
    rows = list(map(_row, lines[:_ROWS_A_PAGE]))
    added = sum(count_lines(hunk.added) for hunk in hunks)
    removed = sum(count_lines(hunk.removed) for hunk in hunks)
    return Comparison(diff.old_version, new, added, removed, rows, len(lines) > _ROWS_A_PAGE)


def _without_ended_line(hunk: Hunk) -> Hunk:
    """An append first ends the pad's last line, which to a reader is no change."""
    first, _, rest = hunk.added.partition("\n")
    if hunk.removed and rest and hunk.removed == first.removesuffix("\r"):
        return Hunk(hunk.old_line + 1, hunk.new_line + 1, hunk.old_offset + len(hunk.removed), "", rest)
    return hunk


def _lines(hunks: list[Hunk], new: Rope) -> Iterator[_Line]:
    def context(first: int, stop: int, shift: int) -> Iterator[_Line]:
        text = new.text(new.line_start(first), new.line_start(stop)) if first < stop else ""
        for number, line in enumerate(split_lines(text), first):
            yield _Line("same", number + shift, number, line)

    following = 1
    for index, hunk in enumerate(hunks, 1):
        if (first := max(hunk.new_line - _CONTEXT_LINES, following)) > following:
            yield _Line("gap")
        yield from context(first, hunk.new_line, hunk.old_line - hunk.new_line)
        yield from _changed(hunk)
        end = hunk.new_line + count_lines(hunk.added)
        following = min(end + _CONTEXT_LINES, hunks[index].new_line if index < len(hunks) else new.lines + 1)
        yield from context(end, following, hunk.old_line + count_lines(hunk.removed) - end)


def _changed(hunk: Hunk) -> Iterator[_Line]:
    removed, added = split_lines(hunk.removed), split_lines(hunk.added)
    for number, (line, counterpart) in enumerate(_paired(removed, added), hunk.old_line):
        yield _Line("removed", number, None, line, counterpart)
    for number, (line, counterpart) in enumerate(_paired(added, removed), hunk.new_line):
        yield _Line("added", None, number, line, counterpart)


def _paired(lines: list[str], others: list[str]) -> Iterator[tuple[str, str]]:
    return zip(lines, chain(others, repeat("")), strict=False)


def _row(line: _Line) -> Row:
    text, other = without_line_end(line.text), without_line_end(line.counterpart)
    alike_chars, _ = common_ends(text, other)
    start = alike_chars - _LEAD_CHARS if alike_chars > _MOST_LINE_CHARS - _LEAD_CHARS else 0
    shown = _clipped(text, start)
    if not line.counterpart:
        marked = []
    elif text == other and line.text.endswith("\r\n") and not line.counterpart.endswith("\r\n"):
        shown, marked = shown + "␍", [(len(shown), len(shown) + 1)]
    else:
        marked = _own_words(shown, _clipped(other, start))
    return Row(line.kind, line.old_line, line.new_line, shown, marked)


def _clipped(text: str, start: int) -> str:
    end = start + _MOST_LINE_CHARS
    return "…" * bool(start) + text[start:end] + "…" * (len(text) > end)


def _own_words(text: str, other: str) -> Spans:
    """The words of `text` that `other` lacks, if the two are alike."""
    words, others = _WORD.findall(text), _WORD.findall(other)
    if Indel.normalized_similarity(words, others) < _ALIKE:
        return []
    offsets = [0, *accumulate(map(len, words))]
    changes = Indel.opcodes(words, others)
    return [(offsets[op.src_start], offsets[op.src_end]) for op in changes if op.tag == "delete"]
