"""What spaces, workspaces and pads take up besides text, which a tenant's limit covers too."""

from scratchpad.core.session import TENANT, Session
from scratchpad.store.tables import KEPT_ACTIVITY, SPACES, WORKSPACES, SpaceRow, WorkspaceRow
from scratchpad.text.tokens import byte_size

ROW_BYTES = 256
"""What each pad, space and record of a workspace's activity counts for, even if it holds nothing."""


def size_of(row: SpaceRow | WorkspaceRow | None) -> int:
    if row is None:
        return 0
    if isinstance(row, SpaceRow):
        rows, texts = 1, (row.title, row.description, row.scope)
    else:
        rows, texts = min(row.last_activity, KEPT_ACTIVITY), (row.task, row.working_on, row.summary)
    return rows * ROW_BYTES + sum(byte_size(text) for text in texts if text)


def overhead_bytes(session: Session) -> int:
    held = session.ledgers[TENANT]
    return held.space_bytes + held.pads * ROW_BYTES


def put_space(session: Session, row: SpaceRow) -> SpaceRow:
    """For a space that is new, or whose text may have changed."""
    _account(session, session.tx.get(SPACES, row.project, row.name), row)
    session.tx.put(SPACES, row)
    return row


def delete_space(session: Session, row: SpaceRow) -> None:
    _account(session, row, None)
    session.tx.delete(SPACES, (row.project, row.name))


def put_workspace(session: Session, row: WorkspaceRow) -> None:
    _account(session, session.tx.get(WORKSPACES, row.id), row)
    session.tx.put(WORKSPACES, row)


def _account(
    session: Session, old: SpaceRow | WorkspaceRow | None, new: SpaceRow | WorkspaceRow | None
) -> None:
    if growth := size_of(new) - size_of(old):
        session.ledgers.add(TENANT, space_bytes=growth)
