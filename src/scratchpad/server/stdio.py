"""Serving one client, the owner, on stdin and stdout."""

import asyncio

from scratchpad import Scratchpad
from scratchpad.server.app import build_server
from scratchpad.server.dispatch import Dispatcher
from scratchpad.server.ordering import InOrder
from scratchpad.server.requests import Context
from scratchpad.server.resources import offers_pads
from scratchpad.server.subscriptions import KeptSubscriptions
from scratchpad.server.upkeep import Upkeep
from scratchpad.toolsets.kit import Toolset


async def serve_stdio(pads: Scratchpad, toolset: Toolset) -> None:
    """Returns when the client closes stdin."""
    # Agents see a private area only by naming its id.
    pads = pads.view(sees_all_areas=False)

    async def identify(context: Context) -> Scratchpad:
        return pads

    upkeep = Upkeep()
    server = build_server(toolset, identify, upkeep, InOrder())
    subscriptions = KeptSubscriptions(pads)
    if offers_pads(toolset):
        subscriptions.serve_on(server)
    upkeep.request(pads)
    idle_work = asyncio.create_task(upkeep.run())
    try:
        await Dispatcher(server, pads.caller.limits.request_bytes).run()
    finally:
        idle_work.cancel()
        upkeep.finish()
        subscriptions.close()
