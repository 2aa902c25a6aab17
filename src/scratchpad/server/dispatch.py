"""Taking each message on the wire to the SDK's `ServerRunner`, which speaks MCP, and its answer back.

`Server.run` does this through a relay, a task group and a cancel scope, which together take longer than a
small read. A server that asks its client nothing needs only a task for each request.
"""

import asyncio
from collections.abc import Coroutine, Mapping
from functools import cached_property
from typing import Any

import anyio
import mcp_types as types
from mcp.server.connection import Connection
from mcp.server.lowlevel import Server
from mcp.server.runner import ServerRunner, modern_error_data
from mcp.shared.dispatcher import CallOptions, coerce_request_id
from mcp.shared.exceptions import MCPError, NoBackChannelError
from mcp.shared.inbound import InboundLadderRejection, classify_inbound_request
from mcp.shared.jsonrpc_dispatcher import cancelled_request_id_from_params, progress_token_from_params
from mcp.shared.transport_context import TransportContext

from scratchpad.server.wire import Wire

Params = Mapping[str, Any] | None

_DRAIN_SECONDS = 1


class Channel:
    """The SDK's `DispatchContext`: the way back to the client, for a request or for the whole connection."""

    transport = TransportContext(kind="stdio", can_send_request=False)
    can_send_request = False
    message_metadata = None

    def __init__(self, wire: Wire, request_id: types.RequestId | None = None, params: Params = None) -> None:
        self.request_id = request_id
        self._wire = wire
        self._params = params

    @cached_property
    def cancel_requested(self) -> anyio.Event:
        return anyio.Event()

    async def notify(self, method: str, params: Params, opts: CallOptions | None = None) -> None:
        self._wire.send(method=method, params=dict(params or {}))

    async def progress(self, progress: float, total: float | None = None, message: str | None = None) -> None:
        if (token := progress_token_from_params(self._params)) is not None:
            report = types.ProgressNotificationParams(
                progress_token=token, progress=progress, total=total, message=message
            )
            await self.notify("notifications/progress", report.model_dump(by_alias=True, exclude_none=True))

    async def send_raw_request(
        self, method: str, params: Params, opts: CallOptions | None = None
    ) -> dict[str, Any]:
        raise NoBackChannelError(method)


class Dispatcher:
    """Serves stdin and stdout. Messages are taken up in the order in which they came."""

    def __init__(self, server: Server[Any], most_bytes: int) -> None:
        self._server = server
        self._wire = Wire(self._receive, most_bytes)
        self._after_handshake = ServerRunner(server, Connection.for_loop(Channel(self._wire)), None)
        self._running: dict[asyncio.Task[None], Channel] = {}

    async def run(self) -> None:
        await self._wire.ended.wait()
        # A script that pipes in requests and closes still gets its answers; a long wait does not linger.
        while self._running and (await asyncio.wait(self._running, timeout=_DRAIN_SECONDS))[0]:
            pass
        unanswered = {task: each for task, each in self._running.items() if not task.cancelling()}
        for task in unanswered:
            task.cancel()
        await asyncio.sleep(0)  # Cancels the writes in the queue, before anyone hears that they failed.
        closed = types.ErrorData(code=types.CONNECTION_CLOSED, message="Connection closed")
        for channel in unanswered.values():
            if channel.request_id is not None:
                self._wire.send_error(channel.request_id, closed)

    def _receive(self, message: types.JSONRPCMessage) -> None:
        if isinstance(message, types.JSONRPCRequest):
            channel = Channel(self._wire, message.id, message.params)
            self._start(channel, self._answer(channel, message.method, message.params))
        elif isinstance(message, types.JSONRPCNotification):
            if message.method == "notifications/cancelled":
                self._cancel(cancelled_request_id_from_params(message.params))
            channel = Channel(self._wire)
            self._start(channel, self._heed(channel, message.method, message.params))

    def _start(self, channel: Channel, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._running[task] = channel
        task.add_done_callback(self._running.pop)

    def _cancel(self, request_id: types.RequestId | None) -> None:
        """A cancelled request gets no answer."""
        for task, channel in self._running.items():
            if _is_same_id(channel.request_id, request_id):
                channel.cancel_requested.set()
                task.cancel()

    async def _heed(self, channel: Channel, method: str, params: Params) -> None:
        await self._after_handshake.on_notify(channel, method, params)

    async def _answer(self, channel: Channel, method: str, params: Params) -> None:
        try:
            result = await self._runner_for(method, params).on_request(channel, method, params)
        except Exception as error:
            self._wire.send_error(channel.request_id, modern_error_data(error))
        else:
            self._wire.send(id=channel.request_id, result=result)

    def _runner_for(self, method: str, params: Params) -> ServerRunner[Any]:
        """From 2026-07-28 on there is no handshake, and each request names its version and its client."""
        meta = params and params.get("_meta")
        if method == "initialize" or not (isinstance(meta, dict) and types.PROTOCOL_VERSION_META_KEY in meta):
            return self._after_handshake
        route = classify_inbound_request({"method": method, "params": params})
        if isinstance(route, InboundLadderRejection):
            raise MCPError(route.code, route.message, route.data)
        alone = Connection.from_envelope(route.protocol_version, route.client_info, route.client_capabilities)
        return ServerRunner(self._server, alone, None)


def _is_same_id(one: types.RequestId | None, other: types.RequestId | None) -> bool:
    return one is not None and other is not None and coerce_request_id(one) == coerce_request_id(other)
