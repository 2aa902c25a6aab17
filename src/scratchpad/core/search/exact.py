"""Literal and regex search: every matching line of every pad, in order of path. No index is involved."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from scratchpad.core.pads import history, lookup, scopes
from scratchpad.core.paths import Address
from scratchpad.core.search.pages import Request, Sheet, context
from scratchpad.core.session import Session
from scratchpad.errors import InvalidInputError, NotFoundError
from scratchpad.model import KIB, MIB, Hit, Page, Snippet
from scratchpad.store.tables import CHUNKS, VERSIONS, PadRow
from scratchpad.text.matching import MOST_SECONDS, MatchedLine, Pattern
from scratchpad.text.rope import Rope
from scratchpad.text.snippets import snippet

LINES_PER_HIT = 10
"""A page holds up to `limit` pads, and this many times as many matching lines."""

_SCAN_SECONDS = MOST_SECONDS * 0.75
_MOST_SPANS = 20
_SMALL_PAD_BYTES = 64 * KIB


class _Place(NamedTuple):
    """How far the search of one pad has come."""

    searched: int = 0
    """No match up to this line is still to be shown."""
    shown: int = 0
    context_until: int = 0
    """The last line of the context that follows the latest match."""


def search(session: Session, request: Request, pattern: Pattern) -> Page[Hit]:
    scan = _Scan(session, request, pattern)
    for row, rope, place in _pads(session, request, scan.rules_out):
        if stopped := scan.pad(row, rope, place):
            return scan.sheet.page(request.seal(row.number, row.version, *stopped))
    return scan.sheet.page()


class _Scan:
    def __init__(self, session: Session, request: Request, pattern: Pattern) -> None:
        self.sheet = Sheet(request.budget)
        self._session = session
        self._request = request
        self._pattern = pattern
        self._lines_left = request.limit * LINES_PER_HIT
        self._deadline = time.monotonic() + _SCAN_SECONDS
        self._has_begun = False

    def rules_out(self, text: str) -> bool:
        """Most pads are short and have no match, and opening one takes longer than searching it."""
        return time.monotonic() < self._deadline and self._pattern.is_absent_from(text)

    def pad(self, row: PadRow, rope: Rope, place: _Place) -> _Place | None:
        """Add the pad's matches to the page. If not all are added, says where to go on."""
        searched, shown, until = place
        around = self._request.context_lines
        is_full = len(self.sheet.hits) >= self._request.limit

        def show(lines: Iterator[Snippet]) -> bool:
            nonlocal shown
            for line in lines:
                hit = Hit(lookup.shown(self._session, row), row.version, [line])
                if not self.sheet.add_or_squeeze(hit):
                    return False
                shown = line.line
            return True

        if self._is_late():
            return place
        for reached, found in _matches(rope, self._pattern, searched + 1):
            before = reached - 1 if found else reached
            if not show(context(rope, shown + 1, min(until, before))):
                return _Place(before, shown, until)
            if found:
                if (
                    is_full
                    or not self._lines_left
                    or not show(context(rope, max(shown + 1, reached - around), before))
                    or not show(iter([snippet(*found)]))
                ):
                    return _Place(before, shown, until)
                self._lines_left -= 1
                until = reached + around
            if self._is_late():
                return _Place(reached, shown, until)
        return None if show(context(rope, shown + 1, until)) else _Place(rope.lines, shown, until)

    def _is_late(self) -> bool:
        """Never at first, so that each page makes progress."""
        had_begun, self._has_begun = self._has_begun, True
        return had_begun and time.monotonic() > self._deadline


def _matches(rope: Rope, pattern: Pattern, line: int) -> Iterator[tuple[int, MatchedLine | None]]:
    """Each matching line from `line` on, and between windows of text, the last line that was searched."""
    if pattern.crosses_lines:
        for found in pattern.lines(rope.text(), start_line=line, most_spans=_MOST_SPANS):
            yield found.line, found
        return
    start = rope.line_start(line) if line > 1 else 0
    while start < len(rope):
        text = rope.text(start, start + pattern.window_chars)
        if start + len(text) < len(rope):
            text = text[: text.rfind("\n") + 1] or rope.text(start, rope.line_start(line + 1))
        for found in pattern.lines(text, most_spans=_MOST_SPANS):
            yield line + found.line - 1, found._replace(line=line + found.line - 1)
        if (start := start + len(text)) < len(rope):
            line += text.count("\n")
            yield line - 1, None


def _pads(
    session: Session, request: Request, rules_out: Callable[[str], bool]
) -> Iterator[tuple[PadRow, Rope, _Place]]:
    scope = scopes.resolve(session, request.path, all_projects=request.all_projects)
    after = None
    if position := request.position(5):
        number, version, *place = position
        changes = session.tx.scan(VERSIONS, (number, version))
        if not changes:
            raise InvalidInputError("That cursor is too old. Search again without it.")
        after = Address(changes[0].project, changes[0].path)
        if scope.holds(*after) and (row := lookup.live(session, after)):
            yield _resumed(session, row, number, version, _Place(*place))
    for batch in _batches(scopes.rows(session, scope, after)):
        texts = _small_pads(session, batch)
        for row in batch:
            chunks = texts.get(row.number, {})
            if len(chunks) == 1 and rules_out(*chunks.values()):
                continue
            rope = _rope_of(lookup.layout(session, row), chunks) if chunks else lookup.rope(session, row)
            yield row, rope, _Place()


def _resumed(
    session: Session, row: PadRow, number: int, version: int, place: _Place
) -> tuple[PadRow, Rope, _Place]:
    """A pad that was begun is finished in the same version, so that an edit cannot make a line be missed."""
    rope = lookup.rope(session, row)
    if row.number == number and any(place):
        with suppress(NotFoundError):
            return row._replace(version=version), history.rope_at(session, row, version, rope), place
    return row, rope, _Place()


def _batches(rows: Iterator[PadRow]) -> Iterator[list[PadRow]]:
    """They start small, since a page is often full after a few pads."""
    batch, size, most = [], 0, _SMALL_PAD_BYTES
    for row in rows:
        batch.append(row)
        if (size := size + row.size_bytes + KIB) >= most:
            yield batch
            batch, size, most = [], 0, min(2 * most, MIB)
    yield batch


def _small_pads(session: Session, rows: list[PadRow]) -> dict[int, dict[int, str]]:
    """Their chunks. Pads that were made one after another are read in one query."""
    numbers = sorted(row.number for row in rows if row.size_bytes <= _SMALL_PAD_BYTES)
    texts: dict[int, dict[int, str]] = {number: {} for number in numbers}
    for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in group]
        for chunk in session.tx.scan(CHUNKS, start=run[0], stop=run[-1] + 1):
            texts[chunk.pad][chunk.number] = chunk.text
    return texts


def _rope_of(layout: bytes, chunks: dict[int, str]) -> Rope:
    return Rope(layout, lambda numbers: [(number, chunks[number], "") for number in numbers])
