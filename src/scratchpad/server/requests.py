"""What the handlers share: who sent a request, and how a refusal reaches them."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from scratchpad import Scratchpad
from scratchpad.errors import NotFoundError, ScratchpadError, StoreError
from scratchpad.toolsets.kit import Call

Context = ServerRequestContext[Any]
Identify = Callable[[Context], Awaitable[Scratchpad]]
"""Gives the store as the sender of a request sees it, or refuses them."""

_HANDSHAKE_ERA_NOT_FOUND = -32002
_THREAD_CHARS = 6


async def open_call(context: Context, identify: Identify) -> Call:
    pads = await identify(context)
    return Call(
        pads.as_author(_named_caller(context, pads.caller.author)),
        context.request.headers if context.request else None,
        context.session.report_progress,
    )


def _named_caller(context: Context, author: str | None) -> str | None:
    """Codex gives each agent a thread, whose id starts with the time and so differs most at its end."""
    thread = (context.meta or {}).get("threadId")
    if not isinstance(thread, str) or not (tail := thread[-_THREAD_CHARS:]).replace("-", "").isalnum():
        return None
    return f"{author or 'codex'}-{tail}"


@contextmanager
def protocol_errors(context: Context, uri: str | None = None) -> Iterator[None]:
    """Only a tool's result can carry a refusal. For other requests it is a JSON-RPC error."""
    try:
        yield
    except ScratchpadError as error:
        code = types.INTERNAL_ERROR if isinstance(error, StoreError) else types.INVALID_PARAMS
        if (
            uri
            and isinstance(error, NotFoundError)
            and context.protocol_version not in MODERN_PROTOCOL_VERSIONS
        ):
            code = _HANDSHAKE_ERA_NOT_FOUND
        raise MCPError(code, str(error), {"uri": uri} if uri else None) from None
