"""Running one client's calls in the order it sent them, without letting a locked store hold up its reads."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from scratchpad import Scratchpad
from scratchpad.errors import StoreBusyError
from scratchpad.server.requests import Context, Rules
from scratchpad.toolsets.kit import Call, Tool

_READ_DELAY_SECONDS = 0.25


class InOrder(Rules):
    """A call to a local store takes less time than a hop to a thread, so it is tried on the spot."""

    def __init__(self) -> None:
        self._writer = ThreadPoolExecutor(1, "writer")
        self._last_write: asyncio.Future[Any] | None = None

    async def invoke(self, context: Context, tool: Tool, call: Call, arguments: dict[str, Any]) -> Any:
        queued = self._last_write if self._last_write and not self._last_write.done() else None
        handle = call.pads.handle
        if not queued and handle.store.is_local and not (tool.uses_files or tool.lengthy):
            with suppress(StoreBusyError):
                return tool.invoke(call._replace(pads=Scratchpad(handle._replace(patient=False))), arguments)
        if tool.writes:
            loop = asyncio.get_running_loop()
            self._last_write = loop.run_in_executor(self._writer, tool.invoke, call, arguments)
            return await self._last_write
        if queued:
            await asyncio.wait([queued], timeout=_READ_DELAY_SECONDS)
        return await asyncio.to_thread(tool.invoke, call, arguments)
