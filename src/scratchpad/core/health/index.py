"""Whether the term index matches the text. A chunk that waits to be indexed is no fault."""

from collections.abc import Iterator
from itertools import chain, islice

from scratchpad.core.handle import Handle
from scratchpad.core.health.findings import Problem
from scratchpad.core.session import Session
from scratchpad.core.upkeep import indexing
from scratchpad.store.contract import CHUNK_BITS
from scratchpad.store.tables import CHUNKS, PADS, UNINDEXED
from scratchpad.store.walking import walk
from scratchpad.text.wording import counted

_BATCH = 128


def problems(handle: Handle) -> Iterator[Problem]:
    if wrong := sum(map(len, _wrong_chunks(handle))):
        yield Problem(
            "index", f"The index does not match the text of {counted(wrong, 'chunk')}.", fixable=True
        )


def rebuild(handle: Handle) -> None:
    """A wrong chunk joins the backlog. Searches read that from the text, so they are right from then on."""
    for chunks in filter(None, _wrong_chunks(handle)):
        handle.write(_queue, chunks)
    indexing.catch_up(handle)


def _queue(session: Session, chunks: list[int]) -> None:
    for chunk, text in indexing.texts_of(session, chunks):
        indexing.note_chunks(session, chunk >> CHUNK_BITS, {chunk & indexing.PATH_CHUNK: text}, ())


def _wrong_chunks(handle: Handle) -> Iterator[list[int]]:
    store, tenant = handle.store, handle.caller.tenant
    written = chain(
        (chunk.pad << CHUNK_BITS | chunk.number for chunk in walk(store, tenant, CHUNKS)),
        (pad.number << CHUNK_BITS | indexing.PATH_CHUNK for pad in walk(store, tenant, PADS)),
    )
    while chunks := sorted(islice(written, _BATCH)):
        yield handle.read(_misindexed, chunks)
    start = 0
    while start >= 0:
        stray, start = handle.read(_without_text, start)
        yield stray


def _misindexed(session: Session, chunks: list[int]) -> list[int]:
    stored = session.tx.terms.stored(chunks)
    return [
        chunk
        for chunk, text in _settled_texts(session, chunks)
        if text and stored.get(chunk, {}) != dict(indexing.terms_of(text))
    ]


def _without_text(session: Session, start: int) -> tuple[list[int], int]:
    """Among the index's next chunks, those that are gone. Then where to go on, or -1 at the end."""
    if not (chunks := session.tx.terms.chunks(start, _BATCH)):
        return [], -1
    return [chunk for chunk, text in _settled_texts(session, chunks) if not text], chunks[-1] + 1


def _settled_texts(session: Session, chunks: list[int]) -> Iterator[tuple[int, str]]:
    waiting = {row.chunk for row in session.tx.get_many(UNINDEXED, (), chunks)}
    return indexing.texts_of(session, [chunk for chunk in chunks if chunk not in waiting])
