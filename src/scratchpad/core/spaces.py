"""Spaces: the first segment of a path, with what is known about that piece of work."""

from scratchpad.core.ids import new_id
from scratchpad.core.paths import Address
from scratchpad.core.session import Session
from scratchpad.errors import ForbiddenError, LimitError
from scratchpad.store.tables import SPACES, SpaceRow


def blank_row(session: Session, project: str, name: str) -> SpaceRow:
    return SpaceRow(project, name, new_id(), name, None, None, 1, 0, session.now_ms, session.now_ms, 0)


def touch(session: Session, address: Address, seq: int, *, pads: int = 0) -> None:
    """Record a change in the space, making it on first use. An inactive or full space refuses."""
    key = address.project, address.space
    row = session.tx.get(SPACES, *key) or blank_row(session, *key)
    if not row.active:
        raise ForbiddenError(
            f"{session.caller.show(*key)} is inactive, so it can only be read. Reactivate it first."
        )
    most = session.limits.space_pads
    if pads > 0 and most is not None and row.pads + pads > most:
        raise LimitError(
            f"{session.caller.show(*key)} holds {row.pads} pads; the limit is {most}. Start another."
        )
    session.tx.put(SPACES, row._replace(pads=row.pads + pads, updated_ms=session.now_ms, seq=seq))
