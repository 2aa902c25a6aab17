"""Limits on what an agent's area and a tenant hold, checked against running totals."""

from scratchpad.core import retention
from scratchpad.core.paths import AREA_SIGN
from scratchpad.core.session import TENANT, Session
from scratchpad.errors import LimitError
from scratchpad.model import Usage
from scratchpad.store.tables import PADS_BY_PATH


def usage(session: Session, project: str) -> Usage:
    return Usage(*session.ledgers[project][1:6])


def enforce(session: Session, project: str, *, more_pads: bool = False, more_entries: bool = False) -> None:
    """Call after accounting for a change: a refusal rolls it back."""
    limits = session.limits
    if project.startswith(AREA_SIGN):
        held, subject = usage(session, project), f"the agent {project[1:]}"
        if more_pads and held.pads > limits.area_pads:
            raise _refusal(subject, limits.area_pads, "files")
        if more_entries and held.log_entries > limits.area_entries:
            raise _refusal(subject, limits.area_entries, "log entries")
        if not _make_room(session, project, limits.area_bytes):
            raise _refusal(subject, limits.area_bytes, "bytes")
    if limits.tenant_bytes is not None and not _make_room(session, TENANT, limits.tenant_bytes):
        raise _refusal("this user", limits.tenant_bytes, "bytes")


def _make_room(session: Session, project: str, most_bytes: int) -> bool:
    """Give up old versions first, and deleted pads only if that is not enough."""
    held = usage(session, project)
    if held.total_bytes <= most_bytes or held.total_bytes - held.history_bytes > most_bytes:
        return held.total_bytes <= most_bytes
    for live in (1, 0):
        rows = session.tx.scan(PADS_BY_PATH, (live,) if project == TENANT else (live, project))
        for row in sorted(rows, key=lambda row: row.seq):
            if not live:
                retention.forget_before(session, row, row.version + 1)
            elif row.version - row.first_version >= session.limits.history_versions:
                retention.forget_before(session, row, retention.oldest_protected(session, row))
            if usage(session, project).total_bytes <= most_bytes:
                return True
    return False


def _refusal(subject: str, most: int, unit: str) -> LimitError:
    return LimitError(
        f"Quota: {subject} may hold {most:,} {unit}. Nothing was changed. Delete something, then retry."
    )
