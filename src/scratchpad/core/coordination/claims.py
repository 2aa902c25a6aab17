"""Leases on paths. They let agents take turns; they are no protection from one that lies about its name."""

from collections.abc import Iterable
from itertools import groupby

from scratchpad.core.paths import Address, after_prefix
from scratchpad.core.session import Session
from scratchpad.errors import ConflictError
from scratchpad.model import Claim
from scratchpad.store.tables import CLAIMS, CLAIMS_BY_EXPIRY, ClaimRow, PadRow
from scratchpad.text.times import iso_time
from scratchpad.text.wording import time_left

_LAPSED_BATCH = 64


def current(session: Session, address: Address) -> ClaimRow | None:
    row = session.tx.get(CLAIMS, *address)
    return row if row and row.expires_ms > session.now_ms else None


def held_on(session: Session, pads: Iterable[PadRow]) -> dict[tuple[str, str], Claim]:
    return {
        (row.project, row.path): describe(session, row)
        for project, group in groupby(pads, lambda pad: pad.project)
        for row in session.tx.get_many(CLAIMS, (project,), [pad.path for pad in group])
        if row.expires_ms > session.now_ms
    }


def under(session: Session, project: str, prefix: str, limit: int | None = None) -> list[Claim]:
    """The claims on the path `prefix` and in that folder, looking at no more than `limit` rows."""
    exact = prefix.removesuffix("/")
    folder = exact and exact + "/"
    rows = session.tx.get_many(CLAIMS, (project,), [exact])
    rows += session.tx.scan(CLAIMS, (project,), start=folder, stop=after_prefix(folder), limit=limit)
    return [describe(session, row) for row in rows if row.expires_ms > session.now_ms]


def describe(session: Session, row: ClaimRow) -> Claim:
    return Claim(session.caller.show(row.project, row.path), row.holder, row.expires_ms)


def admit(session: Session, address: Address, *, appending: bool) -> None:
    """The holder's write renews a claim. Others may only append."""
    row = current(session, address)
    if row and row.holder == session.caller.author:
        session.tx.put(CLAIMS, row._replace(expires_ms=session.now_ms + row.ttl_ms))
    elif row and not appending:
        raise taken(session, row)


def carry(session: Session, source: Address, target: Address) -> None:
    """A claim goes with the pad that its holder moves."""
    if row := current(session, source):
        session.tx.delete(CLAIMS, source)
        session.tx.put(CLAIMS, row._replace(project=target.project, path=target.path))


def announce_lapsed(session: Session) -> None:
    """Clear away a few lapsed claims, telling whoever waits for them."""
    unsigned = session.for_caller(session.caller._replace(author=None))
    for row in session.tx.scan(CLAIMS_BY_EXPIRY, stop=session.now_ms + 1, limit=_LAPSED_BATCH):
        session.tx.delete(CLAIMS, (row.project, row.path))
        unsigned.announce("lapse", Address(row.project, row.path), f"of {row.holder}'s claim")


def next_expiry_ms(session: Session) -> int | None:
    rows = session.tx.scan(CLAIMS_BY_EXPIRY, limit=1)
    return rows[0].expires_ms if rows else None


def taken(session: Session, row: ClaimRow) -> ConflictError:
    path, holder, expires_ms = describe(session, row)
    return ConflictError(
        f"{path} is claimed by {holder} until {iso_time(expires_ms)} "
        f"({time_left(expires_ms, session.now_ms)}). Nothing was changed. "
        "You can read and append, or wait for it; if it is yours, give that author."
    )
