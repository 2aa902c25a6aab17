"""The rules of a server that many users share."""

from contextlib import AbstractAsyncContextManager
from typing import Any

from scratchpad import Scratchpad
from scratchpad.core.users.rates import RateLimiter
from scratchpad.server.auth import Auth, Credential
from scratchpad.server.requests import Context, Rules
from scratchpad.server.resends import Resends
from scratchpad.server.waits import Waits
from scratchpad.server.workers import working_for
from scratchpad.toolsets.kit import Call, Tool


class Tenancy(Rules):
    """Expects each request's `Credential` in its ASGI scope, under `auth`."""

    def __init__(self, pads: Scratchpad, auth: Auth, calls_per_minute: int) -> None:
        self._auth = auth
        self._rates = RateLimiter(calls_per_minute)
        self.waits = Waits(auth.keys)
        self.resends = Resends(pads)

    async def identify(self, context: Context) -> Scratchpad:
        assert context.request
        pads = self._auth.view(_credential(context), context.request.headers)
        self._rates.admit(pads.caller.tenant, pads.now_ms())
        working_for.set(pads.caller.tenant)
        return pads

    def may_write(self, context: Context) -> bool:
        key = _credential(context).key
        return not (key and key.read_only)

    def waiting(self, context: Context, pads: Scratchpad) -> AbstractAsyncContextManager[None]:
        return self.waits.hold(pads.caller.tenant, _credential(context).key)

    async def invoke(self, context: Context, tool: Tool, call: Call, arguments: dict[str, Any]) -> Any:
        return await self.resends.invoke(context, tool, call, arguments)


def _credential(context: Context) -> Credential:
    assert context.request
    credential: Credential = context.request.auth
    return credential
