"""Records of what was purged, so that no snapshot or export brings it back."""

from scratchpad.core.handle import Handle
from scratchpad.core.session import Session
from scratchpad.store.sync_tables import HEADS, PARKED, PURGED_PADS, PURGED_TENANTS, PurgedRow

SERVER = ""
"""The tenant whose rows outlive every other."""


def bury_pad(session: Session, pad_id: str) -> None:
    """Call in the transaction that purges the pad. It also drops the digests of the pad's text."""
    session.tx.put(PURGED_PADS, PurgedRow(pad_id, session.now_ms))
    session.tx.delete(HEADS, (pad_id,))
    session.tx.delete(PARKED, (pad_id,))


def is_pad_buried(session: Session, pad_id: str) -> bool:
    return session.tx.get(PURGED_PADS, pad_id) is not None


def bury_tenant(handle: Handle, tenant: str) -> None:
    """Call before dropping the tenant, outside any transaction."""
    row = PurgedRow(tenant, handle.clock())
    handle.store.write(SERVER, lambda tx: tx.put(PURGED_TENANTS, row))


def is_tenant_buried(handle: Handle, tenant: str) -> bool:
    return handle.store.read(SERVER, lambda tx: tx.get(PURGED_TENANTS, tenant)) is not None
