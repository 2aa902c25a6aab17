"""Spaces: the first segment of a path, with what is known about that piece of work."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from scratchpad.core import checks
from scratchpad.core.ids import new_id
from scratchpad.core.pads import lookup
from scratchpad.core.paths import AREA_SIGN, Address, after_prefix, project_name
from scratchpad.core.session import Session
from scratchpad.core.upkeep import footprints
from scratchpad.errors import ForbiddenError, InvalidInputError, LimitError, NotFoundError
from scratchpad.model import DEFAULT_PROJECT, Limits, Pad, Space
from scratchpad.store.tables import PADS_BY_PATH, SPACES, SPACES_BY_ID, SPACES_BY_SEQ, PadRow, SpaceRow
from scratchpad.text.names import candidates, segment
from scratchpad.text.wording import counted

THOUGHTS_PATH = "think/thoughts.md"
FOCUS = Address(DEFAULT_PROJECT, "focus/scratchpad.md")


def blank_row(session: Session, project: str, name: str) -> SpaceRow:
    return SpaceRow(project, name, new_id(), name, None, None, 1, 0, session.now_ms, session.now_ms, 0)


def touch(session: Session, address: Address, seq: int, *, pads: int = 0) -> None:
    """Record a change in the space, making it on first use. An inactive or full space refuses."""
    key = address.project, address.space
    row = session.tx.get(SPACES, *key) or footprints.put_space(session, blank_row(session, *key))
    _require_active(session, row)
    most = session.limits.space_pads
    if pads > 0 and most is not None and row.pads + pads > most:
        held = counted(row.pads, "pad")
        raise LimitError(f"{session.caller.show(*key)} holds {held}; the limit is {most}. Start another.")
    session.tx.update(SPACES, row, row._replace(pads=row.pads + pads, updated_ms=session.now_ms, seq=seq))


def admit(session: Session, address: Address) -> None:
    """Refuse as `touch` would, for a call that turns out to change nothing."""
    if row := session.tx.get(SPACES, address.project, address.space):
        _require_active(session, row)


def _require_active(session: Session, row: SpaceRow) -> None:
    if not row.active:
        path = session.caller.show(row.project, row.name)
        raise ForbiddenError(f"{path} is inactive, so it can only be read. Reactivate it first.")


def free_name(session: Session, project: str, title: str) -> str:
    return next(name for name in candidates(title) if not session.tx.get(SPACES, project, name))


def project_for(scope: str, limits: Limits) -> str:
    """The shared project that any string stands for. A checksum keeps altered strings apart."""
    checks.storable(scope, "The scope")
    with suppress(InvalidInputError, LimitError):
        if not scope.startswith(AREA_SIGN) and project_name(scope, limits) == scope:
            return scope
    return f"{segment(scope)}-{zlib.crc32(scope.encode()):08x}"


def at(session: Session, path: str) -> SpaceRow:
    """The space at `path`, or the one that a longer path lies in."""
    project, prefix = session.caller.prefix(path)
    if row := session.tx.get(SPACES, project, prefix.partition("/")[0]):
        return row
    raise NotFoundError(f"There is no space {checks.quoted(path)}. List the spaces to find its path.")


def with_id(session: Session, space_id: str) -> SpaceRow:
    checks.storable(space_id, "The id")
    for row in session.tx.scan(SPACES_BY_ID, (space_id,)):
        if session.caller.sees(row.project):
            return row
    raise NotFoundError(f"No space has the id {checks.quoted(space_id)}. List or search to find its id.")


def holding(session: Session, pad: Pad) -> SpaceRow:
    """Pads whose paths have no slash share a space without a name."""
    address = session.caller.address(pad.path)
    if row := session.tx.get(SPACES, address.project, address.space):
        return row
    raise NotFoundError(f"{pad.path} has moved since it was looked up. Look it up again.")


def newest_first(
    session: Session, project: str | None = None, active: bool | None = None, *, batch: int | None = None
) -> Iterator[SpaceRow]:
    """The pieces of work that the caller sees. `batch` is a guess at how many rows will be needed."""

    def rows(size: int | None) -> Iterator[SpaceRow]:
        if project is not None:
            yield from sorted(session.tx.scan(SPACES, (project,)), key=lambda row: -row.seq)
            return
        seen: set[str] = set()
        while True:  # Two spaces can share a change, so a batch cannot start after the last one's `seq`.
            found = session.tx.scan(SPACES_BY_SEQ, reverse=True, limit=size)
            yield from (row for row in found if row.id not in seen)
            if size is None or len(found) < size:
                return
            seen, size = {row.id for row in found}, size * 4

    sees = session.caller.sees
    return (
        row
        for row in rows(batch)
        if row.name and sees(row.project) and active in (None, row.active) and not _is_built_in(session, row)
    )


def _is_built_in(session: Session, row: SpaceRow) -> bool:
    """Whether the space is there only to hold the thoughts or the focus, and so is nobody's work."""
    for address in (Address(row.project, THOUGHTS_PATH), FOCUS):
        if (address.project, address.space) == (row.project, row.name) and not (row.description or row.scope):
            if row.pads:
                return row.pads == 1 and lookup.live(session, address) is not None
            return bool(lookup.former(session, address))
    return False


def listing(
    session: Session, project: str | None, active: bool | None, offset: int, limit: int | None
) -> list[Space]:
    checks.at_least(0, offset=offset)
    checks.at_least(1, limit=limit)
    stop = limit and offset + limit
    rows = newest_first(session, project, active, batch=stop and stop + 1)
    return [describe(session, row) for row in islice(rows, offset, stop)]


def pad_rows(session: Session, project: str, name: str) -> list[PadRow]:
    """The latest to change comes first."""
    start = name and f"{name}/"
    rows = session.tx.scan(PADS_BY_PATH, (1, project), start=start, stop=after_prefix(start))
    return sorted((row for row in rows if name or "/" not in row.path), key=lambda row: -row.seq)


def pads(session: Session, space: Space, offset: int, limit: int | None) -> list[Pad]:
    return [lookup.describe(session, row) for row in _page(session, space, offset, limit)]


def openings(
    session: Session, space: Space, chars: int, offset: int, limit: int | None
) -> list[tuple[Pad, str]]:
    return [
        (lookup.describe(session, row), lookup.rope(session, row).text(0, chars) if chars else "")
        for row in _page(session, space, offset, limit)
    ]


def _page(session: Session, space: Space, offset: int, limit: int | None) -> list[PadRow]:
    checks.at_least(0, offset=offset)
    checks.at_least(1, limit=limit)
    if not space.pads or not session.caller.sees(space.project):
        return []
    return pad_rows(session, space.project, space.name)[offset:][:limit]


def describe(session: Session, row: SpaceRow) -> Space:
    return Space(
        session.caller.show(row.project, row.name),
        row.id,
        row.project,
        row.title,
        row.description,
        row.scope,
        bool(row.active),
        row.pads,
        row.created_ms,
        row.updated_ms,
    )
