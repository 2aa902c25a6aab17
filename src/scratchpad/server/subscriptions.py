"""Telling a client that a pad changed. The feed drives it, so any process's write counts."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any

import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.subscriptions import (
    SUBSCRIPTION_ID_META_KEY,
    InMemorySubscriptionBus,
    ListenHandler,
    ResourcesListChanged,
    ResourceUpdated,
)

from scratchpad import Scratchpad
from scratchpad.core.coordination.feed import Changes
from scratchpad.errors import LimitError, ScratchpadError, StoreError
from scratchpad.model import Change
from scratchpad.server.requests import Context, Identify, InterruptedWaitError, Rules, protocol_errors
from scratchpad.server.resources import parse_uri

logger = logging.getLogger(__name__)

_MOST_URIS = 1000
_RETRY_SECONDS = 1


def listen_handler(
    identify: Identify, rules: Rules
) -> Callable[[Context, types.SubscriptionsListenRequestParams], Awaitable[types.SubscriptionsListenResult]]:
    async def listen(
        context: Context, params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        asked, paths = params.notifications, {}
        with protocol_errors(context):
            _check_count(len(asked.resource_subscriptions or ()))
            pads = await identify(context)
            cursor = await asyncio.to_thread(pads.feed.cursor_now)
        for uri in asked.resource_subscriptions or ():
            with suppress(ScratchpadError):  # The acknowledgement leaves out what cannot be followed.
                paths[uri] = _path_of(pads, uri)
        # A bus for this stream alone, fed by what its caller may see: nothing can cross to another.
        bus = InMemorySubscriptionBus()

        async def publish() -> None:
            async for changes in _follow(pads, cursor):
                for uri in _touched(paths, changes):
                    await bus.publish(ResourceUpdated(uri=uri))
                if any(map(_may_change_the_list, changes.items)):
                    await bus.publish(ResourcesListChanged())

        honoured = asked.model_copy(update={"resource_subscriptions": list(paths)})
        with protocol_errors(context), suppress(InterruptedWaitError):
            async with rules.waiting(context, pads):
                publisher = asyncio.create_task(publish())
                try:
                    await ListenHandler(bus)(context, params.model_copy(update={"notifications": honoured}))
                finally:
                    publisher.cancel()
        return types.SubscriptionsListenResult(_meta={SUBSCRIPTION_ID_META_KEY: context.request_id})

    return listen


class KeptSubscriptions:
    """The handshake era's `resources/subscribe`, which needs a connection that stays with one client."""

    def __init__(self, pads: Scratchpad) -> None:
        self._pads = pads
        self._paths: dict[str, str] = {}
        self._notifier: asyncio.Task[None] | None = None

    def serve_on(self, server: Server[Any]) -> None:
        server.add_request_handler("resources/subscribe", types.SubscribeRequestParams, self._subscribe)
        server.add_request_handler("resources/unsubscribe", types.UnsubscribeRequestParams, self._unsubscribe)

    def close(self) -> None:
        if self._notifier:
            self._notifier.cancel()
            self._notifier = None

    async def _subscribe(self, context: Context, params: types.SubscribeRequestParams) -> types.EmptyResult:
        with protocol_errors(context, params.uri):
            path = _path_of(self._pads, params.uri)
            cursor = await asyncio.to_thread(self._pads.feed.cursor_now)
            _check_count(len(self._paths.keys() | {params.uri}))
        self._paths[params.uri] = path
        self._notifier = self._notifier or asyncio.create_task(self._notify(context, cursor))
        return types.EmptyResult()

    async def _unsubscribe(
        self, context: Context, params: types.UnsubscribeRequestParams
    ) -> types.EmptyResult:
        self._paths.pop(params.uri, None)
        if not self._paths:
            self.close()
        return types.EmptyResult()

    async def _notify(self, context: Context, cursor: str) -> None:
        async for changes in _follow(self._pads, cursor):
            for uri in _touched(self._paths, changes):
                await context.session.send_resource_updated(uri)


def _check_count(uris: int) -> None:
    if uris > _MOST_URIS:
        raise LimitError(f"The limit is {_MOST_URIS:,} subscriptions. Use pad_changes to follow a folder.")


def _path_of(pads: Scratchpad, uri: str) -> str:
    """The path as the feed spells it. The pad need not exist yet."""
    return pads.caller.show(*pads.caller.address(parse_uri(uri)[0]))


async def _follow(pads: Scratchpad, cursor: str) -> AsyncIterator[Changes]:
    seconds = pads.caller.limits.wait_seconds
    while True:
        try:
            changes = await pads.feed.wait_async("", cursor, seconds=seconds, all_projects=True)
        except StoreError as error:
            logger.warning("Notifications are held up: %s", error)
            await asyncio.sleep(_RETRY_SECONDS)
        else:
            cursor = changes.cursor
            yield changes


def _may_change_the_list(change: Change) -> bool:
    return change.version == 1 or change.action in ("write", "move", "delete", "restore")


def _touched(paths: Mapping[str, str], changes: Changes) -> list[str]:
    """The URIs whose pads have a new version, or have gone."""
    changed = {change.path for change in changes.items if change.version}
    changed |= {change.detail for change in changes.items if change.action == "move" and change.detail}
    return [uri for uri, path in paths.items() if changes.missed or path in changed]
