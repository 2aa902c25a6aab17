import json
import re

import pytest
from support.clients import in_memory

from scratchpad import toolsets
from scratchpad.text.tokens import estimate_tokens

pytestmark = pytest.mark.anyio


@pytest.fixture
async def agent(pads):
    async with in_memory(pads) as connected:
        yield connected


def cursor_of(reply):
    return re.search(r"(?:\A|\n)\[cursor=(\w+)\]\Z", reply)[1]


async def test_catching_up_costs_little_more_than_the_new_text(agent, pads):
    empty = await agent.call("pad_changes")
    assert empty.startswith("No changes.\n")
    for author, text in [("ann", "one"), ("bob", "two\nlines\n"), ("cy", "three")]:
        pads.append("auth/findings.md", text, author=author)
    reply = await agent.call("pad_changes", path="auth", cursor=cursor_of(empty))
    assert reply == (
        "auth/findings.md v1 +1 by ann:\none\nv2 +2 by bob:\ntwo\nlines\nv3 +1 by cy:\nthree\n"
        f"[cursor={cursor_of(reply)}]"
    )
    assert (
        await agent.call("pad_changes", cursor=cursor_of(reply))
        == f"No changes.\n[cursor={cursor_of(reply)}]"
    )


@pytest.mark.parametrize("filler", ["", "字" * 900])
async def test_a_cut_catch_up_goes_on_without_gap_or_repeat(agent, pads, filler):
    cursor, seen, reply = pads.feed.cursor_now(), [], "More changes"
    pads.transaction(lambda pads: [pads.append(f"p{n % 3}", f"<{n}>{filler}") for n in range(230)])
    while "More changes" in reply:
        reply = await agent.call("pad_changes", cursor=cursor)
        assert len(reply) <= 24_000 and estimate_tokens(reply) <= 8000
        cursor, seen = cursor_of(reply), seen + re.findall(r"<(\d+)>", reply)
    assert seen == [str(n) for n in range(230)]


async def test_a_cursor_older_than_what_is_kept_is_said_to_be(agent, pads, clock):
    cursor = pads.feed.cursor_now()
    pads.write("old", "text")
    clock.advance(days=31)
    pads.maintain()
    assert "no longer kept" in await agent.call("pad_changes", cursor=cursor, wait_seconds=600)


async def test_a_bad_wait_or_cursor_is_refused(agent):
    assert "600" in await agent.refusal("pad_changes", wait_seconds=601)
    assert "600" in await agent.refusal("pad_changes", wait_seconds=-1)
    assert "cursor" in await agent.refusal("pad_changes", cursor="abc")


async def test_a_claim_is_taken_refused_and_released(agent):
    assert "needs an author" in await agent.refusal("pad_claim", path="t")
    assert await agent.call("pad_claim", path="t", author="ann") == "t claimed by ann for 600s"
    assert "claimed by ann until" in await agent.refusal("pad_claim", path="t", author="bob")
    assert "t by ann, 10m left" in await agent.call("pad_resume")
    assert await agent.call("pad_claim", path="t", author="ann", release=True) == "t released"
    assert await agent.call("pad_claim", path="t", author="ann", release=True) == "t was not claimed"


async def test_a_codex_thread_is_the_default_author(agent, pads):
    for meta, arguments in [
        ({"threadId": "019a2b3c-0000-7000-8000-0123456789ab"}, {}),
        ({"threadId": "019a2b3c-0000-7000-8000-0123456789ab"}, {"author": "scout"}),
        ({"threadId": 7}, {}),
    ]:
        await agent.client.call_tool("pad_append", {"path": "a", "content": "x", **arguments}, meta=meta)
    assert [change.author for change in pads.feed.read().items] == ["codex-6789ab", "scout", None]


async def test_a_read_only_agent_can_follow_and_resume_but_not_claim(pads):
    async with in_memory(pads.view(read_only=True), read_only=True) as agent:
        assert (await agent.call("pad_resume")).startswith("Nothing is stored yet")
        assert cursor_of(await agent.call("pad_changes", wait_seconds=0))
        assert "no tool" in await agent.refusal("pad_claim", path="t", author="ann")


def test_the_tool_list_is_short_and_the_instructions_lead_to_resuming():
    toolset = toolsets.select(["core"])
    listed = [
        {"name": t.name, "description": t.description, "inputSchema": t.parameters.schema}
        for t in toolset.tools
    ]
    assert len(listed) == 11 and len(json.dumps(listed, separators=(",", ":"))) <= 5000
    assert "pad_resume" in toolset.instructions[:250]
