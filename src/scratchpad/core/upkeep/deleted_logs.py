"""Deleted logs. They are history: kept as long as a deleted pad, and free of the quota on entries."""

from scratchpad.core.paths import Address
from scratchpad.core.session import Session
from scratchpad.model import DAY_MS
from scratchpad.store.tables import DELETED_LOGS, DELETED_LOGS_BY_AGE, ENTRIES, LogRow


def latest(session: Session, address: Address) -> LogRow | None:
    rows = session.tx.scan(DELETED_LOGS, address, reverse=True, limit=1)
    return rows[0] if rows else None


def sweep(session: Session) -> None:
    """Forget those that are past their time."""
    cutoff_ms = session.now_ms - session.limits.history_days * DAY_MS
    for row in session.tx.scan(DELETED_LOGS_BY_AGE, stop=cutoff_ms):
        forget(session, row)


def forget(session: Session, row: LogRow) -> None:
    """Drop it for good, with any that were deleted at its path before it."""
    address, stop = (row.project, row.path), row.last_entry + 1
    gone = session.tx.scan(DELETED_LOGS, address, stop=stop)
    session.tx.delete(DELETED_LOGS, address, stop=stop)
    session.tx.delete(ENTRIES, (row.number,), stop=stop)
    session.ledgers.account(row.project, history_bytes=-sum(log.size_bytes for log in gone))
