"""Removing for good what stands at a path.

The rows go first. `Store.compact` then clears what the database still holds of them.
"""

from collections.abc import Iterator
from itertools import islice, product, takewhile
from typing import NamedTuple

from scratchpad.core import answers
from scratchpad.core.pads import lookup, versions
from scratchpad.core.paths import Address, after_prefix
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.core.session import TENANT, Session
from scratchpad.core.upkeep import tombstones
from scratchpad.core.upkeep.indexing import PATH_CHUNK
from scratchpad.core.users import calls
from scratchpad.errors import NotFoundError
from scratchpad.store.contract import CHUNK_BITS
from scratchpad.store.tables import (
    ACTIVITY,
    CHANGES,
    CHUNKS,
    DELETED_LOGS,
    ENTRIES,
    LAYOUTS,
    LOGS,
    PADS,
    PADS_BY_PATH,
    SPACES,
    UNDOS,
    UNINDEXED,
    ChangeRow,
    LogRow,
    PadRow,
)
from scratchpad.store.walking import walk
from scratchpad.text.names import conflict_affixes

_BATCH = 256
_LOG_ACTIONS = ("log", "delete_log", "restore_log")
_FILE_ACTIVITY = ("write", "read", "delete")


class AtPath(NamedTuple):
    """What a purge of `path` removes."""

    path: str
    pads: int
    versions: int
    log_entries: int
    former_paths: list[str]
    """Where those pads stood before. Their history from there goes too."""
    moved_to: list[str]
    """Where pads that once stood here are now. They are left alone."""
    conflict_copies: list[str]
    """Where a merge put another text of this path, deleted since or not. They are left alone."""
    mirrored_files: list[str]
    """Files that these pads were copies of."""


def preview_path(pads: Scratchpad, path: str) -> AtPath:
    """A path that was purged before counts as found, so that an unfinished purge can be run again."""
    handle, address = pads.handle, pads.caller.address(path)
    found = handle.read(_describe, address)
    if handle.read(lambda session: _pads_at(session, address) or _logs_at(session, address)):
        return found
    # A quota can push out a deleted log while the feed still quotes it.
    feed = walk(handle.store, handle.caller.tenant, CHANGES)
    if any(_is_at(change, address, *_LOG_ACTIONS, "purge") for change in feed):
        return found
    if found.moved_to:
        raise NotFoundError(f"{found.path} was moved to {found.moved_to[0]}. Purge that path.")
    raise NotFoundError(f"No pad or log is or was at {found.path}. List or search to find its path.")


def purge_path(pads: Scratchpad, path: str) -> AtPath:
    """Remove every pad and log at `path`, deleted or not. No claim or inactive space stands in the way."""
    preview_path(pads, path)
    handle, address = pads.handle, pads.caller.address(path)
    # Only a pass over the whole feed finds a log's items, so most of that is done without the lock.
    seq = 0
    while len(changes := handle.read(_changes_after, seq)) == _BATCH:
        if quoting := [change.seq for change in _of_logs(changes, address)]:
            handle.write(_blank_seqs, quoting)
        seq = changes[-1].seq
    return handle.write(_purge, address, seq)


def _pads_at(session: Session, address: Address) -> list[PadRow]:
    rows = [lookup.live(session, address), *lookup.former(session, address)]
    return [row for row in rows if row and row.moved_to is None]


def _logs_at(session: Session, address: Address) -> list[LogRow]:
    return session.tx.scan(LOGS, address) + session.tx.scan(DELETED_LOGS, address)


def _trail(session: Session, row: PadRow) -> set[Address]:
    """The paths that the pad has had, as far as its history tells."""
    changes = versions.latest_first(session, row)
    return {Address(row.project, row.path)} | {Address(change.project, change.path) for change in changes}


def _conflict_copies(session: Session, places: set[Address]) -> Iterator[PadRow]:
    for (project, path), live in product(places, (0, 1)):
        start, suffix = conflict_affixes(path, session.limits.path_chars)
        for row in session.tx.scan(PADS_BY_PATH, (live, project), start=start, stop=after_prefix(start)):
            if row.path.endswith(suffix) and lookup.has_history(row):
                yield row


def _describe(session: Session, address: Address) -> AtPath:
    caller, rows = session.caller, _pads_at(session, address)
    former = {place for row in rows for place in _trail(session, row)} - {address}
    moved = [session.tx.get(PADS, row.moved_to) for row in lookup.former(session, address) if row.moved_to]
    elsewhere = {Address(row.project, row.path) for row in moved if row and lookup.has_history(row)}
    copies = {Address(row.project, row.path) for row in _conflict_copies(session, {address, *former})}

    def shown(places: set[Address]) -> list[str]:
        return sorted(caller.show(*place) for place in places if caller.sees(place.project))

    return AtPath(
        path=caller.show(*address),
        pads=sum(map(lookup.has_history, rows)),
        versions=sum(1 for row in rows for _ in versions.latest_first(session, row)),
        log_entries=sum(log.entries for log in _logs_at(session, address)),
        former_paths=shown(former),
        moved_to=shown(elsewhere - {address}),
        conflict_copies=shown(copies),
        mirrored_files=sorted({row.mirror_of for row in rows if row.mirror_of}),
    )


def _purge(session: Session, address: Address, blanked_seq: int) -> AtPath:
    found = _describe(session, address)
    while changes := _changes_after(session, blanked_seq):
        _blank(session, _of_logs(changes, address))
        blanked_seq = changes[-1].seq
    seq = session.announce("purge", address)
    for row in _pads_at(session, address):
        for place in _trail(session, row):
            _forget_activity(session, place)
        _purge_pad(session, row, seq)
    _purge_logs(session, address)
    calls.blank_replies(session)
    return found


def _purge_pad(session: Session, row: PadRow, seq: int) -> None:
    """The row stays, without text or title, so that its path never repeats a version number."""
    tx, history_bytes = session.tx, versions.history_bytes(session, row)
    changes = versions.latest_first(session, row)
    while batch := list(islice(changes, _BATCH)):
        _blank(session, batch)
    for table in (LAYOUTS, CHUNKS, UNDOS):
        tx.delete(table, (row.number,))
    _unindex(session, row.number)
    answers.forget(session, row.number)
    tombstones.bury_pad(session, row.id)
    empty = row._replace(live=0, chars=0, lines=0, size_bytes=0, layout=b"", first_version=row.version + 1)
    tx.put(PADS, empty._replace(title=None, author=None, mirror_of=None, seq=seq))
    session.ledgers.account(
        row.project, pads=-row.live, text_bytes=-row.size_bytes, history_bytes=-history_bytes
    )
    # A new `seq` also makes running servers drop their copies of the space's text.
    if space := tx.get(SPACES, row.project, Address(row.project, row.path).space):
        tx.put(SPACES, space._replace(pads=space.pads - row.live, seq=seq, updated_ms=session.now_ms))


def _unindex(session: Session, pad: int) -> None:
    tx, first = session.tx, pad << CHUNK_BITS
    last = first | PATH_CHUNK
    while chunks := list(takewhile(lambda chunk: chunk <= last, tx.terms.chunks(first, _BATCH))):
        tx.terms.replace({chunk: {} for chunk in chunks})
    for row in tx.scan(UNINDEXED, start=first, stop=last + 1):
        tx.delete(UNINDEXED, (row.chunk,))


def _purge_logs(session: Session, address: Address) -> None:
    tx, account = session.tx, session.ledgers.account
    for log in _logs_at(session, address):
        while entries := tx.scan(ENTRIES, (log.number,), limit=_BATCH):
            tombstones.bury_entries(session, log.path, entries)
            tx.delete(ENTRIES, (log.number,), stop=entries[-1].id + 1)
    for log in tx.scan(LOGS, address):
        account(log.project, log_entries=-log.entries, log_bytes=-log.size_bytes)
    for log in tx.scan(DELETED_LOGS, address):
        account(log.project, history_bytes=-log.size_bytes)
    tx.delete(LOGS, address)
    tx.delete(DELETED_LOGS, address)


def _forget_activity(session: Session, address: Address) -> None:
    if space := session.tx.get(SPACES, address.project, address.space):
        file_path = address.path.partition("/")[2]
        for row in session.tx.scan(ACTIVITY, (space.id,)):
            if row.kind in _FILE_ACTIVITY and row.text.partition(" ")[2] == file_path:
                session.tx.delete(ACTIVITY, (space.id, row.number))


def _changes_after(session: Session, seq: int) -> list[ChangeRow]:
    return session.tx.scan(CHANGES, start=seq + 1, limit=_BATCH)


def _is_at(change: ChangeRow, address: Address, *actions: str) -> bool:
    return change.action in actions and (change.project, change.path) == address


def _of_logs(changes: list[ChangeRow], address: Address) -> list[ChangeRow]:
    return [change for change in changes if _is_at(change, address, *_LOG_ACTIONS)]


def _blank_seqs(session: Session, seqs: list[int]) -> None:
    _blank(session, session.tx.get_many(CHANGES, (), seqs))


def _blank(session: Session, changes: list[ChangeRow]) -> None:
    """The feed keeps who changed what and when, and so has no gap. What it has swept past can just go."""
    for change in changes:
        if change.seq <= session.ledgers[TENANT].swept_seq:
            session.tx.delete(CHANGES, (change.seq,))
        else:
            where_and_who = change.project, change.path, change.author, change.at_ms
            session.tx.put(CHANGES, ChangeRow(change.seq, 0, 0, "purged", *where_and_who))
