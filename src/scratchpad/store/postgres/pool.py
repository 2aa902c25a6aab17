"""Connections to PostgreSQL.

psycopg's own pool connects in the background and backs off, so while the server is down callers would wait
without learning why, and go on waiting once it is back. Here each caller connects for itself when it must.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from scratchpad.errors import StoreError
from scratchpad.store import failures, urls
from scratchpad.store.postgres.connection import Connection, Rows, Statement
from scratchpad.store.turns import Turns

POOL_SIZE = 8

# A server that vanishes without a word is noticed in seconds. The URL can set each of these.
_DEFAULTS = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 2,
    "keepalives_count": 5,
    "tcp_user_timeout": 20_000,
    "fallback_application_name": "scratchpad",
}

# Every statement is written for one index. A plan made while a table was small must still use it later.
_SETTINGS = "SET enable_seqscan = off; SET plan_cache_mode = force_generic_plan; SET jit = off"


class Pool:
    def __init__(self, url: str, wait_seconds: float) -> None:
        self.place = urls.without_secrets(url)
        try:
            self._options: dict[str, Any] = {**_DEFAULTS, **conninfo_to_dict(url), "client_encoding": "UTF8"}
        except (psycopg.Error, ValueError):
            raise urls.malformed(url) from None
        self._wait_seconds = wait_seconds
        self._turns = Turns(POOL_SIZE, lambda: failures.overloaded(self.place))
        self._idle: list[Connection] = []
        self.closed = False

    def connect(self) -> Connection:
        """A connection outside the pool."""
        return Connection.connect(**self._options, autocommit=True, prepare_threshold=None)

    @contextmanager
    def transaction(self, *begin: Statement) -> Iterator["Loan"]:
        """What the borrower leaves uncommitted is rolled back."""
        if self.closed:
            raise failures.closed(self.place)
        with self._turns.take(time.monotonic() + self._wait_seconds):
            loan = Loan(self, begin)
            try:
                yield loan
            except psycopg.Error as error:
                raise self.explain(error) from error
            finally:
                if loan.db:
                    self._take_back(loan.db)

    def close(self) -> None:
        self.closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def lend(self, batch: Sequence[Statement]) -> tuple[Connection, Rows]:
        """A transaction's first batch also checks an idle connection, which a restart may have ended."""
        while True:
            try:
                db, is_new = self._idle.pop(), False
            except IndexError:
                db, is_new = self.connect(), True
            try:
                if is_new:
                    db.execute(_SETTINGS)
                return db, db.run(batch)
            except BaseException as error:
                was_stale = isinstance(error, psycopg.Error) and db.broken and not is_new
                self._take_back(db)
                if not was_stale:
                    raise

    def _take_back(self, db: Connection) -> None:
        if db.pgconn.transaction_status in (TransactionStatus.INTRANS, TransactionStatus.INERROR):
            with suppress(psycopg.Error):
                db.pgconn.exec_(b"ROLLBACK")
        if self.closed or db.pgconn.transaction_status != TransactionStatus.IDLE:
            db.close()
        else:
            self._idle.append(db)

    def explain(self, error: psycopg.Error) -> StoreError:
        if isinstance(error, psycopg.errors.LockNotAvailable):
            return failures.busy(self.place)
        if is_disconnection(error):
            return failures.unreachable(self.place, reason(error))
        return failures.refused(self.place, reason(error))


class Loan:
    """One transaction's use of a connection. Statements wait in `pending`, and go in one round trip."""

    def __init__(self, pool: Pool, begin: Sequence[Statement]) -> None:
        self._pool = pool
        self.pending = list(begin)
        self.db: Connection | None = None

    def query(self, sql: str, values: Sequence[Any] = ()) -> Rows:
        self.pending.append((sql, values))
        return self.send()

    def send(self, afterwards: Sequence[Statement] = ()) -> Rows:
        """A batch that fails stays pending, so nothing after it can succeed, least of all a commit."""
        if self.db:
            rows = self.db.run(self.pending, afterwards)
        else:
            self.db, rows = self._pool.lend(self.pending)
        self.pending = []
        return rows


def is_disconnection(error: psycopg.Error) -> bool:
    return isinstance(error, psycopg.OperationalError) and error.diag.severity_nonlocalized != "ERROR"


def reason(error: psycopg.Error) -> str:
    """Later lines can quote a row."""
    return str(error).partition("\n")[0]
