"""The ASGI app: `/health`, and `/mcp` behind the key and the size limit."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import mcp_types as types
import pydantic_core
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scratchpad import Scratchpad
from scratchpad.core.session import TENANT
from scratchpad.core.upkeep import quotas
from scratchpad.errors import ForbiddenError, LimitError, ScratchpadError, StoreError
from scratchpad.server.auth import Auth, UnknownKeyError
from scratchpad.server.requests import for_remote_caller
from scratchpad.toolsets.kit import Toolset

logger = logging.getLogger(__name__)

MCP_PATH = "/mcp"
HEALTH_PATH = "/health"

_LARGEST_WAIT_BYTES = 64 * 1024
_STATUSES: list[tuple[type[ScratchpadError], int, dict[str, str]]] = [
    (UnknownKeyError, 401, {"WWW-Authenticate": "Bearer"}),
    (ForbiddenError, 403, {}),
    (LimitError, 413, {}),
    (StoreError, 503, {"Retry-After": "1"}),
    (ScratchpadError, 400, {}),
]


class Endpoint:
    """Keeps nothing between requests, so any replica can answer any of them.

    Replies are JSON, which is quicker and has no size limit in clients. Only a tool that can wait gets an
    event stream, to carry its progress and to show when its caller has gone.
    """

    def __init__(self, server: Server[Any], toolset: Toolset, pads: Scratchpad, auth: Auth) -> None:
        self._pads = pads
        self._auth = auth
        self._most_bytes = pads.caller.limits.request_bytes
        self._waiting_tools = [tool.name for tool in toolset.tools if tool.is_async]
        self._plain, self._streamed = (
            StreamableHTTPSessionManager(
                server, json_response=as_json, stateless=True, max_request_body_size=self._most_bytes
            )
            for as_json in (True, False)
        )

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._plain.run(), self._streamed.run():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app: ASGIApp
        path = scope["path"].removesuffix("/")
        try:
            if path == MCP_PATH:
                request = Request(scope, receive)
                scope["auth"] = await self._auth.check(request.headers)
                body = await self._read(request)
                streams = self._may_wait(request.headers, body)
                app = (self._streamed if streams else self._plain).handle_request
                receive = _replaying(body, receive)
            elif path == HEALTH_PATH:
                app = await self._health()
            else:
                app = _refusal(404, f"There is nothing at this path. MCP is served at {MCP_PATH}.")
        except ScratchpadError as error:
            _, status, headers = next(row for row in _STATUSES if isinstance(error, row[0]))
            logger.info("Refused a request with %s", status)
            app = _refusal(status, for_remote_caller(error), headers)
        except ClientDisconnect:
            return
        await app(scope, receive, send)

    async def _read(self, request: Request) -> bytes:
        self._check_size(int(request.headers.get("content-length", 0)))
        body = bytearray()
        async for chunk in request.stream():
            self._check_size(len(body) + len(chunk))
            body += chunk
        return bytes(body)

    def _check_size(self, size_bytes: int) -> None:
        if size_bytes > self._most_bytes:
            raise LimitError(
                f"The request is over the limit of {self._most_bytes:,} bytes. Send the text in parts."
            )

    def _may_wait(self, headers: Headers, body: bytes) -> bool:
        if len(body) > _LARGEST_WAIT_BYTES or "text/event-stream" not in headers.get("accept", ""):
            return False
        try:
            return pydantic_core.from_json(body)["params"]["name"] in self._waiting_tools
        except (ValueError, LookupError, TypeError):  # No tool call. The SDK says so if it is malformed.
            return False

    async def _health(self) -> Response:
        try:
            await asyncio.to_thread(self._pads.handle.read, quotas.usage, TENANT)
        except StoreError as error:
            logger.warning("%s", error)
            return JSONResponse({"status": "store unavailable"}, 503)
        return JSONResponse({"status": "ok"})


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    """As JSON-RPC, which is what clients know how to show."""
    error = {"code": types.INVALID_REQUEST, "message": message}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, status, headers)
