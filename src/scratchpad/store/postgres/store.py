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
from scratchpad.store.postgres.pool import Loan, Pool, is_disconnection, reason
from scratchpad.store.postgres.terms import PostgresTerms
from scratchpad.store.sql import SqlRows
from scratchpad.store.turns import Turns
from scratchpad.store.watching import PAUSE_SECONDS, through_outages

_BEGIN_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", ()

# Each statement after the lock sees the previous writer's commit.
_BEGIN_WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED", ()

# The idle timeout frees a tenant from a frozen process.
_CONFIGURE = """SELECT set_config('synchronous_commit', %s, true), set_config('lock_timeout', %s, true),
    set_config('idle_in_transaction_session_timeout', '60s', true)"""

# This locks the tenant's row, new or old, without rewriting it.
_LOCK = """INSERT INTO scratchpad_tenants VALUES (%s, %s)
    ON CONFLICT (tenant) DO UPDATE SET name = excluded.name WHERE false"""

_NOTIFY = "SELECT FROM pg_notify('scratchpad', %s)"


class PostgresTransaction(SqlRows):
    """Changes wait until the next read or the commit, and then go in one round trip."""

    dialect = schema.DIALECT
    tenant: UUID

    def __init__(self, loan: Loan, tenant: UUID) -> None:
        self._loan = loan
        self.tenant = tenant

    @property
    def terms(self) -> PostgresTerms:
        return PostgresTerms(self, self.tenant)

    def query(self, sql: str, values: Sequence[Any]) -> Iterable[Sequence[Any]]:
        return self._loan.query(sql, values)

    def change(self, sql: str, values: list[Sequence[Any]]) -> None:
        self._loan.pending += [(sql, each) for each in values]

    def bind_list(self, parts: Sequence[KeyPart]) -> list[KeyPart]:
        return list(parts)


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
            with self._pool.transaction(_BEGIN_WRITE) as loan:
                schema.prepare(loan, self._place, create=create, migrate=not read_only)
                loan.query("COMMIT")
        except BaseException:
            self.close()
            raise

    def read(self, tenant: str, body: Callable[[Transaction], Result]) -> Result:
        with self._pool.transaction(_BEGIN_READ) as loan:
            return body(PostgresTransaction(loan, schema.digest(tenant)))

    def write(
        self,
        tenant: str,
        body: Callable[[PostgresTransaction], Result],
        *,
        wait: bool = True,
        durable: bool = True,
    ) -> Result:
        if self._read_only:
            raise failures.read_only(self._place)
        deadline = time.monotonic() + (self._lock_wait_seconds if wait else 0)
        digest = schema.digest(tenant)
        with self._writers.take(deadline, tenant):
            wait_ms = max(1, round((deadline - time.monotonic()) * 1000))  # 0 would mean no limit.
            settings = "on" if durable else "off", str(wait_ms)
            with self._pool.transaction(_BEGIN_WRITE, (_CONFIGURE, settings)) as loan:
                loan.query(_LOCK, (digest, tenant))
                result = body(PostgresTransaction(loan, digest))
                self._commit(loan, tenant)
                return result

    def _commit(self, loan: Loan, tenant: str) -> None:
        loan.pending.append(("COMMIT", ()))
        try:
            # A transaction that notifies holds a server-wide lock while it commits. Outside ours, that
            # lock does not span the wait for the disk, so tenants still commit side by side.
            loan.send(afterwards=[(_NOTIFY, (tenant,))])
        except psycopg.Error as error:
            if is_disconnection(error):
                raise failures.unknown_outcome(self._place, reason(error)) from error
            raise

    def tenants(self) -> list[str]:
        with self._pool.transaction(_BEGIN_READ) as loan:
            sql = (
                "SELECT name FROM scratchpad_tenants WHERE tenant IN (SELECT tenant FROM scratchpad_ledgers)"
            )
            return sorted(name for (name,) in loan.query(sql))

    def drop_tenant(self, tenant: str) -> None:
        def drop(tx: PostgresTransaction) -> None:
            for table in schema.TENANT_TABLES:
                tx.change(f"DELETE FROM {table} WHERE tenant = %s", [(tx.tenant,)])

        self.write(tenant, drop)

    def describe(self) -> StoreInfo:
        with self._pool.transaction(_BEGIN_READ) as loan:
            sql = "SELECT sum(pg_total_relation_size(to_regclass(name))) FROM unnest(%s::text[]) AS name"
            [(size_bytes,)] = loan.query(sql, (list(schema.TENANT_TABLES),))
            return StoreInfo("postgres", self._place, schema.stored_format(loan), int(size_bytes))

    def verify(self) -> list[Damage]:
        # PostgreSQL checks each page as it reads it. A deeper look takes an extension and a superuser.
        with self._pool.transaction(_BEGIN_READ) as loan:
            return [failures.missing_index(name) for name in schema.missing_indexes(loan)]

    def compact(self) -> bool:
        if self._read_only:
            raise failures.read_only(self._place)
        with self._pool.transaction(_BEGIN_READ) as loan:
            missing = schema.missing_indexes(loan)
        try:
            with self._pool.connect() as db:
                for statement in missing.values():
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
