"""A caller's way into a store: every call of the public API runs through one of these."""

from collections.abc import Callable
from contextlib import suppress
from typing import Concatenate, NamedTuple, ParamSpec

from scratchpad.core.coordination.watcher import Watcher
from scratchpad.core.paths import Caller
from scratchpad.core.session import Session
from scratchpad.core.upkeep import indexing
from scratchpad.errors import ForbiddenError, StoreBusyError, StoreError
from scratchpad.store.contract import Result, Store, Transaction

Arguments = ParamSpec("Arguments")


class Handle(NamedTuple):
    store: Store
    clock: Callable[[], int]
    watcher: Watcher
    caller: Caller
    session: Session | None = None
    """Set inside `Scratchpad.transaction`, whose calls all share it."""
    patient: bool = True
    """If not, a write that would have to wait, or to index, raises `StoreBusyError` and changes nothing."""

    def for_tenant(self, tenant: str) -> "Handle":
        """All that a tenant has, for whoever looks after the store."""
        caller = Caller(
            tenant, limits=self.caller.limits, read_only=self.caller.read_only, sees_all_areas=True
        )
        return self._replace(caller=caller, session=None)

    def read(
        self,
        body: Callable[Concatenate[Session, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        if self.session:
            return body(self.session.for_caller(self.caller), *args, **kwargs)
        return self.store.read(
            self.caller.tenant, lambda tx: body(Session(tx, self.caller, self.clock()), *args, **kwargs)
        )

    def write(
        self,
        body: Callable[Concatenate[Session, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        if self.caller.read_only:
            raise ForbiddenError("This connection is read-only. Nothing was changed. Use one that may write.")
        if self.session:
            return body(self.session.for_caller(self.caller), *args, **kwargs)

        def change(session: Session) -> tuple[Result, bool]:
            result = body(session, *args, **kwargs)
            must_index = session.ledgers.unindexed_bytes > indexing.MOST_BACKLOG_BYTES
            if must_index and not self.patient:
                raise StoreBusyError("The index has to catch up. Nothing was changed. Retry.")
            return result, must_index

        result, must_index = self._commit(change, wait=self.patient, durable=True)
        if must_index:
            indexing.catch_up(self)
        return result

    def housekeep(self, body: Callable[[Session], Result], *, wait: bool = False) -> Result | None:
        """Do work that can be left undone: None if the store is busy, full or read-only."""
        if not self.caller.read_only and not self.session:
            with suppress(StoreError):
                return self._commit(body, wait=wait, durable=False)
        return None

    def _commit(self, body: Callable[[Session], Result], *, wait: bool, durable: bool) -> Result:
        def run(tx: Transaction) -> Result:
            session = Session(tx, self.caller, self.clock())
            result = body(session)
            session.ledgers.save()
            return result

        return self.store.write(self.caller.tenant, run, wait=wait, durable=durable)
