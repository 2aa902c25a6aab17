"""Merging one space, with what makes it a workspace."""

from scratchpad.core.pads import grafting, lookup
from scratchpad.core.paths import Address
from scratchpad.core.places import spaces
from scratchpad.core.places.spaces import free_name
from scratchpad.core.session import Session
from scratchpad.core.upkeep import footprints
from scratchpad.store.tables import ACTIVITY, SPACES, WORKSPACES, SpaceRow, WorkspaceRow
from scratchpad.transfer import heads, lineage, records
from scratchpad.transfer.heads import SPACE
from scratchpad.transfer.lineage import Head, Standing, Thing, digest_of
from scratchpad.transfer.merge import places
from scratchpad.transfer.merge.turn import Turn
from scratchpad.transfer.report import Result

_VACATED = -1
"""The `created_ms` of what a space leaves behind as it moves, to count the pads that have yet to follow."""


def take(turn: Turn, record: records.Space) -> Result:
    session, thing = turn.session, Thing(record.row.id, SPACE)
    if not (theirs := turn.news(thing, record.head)):
        return "unchanged"
    turn.took(thing, theirs)
    row = places.space_with_id(session, record.row.id)
    if row is None:
        return _add(turn, record, theirs)
    mine = heads.space_head(session, row)
    standing = lineage.standing(mine, theirs)
    if standing is Standing.CURRENT or (standing is Standing.APART and mine.rank > theirs.rank):
        turn.save(thing, mine.knowing(theirs))
        return "unchanged"
    if record.by_title:
        project = record.row.project if record.row.scope != row.scope else row.project
        name = row.name if project == row.project else free_name(session, project, row.title)
        record = record._replace(row=record.row._replace(project=project, name=name))
    if heads.space_digest(record.row, record.workspace) == mine.digest:
        turn.save(thing, theirs.knowing(mine)._replace(digest=mine.digest, stamp=mine.stamp))
        return "unchanged"
    if _address(row) != _address(record.row):
        _vacate(session, row)
        if record.by_title:  # Its pads have no places of their own to follow.
            _move_pads(session, row, record.row)
    _put(turn, record, theirs.knowing(mine))
    return "updated"


def _add(turn: Turn, record: records.Space, theirs: Head) -> Result:
    session, row = turn.session, record.row
    if record.by_title:
        record = record._replace(row=row._replace(name=free_name(session, row.project, row.title)))
    return "added" if _put(turn, record, theirs) else "unchanged"


def _put(turn: Turn, record: records.Space, head: Head) -> bool:
    """Two spaces of one name become one, unless each has details to lose. False if the other one's stay."""
    session, row = turn.session, record.row
    digest = heads.space_digest(row, record.workspace)
    turn.save(Thing(row.id, SPACE), head._replace(digest=digest, stamp=digest))
    rival = session.tx.get(SPACES, *_address(row))
    if rival and rival.id != row.id and rival.created_ms != _VACATED:
        mine, theirs = (
            _has_details(rival, session.tx.get(WORKSPACES, rival.id)),
            _has_details(row, record.workspace),
        )
        is_senior = turn.is_sync and (row.created_ms, row.id) < (rival.created_ms, rival.id)
        if mine and theirs and is_senior:
            _step_aside(turn, rival)
        elif mine and theirs:
            row = _aside(turn, row)
        elif mine or not (theirs or is_senior):
            if row.name and not turn.is_sync:
                turn.note(_address(row), f"It joined the space of that name, whose id is {rival.id}.")
            return False
    there = session.tx.get(SPACES, *_address(row)) or row._replace(pads=0, seq=0)
    seq = session.announce("space", _address(row)) if row.name else there.seq
    updated_ms = max(row.updated_ms, there.updated_ms)
    footprints.put_space(session, row._replace(pads=there.pads, updated_ms=updated_ms, seq=seq))
    if record.workspace:
        _put_workspace(session, record.workspace._replace(seq=seq), record)
    return True


def _put_workspace(session: Session, workspace: WorkspaceRow, record: records.Space) -> None:
    if old := session.tx.get(WORKSPACES, workspace.id):
        workspace = workspace._replace(version=max(workspace.version, old.version + 1))
    footprints.put_workspace(session, workspace)
    session.tx.delete(ACTIVITY, (workspace.id,))
    session.tx.put(ACTIVITY, *record.activity)


def _has_details(row: SpaceRow, workspace: WorkspaceRow | None) -> bool:
    return bool(workspace or row.description or row.scope or row.title != row.name)


def _aside(turn: Turn, row: SpaceRow) -> SpaceRow:
    moved = row._replace(
        name=free_name(turn.session, row.project, f"{row.name[:70]}-{digest_of(row.id)[:6]}")
    )
    turn.note(_address(row), f"Two spaces had this name. The other is {turn.shown(_address(moved))}.")
    return moved


def _step_aside(turn: Turn, row: SpaceRow) -> None:
    moved = _aside(turn, row)
    footprints.put_space(turn.session, moved._replace(pads=0))
    _vacate(turn.session, row)
    _move_pads(turn.session, row, moved)


def _move_pads(session: Session, old: SpaceRow, new: SpaceRow) -> None:
    for pad in reversed(spaces.pad_rows(session, old.project, old.name)):
        address = Address(new.project, new.name + pad.path.removeprefix(old.name))
        if lookup.live(session, address):
            address = places.beside(session, address, pad.id)
        grafting.move(session, pad, address, pad.title)


def _vacate(session: Session, row: SpaceRow) -> None:
    blank = spaces.blank_row(session, *_address(row))
    footprints.put_space(session, blank._replace(pads=row.pads, created_ms=_VACATED, seq=row.seq))


def is_vacated(row: SpaceRow) -> bool:
    return row.created_ms == _VACATED


def tidy(session: Session, address: Address) -> None:
    """Once all pads have followed their space, drop what it left. If some stayed, that is a space now."""
    row = session.tx.get(SPACES, *address)
    if row and is_vacated(row) and row.pads:
        footprints.put_space(session, row._replace(created_ms=session.now_ms))
    elif row and is_vacated(row):
        footprints.delete_space(session, row)


def _address(row: SpaceRow) -> Address:
    return Address(row.project, row.name)
