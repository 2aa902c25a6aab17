"""Keeping the term index in step with the text. A write only notes which chunks it changed."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from scratchpad.core.session import TENANT, Session
from scratchpad.model import MIB
from scratchpad.store.contract import CHUNK_BITS
from scratchpad.store.tables import UNINDEXED, PadRow, UnindexedRow

if TYPE_CHECKING:
    from scratchpad.core.handle import Handle

MOST_BACKLOG_BYTES = 4 * MIB
"""Past this, writers index before they return, so that no search has much to catch up on."""

PATH_CHUNK = (1 << CHUNK_BITS) - 1
"""A pad's path and title are indexed as its chunk of this number."""


def note_chunks(session: Session, pad: int, written: Mapping[int, str], dropped: Iterable[int]) -> None:
    session.tx.put(UNINDEXED, *(UnindexedRow(pad << CHUNK_BITS | number) for number in (*written, *dropped)))
    session.ledgers.add(TENANT, unindexed_bytes=sum(map(len, written.values())))


def note_path(session: Session, row: PadRow) -> None:
    note_chunks(session, row.number, {PATH_CHUNK: row.path}, ())


def catch_up(handle: "Handle") -> None:
    pass


def index_some(handle: "Handle") -> bool:
    return False
