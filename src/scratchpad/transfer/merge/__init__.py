"""The one engine behind import and sync.

It takes a source's records in short transactions, each of which also saves what it has learnt. So other
writers get their turns, an interrupted merge can be run again, and a second run adds nothing.
"""

import sys
from collections.abc import Callable
from functools import partial

from scratchpad.core.handle import Handle
from scratchpad.core.paths import Address, Caller
from scratchpad.core.upkeep import indexing, tombstones
from scratchpad.model import KIB
from scratchpad.store.contract import SERVER, Transaction
from scratchpad.store.tables import KEYS, OPERATIONS, PARKED, SPACES, KeyRow, OperationsRow
from scratchpad.store.walking import walk
from scratchpad.transfer import records
from scratchpad.transfer.merge import pads, places, projects, spaces
from scratchpad.transfer.merge.logs import LogMerge
from scratchpad.transfer.merge.screening import screened
from scratchpad.transfer.merge.turn import Turn, Turns
from scratchpad.transfer.report import Report

_BATCH_RECORDS = 100
_BATCH_CHARS = 512 * KIB

_Batched = records.Pad | records.Space | records.Operations | records.Purged


def merge(handle: Handle, source: records.Source, advance: Callable[[], None] = lambda: None) -> Report:
    """`advance` is called for each pad, space and log."""
    report = Report()
    current: _TenantMerge | None = _TenantMerge(handle, handle.caller.tenant, source.origin)
    for record in source.records:
        if isinstance(record, records.Tenant):
            if current:
                current.finish(report)
            is_buried = not source.origin and tombstones.is_tenant_buried(handle, record.name)
            current = None if is_buried else _TenantMerge(handle, record.name, source.origin)
        elif isinstance(record, KeyRow):
            is_new = handle.store.write(SERVER, partial(_add_key, record))
            report.count("key", "added" if is_new else "unchanged")
        elif current:
            current.take(record)
        if isinstance(record, records.Pad | records.Space | records.Log | records.Skipped):
            advance()
    if current:
        current.finish(report)
    return report


def _add_key(key: KeyRow, tx: Transaction) -> bool:
    if is_new := tx.get(KEYS, key.id) is None:
        tx.put(KEYS, key)
    return is_new


class _TenantMerge:
    def __init__(self, handle: Handle, tenant: str, origin: str) -> None:
        limits = handle.caller.limits._replace(
            area_pads=sys.maxsize, area_bytes=sys.maxsize, space_pads=None, tenant_bytes=None
        )
        project, read_only = handle.caller.project, handle.caller.read_only
        caller = Caller(tenant, project, limits=limits, read_only=read_only, sees_all_areas=True)
        self._handle = handle._replace(caller=caller)
        self._turns = Turns(self._handle, origin)
        self._names: dict[str, str] = {}
        self._batch: list[_Batched] = []
        self._batch_chars = 0

    def take(self, record: records.Record) -> None:
        record = projects.renamed(record, self._names) if self._names else record
        report = self._turns.report
        match record := screened(record, self._handle.caller):
            case records.Project():
                if (name := self._turns.run(partial(projects.match, project=record))) != record.name:
                    self._names[record.name] = name
            case records.Log():
                report.count("log", LogMerge(self._turns, record).run())
            case records.Skipped():
                report.count(record.kind, "skipped")
                report.note(record.name, f"Skipped: {record.cause}")
            case records.Remark():
                report.note(record.name, record.text)
            case records.Pad() | records.Space() | records.Operations() | records.Purged():
                self._batch.append(record)
                self._batch_chars += _weight(record)
                if len(self._batch) >= _BATCH_RECORDS or self._batch_chars >= _BATCH_CHARS:
                    self._flush()

    def finish(self, report: Report) -> None:
        self._flush()
        store, tenant = self._handle.store, self._handle.caller.tenant
        for parked in walk(store, tenant, PARKED):
            self._turns.run(partial(places.settle, parked=parked))
        for row in filter(spaces.is_vacated, walk(store, tenant, SPACES)):
            self._handle.write(spaces.tidy, Address(row.project, row.name))
        indexing.catch_up(self._handle)
        report.add(self._turns.report, tenant)

    def _flush(self) -> None:
        if self._batch:
            self._turns.run(self._take_batch)
            # A backlog would fall to the next search, or to another writer.
            indexing.catch_up(self._handle)
        self._batch, self._batch_chars = [], 0

    def _take_batch(self, turn: Turn) -> None:
        for record in self._batch:
            _take(turn, record)


def _weight(record: _Batched) -> int:
    if not isinstance(record, records.Pad):
        return 0
    return len(record.passage.text if record.passage else "") + sum(len(s.undo) + 200 for s in record.steps)


def _take(turn: Turn, record: _Batched) -> None:
    session = turn.session
    match record:
        case records.Pad():
            turn.report.count("pad", pads.take(turn, record))
        case records.Space():
            result = spaces.take(turn, record)
            if record.row.name or record.by_title:
                turn.report.count("space", result)
        case records.Operations():
            row = session.tx.get(OPERATIONS, record.project)
            if not row or row.operations < record.calls:
                session.tx.put(OPERATIONS, OperationsRow(record.project, record.calls))
        case records.Purged() if not tombstones.is_pad_buried(session, record.id):
            if pad := places.with_id(session, record.id):
                if pad.live:
                    places.delete(session, pad)
                advice = (
                    "It was purged elsewhere, and is deleted here. Purge it here too, to clear its history."
                )
                turn.note(places.address_of(pad), advice)
            tombstones.bury_pad(session, record.id)
            turn.learn()
