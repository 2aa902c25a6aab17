"""Connections and transactions on one SQLite file."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from scratchpad.errors import StoreError
from scratchpad.store.contract import Damage, KeyPart, Result, StoreInfo, Transaction
from scratchpad.store.failures import absent, busy, closed, read_only
from scratchpad.store.sql import SqlRows
from scratchpad.store.sqlite import failures, schema, terms, upkeep
from scratchpad.store.sqlite.terms import SqliteTerms
from scratchpad.store.tables import TABLES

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

_to_json = json.JSONEncoder(ensure_ascii=False).encode


class SqliteTransaction(SqlRows):
    dialect = schema.DIALECT
    tenant: str

    def __init__(self, db: sqlite3.Connection, tenant: str) -> None:
        self.db = db
        self.tenant = tenant

    @property
    def terms(self) -> SqliteTerms:
        return SqliteTerms(self.db, self.tenant)

    def query(self, sql: str, values: Sequence[Any]) -> Iterable[Sequence[Any]]:
        return self.db.execute(sql, values)

    def change(self, sql: str, values: list[Sequence[Any]]) -> None:
        self.db.executemany(sql, values)

    def bind_list(self, parts: Sequence[KeyPart]) -> str:
        return _to_json(list(parts))

    def drop_all(self) -> None:
        for table in TABLES:
            self.delete(table, ())
        chunks = self.db.execute(
            """SELECT row - (number << :shift) FROM term_tenants, term_tokens
            WHERE tenant = :tenant AND row >= number << :shift AND row < (number + 1) << :shift""",
            {"tenant": self.tenant, "shift": terms.TENANT_SHIFT},
        )
        self.terms.replace({chunk: {} for (chunk,) in chunks})
        self.db.execute("DELETE FROM term_tenants WHERE tenant = ?", (self.tenant,))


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
        with self.connection() as db:
            db.execute("BEGIN")
            return body(SqliteTransaction(db, tenant))

    def write(
        self,
        tenant: str,
        body: Callable[[SqliteTransaction], Result],
        *,
        optional: bool = False,
        wait: bool = True,
    ) -> Result:
        if self._read_only:
            raise read_only(self.path)
        wait_seconds = self._lock_wait_seconds if wait and not optional else 0
        deadline = time.monotonic() + wait_seconds
        if not self._writer.acquire(timeout=wait_seconds):
            raise busy(self.path)
        try:
            with self.connection() as db:
                if optional:
                    # In WAL mode an unsynced commit can be lost whole, but harms none before or after it.
                    db.execute("PRAGMA synchronous = NORMAL")
                try:
                    self._execute_when_free(db, "BEGIN IMMEDIATE", deadline)
                    result = body(SqliteTransaction(db, tenant))
                    db.execute("COMMIT")
                    return result
                finally:
                    if optional:
                        db.rollback()
                        db.execute("PRAGMA synchronous = FULL")
        finally:
            self._writer.release()

    def tenants(self) -> list[str]:
        with self.connection() as db:
            return [tenant for (tenant,) in db.execute("SELECT DISTINCT tenant FROM ledgers ORDER BY 1")]

    def drop_tenant(self, tenant: str) -> None:
        self.write(tenant, SqliteTransaction.drop_all)

    def describe(self) -> StoreInfo:
        with self.connection() as db:
            found, size_bytes = db.execute(
                "SELECT user_version, page_count * page_size "
                "FROM pragma_user_version, pragma_page_count, pragma_page_size"
            ).fetchone()
        return StoreInfo("sqlite", str(self.path), found, size_bytes)

    def verify(self) -> list[Damage]:
        with self.connection() as db:
            return upkeep.verify(db)

    def compact(self) -> bool:
        self.write("", lambda tx: terms.rebuild(tx.db))
        time.sleep(upkeep.PAUSE_SECONDS)
        with self.connection() as db:
            # Deleted text lies in free pages and in the gaps of used ones. This writes every page anew.
            self._execute_when_free(db, "VACUUM", time.monotonic() + self._lock_wait_seconds)
            time.sleep(upkeep.PAUSE_SECONDS)
            return upkeep.empty_wal(db, self._lock_wait_seconds)

    def watch(self, stop: threading.Event) -> Iterator[str | None]:
        # SQLite tells other processes nothing, but this look at shared memory takes microseconds.
        seen = None
        with self.connection() as db:
            while not stop.is_set() and not self._closed:
                (version,) = db.execute("PRAGMA data_version").fetchone()
                if version != seen:
                    seen = version
                    yield None
                stop.wait(_WATCH_POLL_SECONDS)

    def close(self) -> None:
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        """Lend a connection. What it leaves uncommitted is rolled back."""
        if self._closed:
            raise closed(self.path)
        try:
            db = self._take_connection()
            try:
                yield db
            finally:
                db.rollback()
                if self._closed or len(self._idle) >= _IDLE_CONNECTIONS:
                    db.close()
                else:
                    self._idle.append(db)
        except sqlite3.Error as error:
            raise failures.explain(error, self.path) from error

    def _take_connection(self) -> sqlite3.Connection:
        try:
            return self._idle.pop()  # The last one used has the warmest cache.
        except IndexError:
            db = self._connect("rw")
        try:
            for setting in (*_SETTINGS, f"query_only = {self._read_only}"):
                db.execute(f"PRAGMA {setting}")
        except sqlite3.Error:
            db.close()
            raise
        return db

    def _connect(self, mode: str) -> sqlite3.Connection:
        return sqlite3.connect(
            f"{self.path.as_uri()}?mode={mode}",
            uri=True,
            timeout=self._lock_wait_seconds,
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
        if found == schema.current_format():
            return
        if not found:
            if not create:
                raise absent(self.path)
            with suppress(PermissionError):  # An empty file that someone else owns keeps their choice.
                self.path.chmod(self.path.stat().st_mode & 0o700)
        deadline = time.monotonic() + (_MIGRATION_WAIT_SECONDS if found else self._lock_wait_seconds)
        with closing(self._connect("rw")) as db:
            for setting in _SETTINGS:
                db.execute(f"PRAGMA {setting}")
            self._execute_when_free(db, "PRAGMA journal_mode = WAL", deadline)
            self._execute_when_free(db, "BEGIN IMMEDIATE", deadline)
            schema.bring_up_to_date(db, self.path)
            db.execute("COMMIT")

    def _probe_format(self) -> int:
        # Closing a writable connection would fold a foreign database's WAL into it.
        with closing(self._connect("ro")) as probe:
            try:
                return schema.stored_format(probe, self.path)
            except sqlite3.OperationalError as error:
                # A process killed as it made the store leaves one empty page, and a journal to roll back.
                unfinished = error.sqlite_errorcode == sqlite3.SQLITE_READONLY_ROLLBACK
                if unfinished and self.path.stat().st_size <= _PAGE_BYTES:
                    return 0
                raise

    def _execute_when_free(self, db: sqlite3.Connection, sql: str, deadline: float) -> None:
        """SQLite's own wait backs off to 100 ms a try, so a busy writer can starve the rest. Poll evenly."""
        db.execute("PRAGMA busy_timeout = 0")
        try:
            while True:
                try:
                    db.execute(sql).fetchall()
                    return
                except sqlite3.OperationalError as error:
                    if not failures.is_busy(error) or time.monotonic() >= deadline:
                        raise
                time.sleep(_LOCK_POLL_SECONDS)
        finally:
            db.execute(f"PRAGMA busy_timeout = {self._lock_wait_seconds * 1000:.0f}")
