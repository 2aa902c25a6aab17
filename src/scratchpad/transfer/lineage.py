"""Telling "changed on one side" from "changed on both", with no clock and no history.

Whenever a thing leaves a store or something comes in for it, its content gets a state: a hash of that
content and of the state before. Each store keeps all the states that it has taken into account. A side
that knows the other's state, and whose own state the other does not know, is ahead.

Nothing here depends on which store is which, so a copied or restored store cannot confuse it. And since
states are made late, an ordinary write pays nothing for them.
"""

import json
from collections.abc import Callable
from enum import Enum, auto
from hashlib import sha256
from typing import NamedTuple

from scratchpad.core.session import Session
from scratchpad.store.tables import HEADS, HeadRow

HEADS_AT_ONCE = 500
"""How many to `remember` in one transaction, while other writers wait."""


class Thing(NamedTuple):
    """What has a lineage. A pad's text and its place are apart, so that a move and an edit both hold."""

    item: str
    aspect: str


class Head(NamedTuple):
    state: str
    digest: str
    at_ms: int
    known: frozenset[str]
    """Includes `state`."""
    stamp: str = ""

    def knowing(self, other: "Head") -> "Head":
        at_ms = max(self.at_ms, other.at_ms) if self.state == other.state else self.at_ms
        return self._replace(known=self.known | other.known, at_ms=at_ms)

    @property
    def rank(self) -> tuple[int, str]:
        """Picks the same winner on every machine. A wrong clock changes only which one that is."""
        return self.at_ms, self.state


class Standing(Enum):
    """Of this store against a source."""

    CURRENT = auto()
    BEHIND = auto()
    APART = auto()


def digest_of(*values: str | int | None) -> str:
    return sha256(json.dumps(values).encode()).hexdigest()[:32]


def text_digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()


def after(parent: Head | None, digest: str, at_ms: int, stamp: str = "") -> Head:
    """The same change to the same parent gives the same state on every machine."""
    state, known = (parent.state, parent.known) if parent else ("", frozenset[str]())
    while (state := digest_of(state, digest)[:16]) in known:
        pass
    return Head(state, digest, at_ms, known | {state}, stamp)


def standing(mine: Head, theirs: Head) -> Standing:
    """Each can know the other, after two machines settled one conflict differently. That is a conflict."""
    i_know, they_know = theirs.state in mine.known, mine.state in theirs.known
    if mine.state == theirs.state or (i_know and not they_know):
        return Standing.CURRENT
    return Standing.BEHIND if they_know and not i_know else Standing.APART


def stored(session: Session, thing: Thing, origin: str = "") -> Head | None:
    row = session.tx.get(HEADS, *thing, origin)
    return row and Head(row.state, row.digest, row.at_ms, frozenset(row.known.split()), row.stamp)


def save(session: Session, thing: Thing, head: Head, origin: str = "") -> None:
    known = " ".join(sorted(head.known))
    session.tx.put(HEADS, HeadRow(*thing, origin, head.state, head.digest, head.at_ms, known, head.stamp))


def current(session: Session, thing: Thing, stamp: str, digest: Callable[[], str], at_ms: int) -> Head:
    """The stored head, or its child if the thing has changed since."""
    head = stored(session, thing)
    if head and head.stamp == stamp:
        return head
    now = digest()
    return head._replace(stamp=stamp) if head and head.digest == now else after(head, now, at_ms, stamp)


def is_old_news(session: Session, thing: Thing, theirs: Head) -> bool:
    mine = stored(session, thing)
    return mine is not None and standing(mine, theirs) is Standing.CURRENT and mine.knowing(theirs) == mine


def has_seen(session: Session, thing: Thing, head: Head) -> bool:
    """Whether this has ever left the store or come into it."""
    rows = session.tx.scan(HEADS, thing)
    return any(row.digest == head.digest or head.state in row.known.split() for row in rows)


def remember(session: Session, heads: list[tuple[Thing, Head]]) -> None:
    """Record heads that this store had a moment ago, before anyone else gets to see them."""
    for thing, head in heads:
        mine = stored(session, thing)
        wanted = head if mine is None or mine.known <= head.known else mine.knowing(head)
        if wanted != mine:
            save(session, thing, wanted)


def since_last_import(session: Session, thing: Thing, origin: str, theirs: Head) -> Head | None:
    """Keep the lineage of a source that cannot be written to. None if it has not changed."""
    last = stored(session, thing, origin) if origin else None
    if last and last.digest == theirs.digest:
        return None
    if not last or theirs.at_ms < last.at_ms:
        return theirs
    if theirs.state in last.known:  # It has gone back to a text that it once had.
        return after(last.knowing(theirs), theirs.digest, theirs.at_ms)
    return theirs.knowing(last)
