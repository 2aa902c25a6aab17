"""Finding spaces by substring, scored by where each word occurs and how often.

The term index holds whole words, so it cannot say where `auth` stands inside `oauth2`. It does hold each
character of the unspaced scripts and each symbol, and those narrow the search. What is left is counted in
folded copies of the text, which stay in memory until their space changes.
"""

import threading
from collections import Counter
from typing import NamedTuple
from weakref import WeakKeyDictionary

from stringzilla import count  # Some thirty times as fast as `bytes.count`.

from scratchpad.core import checks
from scratchpad.core.handle import Handle
from scratchpad.core.pads import lookup
from scratchpad.core.paths import Address
from scratchpad.core.places import spaces
from scratchpad.core.session import Session
from scratchpad.core.upkeep import indexing
from scratchpad.model import MIB, SpaceHit
from scratchpad.store.contract import CHUNK_BITS, Store
from scratchpad.store.tables import PADS, SpaceRow
from scratchpad.text.keywords import folded, is_term, keywords, segmented
from scratchpad.text.terms import count_terms

NAME_WEIGHT, DESCRIPTION_WEIGHT, TITLE_WEIGHT, CONTENT_WEIGHT = 5, 3, 3, 1

_MOST_KEPT_BYTES = 32 * MIB
_OVERHEAD_BYTES = 512
_RAREST_TERMS = 3


class _Keyword(NamedTuple):
    text: bytes
    repeats: int
    terms: frozenset[str]


class _FoldedPad(NamedTuple):
    title: bytes
    content: bytes


class _FoldedSpace(NamedTuple):
    stamp: tuple[int, int]
    name: bytes
    description: bytes
    terms: frozenset[str]
    """Of the name and description, which other forms of a word find too."""
    pads: dict[tuple[int, int, int], _FoldedPad]
    size_bytes: int


class _Shelf:
    """Folded spaces. Once full it takes no more: a search reads them all in turn, and would evict each."""

    def __init__(self) -> None:
        self._spaces: dict[tuple[str, str], _FoldedSpace] = {}
        self._size_bytes = 0
        self._lock = threading.Lock()

    def get(self, session: Session, row: SpaceRow) -> _FoldedSpace:
        key = session.caller.tenant, row.id
        kept = self._spaces.get(key)
        if kept and kept.stamp == (row.seq, row.updated_ms):
            return kept
        fresh = _fold(session, row, kept)
        with self._lock:
            if stale := self._spaces.pop(key, None):
                self._size_bytes -= stale.size_bytes
            if self._size_bytes + fresh.size_bytes <= _MOST_KEPT_BYTES:
                self._spaces[key] = fresh
                self._size_bytes += fresh.size_bytes
        return fresh


_shelves: WeakKeyDictionary[Store, _Shelf] = WeakKeyDictionary()


def search(handle: Handle, query: str, project: str | None, segment_chinese: bool | None) -> list[SpaceHit]:
    if not query.strip():
        return []
    checks.query(query, handle.caller.limits)
    words = Counter(keywords(segmented(query, segment_chinese)))
    wanted = [_Keyword(word.encode(), n, frozenset(count_terms(word))) for word, n in words.items()]
    wanted.sort(key=lambda word: -len(word.text))  # Long words are rare, and rule out a space soonest.
    # What a shared transaction sees may yet be rolled back.
    shelf = _Shelf() if handle.session else _shelves.setdefault(handle.store, _Shelf())

    def run(session: Session) -> list[SpaceHit]:
        rows = _narrowed(session, list(spaces.newest_first(session, project)), "".join(words))
        scored = ((row, _score(shelf.get(session, row), wanted)) for row in rows)
        hits = [SpaceHit(spaces.describe(session, row), *score) for row, score in scored if score]
        return sorted(hits, key=lambda hit: -hit.score)

    return handle.read(run)


def _narrowed(session: Session, rows: list[SpaceRow], characters: str) -> list[SpaceRow]:
    """Leave out spaces in which, by the index, one of the characters cannot occur."""
    terms = {term for character in set(characters) if is_term(character) for term in count_terms(character)}
    if not terms:
        return rows
    unindexed = {chunk >> CHUNK_BITS for chunk in indexing.backlog(session)}
    frequencies = session.tx.terms.frequencies(terms)
    for term in sorted(terms, key=lambda term: frequencies.get(term, 0))[:_RAREST_TERMS]:
        listed = {chunk >> CHUNK_BITS for group in session.tx.terms.postings(term) for chunk in group.chunks}
        pads = session.tx.get_many(PADS, (), list(listed | unindexed))
        holders = {(pad.project, Address(pad.project, pad.path).space) for pad in pads}
        rows = [
            row
            for row in rows
            if (row.project, row.name) in holders or term in folded(f"{row.title} {row.description or ''}")
        ]
    return rows


def _score(space: _FoldedSpace, wanted: list[_Keyword]) -> tuple[int, int] | None:
    """The score and how many pads add to it, if every keyword is there."""
    total = 0
    matching: set[int] = set()
    for word, repeats, terms in wanted:
        in_pads = [
            TITLE_WEIGHT * count(title, word) + CONTENT_WEIGHT * count(content, word)
            for title, content in space.pads.values()
        ]
        score = NAME_WEIGHT * count(space.name, word) + DESCRIPTION_WEIGHT * count(space.description, word)
        score += sum(in_pads)
        if not score and not (word.isalpha() and terms <= space.terms):
            return None
        total += score * repeats
        matching.update(index for index, points in enumerate(in_pads) if points)
    return total, len(matching)


def _fold(session: Session, row: SpaceRow, earlier: _FoldedSpace | None) -> _FoldedSpace:
    """Only pads that have changed since `earlier` are read."""
    pads = {}
    for pad in spaces.pad_rows(session, row.project, row.name):
        key = pad.number, pad.seq, pad.updated_ms
        pads[key] = (earlier and earlier.pads.get(key)) or _FoldedPad(
            _bytes(pad.path.partition("/")[2] if pad.title is None else pad.title),
            _bytes(lookup.rope(session, pad).text()),
        )
    name, description = _bytes(row.title), _bytes(row.description or "")
    terms = frozenset(count_terms(f"{row.title} {row.description or ''}"))
    size = sum(
        len(one) + len(other) + _OVERHEAD_BYTES for one, other in [(name, description), *pads.values()]
    )
    return _FoldedSpace((row.seq, row.updated_ms), name, description, terms, pads, size)


def _bytes(text: str) -> bytes:
    return folded(text).encode()
