"""Transactions and change streams on MongoDB."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event
from urllib.parse import parse_qs

from pymongo import MongoClient, ReadPreference, WriteConcern
from pymongo.client_session import ClientSession
from pymongo.errors import ConfigurationError, ConnectionFailure, OperationFailure, PyMongoError
from pymongo.read_concern import ReadConcern

from scratchpad.errors import InvalidInputError, StoreError
from scratchpad.store import failures, urls
from scratchpad.store.contract import Damage, Result, StoreInfo, Transaction
from scratchpad.store.mongo.rows import MongoTransaction
from scratchpad.store.mongo.schema import Collections, Document
from scratchpad.store.turns import Turns
from scratchpad.store.watching import PAUSE_SECONDS, through_outages

_APP_NAME = "scratchpad"
_POOL_SIZE = 16
_FIRST_PAUSE_SECONDS = 0.005
_LONGEST_PAUSE_SECONDS = 0.1
_ORPHAN_CHECK_SECONDS = 1

# A server that is down or silent is given up on soon. The URL can set each of these.
_DEFAULTS = {"serverSelectionTimeoutMS": 3000, "connectTimeoutMS": 5000, "socketTimeoutMS": 60_000}

_DURABLE = WriteConcern("majority", j=True, wtimeout=10_000)


class MongoStore:
    is_local = False

    def __init__(
        self, url: str, *, lock_wait_seconds: float, read_only: bool = False, create: bool = True
    ) -> None:
        self._place = urls.without_secrets(url)
        self._lock_wait_seconds = lock_wait_seconds
        self._read_only = read_only
        self._closed = False
        # A tenant's writers queue here, so that only one of them polls for the tenant's lock.
        self._writers = Turns(1, lambda: failures.busy(self._place))
        self._callers = Turns(_POOL_SIZE, lambda: failures.overloaded(self._place))
        self._client = connect(url)
        try:
            with self._calling():
                self._collections = Collections(
                    self._client.get_default_database(
                        "scratchpad",
                        read_preference=ReadPreference.PRIMARY,
                        write_concern=_DURABLE,
                        read_concern=ReadConcern(),
                    )
                )
                self._collections.prepare(self._place, create=create, migrate=not read_only)
        except BaseException:
            self.close()
            raise

    def read(self, tenant: str, body: Callable[[Transaction], Result]) -> Result:
        # The snapshot is of what a majority holds, which is why every write waits for one.
        with self._calling(), self._client.start_session(snapshot=True) as session:
            return body(MongoTransaction(self._collections, session, tenant))

    def write(
        self,
        tenant: str,
        body: Callable[[MongoTransaction], Result],
        *,
        wait: bool = True,
        durable: bool = True,
    ) -> Result:
        if self._read_only:
            raise failures.read_only(self._place)
        deadline = time.monotonic() + (self._lock_wait_seconds if wait else 0)
        with self._writers.take(deadline, tenant):
            next_check = time.monotonic() + _ORPHAN_CHECK_SECONDS
            pause_seconds = _FIRST_PAUSE_SECONDS
            while True:
                with self._calling():
                    try:
                        return self._attempt(tenant, body)
                    except OperationFailure as error:
                        # MongoDB has no queue for a document: a second writer fails at once.
                        if not error.has_error_label("TransientTransactionError"):
                            raise
                    if time.monotonic() >= next_check:
                        next_check += _ORPHAN_CHECK_SECONDS
                        self._abort_orphans()
                if time.monotonic() >= deadline:
                    raise failures.busy(self._place)
                time.sleep(random.uniform(0, pause_seconds))
                pause_seconds = min(2 * pause_seconds, _LONGEST_PAUSE_SECONDS)

    def _attempt(self, tenant: str, body: Callable[[MongoTransaction], Result]) -> Result:
        with self._client.start_session() as session:  # Leaving it aborts what is uncommitted.
            session.start_transaction(ReadConcern("snapshot"), _DURABLE, ReadPreference.PRIMARY)
            before = self._collections.tenants.find_one_and_update(
                {"_id": tenant}, {"$inc": {"writes": 1}}, upsert=True, session=session
            )
            tx = MongoTransaction(self._collections, session, tenant, "has_pieces" in (before or {}))
            result = body(tx)
            tx.send_pending()
            self._commit(session)
            return result

    def _commit(self, session: ClientSession) -> None:
        """If the answer is lost, pymongo asks once more by itself."""
        try:
            session.commit_transaction()
        except PyMongoError as error:
            if isinstance(error, OperationFailure) and error.has_error_label("TransientTransactionError"):
                raise
            raise failures.unknown_outcome(self._place, reason_of(error)) from error

    def _abort_orphans(self) -> None:
        """End transactions that have no client. A killed process's would lock its tenant for a minute.

        This needs no special rights, but some hosted plans refuse it; the wait is then the minute.
        """
        everything = {"$currentOp": {"idleConnections": True, "idleSessions": True, "localOps": True}}
        with suppress(OperationFailure):
            ours = list(self._client.admin.aggregate([everything, {"$match": {"appName": _APP_NAME}}]))
            connected = {op.get("connectionId") for op in ours if op["type"] != "idleSession"}
            idle = [op for op in ours if op["type"] == "idleSession"]
            if orphans := [
                {"id": op["lsid"]["id"]} for op in idle if op.get("connectionId") not in connected
            ]:
                self._client.admin.command("killSessions", orphans)

    def tenants(self) -> list[str]:
        with self._calling():
            return sorted(self._collections.rows.distinct("ledger_of", {"ledger_of": {"$gte": ""}}))

    def drop_tenant(self, tenant: str) -> None:
        while self.write(tenant, MongoTransaction.drop_some):
            pass

    def describe(self) -> StoreInfo:
        with self._calling():
            return StoreInfo(
                "mongo", self._place, self._collections.stored_format(), self._collections.size_bytes()
            )

    def verify(self) -> list[Damage]:
        # MongoDB checks each block as it reads it. Its `validate` would lock every tenant out.
        with self._calling():
            return [failures.missing_index(name) for name in self._collections.missing_indexes()]

    def compact(self) -> bool:
        # MongoDB reuses freed space by itself, and its own `compact` takes an administrator.
        if self._read_only:
            raise failures.read_only(self._place)
        with self._calling():
            self._collections.create_indexes()
        return True

    def watch(self, stop: Event) -> Iterator[str | None]:
        return through_outages(lambda: self._listen(stop), lambda wait: stop.wait(wait) or self._closed)

    def _listen(self, stop: Event) -> Iterator[str | None]:
        try:
            # Start from what readers see. A later start could skip a write that has yet to reach a majority.
            with self._client.start_session(snapshot=True) as session:
                self._collections.format.find_one(session=session)
                seen = session.operation_time
            with self._collections.tenants.watch(
                [{"$project": {"documentKey": True}}],
                start_at_operation_time=seen,
                max_await_time_ms=int(PAUSE_SECONDS * 1000),
            ) as changes:
                yield None
                while changes.alive and not stop.is_set() and not self._closed:
                    if change := changes.try_next():
                        yield change.get("documentKey", {}).get("_id")
        except PyMongoError as error:
            raise self._explain(error) from error

    def close(self) -> None:
        self._closed = True
        self._client.close()

    @contextmanager
    def _calling(self) -> Iterator[None]:
        if self._closed:
            raise failures.closed(self._place)
        with self._callers.take(time.monotonic() + self._lock_wait_seconds):
            try:
                yield
            except PyMongoError as error:
                raise self._explain(error) from error

    def _explain(self, error: PyMongoError) -> StoreError:
        explain = failures.unreachable if isinstance(error, ConnectionFailure) else failures.refused
        return explain(self._place, reason_of(error))


def connect(url: str) -> MongoClient[Document]:
    given = {name.lower() for name in parse_qs(url.partition("?")[2])}
    options: Document = {name: value for name, value in _DEFAULTS.items() if name.lower() not in given}
    try:
        return MongoClient(url, appname=_APP_NAME, connect=False, **options)
    except (ConfigurationError, ValueError):
        raise urls.malformed(url) from None
    except OSError as error:
        raise InvalidInputError(
            f"A TLS file that the URL names cannot be used ({error}). Correct it."
        ) from None


def reason_of(error: PyMongoError) -> str:
    """Without the dump of the reply or of the cluster that pymongo adds."""
    text = str(error)
    for dump in (", full error:", " (configured timeouts:", ", Timeout:"):
        text = text.partition(dump)[0]
    return text
