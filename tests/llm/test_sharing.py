"""Calls in flight: shared, cancelled, and in nobody's way."""

import asyncio

import pytest
from support.clients import in_memory, over_stdio

pytestmark = pytest.mark.anyio

ASK = {"path": "auth/findings.md"}


async def waiting(agent):
    """A call that has reported progress, and so is waiting for the model."""
    progressed = asyncio.Event()

    async def on_progress(done, total, message):
        progressed.set()

    task = asyncio.create_task(agent.client.call_tool("pad_ask", ASK, progress_callback=on_progress))
    await progressed.wait()
    return task


async def test_identical_requests_make_one_call_that_outlives_its_first_caller(agent, provider):
    provider.may_reply.clear()
    first = asyncio.create_task(agent.call("pad_ask", **ASK))
    await provider.asked.wait()
    others = await asyncio.gather(waiting(agent), waiting(agent))
    first.cancel()
    await asyncio.wait([first])
    await agent.call("pad_list")
    provider.may_reply.set()
    replies = [result.content[0].text for result in await asyncio.gather(*others)]
    assert replies == ["auth/findings.md v1 by qwen3:8b\nThe answer."] * 2
    assert len(provider.requests) == 1


async def test_the_request_stops_when_every_caller_has_cancelled(pads, db_path, provider):
    pads.write("auth/findings.md", "Text.")
    provider.may_reply.clear()
    async with over_stdio(db_path, "--project", "default") as agent:
        calls = await asyncio.gather(waiting(agent), waiting(agent))
        await provider.asked.wait()
        for call in calls:
            call.cancel()
        await provider.hung_up.wait()
        provider.may_reply.set()
        assert "(cached)" not in await agent.call("pad_ask", **ASK)
    assert len(provider.requests) == 2


async def test_writes_go_on_during_a_call_which_answers_for_the_version_it_read(agent, provider):
    provider.may_reply.clear()
    call = asyncio.create_task(agent.call("pad_ask", **ASK))
    await provider.asked.wait()
    await agent.call("pad_append", **ASK, content="Or sooner.")
    provider.may_reply.set()
    assert (await call).startswith("auth/findings.md v1 ")
    assert (await agent.call("pad_ask", **ASK)).startswith("auth/findings.md v2 by qwen3:8b\n")


async def test_tenants_share_neither_calls_nor_answers(agent, provider, pads):
    other = pads.view(tenant="other")
    other.write("auth/findings.md", "Another's text.")
    provider.script = lambda request: request.says(request.prompt)
    async with in_memory(other) as stranger:
        ours, theirs = await asyncio.gather(agent.call("pad_ask", **ASK), stranger.call("pad_ask", **ASK))
    assert "an hour" in ours and "Another's" in theirs
