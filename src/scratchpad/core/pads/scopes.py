"""Which pads a list or a search covers."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from scratchpad.core import checks
from scratchpad.core.coordination import claims
from scratchpad.core.pads import lookup
from scratchpad.core.paths import Address, after_prefix
from scratchpad.core.session import TENANT, Session
from scratchpad.model import Pad, Usage
from scratchpad.store.tables import LEDGERS, PADS_BY_PATH, PadRow

_BATCH = 256


class Scope(NamedTuple):
    """In each of `projects`, the paths that start with `prefix`, and the one that is `exact`."""

    projects: frozenset[str]
    prefix: str = ""
    exact: str | None = None

    def holds(self, project: str, path: str) -> bool:
        return project in self.projects and (path.startswith(self.prefix) or path == self.exact)


def projects(session: Session) -> dict[str, Usage]:
    """The projects that the caller sees, in order."""
    rows = session.tx.scan(LEDGERS)
    return {
        row.project: Usage(*row[1:6])
        for row in rows
        if row.project != TENANT and session.caller.sees(row.project)
    }


def folder(session: Session, path: str, *, all_projects: bool = False) -> Scope:
    """The pad at `path` and everything under it."""
    project, prefix = session.caller.prefix(path)
    names = frozenset(projects(session) if all_projects and not path.startswith("@") else [project])
    return Scope(names, prefix) if prefix[-1:] in ("", "/") else Scope(names, prefix + "/", prefix)


def resolve(session: Session, path: str, *, all_projects: bool = False) -> Scope:
    """`auth` means that pad or folder, leaving out `authors/`.

    Only if there is neither is it a bare prefix.
    """
    scope = folder(session, path, all_projects=all_projects)
    if scope.exact is None or next(rows(session, scope, batch=1), None):
        return scope
    return Scope(scope.projects, scope.exact)


def rows(
    session: Session, scope: Scope, after: Address | None = None, *, batch: int = _BATCH
) -> Iterator[PadRow]:
    """The scope's pads, by project and path."""
    for project in sorted(scope.projects):
        if after and project < after.project:
            continue
        # No path holds a control character, so none lies between `after` and this.
        start = after.path + "\x01" if after and project == after.project else ""
        if (
            scope.exact
            and scope.exact >= start
            and (row := lookup.live(session, Address(project, scope.exact)))
        ):
            yield row
        start, stop = max(start, scope.prefix), after_prefix(scope.prefix)
        while found := session.tx.scan(PADS_BY_PATH, (1, project), start=start, stop=stop, limit=batch):
            yield from found
            if len(found) < batch:
                break
            start = found[-1].path + "\x01"


def listing(
    session: Session, path: str, after: str | None, limit: int | None, all_projects: bool
) -> list[Pad]:
    checks.at_least(1, limit=limit)
    scope = resolve(session, path, all_projects=all_projects)
    start = session.caller.address(after) if after else None
    found = list(islice(rows(session, scope, start, batch=min(limit or _BATCH, _BATCH)), limit))
    held = claims.held_on(session, found)
    return [lookup.describe(session, row, held.get((row.project, row.path))) for row in found]
