"""Lists for a person: filtered, in a chosen order, in numbered pages."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

from scratchpad.core.coordination import claims
from scratchpad.core.logs import Entry, Log
from scratchpad.core.pads import history, lookup, scopes
from scratchpad.core.paths import Address, after_prefix
from scratchpad.core.places import spaces
from scratchpad.core.session import TENANT, Session
from scratchpad.model import Change, Pad, Snippet, Space
from scratchpad.store.tables import (
    CHANGES,
    DELETED_LOGS,
    ENTRIES,
    LOGS,
    PADS_BY_PATH,
    SPACES,
    LogRow,
    PadRow,
    SpaceRow,
)
from scratchpad.text.snippets import snippet

Item = TypeVar("Item")

SEARCHED_ENTRIES = 5000
"""Logs have no index, so a search reads no more entries than this."""
_SEARCHED_BYTES = 4_000_000
_CHANGES_READ = 8192
_BATCH = 256


class Choice(NamedTuple):
    """What to list. Empty fields leave nothing out."""

    project: str = ""
    status: str = ""
    name: str = ""
    """Part of a path, title or description, in any case."""
    order: str = ""
    page: int = 1
    page_size: int = 30


class Listing(NamedTuple, Generic[Item]):
    items: list[Item]
    total: int
    page: int
    pages: int


class Timeline(NamedTuple):
    """The latest first. Pass `earlier` as `before` to go on."""

    changes: list[Change]
    earlier: int | None


class EntryHit(NamedTuple):
    path: str
    entry: Entry
    snippet: Snippet


def paged(items: Sequence[Item], choice: Choice) -> Listing[Item]:
    """A page past the end, as a shrinking list leaves, is the last page."""
    pages = max(-(-len(items) // choice.page_size), 1)
    page = min(max(choice.page, 1), pages)
    start = (page - 1) * choice.page_size
    return Listing(list(items[start : start + choice.page_size]), len(items), page, pages)


def _sort(rows: list[Any], order: str, *, name: Callable[[Any], str], size: str, latest: str) -> None:
    if order == "name":
        rows.sort(key=lambda row: name(row).casefold())
    else:
        field = {"created": "created_ms", "oldest": "created_ms", "size": size}.get(order, latest)
        rows.sort(key=attrgetter(field), reverse=order != "oldest")


def _projects(session: Session, project: str) -> list[str]:
    return [name for name in scopes.projects(session) if project in ("", name)]


def list_spaces(session: Session, choice: Choice) -> Listing[Space]:
    """`status` is `active` or `inactive`."""
    name, active = choice.name.casefold(), {"active": 1, "inactive": 0}.get(choice.status)
    rows: list[SpaceRow] = [
        row
        for row in session.tx.scan(SPACES, (choice.project,) if choice.project else ())
        if row.name
        and session.caller.sees(row.project)
        and active in (None, row.active)
        and (not name or name in f"{row.name}\n{row.title}\n{row.description or ''}".casefold())
    ]
    _sort(rows, choice.order, name=attrgetter("title"), size="pads", latest="seq")
    found = paged(rows, choice)
    return Listing([spaces.describe(session, row) for row in found.items], *found[1:])


def last_changes(session: Session, listed: Sequence[Space]) -> dict[str, Change]:
    """By the space's id, for those whose last change is still in the feed."""
    rows = [row for space in listed if (row := session.tx.get(SPACES, space.project, space.name))]
    changes = {row.seq: row for row in session.tx.get_many(CHANGES, (), [row.seq for row in rows])}
    return {row.id: history.describe(session, changes[row.seq]) for row in rows if row.seq in changes}


def list_pads(session: Session, choice: Choice, folder: str = "") -> Listing[Pad]:
    """With the `status` `deleted`, the pads that can be restored."""
    rows: list[PadRow] = []
    for project in _projects(session, choice.project):
        live = int(choice.status != "deleted")
        found = session.tx.scan(PADS_BY_PATH, (live, project), start=folder, stop=after_prefix(folder))
        rows += found if live else _restorable(session, project, found)
    if name := choice.name.casefold():
        rows = [row for row in rows if name in f"{row.path}\n{row.title or ''}".casefold()]
    _sort(rows, choice.order, name=attrgetter("path"), size="size_bytes", latest="seq")
    page = paged(rows, choice)
    held = claims.held_on(session, page.items)
    pads = [lookup.describe(session, row, held.get((row.project, row.path))) for row in page.items]
    return Listing(pads, *page[1:])


def _restorable(session: Session, project: str, former: list[PadRow]) -> Iterable[PadRow]:
    by_age = sorted(filter(lookup.has_history, former), key=attrgetter("version"))
    latest = {row.path: row for row in by_age}
    taken = {row.path for row in session.tx.scan(PADS_BY_PATH, (1, project))} if latest else set()
    return (row for path, row in latest.items() if path not in taken)


def _log_rows(session: Session, project: str, *, deleted: bool = False) -> list[LogRow]:
    rows = session.tx.scan(DELETED_LOGS if deleted else LOGS, (project,) if project else ())
    return list({row[:2]: row for row in rows if session.caller.sees(row.project)}.values())


def list_logs(session: Session, choice: Choice) -> Listing[Log]:
    """With the `status` `deleted`, the logs that can be restored."""
    name = choice.name.casefold()
    rows = _log_rows(session, choice.project, deleted=choice.status == "deleted")
    rows = [row for row in rows if name in row.path.casefold()]
    _sort(rows, choice.order, name=attrgetter("path"), size="size_bytes", latest="updated_ms")
    page = paged(rows, choice)
    facts = attrgetter(*Log._fields[1:])
    return Listing([Log(session.caller.show(*row[:2]), *facts(row)) for row in page.items], *page[1:])


def entries_before(session: Session, path: str, before: int | None, limit: int) -> list[Entry]:
    """The last entries of a log with an id below `before`, the oldest first."""
    if not (log := session.tx.get(LOGS, *session.caller.address(path))):
        return []
    rows = session.tx.scan(
        ENTRIES, (log.number,), start=log.first_entry, stop=before, reverse=True, limit=limit
    )
    return [Entry(row.id, row.text, row.author, row.created_ms) for row in reversed(rows)]


def search_logs(session: Session, text: str, project: str, limit: int) -> tuple[list[EntryHit], bool]:
    """Recent entries that hold `text` in any case, and whether every entry was looked at."""
    pattern, folded = re.compile(re.escape(text), re.IGNORECASE), text.lower()
    hits: list[EntryHit] = []
    entries_left, bytes_left, whole = SEARCHED_ENTRIES, _SEARCHED_BYTES, True
    for log in sorted(_log_rows(session, project), key=attrgetter("updated_ms"), reverse=True):
        count = min(log.entries, entries_left, bytes_left * log.entries // (log.size_bytes + 1))
        if count <= 0 or len(hits) > limit:
            return hits[:limit], False
        path = session.caller.show(log.project, log.path)
        entries = entries_before(session, path, None, count)
        found = ((each, pattern.search(each.text)) for each in entries[::-1] if folded in each.text.lower())
        hits += islice(
            (EntryHit(path, each, snippet(1, each.text, [at.span()])) for each, at in found if at), limit + 1
        )
        whole &= count == log.entries
        entries_left -= max(count, 20)  # A query costs as much as several entries.
        bytes_left -= sum(len(each.text) for each in entries)
    return hits[:limit], whole and len(hits) <= limit


def timeline(session: Session, project: str, author: str, before: int | None, limit: int) -> Timeline:
    """A page may be short, or empty, where others made a long run of changes."""
    ledger = session.ledgers[TENANT]
    stop = min(before or ledger.last_seq + 1, ledger.last_seq + 1)
    floor = max(stop - _CHANGES_READ, ledger.swept_seq + 1)
    changes: list[Change] = []
    for end in range(stop, floor, -_BATCH):
        for row in session.tx.scan(CHANGES, start=max(end - _BATCH, floor), stop=end, reverse=True):
            if (
                session.caller.sees(row.project)
                and project in ("", row.project)
                and author in ("", row.author)
            ):
                if len(changes) == limit:
                    return Timeline(changes, changes[-1].seq)
                changes.append(history.describe(session, row))
    return Timeline(changes, floor if floor > ledger.swept_seq + 1 else None)


def projects_holding(session: Session, path: str) -> list[str]:
    """The projects that have a pad at this path."""
    return [name for name in scopes.projects(session) if lookup.live(session, Address(name, path))]
