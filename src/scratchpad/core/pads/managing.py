"""Moving, deleting and restoring pads."""

from scratchpad.core import checks
from scratchpad.core.coordination import claims
from scratchpad.core.pads import history, lookup, versions
from scratchpad.core.pads.commit import Draft, admit, blank_row, change_of
from scratchpad.core.pads.writing import require_version
from scratchpad.core.places import spaces
from scratchpad.core.session import Session
from scratchpad.core.upkeep import indexing, quotas, tombstones
from scratchpad.errors import ConflictError, ForbiddenError, InvalidInputError
from scratchpad.model import Receipt
from scratchpad.store.tables import CHANGES, PADS, PadRow
from scratchpad.text.passage import Passage, Splice
from scratchpad.text.revision import Revision, reverting


def move(session: Session, path: str, to: str, if_version: int | None) -> Receipt:
    source, target = session.caller.address(path), session.caller.address(to)
    draft = Draft(session, lookup.existing(session, source))
    require_version(draft, if_version)
    if target == source:
        return draft.unchanged()
    if lookup.live(session, target):
        raise ConflictError(
            f"{session.caller.show(*target)} exists, and a move never overwrites. Choose another path."
        )
    old = draft.row
    admit(session, old)
    claims.admit(session, target, appending=False)
    former = lookup.former(session, target)
    shadowed = former[0].version if former else 0
    new = old._replace(
        project=target.project,
        path=target.path,
        # A title stands in for the last segment, so it goes when that changes.
        title=old.title if source.path.rpartition("/")[2] == target.path.rpartition("/")[2] else None,
        version=max(old.version, shadowed) + 1,
        shadowed_version=shadowed,
        author=session.caller.author,
        updated_ms=session.now_ms,
        seq=session.next_seq(),
    )
    spaces.touch(session, source, new.seq, pads=-1)
    spaces.touch(session, target, new.seq, pads=1)
    signpost = blank_row(session, source, old.version)._replace(
        moved_to=old.number, seq=new.seq, mirror_of=None
    )
    session.tx.put(PADS, new, signpost)
    session.tx.put(CHANGES, change_of(new, "move", "/".join(source)))
    indexing.note_path(session, new)
    if target.project != source.project:
        transfer_totals(session, old, target.project)
    claims.carry(session, source, target)
    hidden = "; to restore the pad deleted here, move this one away" * any(map(lookup.has_history, former))
    return Receipt(lookup.describe(session, new), True, note=f"moved from {draft.path}{hidden}")


def transfer_totals(session: Session, row: PadRow, project: str) -> None:
    history_bytes = versions.history_bytes(session, row)
    session.ledgers.add(row.project, pads=-row.live, text_bytes=-row.size_bytes, history_bytes=-history_bytes)
    session.ledgers.add(project, pads=row.live, text_bytes=row.size_bytes, history_bytes=history_bytes)
    quotas.enforce(session, project, more_pads=True)


def delete(session: Session, path: str, if_version: int | None) -> Receipt:
    """The text moves into history, as any replaced text does."""
    draft = Draft(session, lookup.existing(session, session.caller.address(path)))
    require_version(draft, if_version)
    everything = [Splice(0, draft.row.chars, Passage())] if draft.row.chars else []
    return draft.commit("delete", Revision(everything, 0, draft.row.lines), note="deleted")


def restore(session: Session, path: str, version: int | None, if_version: int | None) -> Receipt:
    checks.at_least(1, version=version)
    address = session.caller.address(path)
    row = lookup.existing_or_deleted(session, address)
    if version is None and row.live:
        raise InvalidInputError(
            f"{lookup.shown(session, row)} is not deleted. "
            f"Give the version to go back to; it is at v{row.version}."
        )
    version = version or row.version - 1
    draft = Draft(session, row)
    require_version(draft, if_version)
    revision = reverting(draft.rope, history.rope_at(session, row, version, draft.rope))
    if not row.live:
        if tombstones.is_pad_buried(session, row.id):  # No sync or export would carry it.
            raise ForbiddenError(
                f"{draft.path} was purged on another machine, so it cannot be restored. "
                "Purge it here too, or write it anew."
            )
        # Another pad may have come and gone at this path meanwhile.
        draft.row = row._replace(version=lookup.former(session, address)[0].version)
    return draft.commit("restore", revision, detail=f"v{version}", note=f"restored v{version}")
