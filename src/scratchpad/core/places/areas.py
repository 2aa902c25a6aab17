"""An agent's area taken as a flat set of files, which is how its agent sees it."""

from itertools import islice, takewhile

from scratchpad.core.pads import lookup, managing, scopes, versions
from scratchpad.core.session import Session
from scratchpad.model import Pad


def listing(session: Session, prefix: str, after: str | None, limit: int) -> list[Pad]:
    """The pads whose path starts with `prefix`, even if it ends in the middle of a name."""
    project, start = session.caller.starting_with(prefix)
    last = session.caller.address(after) if after else None
    rows = scopes.rows(session, scopes.Scope(frozenset([project]), start), last, batch=limit)
    return [lookup.describe(session, row) for row in islice(rows, limit)]


def discard(session: Session, path: str, if_version: int | None) -> int:
    """Delete a pad if it is there, and count its versions since it was last created."""
    row = lookup.live(session, session.caller.address(path))
    if row is None:
        return 0
    kept = versions.latest_first(session, row, row.first_version)
    count = sum(1 for _ in takewhile(lambda change: change.action != "delete", kept))
    managing.delete(session, path, if_version)
    return count
