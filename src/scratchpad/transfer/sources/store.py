"""One of our own stores as a source. It may be in use: each pad is read whole at one moment."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from scratchpad.core.answers import SUMMARY_MODEL, Inquiry
from scratchpad.core.handle import Handle
from scratchpad.core.logs import Entry
from scratchpad.core.pads import grafting, lookup
from scratchpad.core.paths import Address, after_prefix
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.core.session import TENANT, Session
from scratchpad.core.upkeep import tombstones
from scratchpad.model import DEFAULT_PROJECT, OWNER
from scratchpad.store.contract import SERVER, Row, Table
from scratchpad.store.tables import (
    ACTIVITY,
    ANSWERS,
    HEADS,
    KEYS,
    LEDGERS,
    LOGS,
    OPERATIONS,
    PADS,
    PROJECT_KEYS,
    PURGED,
    SPACES,
    WORKSPACES,
    LogRow,
    PadRow,
    SpaceRow,
)
from scratchpad.store.walking import walk
from scratchpad.transfer import heads, records
from scratchpad.transfer.lineage import Head, Thing
from scratchpad.transfer.merge.projects import is_portable
from scratchpad.transfer.merge.spaces import is_vacated

Heads = list[tuple[Thing, Head]]


def open_to_read(location: str | Path) -> Scratchpad:
    return Scratchpad.open(location, project=DEFAULT_PROJECT, read_only=True)


def tenants(handle: Handle) -> list[str]:
    return [tenant for tenant in handle.store.tenants() if tenant != SERVER]


def size(handle: Handle) -> int:
    ledgers = (handle.store.read(tenant, lambda tx: tx.get(LEDGERS, TENANT)) for tenant in tenants(handle))
    return sum(ledger.pads for ledger in ledgers if ledger)


def everything(handle: Handle, *, with_keys: bool) -> Iterator[records.Record]:
    for tenant in tenants(handle):
        yield from TenantReader(handle.for_tenant(tenant)).records()
    if with_keys:
        yield from walk(handle.store, SERVER, KEYS)
    elif handle.store.read(SERVER, lambda tx: tx.scan(KEYS, limit=1)):
        yield records.Tenant(OWNER)
        yield records.Remark("keys", "Users' keys were left behind. To bring them, add --with-keys.")


class TenantReader:
    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def records(
        self, *, with_history: bool = True, wants: Callable[[PadRow, Heads], bool] | None = None
    ) -> Iterator[records.Record]:
        """A pad's text is read only if `wants` says so."""
        yield records.Tenant(self._handle.caller.tenant)
        facts = defaultdict(list)
        for key in self._walk(PROJECT_KEYS):
            if is_portable(key.fact):
                facts[key.project].append(key.fact)
        yield from (records.Project(*project) for project in sorted(facts.items()))
        yield from (records.Purged(row.id) for row in self._walk(PURGED))
        for space in sorted(self._spaces(), key=lambda row: row.seq):
            yield self._handle.read(_space, space)
        # Oldest change first, so that lists keep their order.
        for _, number in sorted((row.seq, row.number) for row in self._pads()):
            if pad := self._handle.read(_pad, number, with_history, wants):
                yield pad
        for address in self._logs():
            row, head = self._handle.read(_log, address)
            yield records.Log(address, head, partial(self._entries, row))
        yield from (records.Operations(*row) for row in self._walk(OPERATIONS))

    def heads(self) -> Iterator[tuple[Thing, Head]]:
        for space in self._spaces():
            yield Thing(space.id, heads.SPACE), self._handle.read(heads.space_head, space)
        for row in self._pads():
            yield from self._handle.read(_pad_heads, row)
        for address in self._logs():
            yield heads.log_thing(address), self._handle.read(heads.log_head, address)

    def _spaces(self) -> Iterator[SpaceRow]:
        return (row for row in self._walk(SPACES) if not is_vacated(row))

    def _pads(self) -> Iterator[PadRow]:
        return (row for row in self._walk(PADS) if row.moved_to is None)

    def _logs(self) -> Iterator[Address]:
        """Of a deleted log only its head may be left."""
        yield from (Address(row.project, row.path) for row in self._walk(LOGS))
        rows = self._handle.read(lambda session: session.tx.scan(HEADS, start="/", stop=after_prefix("/")))
        for row in rows:
            if row.aspect == heads.LOG and not row.origin:
                address = Address(*row.item[1:].split("/", 1))
                if not self._handle.read(_log_row, address):
                    yield address

    def _entries(self, row: LogRow | None) -> Iterator[Entry]:
        start = row.first_entry if row else 0
        while row and (entries := self._handle.read(heads.entries_from, row, start)):
            yield from entries
            start = entries[-1].id + 1

    def _walk(self, table: Table[Row]) -> Iterator[Row]:
        return walk(self._handle.store, self._handle.caller.tenant, table)


def _space(session: Session, row: SpaceRow) -> records.Space:
    workspace = session.tx.get(WORKSPACES, row.id)
    activity = session.tx.scan(ACTIVITY, (row.id,)) if workspace else []
    return records.Space(row, heads.space_head(session, row), workspace, activity)


def _pad_heads(session: Session, row: PadRow) -> Heads:
    return [
        (Thing(row.id, heads.TEXT), heads.text_head(session, row)),
        (Thing(row.id, heads.PLACE), heads.place_head(session, row)),
    ]


def _pad(
    session: Session, number: int, with_history: bool, wants: Callable[[PadRow, Heads], bool] | None
) -> records.Pad | None:
    row = session.tx.get(PADS, number)
    if row is None or tombstones.is_pad_buried(session, row.id):
        return None
    (_, text), (_, place) = both = _pad_heads(session, row)
    if wants and not wants(row, both):
        return None
    address = Address(row.project, row.path)
    space = session.tx.get(SPACES, row.project, address.space)
    summary = session.tx.get(ANSWERS, Inquiry([lookup.describe(session, row)], SUMMARY_MODEL).key)
    steps = grafting.steps_of(session, row) if with_history else []
    if row.live and not steps:
        steps = [grafting.Step(row.version, "write", address, row.author, row.updated_ms, row.lines)]
    passage = grafting.passage_of(session, row) if row.live else None
    record = records.Pad(row.id, address, row.title, row.created_ms, row.version, passage, steps, text, place)
    return record._replace(space_id=space.id if space else None, summary=summary.text if summary else None)


def _log_row(session: Session, address: Address) -> LogRow | None:
    return session.tx.get(LOGS, *address)


def _log(session: Session, address: Address) -> tuple[LogRow | None, Head]:
    return _log_row(session, address), heads.log_head(session, address)
