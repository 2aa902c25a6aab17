"""Keeping the term index in step with the text. A write only notes which chunks it changed."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from scratchpad.core.session import TENANT, Session
from scratchpad.errors import StoreError
from scratchpad.model import KIB, MIB
from scratchpad.store.contract import CHUNK_BITS
from scratchpad.store.tables import CHUNKS, PADS, UNINDEXED, PadRow, UnindexedRow
from scratchpad.text.tokens import byte_size

if TYPE_CHECKING:
    from scratchpad.core.handle import Handle

MOST_BACKLOG_BYTES = 4 * MIB
"""Past this, writers index before they return, so that no search has much to catch up on."""

PATH_CHUNK = (1 << CHUNK_BITS) - 1
"""A pad's path and title are indexed as its chunk of this number."""

OPEN_ITEM = "#open-item"
"""The term of a chunk that may hold an unticked checklist item."""

_IDLE_SLICE_BYTES = 96 * KIB
_WRITER_SLICE_BYTES = 512 * KIB
_CHUNK_OVERHEAD_BYTES = 256  # Even a dropped chunk is work.
_USUAL_CHUNK_BYTES = 2 * KIB
_LARGEST_CHUNK_BYTES = 24 * KIB
_FEW_CHUNKS = 8
_SEARCH_SECONDS = 0.2


class _Slice(NamedTuple):
    """Chunks as they were read, and their terms."""

    texts: dict[int, str]
    terms: dict[int, Mapping[str, int]]


def note_chunks(session: Session, pad: int, written: Mapping[int, str], dropped: Iterable[int]) -> None:
    texts = {**dict.fromkeys(dropped, ""), **written}
    session.tx.put(UNINDEXED, *(UnindexedRow(pad << CHUNK_BITS | number) for number in texts))
    session.ledgers.add(TENANT, unindexed_bytes=sum(map(_cost, texts.values())))


def note_path(session: Session, row: PadRow) -> None:
    note_chunks(session, row.number, {PATH_CHUNK: label(row)}, ())


def label(row: PadRow) -> str:
    """The text of a pad's `PATH_CHUNK`."""
    return f"{row.path} {row.title or ''}" if row.live else ""


def backlog(session: Session, limit: int | None = None) -> list[int]:
    """The chunks whose postings are missing or stale, in order."""
    return [row.chunk for row in session.tx.scan(UNINDEXED, limit=limit)]


def texts_of(session: Session, chunks: list[int]) -> Iterator[tuple[int, str]]:
    """The present text of chunks that are in order. One that is gone has none."""
    pads = list({chunk >> CHUNK_BITS for chunk in chunks})
    rows = {row.number: row for row in session.tx.get_many(PADS, (), pads)} if pads else {}
    for pad, group in groupby(chunks, lambda chunk: chunk >> CHUNK_BITS):
        numbers = [chunk & PATH_CHUNK for chunk in group]
        texts = {}
        if (row := rows.get(pad)) and row.live:
            texts = {chunk.number: chunk.text for chunk in session.tx.get_many(CHUNKS, (pad,), numbers)}
            texts[PATH_CHUNK] = label(row)
        yield from ((pad << CHUNK_BITS | number, texts.get(number, "")) for number in numbers)


def terms_of(text: str) -> Mapping[str, int]:
    from scratchpad.text.terms import count_terms

    counts = count_terms(text)
    if "[ ]" in text:
        counts[OPEN_ITEM] = 1
    return counts


def index_some(handle: "Handle") -> bool:
    """Index a small slice, unless that means waiting. True if it is worth calling again at once."""
    if handle.caller.read_only or handle.session:
        return False
    chunks = handle.read(backlog, _IDLE_SLICE_BYTES // _USUAL_CHUNK_BYTES)
    return bool(chunks and handle.housekeep(partial(_store, _prepare(handle, chunks, _IDLE_SLICE_BYTES))))


def before_search(handle: "Handle") -> None:
    """A search reads the backlog itself. Where that is more than a little, spare the next one the work."""
    deadline = time.monotonic() + _SEARCH_SECONDS
    if len(handle.read(backlog, _FEW_CHUNKS + 1)) > _FEW_CHUNKS:
        while index_some(handle) and time.monotonic() < deadline:
            pass


def catch_up(handle: "Handle") -> None:
    """Index the backlog as it is now, queueing for the lock, so that busy writers cannot outrun the index."""
    from random import shuffle

    with suppress(StoreError):  # The caller's write has landed, and must be acknowledged.
        chunks, size = handle.read(backlog), _WRITER_SLICE_BYTES // _USUAL_CHUNK_BYTES
        batches = [chunks[start : start + size] for start in range(0, len(chunks), size)]
        shuffle(batches)  # Writers that catch up at the same time then share the work.
        for batch in batches:
            while (ready := _prepare(handle, batch, _WRITER_SLICE_BYTES)).texts:
                if handle.housekeep(partial(_store, ready), wait=True) is None:
                    return
                batch = batch[batch.index(max(ready.texts)) + 1 :]


def _prepare(handle: "Handle", chunks: list[int], most_bytes: int) -> _Slice:
    """The slow half of indexing, which needs no lock."""

    def read(session: Session) -> dict[int, str]:
        texts, size = {}, 0
        for chunk, text in texts_of(session, _still_unindexed(session, chunks)):
            texts[chunk] = text
            if (size := size + _cost(text)) >= most_bytes:
                break
        return texts

    texts = handle.read(read)
    return _Slice(texts, {chunk: terms_of(text) for chunk, text in texts.items()})


def _store(ready: _Slice, session: Session) -> bool:
    """Whether any backlog is left."""
    texts = dict(texts_of(session, _still_unindexed(session, list(ready.texts))))
    session.tx.terms.replace(
        {
            chunk: ready.terms[chunk] if text == ready.texts[chunk] else terms_of(text)
            for chunk, text in texts.items()
        }
    )
    for chunk in texts:
        session.tx.delete(UNINDEXED, (chunk,))
    # The ledger counts a chunk each time it is rewritten, so it is corrected once few are left.
    left = len(backlog(session, _FEW_CHUNKS))
    owed = max(session.ledgers[TENANT].unindexed_bytes - sum(map(_cost, texts.values())), 0)
    session.ledgers.set(
        TENANT, unindexed_bytes=min(owed, left * _LARGEST_CHUNK_BYTES) if left < _FEW_CHUNKS else owed
    )
    return bool(left)


def _still_unindexed(session: Session, chunks: list[int]) -> list[int]:
    return sorted(row.chunk for row in session.tx.get_many(UNINDEXED, (), chunks)) if chunks else []


def _cost(text: str) -> int:
    return byte_size(text) + _CHUNK_OVERHEAD_BYTES
