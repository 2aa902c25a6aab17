"""The stream that tells a browser when the store has changed.

An event is only the feed's cursor, and one is sent on connecting. A page whose own cursor differs asks for
what it lacks, so nothing has to be replayed after a dropped connection.
"""

from collections.abc import AsyncIterator
from contextlib import suppress

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from scratchpad.errors import StoreError
from scratchpad.web.access import Access

_HEARTBEAT_SECONDS = 15
_GATHER_SECONDS = 0.03


class Streams:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._waits: set[anyio.CancelScope] = set()
        self._closed = False

    def close(self) -> None:
        """End every stream, for which a stopping server would otherwise wait."""
        self._closed = True
        for wait in self._waits:
            wait.cancel()

    async def respond(self, request: Request) -> Response:
        if not await run_in_threadpool(self._access.check, request):
            return Response(status_code=401)
        return StreamingResponse(
            self._events(request), headers={"X-Accel-Buffering": "no"}, media_type="text/event-stream"
        )

    async def _events(self, request: Request) -> AsyncIterator[str]:
        with suppress(StoreError):  # The browser connects again.
            while not self._closed and (admitted := await run_in_threadpool(self._access.check, request)):
                feed = admitted[1].feed
                cursor = await run_in_threadpool(feed.cursor_now)
                yield f"data: {cursor}\n\n"
                await anyio.sleep(_GATHER_SECONDS)
                with anyio.CancelScope() as wait:
                    self._waits.add(wait)
                    try:
                        if not self._closed:
                            await feed.wait_async(
                                "", cursor, seconds=_HEARTBEAT_SECONDS, limit=1, all_projects=True
                            )
                    finally:
                        self._waits.discard(wait)
