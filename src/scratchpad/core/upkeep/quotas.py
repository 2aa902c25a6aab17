"""Limits on what an agent's area and a tenant hold, checked against running totals."""

from collections.abc import Iterator
from typing import NamedTuple

from scratchpad.core.pads import versions
from scratchpad.core.paths import AREA_SIGN
from scratchpad.core.session import TENANT, Session
from scratchpad.core.upkeep import deleted_logs, footprints, retention
from scratchpad.errors import LimitError
from scratchpad.model import Usage
from scratchpad.store.tables import CHANGES, DELETED_LOGS, PADS, PADS_BY_PATH, VERSIONS, LogRow, PadRow

_HEADROOM_SHARE = 32
"""A search for room frees this fraction of the quota more than it must, so that the next is far off."""


class _Spare(NamedTuple):
    """History that can be given up: a deleted log, or a pad's versions before `version`."""

    size_bytes: int
    row: PadRow | LogRow
    version: int = 0


def usage(session: Session, project: str) -> Usage:
    return Usage(*session.ledgers[project][1:6])


def enforce(session: Session, project: str, *, more_pads: bool = False, more_entries: bool = False) -> None:
    """Call after accounting for a change and putting it in the feed: a refusal rolls it back."""
    limits = session.limits
    if project.startswith(AREA_SIGN):
        held, subject = session.ledgers[project], f"the agent {project[1:]}"
        if more_pads and held.pads > limits.area_pads:
            raise _refusal(subject, limits.area_pads, "files", "a file")
        if more_entries and held.log_entries > limits.area_entries:
            raise _refusal(subject, limits.area_entries, "log entries", "a log")
        if not _make_room(session, project, limits.area_bytes):
            raise _refusal(subject, limits.area_bytes, "bytes, recent versions included", "a file or a log")
    if limits.tenant_bytes is not None and not _make_room(session, TENANT, limits.tenant_bytes):
        raise _refusal("this user", limits.tenant_bytes, "bytes, recent versions included", "a pad or a log")


def _make_room(session: Session, project: str, most_bytes: int) -> bool:
    """Give up the history that is missed least. Nothing is touched until it is known to be enough."""
    held = usage(session, project)
    excess = held.total_bytes + (footprints.overhead_bytes(session) if project == TENANT else 0) - most_bytes
    if not 0 < excess <= held.history_bytes:
        return excess <= 0
    plan: dict[tuple[int, int], _Spare] = {}
    freed = 0
    for find in (_old_versions_of_changed_pad, _old_versions, _deleted, _former_life_of_changed_pad):
        for spare in find(session, project):
            key = spare.row.number, spare.row.last_entry if isinstance(spare.row, LogRow) else 0
            freed += spare.size_bytes - (plan[key].size_bytes if key in plan else 0)
            plan[key] = spare
            if freed >= excess + most_bytes // _HEADROOM_SHARE:
                break
        if freed >= excess:
            for _, row, version in plan.values():
                if isinstance(row, LogRow):
                    deleted_logs.forget(session, row)
                else:
                    retention.forget_before(session, row, version)
            return True
    return False


def _old_versions_of_changed_pad(session: Session, project: str) -> Iterator[_Spare]:
    """A full area that goes on rewriting its pads finds its room here, without a search."""
    return _beyond_the_last_few(session, _changed_pad(session))


def _old_versions(session: Session, project: str) -> Iterator[_Spare]:
    rows = session.tx.scan(PADS_BY_PATH, (1, *_within(project)))
    return _beyond_the_last_few(session, sorted(rows, key=lambda row: row.seq))


def _deleted(session: Session, project: str) -> Iterator[_Spare]:
    rows: list[PadRow | LogRow] = [
        *session.tx.scan(PADS_BY_PATH, (0, *_within(project))),
        *session.tx.scan(DELETED_LOGS, _within(project)),
    ]
    for row in sorted(rows, key=lambda row: row.updated_ms):
        if isinstance(row, LogRow):
            yield _Spare(row.size_bytes, row)
        elif row.first_version <= row.version:
            yield _before(session, row, row.version + 1)


def _former_life_of_changed_pad(session: Session, project: str) -> Iterator[_Spare]:
    """Writing where a pad was deleted takes up its history, which must not undo the room that made."""
    for row in _changed_pad(session):
        earlier = session.tx.scan(VERSIONS, (row.number,), stop=row.version, reverse=True, limit=1)
        if earlier and earlier[0].action == "delete":
            yield _before(session, row, row.version)


def _changed_pad(session: Session) -> list[PadRow]:
    change = session.tx.get(CHANGES, session.ledgers[TENANT].last_seq)
    return session.tx.get_many(PADS, (), [change.pad]) if change else []


def _beyond_the_last_few(session: Session, rows: list[PadRow]) -> Iterator[_Spare]:
    for row in rows:
        if row.version - row.first_version >= session.limits.history_versions:
            yield _before(session, row, retention.oldest_protected(session, row))


def _before(session: Session, row: PadRow, version: int) -> _Spare:
    return _Spare(versions.history_bytes(session, row, version), row, version)


def _within(project: str) -> tuple[str, ...]:
    return () if project == TENANT else (project,)


def _refusal(subject: str, most: int, unit: str, what: str) -> LimitError:
    return LimitError(
        f"Quota: {subject} may hold {most:,} {unit}. Nothing was changed. Delete {what}, then retry."
    )
