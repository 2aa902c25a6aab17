"""Finding pads' rows, and describing them to a caller."""

from collections.abc import Iterator

from scratchpad.core import checks
from scratchpad.core.pads import layouts
from scratchpad.core.paths import Address
from scratchpad.core.session import Session
from scratchpad.errors import NotFoundError, StoreError
from scratchpad.model import Claim, Pad
from scratchpad.store.tables import CHUNKS, PADS, PADS_BY_ID, PADS_BY_PATH, PadRow
from scratchpad.text.rope import Rope
from scratchpad.text.tokens import tokens_for


def live(session: Session, address: Address) -> PadRow | None:
    rows = session.tx.scan(PADS_BY_PATH, (1, *address))
    return rows[0] if rows else None


def former(session: Session, address: Address) -> list[PadRow]:
    """What pads that once stood here left behind, the latest first."""
    return sorted(session.tx.scan(PADS_BY_PATH, (0, *address)), key=lambda row: -row.version)


def has_history(row: PadRow) -> bool:
    return row.first_version <= row.version


def existing(session: Session, address: Address) -> PadRow:
    if row := live(session, address):
        return row
    raise missing(session, address)


def existing_or_deleted(session: Session, address: Address) -> PadRow:
    if row := live(session, address) or next(filter(has_history, former(session, address)), None):
        return row
    raise missing(session, address)


def with_id(session: Session, pad_id: str) -> PadRow:
    checks.storable(pad_id, "The id")
    for row in session.tx.scan(PADS_BY_ID, (pad_id,)):
        if session.caller.sees(row.project):
            if row.live:
                return row
            if has_history(row):
                raise NotFoundError(f"The pad with that id, {shown(session, row)}, was deleted. Restore it.")
    raise NotFoundError(f"No pad has the id {checks.quoted(pad_id)}. List or search to find its id.")


def missing(session: Session, address: Address) -> NotFoundError:
    path = session.caller.show(*address)
    for row in former(session, address)[:1]:
        moved = session.tx.get(PADS, row.moved_to) if row.moved_to else None
        if moved and moved.live and session.caller.sees(moved.project):
            return NotFoundError(f"{path} was moved to {shown(session, moved)}. Use that path.")
        if has_history(row):
            return NotFoundError(f"{path} was deleted in v{row.version}. Restore it, or write it anew.")
    return NotFoundError(f"There is no pad {path}. List or search to find its path, or write to create it.")


def damaged(session: Session, row: PadRow) -> StoreError:
    return StoreError(f"The store is damaged: part of {shown(session, row)} is missing. Restore a backup.")


def shown(session: Session, row: PadRow) -> str:
    return session.caller.show(row.project, row.path)


def describe(session: Session, row: PadRow, claim: Claim | None = None) -> Pad:
    return Pad(
        shown(session, row),
        row.version,
        row.lines,
        row.chars,
        row.size_bytes,
        tokens_for(row.chars, row.size_bytes),
        row.author,
        row.created_ms,
        row.updated_ms,
        row.id,
        row.project,
        row.title,
        claim,
    )


def rope(session: Session, row: PadRow) -> Rope:
    def load(numbers: list[int]) -> Iterator[tuple[int, str, str]]:
        chunks = session.tx.get_many(CHUNKS, (row.number,), numbers)
        if len(chunks) < len(numbers):
            raise damaged(session, row)
        return (chunk[1:] for chunk in chunks)

    return Rope(layout(session, row), load)


def layout(session: Session, row: PadRow) -> bytes:
    if (whole := layouts.load(session, row)) is None:
        raise damaged(session, row)
    return whole
