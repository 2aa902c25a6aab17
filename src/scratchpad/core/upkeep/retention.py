"""Forgetting what is past its time: old versions, deleted pads and the far end of the feed."""

from scratchpad.core import answers
from scratchpad.core.pads import versions
from scratchpad.core.session import TENANT, Session
from scratchpad.core.upkeep import deleted_logs
from scratchpad.model import DAY_MS
from scratchpad.store.tables import CHANGES, PADS, UNDOS, VERSIONS, PadRow

_SWEEP_EVERY = 64
_SWEEP_BATCH = 4 * _SWEEP_EVERY


def sweep_now_and_then(session: Session, seq: int) -> None:
    """Writes pay for the forgetting, a little at a time and faster than they add."""
    if seq % _SWEEP_EVERY == 0 and is_due(session):
        sweep(session)


def is_due(session: Session) -> bool:
    oldest = session.tx.scan(CHANGES, start=session.ledgers[TENANT].swept_seq + 1, limit=1)
    return bool(oldest) and oldest[0].at_ms < _cutoff_ms(session)


def sweep(session: Session) -> int:
    """Go over the next changes that have aged, and count them.

    A version is kept until the one that replaced it has aged.
    """
    start = session.ledgers[TENANT].swept_seq
    aged: dict[int, int] = {}
    for change in session.tx.scan(CHANGES, start=start + 1, limit=_SWEEP_BATCH):
        if change.at_ms >= _cutoff_ms(session):
            break
        session.ledgers.set(TENANT, swept_seq=change.seq)
        if change.pad:
            aged[change.pad] = change.version
        else:
            session.tx.delete(CHANGES, (change.seq,))
    for row in session.tx.get_many(PADS, (), list(aged)):
        expired = not row.live and aged[row.number] == row.version
        first = row.version + 1 if expired else min(aged[row.number], oldest_protected(session, row))
        forget_before(session, row, first)
        for change in session.tx.scan(VERSIONS, (row.number,), stop=first):
            session.tx.delete(CHANGES, (change.seq,))
    deleted_logs.sweep(session)
    return session.ledgers[TENANT].swept_seq - start


def oldest_protected(session: Session, row: PadRow) -> int:
    """The oldest of the last few versions, which are kept whatever their age."""
    latest = session.tx.scan(VERSIONS, (row.number,), reverse=True, limit=session.limits.history_versions)
    return latest[-1].version if latest else row.version


def forget_before(session: Session, row: PadRow, version: int) -> None:
    """Drop the text of earlier versions. Their items stay in the feed until it is swept."""
    if version <= row.first_version:
        return
    session.tx.delete(UNDOS, (row.number,), stop=version + 1)
    answers.forget(session, row.number, version)
    session.tx.put(PADS, row._replace(first_version=version))
    session.ledgers.account(row.project, history_bytes=-versions.history_bytes(session, row, version))


def _cutoff_ms(session: Session) -> int:
    return session.now_ms - session.limits.history_days * DAY_MS
