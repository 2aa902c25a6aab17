"""Logs: entries that are only ever added, each with an id that serves as a cursor."""

import builtins
from collections.abc import Iterator
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from scratchpad.core import checks
from scratchpad.core.handle import Handle
from scratchpad.core.pads import scopes
from scratchpad.core.pads.writing import feed_detail
from scratchpad.core.paths import Address, after_prefix
from scratchpad.core.session import TENANT, Session
from scratchpad.core.upkeep import deleted_logs, quotas, retention
from scratchpad.errors import LimitError, NotFoundError
from scratchpad.store.tables import DELETED_LOGS, ENTRIES, LOGS, EntryRow, LogRow
from scratchpad.text.tokens import Budget, byte_size

_BATCH = 256


class Entry(NamedTuple):
    id: int
    text: str
    author: str | None
    created_ms: int


class Log(NamedTuple):
    """A log without its entries. `author` is that of its last change."""

    path: str
    entries: int
    size_bytes: int
    last_entry: int
    author: str | None
    created_ms: int
    updated_ms: int


class Entries(NamedTuple):
    """Oldest first. Pass `last_entry` as `since` to go on, whether or not `more` are there already."""

    items: list[Entry]
    total: int
    """How many entries follow the `since` that was given."""
    last_entry: int
    more: bool


class Logs:
    """Logs have paths as pads do, in a name space of their own."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def append(self, path: str, entry: str) -> Log:
        """Add an entry, making the log if it is missing. The entry's id is the result's `last_entry`."""
        return self._handle.write(_append, path, entry)

    def read(
        self,
        path: str,
        *,
        since: int = 0,
        limit: int | None = None,
        tail: int | None = None,
        budget: Budget | None = None,
    ) -> Entries:
        """Of the entries with an id above `since`, the first `limit` or the last `tail`.

        A `budget` may make them fewer, but never none, and cuts no entry.
        """
        checks.at_least(0, since=since)
        checks.at_least(1, limit=limit, tail=tail)
        checks.at_most_one({"limit": limit, "tail": tail})
        return self._handle.read(_read, path, since, limit or tail, bool(tail), budget)

    def list(
        self,
        prefix: str = "",
        *,
        after: str | None = None,
        limit: int | None = None,
        all_projects: bool = False,
    ) -> builtins.list[Log]:
        """The logs whose path starts with `prefix`, in order. To go on, pass the last path as `after`."""
        checks.at_least(1, limit=limit)
        return self._handle.read(
            lambda session: list(islice(_listing(session, prefix, after, all_projects), limit))
        )

    def delete(self, path: str) -> Log:
        """Delete a log. It can be restored for as long as history is kept."""
        return self._handle.write(_delete, path)

    def restore(self, path: str) -> Log:
        """Undo the last deletion at this path. Its entries come back ahead of any added since."""
        return self._handle.write(_restore, path)


def extend(session: Session, address: Address, entry: Entry) -> LogRow:
    """Store and account for an entry whose id is above all that this path has had."""
    log = session.tx.get(LOGS, *address) or _blank_row(session, address, entry)
    size_bytes = byte_size(entry.text)
    log = log._replace(
        last_entry=entry.id,
        last_position=log.last_position + 1,
        entries=log.entries + 1,
        size_bytes=log.size_bytes + size_bytes,
        author=entry.author,
        updated_ms=entry.created_ms,
    )
    session.tx.put(LOGS, log)
    session.tx.put(ENTRIES, EntryRow(log.number, entry.id, log.last_position, *entry[1:]))
    session.ledgers.account(address.project, log_entries=1, log_bytes=size_bytes)
    session.ledgers.set(TENANT, last_entry=max(entry.id, session.ledgers[TENANT].last_entry))
    return log


def _blank_row(session: Session, address: Address, first: Entry) -> LogRow:
    former = deleted_logs.latest(session, address)
    number, position = (former.number, former.last_position) if former else (session.next_number(), 0)
    return LogRow(*address, number, first.id, 0, position, 0, 0, None, first.created_ms, first.created_ms)


def _append(session: Session, path: str, text: str) -> Log:
    address, most_bytes = session.caller.address(path), session.limits.entry_bytes
    if (size_bytes := checks.storable(text, "entry")) > most_bytes:
        raise LimitError(
            f"entry takes {size_bytes:,} bytes; the limit is {most_bytes:,}. "
            "Nothing was changed. Split it into several entries."
        )
    entry_id = session.ledgers[TENANT].last_entry + 1
    log = extend(session, address, Entry(entry_id, text, session.caller.author, session.now_ms))
    seq = session.announce("log", address, feed_detail(text))
    quotas.enforce(session, address.project, more_entries=True)
    retention.sweep_now_and_then(session, seq)
    return _describe(session, log)


def _read(
    session: Session, path: str, since: int, count: int | None, from_end: bool, budget: Budget | None
) -> Entries:
    log = _existing(session, session.caller.address(path))
    if since >= log.last_entry:
        return Entries([], 0, since, False)
    start, count = max(since + 1, log.first_entry), count or log.entries
    # Ask for no more than the budget is likely to take: a hundred entries can be megabytes.
    likely = max(budget.chars, 0) * log.entries // (log.size_bytes + 1) + 1 if budget else count
    wanted = islice(_rows(session, log, start, from_end, min(count, likely)), count)
    rows = list(budget.admit(wanted, attrgetter("text")) if budget else wanted)
    if from_end:
        rows.reverse()
    if start == log.first_entry:
        total = log.entries
    else:
        first = next(_rows(session, log, start, False, 1)) if from_end else rows[0]
        total = log.last_position - first.position + 1
    items = [Entry(row.id, row.text, row.author, row.created_ms) for row in rows]
    return Entries(items, total, rows[-1].id, rows[-1].id < log.last_entry)


def _rows(session: Session, log: LogRow, start: int, reverse: bool, batch: int) -> Iterator[EntryRow]:
    stop = log.last_entry + 1
    while start < stop and (
        rows := session.tx.scan(ENTRIES, (log.number,), start=start, stop=stop, reverse=reverse, limit=batch)
    ):
        yield from rows
        start, stop = (start, rows[-1].id) if reverse else (rows[-1].id + 1, stop)


def _listing(session: Session, path: str, after: str | None, all_projects: bool) -> Iterator[Log]:
    here, prefix = session.caller.starting_with(path)
    last = session.caller.address(after) if after else Address("", "")
    for project in scopes.projects(session) if all_projects and not path.startswith("@") else [here]:
        # No path holds a control character, so none lies between a path and itself with this added.
        start = max(prefix, last.path + "\x01") if project == last.project else prefix
        while project >= last.project and (
            rows := session.tx.scan(LOGS, (project,), start=start, stop=after_prefix(prefix), limit=_BATCH)
        ):
            yield from (_describe(session, row) for row in rows)
            start = rows[-1].path + "\x01"


def _delete(session: Session, path: str) -> Log:
    address = session.caller.address(path)
    log = _existing(session, address)._replace(author=session.caller.author, updated_ms=session.now_ms)
    session.tx.delete(LOGS, address)
    session.tx.put(DELETED_LOGS, log)
    session.ledgers.account(
        log.project, log_entries=-log.entries, log_bytes=-log.size_bytes, history_bytes=log.size_bytes
    )
    retention.sweep_now_and_then(session, session.announce("delete_log", address))
    return _describe(session, log)


def _restore(session: Session, path: str) -> Log:
    address = session.caller.address(path)
    old = deleted_logs.latest(session, address)
    if old is None:
        raise NotFoundError(
            f"No deleted log is kept at {session.caller.show(*address)}. List the logs to check its path."
        )
    log = old._replace(author=session.caller.author, updated_ms=session.now_ms)
    if newer := session.tx.get(LOGS, *address):
        log = log._replace(
            last_entry=newer.last_entry,
            last_position=newer.last_position,
            entries=old.entries + newer.entries,
            size_bytes=old.size_bytes + newer.size_bytes,
        )
    session.tx.delete(DELETED_LOGS, (*address, old.last_entry))
    session.tx.put(LOGS, log)
    session.ledgers.account(
        log.project, log_entries=old.entries, log_bytes=old.size_bytes, history_bytes=-old.size_bytes
    )
    seq = session.announce("restore_log", address)
    quotas.enforce(session, log.project, more_entries=True)
    retention.sweep_now_and_then(session, seq)
    return _describe(session, log)


def _existing(session: Session, address: Address) -> LogRow:
    if row := session.tx.get(LOGS, *address):
        return row
    path = session.caller.show(*address)
    if deleted_logs.latest(session, address):
        raise NotFoundError(f"The log {path} was deleted. Restore it, or append to start it anew.")
    raise NotFoundError(f"There is no log {path}. List the logs to find its path, or append to create it.")


def _describe(session: Session, row: LogRow) -> Log:
    path = session.caller.show(row.project, row.path)
    return Log(path, row.entries, row.size_bytes, row.last_entry, row.author, row.created_ms, row.updated_ms)
