"""The tenant's changes in order, and waiting for the next."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

from scratchpad.core import checks, cursors
from scratchpad.core.coordination import claims
from scratchpad.core.handle import Handle
from scratchpad.core.pads import history, scopes
from scratchpad.core.paths import Caller
from scratchpad.core.session import TENANT, Session
from scratchpad.errors import LimitError
from scratchpad.model import Change
from scratchpad.store.tables import CHANGES, ChangeRow

_RETRY_SECONDS = 0.2
_BATCH = 256
_LOOK_BACK = 8 * _BATCH


class Changes(NamedTuple):
    """Oldest first. `cursor` goes on after them, whether or not `more` are there already."""

    items: list[Change]
    cursor: str
    more: bool = False
    missed: bool = False
    """The cursor that was given is older than what is kept, or from before the store was put back."""


class Feed:
    """`path` is a pad or a folder, which need not exist yet. A cursor is good for any path."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def read(
        self, path: str = "", cursor: str | None = None, *, limit: int = 100, all_projects: bool = False
    ) -> Changes:
        """Everything after `cursor`; without one, the latest changes."""
        checks.at_least(1, limit=limit)
        if cursor:
            wants = _filter(self._handle.caller, path, all_projects)
            return self._handle.read(_after, _seq(self._handle.caller, cursor), wants, limit)
        return self._handle.read(_latest, path, all_projects, limit)

    def cursor_now(self) -> str:
        """The cursor for what has not happened yet."""
        return self._handle.read(cursor_now)

    def cursor_after(self, change: Change) -> str:
        return _cursor(self._handle.caller, change.seq)

    def wait(
        self,
        path: str = "",
        cursor: str | None = None,
        *,
        seconds: float,
        limit: int = 100,
        all_projects: bool = False,
    ) -> Changes:
        """Like `read`, but if there is nothing yet, blocks until there is or the time is up."""
        deadline = self._deadline(seconds)
        changes = self.read(path, cursor, limit=limit, all_projects=all_projects)
        if changes.items or changes.missed or not seconds:
            return changes
        woken = threading.Event()
        with self.watching(path, changes.cursor, woken.set, all_projects=all_projects):
            while True:
                woken.clear()
                changes, rest = self._look(path, changes.cursor, limit, all_projects, deadline)
                if rest is None:
                    return changes
                woken.wait(rest)

    async def wait_async(
        self,
        path: str = "",
        cursor: str | None = None,
        *,
        seconds: float,
        limit: int = 100,
        all_projects: bool = False,
    ) -> Changes:
        """`wait` for an event loop. While it waits it holds no thread and no connection."""
        import asyncio

        deadline = self._deadline(seconds)
        changes = await asyncio.to_thread(self.read, path, cursor, limit=limit, all_projects=all_projects)
        if changes.items or changes.missed or not seconds:
            return changes
        loop, woken = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(woken.set)

        with self.watching(path, changes.cursor, wake, all_projects=all_projects):
            while True:
                woken.clear()
                changes, rest = await asyncio.to_thread(
                    self._look, path, changes.cursor, limit, all_projects, deadline
                )
                if rest is None:
                    return changes
                with suppress(TimeoutError):
                    await asyncio.wait_for(woken.wait(), rest)

    def watching(
        self, path: str, cursor: str, wake: Callable[[], None], *, all_projects: bool = False
    ) -> AbstractContextManager[None]:
        """Have `wake` called, on another thread, when there is something after `cursor`.

        Read after entering.
        """
        caller = self._handle.caller
        wants = _filter(caller, path, all_projects)
        return self._handle.watcher.watching(caller.tenant, _seq(caller, cursor), wants, wake)

    def _look(
        self, path: str, cursor: str, limit: int, all_projects: bool, deadline: float
    ) -> tuple[Changes, float | None]:
        """The changes, and if a wait goes on, the seconds until it must look again.

        A claim lapses without a write, so it is those who wait that put its end in the feed.
        """
        handle = self._handle
        expiry_ms = handle.read(claims.next_expiry_ms)
        if expiry_ms is not None and expiry_ms <= handle.clock():
            handle.housekeep(claims.announce_lapsed)
        changes = self.read(path, cursor, limit=limit, all_projects=all_projects)
        rest = deadline - time.monotonic()
        if changes.items or rest <= 0:
            return changes, None
        if expiry_ms is None or handle.caller.read_only:
            return changes, rest
        return changes, min(rest, max((expiry_ms - handle.clock()) / 1000, _RETRY_SECONDS))

    def _deadline(self, seconds: float) -> float:
        most = self._handle.caller.limits.wait_seconds
        if not 0 <= seconds <= most:
            raise LimitError(
                f"A wait takes from 0 to {most} seconds, not {seconds}. Wait again with the new cursor."
            )
        return time.monotonic() + seconds


def _cursor(caller: Caller, seq: int) -> str:
    return cursors.seal(f"changes {caller.tenant}", seq)


def _seq(caller: Caller, cursor: str) -> int:
    return cursors.unseal(f"changes {caller.tenant}", cursor, 1)[0]


def _filter(caller: Caller, path: str, all_projects: bool) -> Callable[[ChangeRow], bool]:
    project, prefix = caller.prefix(path)
    anywhere = all_projects and not path.startswith("@")
    exact = prefix.removesuffix("/")
    folder = exact and exact + "/"

    def holds(row_project: str, row_path: str) -> bool:
        in_project = caller.sees(row_project) if anywhere else row_project == project
        return in_project and (row_path.startswith(folder) or row_path == exact)

    def wants(row: ChangeRow) -> bool:
        if holds(row.project, row.path):
            return True
        return row.action == "move" and holds(*history.moved_from(row))

    return wants


def _after(session: Session, seq: int, wants: Callable[[ChangeRow], bool], limit: int) -> Changes:
    ledger = session.ledgers[TENANT]
    missed = not ledger.swept_seq <= seq <= ledger.last_seq
    seq = min(max(seq, ledger.swept_seq), ledger.last_seq)
    found: list[ChangeRow] = []
    while seq < ledger.last_seq and len(found) <= limit:
        rows = session.tx.scan(CHANGES, start=seq + 1, limit=_BATCH)
        found += filter(wants, rows)
        seq = rows[-1].seq if len(rows) == _BATCH else ledger.last_seq
    more = len(found) > limit
    items = [history.describe(session, row) for row in found[:limit]]
    return Changes(items, _cursor(session.caller, items[-1].seq if more else seq), more, missed)


def latest_rows(session: Session, path: str, *, all_projects: bool = False) -> Iterator[ChangeRow]:
    """The changes under `path` among the tenant's last `_LOOK_BACK`, the latest first."""
    wants, last_seq = _filter(session.caller, path, all_projects), session.ledgers[TENANT].last_seq
    for stop in range(last_seq + 1, max(last_seq + 1 - _LOOK_BACK, 1), -_BATCH):
        yield from filter(wants, session.tx.scan(CHANGES, start=stop - _BATCH, stop=stop, reverse=True))


def cursor_now(session: Session) -> str:
    return _cursor(session.caller, session.ledgers[TENANT].last_seq)


def _latest(session: Session, path: str, all_projects: bool, limit: int) -> Changes:
    found = list(islice(latest_rows(session, path, all_projects=all_projects), limit))
    unseen = session.ledgers[TENANT].last_seq - _LOOK_BACK
    if len(found) < limit and unseen > 0:
        # A quiet corner of a busy store: ask its pads for their last changes, not the whole feed.
        pads = scopes.rows(session, scopes.folder(session, path, all_projects=all_projects))
        older = nlargest(limit - len(found), (row.seq for row in pads if row.seq <= unseen))
        found += session.tx.get_many(CHANGES, (), older)
    return Changes([history.describe(session, row) for row in sorted(found)], cursor_now(session))
