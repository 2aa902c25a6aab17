"""Which workspace a call means."""

from typing import NamedTuple

from scratchpad.core import checks
from scratchpad.core.session import Session
from scratchpad.core.workspaces.records import IDLE_MS
from scratchpad.errors import InvalidInputError, NotFoundError
from scratchpad.store.contract import Index, Key
from scratchpad.store.tables import (
    SPACES_BY_ID,
    WORKSPACES,
    WORKSPACES_BY_CONVERSATION,
    WORKSPACES_BY_USE,
    WorkspaceRow,
)

_LISTED = 10


class Which(NamedTuple):
    """The workspace with this id, else the conversation's, else the user's latest."""

    id: str | None = None
    conversation: str | None = None


def choose(session: Session, which: Which) -> WorkspaceRow:
    if which.id:
        return with_id(session, which.id)
    if not which.conversation:
        row = _among(session, WORKSPACES_BY_USE, ())
    else:
        # Never another conversation's: its files would mix with this one's.
        order, key = WORKSPACES_BY_CONVERSATION, conversation_key(session, which.conversation)
        row = _among(session, order, (key,)) or _among(session, order, ("",))
    if row:
        return row
    raise _missing(
        session, f"There is no workspace {'in this conversation' if which.conversation else 'yet'}."
    )


def with_id(session: Session, workspace_id: str) -> WorkspaceRow:
    workspace_id = checks.label(workspace_id, "workspace_id", session.limits.name_chars)
    if (row := session.tx.get(WORKSPACES, workspace_id)) and _is_seen(session, row):
        return row
    raise _missing(session, f"No workspace has the id {checks.quoted(workspace_id)}.")


def conversation_key(session: Session, conversation: str | None) -> str:
    return checks.label(conversation or "", "The conversation's id", session.limits.name_chars)


def latest(
    session: Session, limit: int | None, order: Index[WorkspaceRow] = WORKSPACES_BY_USE, prefix: Key = ()
) -> list[WorkspaceRow]:
    """The last to be used comes first."""
    rows = [row for complete in (0, 1) for row in _seen(session, order, (*prefix, complete), limit)]
    return sorted(rows, key=lambda row: (row.used_ms, row.seq), reverse=True)[:limit]


def _among(session: Session, order: Index[WorkspaceRow], prefix: Key) -> WorkspaceRow | None:
    """The one that is active, or if none is, the latest."""
    awake_ms = session.now_ms - IDLE_MS + 1
    active = _seen(session, order, (*prefix, 0), _LISTED + 1, since_ms=awake_ms)
    if len(active) > 1:
        raise InvalidInputError(
            f"Several workspaces are active, so nothing was done. Give a workspace_id:{_listed(active)}"
        )
    return next(iter(active or latest(session, 1, order, prefix)), None)


def _seen(
    session: Session, order: Index[WorkspaceRow], prefix: Key, limit: int | None, since_ms: int | None = None
) -> list[WorkspaceRow]:
    """The last in `order` that the caller sees."""
    batch = limit
    while True:
        rows = session.tx.scan(order, prefix, start=since_ms, reverse=True, limit=batch)
        seen = [row for row in rows if _is_seen(session, row)]
        if not (batch and limit) or len(rows) < batch or len(seen) >= limit:
            return seen[:limit]
        batch *= 4


def _is_seen(session: Session, row: WorkspaceRow) -> bool:
    """A workspace that was started in an agent's private area is as private as its space."""
    caller = session.caller
    return caller.sees_all_areas or any(
        caller.sees(space.project) for space in session.tx.scan(SPACES_BY_ID, (row.id,))
    )


def _missing(session: Session, problem: str) -> NotFoundError:
    others = latest(session, _LISTED + 1)
    advice = f", or give a workspace_id:{_listed(others)}" if others else " for the task first."
    return NotFoundError(f"{problem} Start one{advice}")


def _listed(rows: list[WorkspaceRow]) -> str:
    lines = "".join(f"\n{row.id} {checks.quoted(row.task)}" for row in rows[:_LISTED])
    return lines + "\n(and earlier ones)" * (len(rows) > _LISTED)
