"""Waking those who wait for a change. One watcher reads the feed for all of them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from queue import SimpleQueue

from scratchpad.errors import StoreError
from scratchpad.store.contract import Store, Transaction
from scratchpad.store.tables import CHANGES, ChangeRow

_BATCH = 512
_LINGER_SECONDS = 30
_RETRY_SECONDS = 0.5
_GATHER_SECONDS = 0.02


class _Waiter:
    def __init__(self, after: int, wants: Callable[[ChangeRow], bool], wake: Callable[[], None]) -> None:
        self.after = after
        self.wants = wants
        self.wake = wake


class Watcher:
    """Listens to the store only while someone waits, and a little longer since they tend to come back."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._waiters: dict[str, set[_Waiter]] = {}
        self._stop: threading.Event | None = None
        self._thread: threading.Thread | None = None
        self._linger: threading.Timer | None = None

    @contextmanager
    def watching(
        self, tenant: str, after: int, wants: Callable[[ChangeRow], bool], wake: Callable[[], None]
    ) -> Iterator[None]:
        """Call `wake`, on another thread, for wanted changes.

        Read the feed after entering, or one may slip by.
        """
        waiter = _Waiter(after, wants, wake)
        with self._lock:
            self._waiters.setdefault(tenant, set()).add(waiter)
            if not self._stop:
                self._stop = threading.Event()
                self._thread = threading.Thread(target=self._listen, args=(self._stop,), daemon=True)
                self._thread.start()
        try:
            yield
        finally:
            with self._lock:
                self._waiters[tenant].discard(waiter)
                if not self._waiters[tenant]:
                    del self._waiters[tenant]
                if self._stop and not self._waiters and not self._linger:
                    self._linger = threading.Timer(_LINGER_SECONDS, self._stop_if_idle)
                    self._linger.daemon = True
                    self._linger.start()

    def close(self) -> None:
        with self._lock:
            stop, self._stop = self._stop, None
            if self._linger:
                self._linger.cancel()
            waiters = [waiter for group in self._waiters.values() for waiter in group]
        if stop and self._thread:
            stop.set()
            self._thread.join(timeout=1)
        for waiter in waiters:
            waiter.wake()

    def _stop_if_idle(self) -> None:
        with self._lock:
            self._linger = None
            if self._stop and not self._waiters:
                self._stop.set()
                self._stop = None

    def _listen(self, stop: threading.Event) -> None:
        """Only notes who has written, so that a burst of commits costs one read of the feed."""
        heard: SimpleQueue[str | None] = SimpleQueue()
        teller = threading.Thread(target=self._pass_on, args=(heard, stop), daemon=True)
        teller.start()
        while not stop.is_set():
            # Listening again starts with a look at every tenant, so nothing is missed meanwhile.
            with suppress(StoreError):
                for tenant in self._store.watch(stop):
                    heard.put(tenant)
            stop.wait(_RETRY_SECONDS)
        heard.put(None)
        teller.join()

    def _pass_on(self, heard: "SimpleQueue[str | None]", stop: threading.Event) -> None:
        while True:
            tenants = {heard.get()}
            if stop.is_set():
                return
            tenants.update(heard.get() for _ in range(heard.qsize()))
            with self._lock:
                groups = {
                    name: list(group) for name, group in self._waiters.items() if {None, name} & tenants
                }
            try:
                for name, waiters in groups.items():
                    self._tell(name, waiters)
            except StoreError:
                stop.wait(_RETRY_SECONDS)
                heard.put(None)
            if stop.wait(_GATHER_SECONDS):
                return

    def _tell(self, tenant: str, waiters: list[_Waiter]) -> None:
        while True:
            changes = self._store.read(
                tenant, partial(_changes_after, min(waiter.after for waiter in waiters))
            )
            if not changes:
                return
            # Of many changes to one place, the last stands for all.
            distinct = {
                (row.project, row.path, row.action == "move" and row.seq): row for row in changes
            }.values()
            for waiter in waiters:
                if any(row.seq > waiter.after and waiter.wants(row) for row in distinct):
                    waiter.wake()
                waiter.after = max(waiter.after, changes[-1].seq)
            if len(changes) < _BATCH:
                return


def _changes_after(seq: int, tx: Transaction) -> list[ChangeRow]:
    return tx.scan(CHANGES, start=seq + 1, limit=_BATCH)
