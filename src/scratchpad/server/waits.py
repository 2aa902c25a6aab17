"""Requests that stay open: how many a tenant may have, and what ends them early."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import anyio

from scratchpad.core.users.keys import Key, Keys
from scratchpad.errors import LimitError, StoreError
from scratchpad.server.requests import InterruptedWaitError

MOST_PER_TENANT = 100
_KEY_CHECK_SECONDS = 2
_STOPPING = "The server is stopping. Nothing was changed. Make the same call again."
_REVOKED = "This key was revoked. Ask the server's operator for another."


@dataclass(eq=False)
class _Wait:
    key: Key | None
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)


class Waits:
    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self._open: dict[str, set[_Wait]] = {}
        self._stopping = False

    @asynccontextmanager
    async def hold(self, tenant: str, key: Key | None) -> AsyncIterator[None]:
        if self._stopping:
            raise InterruptedWaitError(_STOPPING)
        waits = self._open.setdefault(tenant, set())
        if len(waits) >= MOST_PER_TENANT:
            raise LimitError(
                f"The limit is {MOST_PER_TENANT} waits and subscriptions at a time. Retry when one has ended."
            )
        waits.add(wait := _Wait(key))
        try:
            with wait.scope:
                yield
        finally:
            waits.remove(wait)
            if not waits:
                del self._open[tenant]
        if wait.scope.cancelled_caught:
            raise InterruptedWaitError(_STOPPING if self._stopping else _REVOKED)
        # What ended the wait may have been written after the key was revoked.
        if key and not await asyncio.to_thread(self._keys.get, key.id):
            raise InterruptedWaitError(_REVOKED)

    def end_all(self) -> None:
        self._stopping = True
        for wait in self._all():
            wait.scope.cancel()

    async def end_revoked(self) -> None:
        """Runs until cancelled."""
        while True:
            await asyncio.sleep(_KEY_CHECK_SECONDS)
            if held := [(wait.key.id, wait) for wait in self._all() if wait.key]:
                with suppress(StoreError):  # While the store is down, a wait learns nothing either.
                    valid = {key.id for key in await asyncio.to_thread(self._keys.list)}
                    for key_id, wait in held:
                        if key_id not in valid:
                            wait.scope.cancel()

    def _all(self) -> list[_Wait]:
        return [wait for waits in self._open.values() for wait in waits]
