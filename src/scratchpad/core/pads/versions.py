"""Going through a pad's changes in bounded memory, however many it has."""

from collections.abc import Iterable, Iterator

from scratchpad.core.session import Session
from scratchpad.model import MIB
from scratchpad.store.tables import UNDOS, VERSIONS, ChangeRow, PadRow

_BATCH = 1024
_BATCH_BYTES = 4 * MIB


def latest_first(
    session: Session, row: PadRow, first: int = 0, last: int | None = None
) -> Iterator[ChangeRow]:
    """The changes that made the versions from `first` to `last`."""
    stop = None if last is None else last + 1
    while True:
        batch = session.tx.scan(VERSIONS, (row.number,), start=first, stop=stop, reverse=True, limit=_BATCH)
        yield from batch
        if len(batch) < _BATCH:
            return
        stop = batch[-1].version


def history_bytes(session: Session, row: PadRow, before: int | None = None) -> int:
    """What the kept versions take up, or those before one. Each is held by the next one's undo record."""
    return sum(change.undo_bytes for change in latest_first(session, row, row.first_version + 1, before))


def with_undos(
    session: Session, row: PadRow, changes: Iterable[ChangeRow]
) -> Iterator[tuple[ChangeRow, bytes]]:
    """Each change with its packed undo record, which is empty if it has none."""
    for batch in _batches(changes):
        wanted = [change.version for change in batch if change.undo_bytes]
        packed = {undo.version: undo.splices for undo in session.tx.get_many(UNDOS, (row.number,), wanted)}
        yield from ((change, packed.get(change.version, b"")) for change in batch)


def _batches(changes: Iterable[ChangeRow]) -> Iterator[list[ChangeRow]]:
    batch, size_bytes = [], 0
    for change in changes:
        batch.append(change)
        size_bytes += change.undo_bytes
        if len(batch) == _BATCH or size_bytes >= _BATCH_BYTES:
            yield batch
            batch, size_bytes = [], 0
    yield batch
