"""Writes that a client sends again, because their answer was lost on the way."""

import asyncio
import json
import logging
from typing import Any

from scratchpad import Scratchpad
from scratchpad.core.users import calls
from scratchpad.errors import StoreError
from scratchpad.server.requests import Context
from scratchpad.toolsets.kit import Call, Embedded, Reply, Tool

logger = logging.getLogger(__name__)

_ID_KEYS = ("scratchpad/callId", "claudecode/toolUseId", "callId")  # The last is Codex's.
_SWEEP_SECONDS = 60


class Resends:
    def __init__(self, pads: Scratchpad) -> None:
        self._pads = pads
        self._tenants_with_records: set[str] = set()

    async def invoke(self, context: Context, tool: Tool, call: Call, arguments: dict[str, Any]) -> Any:
        """Run a plain tool. If it writes and the call has an id, a repeat gets the first reply."""
        meta = context.meta or {}
        call_id = next((meta.get(key) for key in _ID_KEYS if meta.get(key) not in (None, "")), None)
        if call_id is None or not tool.writes:
            return await asyncio.to_thread(tool.invoke, call, arguments)

        def write(pads: Scratchpad) -> str:
            reply = tool.invoke(call._replace(pads=pads), arguments)
            return json.dumps(Reply(reply) if isinstance(reply, str) else reply)

        conversation = (call.headers or {}).get("x-conversation-id")
        request = call_id, conversation, tool.name, arguments
        try:
            text, reply_meta, embedded = json.loads(
                await asyncio.to_thread(calls.once, call.pads, request, write)
            )
        finally:
            self._tenants_with_records.add(call.pads.caller.tenant)
        return Reply(text, reply_meta, embedded and Embedded(*embedded))

    async def expire(self) -> None:
        """Runs until cancelled. It begins with every tenant, for what an earlier process left."""
        has_listed = False
        while not self._pads.caller.read_only:
            try:
                if not has_listed:
                    self._tenants_with_records.update(
                        await asyncio.to_thread(self._pads.handle.store.tenants)
                    )
                    has_listed = True
                for tenant in list(self._tenants_with_records):
                    await self._sweep(tenant)
            except StoreError as error:
                logger.warning("Forgetting old calls was put off: %s", error)
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _sweep(self, tenant: str) -> None:
        # Taken out first, so that a call recorded during the sweep puts the tenant back.
        self._tenants_with_records.discard(tenant)
        some_are_left = True
        try:
            some_are_left = await asyncio.to_thread(calls.sweep, self._pads.view(tenant=tenant).handle)
        finally:
            if some_are_left:
                self._tenants_with_records.add(tenant)
