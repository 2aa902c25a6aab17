"""Taking in versions that were made elsewhere, with their own numbers, authors and times.

They were admitted where they were made, so no claim, quota or inactive space refuses them here.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from scratchpad.core.pads import lookup, managing
from scratchpad.core.pads.commit import Draft, blank_row
from scratchpad.core.paths import Address
from scratchpad.core.places import spaces
from scratchpad.core.session import Session
from scratchpad.core.upkeep import footprints, indexing
from scratchpad.store.tables import CHANGES, PADS, SPACES, UNDOS, VERSIONS, ChangeRow, PadRow, UndoRow
from scratchpad.text.diff import common_ends
from scratchpad.text.passage import Passage, Splice
from scratchpad.text.tokens import byte_size


class Step(NamedTuple):
    """One version of a pad, apart from any store."""

    version: int
    action: str
    address: Address
    author: str | None
    at_ms: int
    lines_added: int = 0
    lines_removed: int = 0
    detail: str | None = None
    appended_chars: int = 0
    undo: bytes = b""


def passage_of(session: Session, row: PadRow) -> Passage:
    return lookup.rope(session, row).passage(0, row.chars)


def steps_of(session: Session, row: PadRow) -> list[Step]:
    """The versions that can still be read, oldest first."""
    undos = {undo.version: undo.splices for undo in session.tx.scan(UNDOS, (row.number,))}
    return [
        Step(c.version, c.action, Address(c.project, c.path), *c[6:12], undos.get(c.version, b""))
        for c in session.tx.scan(VERSIONS, (row.number,), start=row.first_version)
    ]


def last_version_at(session: Session, address: Address) -> int:
    """The highest number that a deleted or moved pad has left behind at this path."""
    return max((row.version for row in lookup.former(session, address)), default=0)


def graft(session: Session, old: PadRow, wanted: PadRow, passage: Passage, steps: Sequence[Step]) -> PadRow:
    """Make the pad `old` hold `passage`, to which `steps` lead, with the place and title of `wanted`."""
    was, address = Address(old.project, old.path), Address(wanted.project, wanted.path)
    if address.project != was.project:
        managing.transfer_totals(session, old, address.project)
    draft = Draft(session, old)
    draft.rope.apply(difference(draft.rope.passage(0, old.chars), passage))
    new = wanted._replace(
        chars=len(passage.text),
        lines=draft.rope.lines,
        size_bytes=byte_size(passage.text),
        layout=draft.store_chunks(),
    )
    if steps and not lookup.has_history(old):
        new = new._replace(first_version=steps[0].version)
        steps = [steps[0]._replace(undo=b""), *steps[1:]]
    if {was, *(step.address for step in steps)} != {address}:
        new = new._replace(shadowed_version=last_version_at(session, address))
    if steps:  # Without any, the pad is deleted before and after, and the feed has nothing to tell.
        new = _store_steps(session, new, steps)
    session.tx.put(PADS, new)
    if steps or new.live:
        _leave_signposts(session, new, [(was, old.version), *((s.address, s.version) for s in steps)])
    if old.live:
        _count(session, was, new, -1)
    if new.live:
        _count(session, address, new, 1)
    indexing.note_path(session, new)
    session.ledgers.account(
        new.project,
        pads=new.live - old.live,
        text_bytes=new.size_bytes - old.size_bytes,
        history_bytes=sum(len(step.undo) for step in steps),
    )
    return new


def move(session: Session, row: PadRow, address: Address, title: str | None) -> PadRow:
    """To a path where no pad stands. A deleted pad makes no version, so that it can still be restored."""
    wanted = row._replace(project=address.project, path=address.path, title=title)
    steps = []
    if row.live:
        version = max(row.version, last_version_at(session, address)) + 1
        steps.append(Step(version, "move", address, None, session.now_ms, detail=f"{row.project}/{row.path}"))
    elif address != (row.project, row.path):
        _leave_signposts(session, row, [(Address(row.project, row.path), row.version), (address, 0)])
    return graft(session, row, wanted, passage_of(session, row), steps)


def difference(old: Passage, new: Passage) -> list[Splice]:
    """At most one splice that turns `old` into `new`, marks and all."""
    head, tail = common_ends(old.text, new.text)
    old_end, new_end = len(old.text) - tail, len(new.text) - tail
    if list(old.slice(0, head).marks) != list(new.slice(0, head).marks):
        head = 0
    if list(old.slice(old_end, len(old.text)).marks) != list(new.slice(new_end, len(new.text)).marks):
        old_end, new_end = len(old.text), len(new.text)
    return [Splice(head, old_end, new.slice(head, new_end))] if head < max(old_end, new_end) else []


def _store_steps(session: Session, row: PadRow, steps: Sequence[Step]) -> PadRow:
    changes = [
        ChangeRow._make([session.next_seq(), row.number, version, action, *address, *described, len(undo)])
        for version, action, address, *described, undo in steps
    ]
    session.tx.put(CHANGES, *changes)
    session.tx.put(UNDOS, *(UndoRow(row.number, step.version, step.undo) for step in steps if step.undo))
    last = changes[-1]
    return row._replace(version=last.version, author=last.author, updated_ms=last.at_ms, seq=last.seq)


def _leave_signposts(session: Session, row: PadRow, trail: list[tuple[Address, int]]) -> None:
    for (address, version), (following, _) in pairwise(trail):
        if address != following and version:
            standing = lookup.live(session, address)
            if not standing or standing.number == row.number:
                signpost = blank_row(session, address, version)
                session.tx.put(PADS, signpost._replace(moved_to=row.number, seq=row.seq))


def _count(session: Session, address: Address, pad: PadRow, pads: int) -> None:
    key = address.project, address.space
    row = session.tx.get(SPACES, *key) or spaces.blank_row(session, *key)._replace(
        created_ms=pad.created_ms, updated_ms=pad.updated_ms
    )
    updated_ms = max(row.updated_ms, pad.updated_ms)
    footprints.put_space(session, row._replace(pads=row.pads + pads, updated_ms=updated_ms, seq=pad.seq))
