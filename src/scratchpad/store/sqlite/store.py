"""Connections to one SQLite file, and the locks that they wait for."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from scratchpad.errors import StoreError
from scratchpad.store.contract import Damage, Result, StoreInfo, Transaction
from scratchpad.store.failures import absent, busy, closed, read_only
from scratchpad.store.sqlite import failures, schema, terms, upkeep
from scratchpad.store.sqlite.rows import SqliteTransaction

_LOCK_POLL_SECONDS = 0.001
_WATCH_POLL_SECONDS = 0.01
_MIGRATION_WAIT_SECONDS = 600
_IDLE_CONNECTIONS = 4
_PAGE_BYTES = 4096

_SETTINGS = (
    "synchronous = FULL",
    "fullfsync = ON",  # macOS's plain fsync stops at the drive's cache.
    "journal_size_limit = 16777216",
    "trusted_schema = OFF",
)

# Closing any descriptor of a file drops every lock that the process holds on it.
_creating = threading.Lock()


class SqliteStore:
    is_local = True

    def __init__(
        self, path: Path, *, lock_wait_seconds: float, read_only: bool = False, create: bool = True
    ) -> None:
        self.path = path
        self._lock_wait_seconds = lock_wait_seconds
        self._read_only = read_only
        self._idle: list[sqlite3.Connection] = []
        self._closed = False
        # This process's threads queue here, so that only one of them polls for the file's lock.
        self._writer = threading.Lock()
        try:
            self._prepare_file(create)
        except OSError as error:
            raise StoreError(
                f"The store {path} cannot be set up: {error.strerror}. Fix that, or set another --db-path."
            ) from error
        except sqlite3.Error as error:
            raise failures.explain(error, path) from error

    def read(self, tenant: str, body: Callable[[Transaction], Result]) -> Result:
        def run(db: sqlite3.Connection) -> Result:
            db.execute("BEGIN")
            return body(SqliteTransaction(db, tenant))

        return self._lend(run)

    def write(
        self,
        tenant: str,
        body: Callable[[SqliteTransaction], Result],
        *,
        wait: bool = True,
        durable: bool = True,
    ) -> Result:
        def run(db: sqlite3.Connection) -> Result:
            db.execute("BEGIN IMMEDIATE")
            result = body(SqliteTransaction(db, tenant))
            db.execute("COMMIT")
            return result

        def run_unsynced(db: sqlite3.Connection) -> Result:
            # In WAL mode an unsynced commit can be lost whole, but harms none before or after it.
            db.execute("PRAGMA synchronous = NORMAL")
            try:
                return run(db)
            finally:
                db.rollback()
                db.execute("PRAGMA synchronous = FULL")

        if self._read_only:
            raise read_only(self.path)
        wait_seconds = self._lock_wait_seconds if wait else 0
        deadline = time.monotonic() + wait_seconds
        if not self._writer.acquire(timeout=wait_seconds):
            raise busy(self.path)
        try:
            return self._lend(run if durable else run_unsynced, deadline)
        finally:
            self._writer.release()

    def tenants(self) -> list[str]:
        sql = "SELECT DISTINCT tenant FROM ledgers ORDER BY 1"
        return self._lend(lambda db: [tenant for (tenant,) in db.execute(sql)])

    def drop_tenant(self, tenant: str) -> None:
        self.write(tenant, SqliteTransaction.drop_all)

    def describe(self) -> StoreInfo:
        sql = """SELECT user_version, page_count * page_size
            FROM pragma_user_version, pragma_page_count, pragma_page_size"""
        return StoreInfo("sqlite", str(self.path), *self._lend(lambda db: db.execute(sql).fetchone()))

    def verify(self) -> list[Damage]:
        return self._lend(upkeep.verify)

    def compact(self) -> bool:
        self.write("", lambda tx: terms.rebuild(tx.db))
        time.sleep(upkeep.PAUSE_SECONDS)
        # Deleted text lies in free pages and in the gaps of used ones. This writes every page anew.
        self._lend(lambda db: db.execute("VACUUM"))
        time.sleep(upkeep.PAUSE_SECONDS)
        return self._lend(lambda db: upkeep.empty_wal(db, self._lock_wait_seconds))

    def watch(self, stop: threading.Event) -> Iterator[str | None]:
        # SQLite tells other processes nothing, but this look at shared memory takes microseconds.
        seen = None
        try:
            with closing(self._connect("rw", self._lock_wait_seconds)) as db:
                while not stop.is_set() and not self._closed:
                    (version,) = db.execute("PRAGMA data_version").fetchone()
                    if version != seen:
                        seen = version
                        yield None
                    stop.wait(_WATCH_POLL_SECONDS)
        except sqlite3.Error as error:
            raise failures.explain(error, self.path) from error

    def close(self) -> None:
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _lend(self, work: Callable[[sqlite3.Connection], Result], deadline: float | None = None) -> Result:
        """Run `work` once the file is free. What it leaves uncommitted is rolled back."""

        def attempt() -> Result:
            db = self._take_connection()
            try:
                return work(db)
            finally:
                db.rollback()
                if self._closed or len(self._idle) >= _IDLE_CONNECTIONS:
                    db.close()
                else:
                    self._idle.append(db)

        if self._closed:
            raise closed(self.path)
        try:
            return _when_free(attempt, deadline or time.monotonic() + self._lock_wait_seconds)
        except sqlite3.Error as error:
            raise failures.explain(error, self.path) from error

    def _take_connection(self) -> sqlite3.Connection:
        try:
            return self._idle.pop()  # The last one used has the warmest cache.
        except IndexError:
            return self._configured_connection(f"query_only = {self._read_only}")

    def _configured_connection(self, *settings: str) -> sqlite3.Connection:
        db = self._connect("rw")
        try:
            for setting in (*_SETTINGS, *settings):
                db.execute(f"PRAGMA {setting}")
        except sqlite3.Error:
            db.close()
            raise
        return db

    def _connect(self, mode: str, wait_seconds: float = 0) -> sqlite3.Connection:
        return sqlite3.connect(
            f"{self.path.as_uri()}?mode={mode}",
            uri=True,
            timeout=wait_seconds,
            isolation_level=None,
            check_same_thread=False,
            cached_statements=256,
        )

    def _prepare_file(self, create: bool) -> None:
        with _creating:
            if not self.path.exists():
                if not create:
                    raise absent(self.path)
                self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
                # SQLite gives its -wal and -shm files the mode of this one.
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        if not self.path.is_file():
            raise StoreError(
                f"The store {self.path} is a folder or a device. "
                f"Give --db-path a file, such as {self.path / 'store.db'}."
            )
        found = self._probe_format()
        if found == schema.current_format() or (found and self._read_only):
            return
        if not found:
            if not create:
                raise absent(self.path)
            with suppress(PermissionError):  # An empty file that someone else owns keeps their choice.
                self.path.chmod(self.path.stat().st_mode & 0o700)
        wait_seconds = _MIGRATION_WAIT_SECONDS if found else self._lock_wait_seconds
        _when_free(self._bring_up_to_date, time.monotonic() + wait_seconds)

    def _bring_up_to_date(self) -> None:
        with closing(self._configured_connection("journal_mode = WAL")) as db:
            db.execute("BEGIN IMMEDIATE")
            schema.bring_up_to_date(db, self.path)
            db.execute("COMMIT")

    def _probe_format(self) -> int:
        # Closing a writable connection would fold a foreign database's WAL into it.
        with closing(self._connect("ro", self._lock_wait_seconds)) as probe:
            try:
                return schema.stored_format(probe, self.path)
            except sqlite3.OperationalError as error:
                # A process killed as it made the store leaves one empty page, and a journal to roll back.
                unfinished = error.sqlite_errorcode == sqlite3.SQLITE_READONLY_ROLLBACK
                if unfinished and self.path.stat().st_size <= _PAGE_BYTES:
                    return 0
                raise


def _when_free(attempt: Callable[[], Result], deadline: float) -> Result:
    """SQLite's own wait backs off to 100 ms a try, so a busy writer can starve the rest. Poll evenly.

    In WAL mode only a transaction's first statement can find the file locked.
    """
    while True:
        try:
            return attempt()
        except sqlite3.OperationalError as error:
            if not failures.is_busy(error) or time.monotonic() >= deadline:
                raise
        time.sleep(_LOCK_POLL_SECONDS)
