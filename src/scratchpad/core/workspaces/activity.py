"""What was done in a workspace. Each record also keeps it from going idle."""

from scratchpad.core import checks
from scratchpad.core.session import TENANT, Session
from scratchpad.core.upkeep import footprints
from scratchpad.core.workspaces.records import Activity
from scratchpad.store.tables import ACTIVITY, KEPT_ACTIVITY, ActivityRow, WorkspaceRow


def record(session: Session, row: WorkspaceRow, kind: str, text: str) -> WorkspaceRow:
    """Save the workspace as it is after a call, with a record of that call."""
    number = row.last_activity + 1
    row = row._replace(used_ms=session.now_ms, seq=session.ledgers[TENANT].last_seq, last_activity=number)
    footprints.put_workspace(session, row)
    session.tx.put(ACTIVITY, ActivityRow(row.id, number, kind, text, session.caller.author, session.now_ms))
    if number > KEPT_ACTIVITY:
        session.tx.delete(ACTIVITY, (row.id, number - KEPT_ACTIVITY))
    return row


def recent(session: Session, workspace_id: str, limit: int) -> list[Activity]:
    """The latest comes first."""
    checks.at_least(1, limit=limit)
    rows = session.tx.scan(ACTIVITY, (workspace_id,), reverse=True, limit=limit)
    return [Activity(row.kind, row.text, row.author, row.at_ms) for row in rows]
