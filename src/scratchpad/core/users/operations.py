"""How many calls were made in each project.

A write for every read would cost more than the read, so calls are counted in memory and saved a moment
later, unsynced and outside the feed. A crash loses that moment's count and nothing else.
"""

import threading
from collections import Counter
from functools import partial
from weakref import WeakKeyDictionary

from scratchpad.core.handle import Handle
from scratchpad.core.session import Session
from scratchpad.store.contract import Store
from scratchpad.store.tables import OPERATIONS, OperationsRow

_SAVE_AFTER_SECONDS = 1


class _Tally:
    def __init__(self) -> None:
        self.unsaved: dict[str, Counter[str]] = {}
        """By tenant, then by project."""
        self.is_due = False
        self.counting = threading.Lock()
        self.saving = threading.Lock()


_tallies: WeakKeyDictionary[Store, _Tally] = WeakKeyDictionary()


def count(handle: Handle, project: str) -> None:
    """Note one call."""
    caller = handle.caller
    if caller.read_only:
        return
    tally = _tally(handle)
    with tally.counting:
        if caller.tenant not in tally.unsaved:
            tally.unsaved[caller.tenant] = Counter()
        tally.unsaved[caller.tenant][project] += 1
        if not tally.is_due:
            tally.is_due = True
            timer = threading.Timer(_SAVE_AFTER_SECONDS, save, [handle])
            timer.daemon = True
            timer.start()


def total(handle: Handle) -> int:
    tally, (tenant, project, *_) = _tally(handle), handle.caller
    with tally.saving:
        return handle.read(_saved, project) + tally.unsaved.get(tenant, Counter())[project]


def save(handle: Handle) -> None:
    """Store every tenant's counts. What a busy store does not take waits for the next time."""
    tally = _tally(handle)
    with tally.saving:
        with tally.counting:
            unsaved, tally.unsaved, tally.is_due = tally.unsaved, {}, False
        for tenant, counts in unsaved.items():
            if not handle.for_tenant(tenant).housekeep(partial(_add, counts)):
                with tally.counting:
                    tally.unsaved.setdefault(tenant, Counter()).update(counts)


def _tally(handle: Handle) -> _Tally:
    return _tallies.get(handle.store) or _tallies.setdefault(handle.store, _Tally())


def _saved(session: Session, project: str) -> int:
    row = session.tx.get(OPERATIONS, project)
    return row.operations if row else 0


def _add(counts: Counter[str], session: Session) -> bool:
    rows = [OperationsRow(project, _saved(session, project) + calls) for project, calls in counts.items()]
    session.tx.put(OPERATIONS, *rows)
    return True
