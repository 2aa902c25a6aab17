"""What counts as a change to a pad, a space or a log, and where each now stands in a store."""

from collections.abc import Iterable, Iterator

from scratchpad.core.logs import Entry
from scratchpad.core.pads import lookup
from scratchpad.core.paths import Address
from scratchpad.core.session import Session
from scratchpad.store.tables import ENTRIES, LOGS, WORKSPACES, LogRow, PadRow, SpaceRow, WorkspaceRow
from scratchpad.transfer import lineage
from scratchpad.transfer.lineage import Head, Thing, digest_of

TEXT, PLACE, SPACE, LOG = "text", "place", "space", "log"
DELETED = "deleted"
"""The digest of a deleted pad's text."""

_ENTRY_BATCH = 256


def text_head(session: Session, row: PadRow) -> Head:
    def digest() -> str:
        return lineage.text_digest(lookup.rope(session, row).text()) if row.live else DELETED

    return lineage.current(session, Thing(row.id, TEXT), str(row.seq), digest, row.updated_ms)


def place_digest(address: Address, title: str | None) -> str:
    return digest_of(*address, title)


def place_head(session: Session, row: PadRow) -> Head:
    digest = place_digest(Address(row.project, row.path), row.title)
    return lineage.current(session, Thing(row.id, PLACE), digest, lambda: digest, row.updated_ms)


def progress_of(row: WorkspaceRow) -> tuple[str | int | None, ...]:
    """What counts as a change to a workspace. Its times and counters move with every read."""
    steps = row.current_step, row.total_steps
    return row.task, row.conversation, row.complete, *steps, row.working_on, row.summary


def space_digest(row: SpaceRow, workspace: WorkspaceRow | None) -> str:
    progress = progress_of(workspace) if workspace else ()
    return digest_of(row.project, row.name, row.title, row.description, row.scope, row.active, *progress)


def space_head(session: Session, row: SpaceRow) -> Head:
    digest = space_digest(row, session.tx.get(WORKSPACES, row.id))
    return lineage.current(session, Thing(row.id, SPACE), digest, lambda: digest, row.updated_ms)


def log_thing(address: Address) -> Thing:
    """Logs have no id. The leading slash keeps them together among the heads."""
    return Thing(f"/{address.project}/{address.path}", LOG)


def entry_key(entry: Entry) -> int:
    """An entry is the same one on every machine, whatever id it has there."""
    return int(digest_of(entry.created_ms, entry.author, entry.text), 16)


def log_digest(entries: Iterable[Entry]) -> str:
    """A sum, since two machines can hold the same entries in different orders."""
    return f"{sum(map(entry_key, entries)):x}"


def log_stamp(row: LogRow | None) -> str:
    return f"{row.last_entry} {row.entries}" if row else DELETED


def log_head(session: Session, address: Address) -> Head:
    row = session.tx.get(LOGS, *address)
    return lineage.current(
        session,
        log_thing(address),
        log_stamp(row),
        lambda: log_digest(entries_of(session, row)),
        row.updated_ms if row else 0,
    )


def entries_of(session: Session, row: LogRow | None) -> Iterator[Entry]:
    start = row.first_entry if row else 0
    while row and (entries := entries_from(session, row, start)):
        yield from entries
        start = entries[-1].id + 1


def entries_from(session: Session, row: LogRow, start: int) -> list[Entry]:
    rows = session.tx.scan(ENTRIES, (row.number,), start=start, stop=row.last_entry + 1, limit=_ENTRY_BATCH)
    return [Entry(row.id, row.text, row.author, row.created_ms) for row in rows]
