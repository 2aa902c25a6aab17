"""What an agent needs to pick up work, found with a bounded effort however much the store holds."""

from heapq import nlargest
from itertools import islice
from typing import NamedTuple

from scratchpad.core.coordination import claims, feed
from scratchpad.core.handle import Handle
from scratchpad.core.pads import history, lookup, scopes
from scratchpad.core.session import Session
from scratchpad.core.upkeep import indexing
from scratchpad.model import Change, Claim, Pad
from scratchpad.store.contract import CHUNK_BITS
from scratchpad.store.tables import CHANGES, PADS, SPACES, SPACES_BY_SEQ, ChangeRow, PadRow, SpaceRow
from scratchpad.text import checklists

_SCANNED_ROWS = 1000
_SCANNED_PER_SPACE = 200
_SCANNED_CHARS = 2_000_000
_SCANNED_PADS = 50
_ITEMS_PER_PAD = 50
_SPACES = 5
_PADS = 15
_CHANGES = 5


class OpenItem(NamedTuple):
    path: str
    line: int
    text: str


class RecentSpace(NamedTuple):
    path: str
    pads: int
    updated_ms: int


class Briefing(NamedTuple):
    """Spaces, pads and changes come latest first; open items in the order of their pads."""

    project: str
    path: str
    now_ms: int
    claims: list[Claim]
    open_items: list[OpenItem]
    all_items: bool
    """False if there may be other open items, in older pads or far into long ones."""
    pads: list[Pad]
    spaces: list[RecentSpace]
    changes: list[Change]
    cursor: str

    @property
    def is_empty(self) -> bool:
        """There is nothing to say."""
        return not (self.pads or self.claims or self.changes)


def gather(handle: Handle, path: str = "") -> Briefing:
    """The briefing for the caller's project, or for one pad or folder."""
    return handle.read(_gather, path)


def _gather(session: Session, path: str) -> Briefing:
    project, prefix = session.caller.prefix(path)
    changes = list(islice(feed.latest_rows(session, path), _SCANNED_ROWS))
    spaces = [] if prefix else _recent_spaces(session, project)
    scope = scopes.folder(session, path)
    pads = _recent_pads(session, scope, changes, spaces)
    listed = _with_checklists(session, scope)
    items, all_items = _open_items(session, listed[:_SCANNED_PADS])
    # What happened long ago in a busy store is found through its pads.
    last = nlargest(_CHANGES, {row.seq for row in changes} | {row.seq for row in pads})
    return Briefing(
        project=project,
        path=prefix,
        now_ms=session.now_ms,
        claims=claims.under(session, project, prefix, _SCANNED_ROWS),
        open_items=items,
        all_items=all_items and len(listed) <= _SCANNED_PADS,
        pads=[lookup.describe(session, row) for row in pads[:_PADS]],
        spaces=[RecentSpace(session.caller.show(project, s.name), s.pads, s.updated_ms) for s in spaces],
        changes=[
            history.describe(session, row)
            for row in sorted(session.tx.get_many(CHANGES, (), last), reverse=True)
        ],
        cursor=feed.cursor_now(session),
    )


def _recent_spaces(session: Session, project: str) -> list[SpaceRow]:
    rows = session.tx.scan(SPACES, (project,), limit=_SCANNED_ROWS)
    if len(rows) == _SCANNED_ROWS:
        rows += session.tx.scan(SPACES_BY_SEQ, reverse=True, limit=_SCANNED_ROWS)
    in_use = {row for row in rows if row.project == project and row.name and row.pads}
    return nlargest(_SPACES, in_use, key=lambda row: row.seq)


def _recent_pads(
    session: Session, scope: scopes.Scope, changes: list[ChangeRow], spaces: list[SpaceRow]
) -> list[PadRow]:
    """Pads have no index by time. Where they are too many to look at, the feed and the spaces lead."""
    rows = list(islice(scopes.rows(session, scope), _SCANNED_ROWS))
    if len(rows) == _SCANNED_ROWS:
        changed = list(dict.fromkeys(change.pad for change in changes if change.pad))
        rows += session.tx.get_many(PADS, (), changed[:_SCANNED_PER_SPACE])
        for space in spaces:
            rows += islice(scopes.rows(session, scope._replace(prefix=space.name + "/")), _SCANNED_PER_SPACE)
    found = {row.number: row for row in rows if row.live and scope.holds(row.project, row.path)}
    return sorted(found.values(), key=lambda row: -row.seq)


def _with_checklists(session: Session, scope: scopes.Scope) -> list[PadRow]:
    """The pads that may have open items, latest first. The index knows, except of what it has yet to see."""
    chunks = [chunk for group in session.tx.terms.postings(indexing.OPEN_ITEM) for chunk in group.chunks]
    chunks += [
        chunk for chunk, text in indexing.texts_of(session, indexing.backlog(session)) if "[ ]" in text
    ]
    rows = session.tx.get_many(PADS, (), list({chunk >> CHUNK_BITS for chunk in chunks}))
    return sorted(
        (row for row in rows if row.live and scope.holds(row.project, row.path)), key=lambda row: -row.seq
    )


def _open_items(session: Session, pads: list[PadRow]) -> tuple[list[OpenItem], bool]:
    """Short pads are read first, and long ones share what is left."""
    found: dict[int, list[OpenItem]] = {}
    chars_left, whole = _SCANNED_CHARS, True
    for row in sorted(pads, key=lambda row: row.chars):
        text = lookup.rope(session, row).text(0, chars_left // (len(pads) - len(found)))
        chars_left -= len(text)
        if len(text) < row.chars:
            text, whole = text.rpartition("\n")[0], False
        items = list(islice(checklists.open_items(text), _ITEMS_PER_PAD + 1))
        whole = whole and len(items) <= _ITEMS_PER_PAD
        found[row.number] = [OpenItem(lookup.shown(session, row), *item) for item in items[:_ITEMS_PER_PAD]]
    return [item for row in pads for item in found[row.number]], whole
