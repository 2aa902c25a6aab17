"""What the handlers share: who sent a request, and how a refusal reaches them."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager, nullcontext
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from scratchpad import Scratchpad
from scratchpad.errors import (
    ForbiddenError,
    NotFoundError,
    ScratchpadError,
    StoreBusyError,
    StoreError,
    UnknownOutcomeError,
)
from scratchpad.toolsets.kit import Call, Tool

logger = logging.getLogger(__name__)

Context = ServerRequestContext[Any]
Identify = Callable[[Context], Awaitable[Scratchpad]]
"""Gives the store as the sender of a request sees it, or refuses them."""

_HANDSHAKE_ERA_NOT_FOUND = -32002
_THREAD_CHARS = 6


class NoUserError(ForbiddenError):
    """The request names nobody. It may list what the server offers, and no more."""


class InterruptedWaitError(ScratchpadError):
    """The server ended a wait early."""


class Rules:
    """What a transport puts around requests. By itself, nothing."""

    def may_write(self, context: Context) -> bool:
        return True

    def waiting(self, context: Context, pads: Scratchpad) -> AbstractAsyncContextManager[None]:
        """Surrounds a request that may stay open for long."""
        return nullcontext()

    async def invoke(self, context: Context, tool: Tool, call: Call, arguments: dict[str, Any]) -> Any:
        """Run a tool that is not async."""
        return await asyncio.to_thread(tool.invoke, call, arguments)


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


def explain(context: Context, error: ScratchpadError) -> str:
    return for_remote_caller(error) if context.request else str(error)


def for_remote_caller(error: ScratchpadError) -> str:
    """A store's failure names its file or URL, and steps that only the operator can take."""
    if not isinstance(error, StoreError):
        return str(error)
    logger.warning("%s", error)
    if isinstance(error, StoreBusyError):
        return "The server's database is busy. Nothing was changed. Retry in a few seconds."
    if isinstance(error, UnknownOutcomeError):
        return (
            "The server's database failed, so a change may or may not have been saved. "
            "Read before you retry. The server's log has the details."
        )
    return "The server's database is unavailable. Nothing was changed. Retry in a few seconds."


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
        raise MCPError(code, explain(context, error), {"uri": uri} if uri else None) from None
