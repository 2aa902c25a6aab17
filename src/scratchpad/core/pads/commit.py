"""The one way in which a pad changes: guards, chunks, undo record, feed and totals, together."""

from scratchpad.core import checks
from scratchpad.core.coordination import claims
from scratchpad.core.ids import new_id
from scratchpad.core.pads import layouts, lookup
from scratchpad.core.paths import Address
from scratchpad.core.places import spaces
from scratchpad.core.session import Session
from scratchpad.core.upkeep import indexing, quotas, retention, tombstones
from scratchpad.errors import ForbiddenError
from scratchpad.model import Receipt
from scratchpad.store.tables import CHANGES, CHUNKS, PADS, UNDOS, ChangeRow, ChunkRow, PadRow, UndoRow
from scratchpad.text.passage import Mark, Splice, pack_marks, pack_splices
from scratchpad.text.revision import Revision
from scratchpad.text.rope import Rope
from scratchpad.text.tokens import byte_size


class Draft:
    """A pad about to change. If `row` is not live, the change brings it to life."""

    def __init__(self, session: Session, row: PadRow) -> None:
        self.session = session
        self.row = row
        self.rope: Rope = lookup.rope(session, row)
        self.address = Address(row.project, row.path)
        self.path = lookup.shown(session, row)

    @classmethod
    def at(cls, session: Session, address: Address) -> "Draft":
        """The pad at `address`; else the one deleted there, whose history then goes on; else a new one."""
        if row := lookup.live(session, address):
            return cls(session, row)
        former = lookup.former(session, address)
        if former and lookup.has_history(former[0]) and not tombstones.is_pad_buried(session, former[0].id):
            return cls(session, former[0]._replace(mirror_of=session.caller.mirror_of))
        return cls(session, blank_row(session, address, former[0].version if former else 0))

    def mark(self, separator: str = "") -> Mark:
        return Mark(0, separator, self.session.caller.author, self.session.now_ms)

    def unchanged(self) -> Receipt:
        spaces.admit(self.session, self.address)
        return Receipt(lookup.describe(self.session, self.row), changed=False)

    def commit(
        self, action: str, revision: Revision, *, detail: str | None = None, note: str | None = None
    ) -> Receipt:
        """Make the next version, unless the pad is already as asked."""
        session, old = self.session, self.row
        if old.live and not revision.splices and action != "delete":
            return self.unchanged()
        admit(session, old, appending=action == "append")
        undo = self.rope.apply(revision.splices)
        added_bytes = sum(byte_size(splice.passage.text) for splice in revision.splices)
        growth = added_bytes - sum(byte_size(splice.passage.text) for splice in undo)
        if growth > 0:
            checks.pad_size(old.size_bytes + growth, self.path, session.limits)
        new = old._replace(
            live=int(action != "delete"),
            version=old.version + 1,
            author=session.caller.author,
            updated_ms=session.now_ms,
            seq=session.next_seq(),
            chars=len(self.rope),
            lines=self.rope.lines,
            size_bytes=old.size_bytes + growth,
            layout=self.store_chunks(),
        )
        spaces.touch(session, self.address, new.seq, pads=new.live - old.live)
        sizes = revision.lines_added, revision.lines_removed
        change = change_of(new, action, detail, *sizes, *self._store_undo(new.version, undo))
        if old.live:
            session.tx.update(PADS, old, new)
        else:
            session.tx.put(PADS, new)
        session.tx.put(CHANGES, change)
        if new.live != old.live:
            indexing.note_path(session, new)
        session.ledgers.account(
            new.project, pads=new.live - old.live, text_bytes=growth, history_bytes=change.undo_bytes
        )
        if new.live:
            quotas.enforce(session, new.project, more_pads=not old.live)
        retention.sweep_now_and_then(session, new.seq)
        return Receipt(lookup.describe(session, new), True, *sizes, note)

    def store_chunks(self) -> bytes:
        """Write the chunks that have changed in `rope`, and give the layout for the pad's row."""
        tx, pad = self.session.tx, self.row.number
        layout, written, dropped = self.rope.settle()
        tx.put(CHUNKS, *(ChunkRow(pad, n, text, pack_marks(marks)) for n, (text, marks) in written.items()))
        if len(self.rope):
            for number in dropped:
                tx.delete(CHUNKS, (pad, number))
        elif dropped:
            tx.delete(CHUNKS, (pad,))
        indexing.note_chunks(self.session, pad, {n: chunk.text for n, chunk in written.items()}, dropped)
        return layouts.store(self.session, self.row, self.rope.stored_layout, layout)

    def _store_undo(self, version: int, undo: list[Splice]) -> tuple[int, int]:
        """The change's `appended_chars` and `undo_bytes`."""
        if all(start == self.row.chars and not removed.text for start, _, removed in undo):
            return len(self.rope) - self.row.chars, 0
        packed = pack_splices(undo)
        self.session.tx.put(UNDOS, UndoRow(self.row.number, version, packed))
        return 0, len(packed)


def blank_row(session: Session, address: Address, after_version: int) -> PadRow:
    """Versions go on from the last pad at this path, so that a stale `if_version` never matches by chance."""
    return PadRow(
        number=session.next_number(),
        id=new_id(),
        live=0,
        project=address.project,
        path=address.path,
        title=None,
        version=after_version,
        first_version=after_version + 1,
        author=None,
        created_ms=session.now_ms,
        updated_ms=session.now_ms,
        seq=0,
        chars=0,
        lines=0,
        size_bytes=0,
        layout=b"",
        mirror_of=session.caller.mirror_of,
    )


def change_of(
    row: PadRow,
    action: str,
    detail: str | None,
    lines_added: int = 0,
    lines_removed: int = 0,
    appended_chars: int = 0,
    undo_bytes: int = 0,
) -> ChangeRow:
    what = row.seq, row.number, row.version, action, row.project, row.path, row.author, row.updated_ms
    return ChangeRow(*what, lines_added, lines_removed, detail, appended_chars, undo_bytes)


def admit(session: Session, row: PadRow, *, appending: bool = False) -> None:
    if row.mirror_of and row.mirror_of != session.caller.mirror_of:
        raise ForbiddenError(
            f"{lookup.shown(session, row)} is a copy of the file {row.mirror_of}. Edit that file."
        )
    claims.admit(session, Address(row.project, row.path), appending=appending)
