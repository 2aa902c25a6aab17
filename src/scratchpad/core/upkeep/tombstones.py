"""Records of what was purged, so that no snapshot or export brings it back."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from scratchpad.core.handle import Handle
from scratchpad.core.session import Session
from scratchpad.store.contract import SERVER
from scratchpad.store.tables import HEADS, PARKED, PURGED, PURGED_TENANTS, EntryRow, PurgedRow

if TYPE_CHECKING:
    from scratchpad.core.logs import Entry


def bury_pad(session: Session, pad_id: str) -> None:
    """Call in the transaction that purges the pad. It also drops the digests of the pad's text."""
    session.tx.put(PURGED, PurgedRow(pad_id, session.now_ms))
    session.tx.delete(HEADS, (pad_id,))
    session.tx.delete(PARKED, (pad_id,))


def is_pad_buried(session: Session, pad_id: str) -> bool:
    return session.tx.get(PURGED, pad_id) is not None


def bury_entries(session: Session, path: str, entries: Iterable[EntryRow]) -> None:
    session.tx.put(PURGED, *(PurgedRow(id_, session.now_ms) for id_ in {_entry_id(path, e) for e in entries}))


def unburied_entries(session: Session, path: str, entries: "list[Entry]") -> "list[Entry]":
    rows = session.tx.get_many(PURGED, (), list({_entry_id(path, entry) for entry in entries}))
    buried = {row.id for row in rows}
    return [entry for entry in entries if _entry_id(path, entry) not in buried]


def _entry_id(path: str, entry: "Entry | EntryRow") -> str:
    """The same on every machine. It holds no digest of the text, against which a secret could be guessed."""
    return f"/{path} {entry.created_ms} {len(entry.text)}"


def bury_tenant(handle: Handle, tenant: str) -> None:
    """Call before dropping the tenant, outside any transaction."""
    row = PurgedRow(tenant, handle.clock())
    handle.store.write(SERVER, lambda tx: tx.put(PURGED_TENANTS, row))


def is_tenant_buried(handle: Handle, tenant: str) -> bool:
    return handle.store.read(SERVER, lambda tx: tx.get(PURGED_TENANTS, tenant)) is not None
