"""Transactions and notifications on PostgreSQL."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from threading import Event
from typing import Any
from uuid import UUID

import psycopg

from scratchpad.store import failures
from scratchpad.store.contract import Damage, KeyPart, Result, StoreInfo, Transaction
from scratchpad.store.postgres import schema
from scratchpad.store.postgres.pool import Connection, Pool, is_disconnection, reason
from scratchpad.store.postgres.terms import PostgresTerms
from scratchpad.store.sql import SqlRows
from scratchpad.store.turns import Turns
from scratchpad.store.watching import PAUSE_SECONDS, through_outages

_BEGIN_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"

# Each statement after the lock sees the previous writer's commit. The idle timeout frees a tenant from a
# frozen process. The insert locks the tenant's row, new or old, without rewriting it.
_BEGIN_WRITE = """BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL synchronous_commit = {durable};
    SET LOCAL lock_timeout = {wait_ms};
    SET LOCAL idle_in_transaction_session_timeout = '60s';
    INSERT INTO scratchpad_tenants VALUES ('{digest}', convert_from(decode('{name_hex}', 'hex'), 'UTF8'))
    ON CONFLICT (tenant) DO UPDATE SET name = excluded.name WHERE false"""


class PostgresTransaction(SqlRows):
    """Changes wait until the next read or the commit, and then go in one round trip."""

    dialect = schema.DIALECT
    tenant: UUID

    def __init__(self, db: Connection, tenant: UUID) -> None:
        self.db = db
        self.tenant = tenant
        self._cursor = db.cursor(binary=True)
        self._pending: list[tuple[str, Sequence[Any]]] = []

    @property
    def terms(self) -> PostgresTerms:
        return PostgresTerms(self, self.tenant)

    def query(self, sql: str, values: Sequence[Any]) -> Iterable[Sequence[Any]]:
        if self._pending:
            with self.db.pipeline():
                self.send_pending()
        return self._cursor.execute(sql, values).fetchall()

    def change(self, sql: str, values: list[Sequence[Any]]) -> None:
        self._pending += [(sql, each) for each in values]

    def bind_list(self, parts: Sequence[KeyPart]) -> list[KeyPart]:
        return list(parts)

    def send_pending(self) -> None:
        pending, self._pending = self._pending, []
        for sql, values in pending:
            self._cursor.execute(sql, values)


class PostgresStore:
    is_local = False

    def __init__(
        self, url: str, *, lock_wait_seconds: float, read_only: bool = False, create: bool = True
    ) -> None:
        self._pool = Pool(url, lock_wait_seconds)
        self._place = self._pool.place
        self._lock_wait_seconds = lock_wait_seconds
        self._read_only = read_only
        # A tenant's writers queue here, so that together they hold one connection and not the whole pool.
        self._writers = Turns(1, lambda: failures.busy(self._place))
        try:
            with self._pool.transaction("BEGIN ISOLATION LEVEL READ COMMITTED") as db:
                schema.prepare(db, self._place, create=create)
                db.commit()
        except BaseException:
            self.close()
            raise

    def read(self, tenant: str, body: Callable[[Transaction], Result]) -> Result:
        with self._pool.transaction(_BEGIN_READ) as db:
            return body(PostgresTransaction(db, schema.digest(tenant)))

    def write(
        self,
        tenant: str,
        body: Callable[[PostgresTransaction], Result],
        *,
        optional: bool = False,
        wait: bool = True,
    ) -> Result:
        if self._read_only:
            raise failures.read_only(self._place)
        deadline = time.monotonic() + (self._lock_wait_seconds if wait and not optional else 0)
        digest = schema.digest(tenant)
        with self._writers.take(deadline, tenant):
            begin = _BEGIN_WRITE.format(
                durable="off" if optional else "on",
                wait_ms=max(1, round((deadline - time.monotonic()) * 1000)),  # 0 would mean no limit.
                digest=digest,
                name_hex=tenant.encode().hex(),
            )
            with self._pool.transaction(begin) as db:
                tx = PostgresTransaction(db, digest)
                result = body(tx)
                self._commit(tx, tenant)
                return result

    def _commit(self, tx: PostgresTransaction, tenant: str) -> None:
        commit = tx.db.cursor()
        try:
            with tx.db.pipeline():
                tx.send_pending()
                commit.execute("COMMIT")
                # A transaction that notifies holds a server-wide lock while it commits. Outside ours, that
                # lock does not span the wait for the disk, so tenants still commit side by side.
                tx.db.execute("SELECT pg_notify('scratchpad', %s)", (tenant,))
        except psycopg.Error as error:
            if commit.statusmessage == "COMMIT":
                return
            if is_disconnection(error) or tx.db.broken:
                raise failures.unknown_outcome(self._place, reason(error)) from error
            raise
        if commit.statusmessage != "COMMIT":
            raise failures.refused(self._place, "an earlier statement of the transaction failed")

    def tenants(self) -> list[str]:
        with self._pool.transaction(_BEGIN_READ) as db:
            sql = (
                "SELECT name FROM scratchpad_tenants WHERE tenant IN (SELECT tenant FROM scratchpad_ledgers)"
            )
            return sorted(name for (name,) in db.execute(sql))

    def drop_tenant(self, tenant: str) -> None:
        def drop(tx: PostgresTransaction) -> None:
            for table in schema.TENANT_TABLES:
                tx.change(f"DELETE FROM {table} WHERE tenant = %s", [(tx.tenant,)])

        self.write(tenant, drop)

    def describe(self) -> StoreInfo:
        with self._pool.transaction(_BEGIN_READ) as db:
            sql = "SELECT sum(pg_total_relation_size(name)) FROM unnest(%s::regclass[]) AS name"
            [(size_bytes,)] = db.execute(sql, (list(schema.TENANT_TABLES),))
        return StoreInfo("postgres", self._place, schema.FORMAT, int(size_bytes))

    def verify(self) -> list[Damage]:
        # PostgreSQL checks each page as it reads it. A deeper look takes an extension and a superuser.
        with self._pool.transaction(_BEGIN_READ) as db:
            return [failures.missing_index(name) for name in schema.missing_indexes(db)]

    def compact(self) -> bool:
        if self._read_only:
            raise failures.read_only(self._place)
        try:
            with self._pool.connect() as db:
                for statement in schema.missing_indexes(db).values():
                    db.execute(statement)
                # The planner's statistics hold samples of the text. FULL would lock every tenant out.
                db.execute(f"VACUUM (ANALYZE) {', '.join(schema.TENANT_TABLES)}")
        except psycopg.Error as error:
            raise self._pool.explain(error) from error
        return True

    def watch(self, stop: Event) -> Iterator[str | None]:
        return through_outages(lambda: self._listen(stop), lambda wait: stop.wait(wait) or self._pool.closed)

    def _listen(self, stop: Event) -> Iterator[str | None]:
        try:
            with self._pool.connect() as db:
                db.execute("LISTEN scratchpad")
                yield None
                while not stop.is_set() and not self._pool.closed:
                    yield from {notice.payload for notice in db.notifies(timeout=PAUSE_SECONDS, stop_after=1)}
        except psycopg.Error as error:
            raise self._pool.explain(error) from error

    def close(self) -> None:
        self._pool.close()
