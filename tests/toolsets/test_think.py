import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.clients import in_memory, over_stdio

from scratchpad.core import thoughts
from scratchpad.model import Limits

pytestmark = pytest.mark.anyio

AWKWARD = ["plain", "", " ", "\n", "two\n\nparts\n\n", "crlf\r\n", "---\n# 標題\n```", "x" * 20_000, "\r"]


async def log(agent):
    (content,) = (await agent.client.read_resource("log://thoughts")).contents
    assert content.mime_type == "application/json"
    return json.loads(content.text)


async def texts(agent):
    return [entry["thought"] for entry in await log(agent)]


async def test_thoughts_come_back_exactly_with_their_times(any_pads, clock):
    async with in_memory(any_pads, "think") as agent:
        assert await log(agent) == []
        for thought in AWKWARD:
            assert await agent.call("think", thought=thought) == "Noted."
            clock.advance(seconds=1.5)
        assert await texts(agent) == AWKWARD
        assert (await log(agent))[1] == {"timestamp": "2027-01-15T08:00:01.500Z", "thought": ""}


@settings(max_examples=40)
@given(st.lists(st.text("a\n\r -#漢", max_size=8), max_size=6))
def test_no_thought_runs_into_its_neighbours(pads, given_thoughts):
    thoughts.clear(pads)
    for thought in given_thoughts:
        thoughts.add(pads, thought)
    assert [thought.text for thought in thoughts.read(pads)] == given_thoughts


async def test_thoughts_survive_a_restart_and_stay_in_their_project(db_path):
    async with over_stdio(db_path, "--toolsets", "think", env={"SCRATCHPAD_PROJECT": "one"}) as agent:
        await agent.call("think", thought="the cache is stale")
    for project, expected in (("one", ["the cache is stale"]), ("two", [])):
        async with over_stdio(db_path, "--toolsets", "think", env={"SCRATCHPAD_PROJECT": project}) as agent:
            assert await texts(agent) == expected


async def test_clearing_can_be_undone_even_after_more_thinking(pads):
    async with in_memory(pads, "think", "core") as agent:
        assert await agent.call("clear_thoughts") == "There are no thoughts to clear."
        await agent.call("think", thought="first")
        await agent.call("think", thought="second")
        before = await log(agent)
        assert await agent.call("clear_thoughts") == (
            "Cleared 2 thoughts. To undo, restore think/thoughts.md v2."
        )
        assert await log(agent) == []
        await agent.call("think", thought="third")
        assert await texts(agent) == ["third"]
        await agent.call("pad_manage", action="restore", path="think/thoughts.md", version=2)
        assert await log(agent) == before


async def test_other_tools_search_and_add_to_the_thoughts(pads):
    async with in_memory(pads, "think", "core") as agent:
        await agent.call("think", thought="the buoy drifts", author="scout")
        await agent.call("pad_append", path=thoughts.PATH, content="from elsewhere")
        assert await texts(agent) == ["the buoy drifts", "from elsewhere"]
        assert thoughts.PATH in await agent.call("pad_search", query="buoy")
    assert pads.blocks(thoughts.PATH)[0].author == "scout"


async def test_a_full_log_says_how_to_go_on(pads):
    async with in_memory(pads.view(limits=Limits(pad_bytes=30)), "think") as agent:
        await agent.call("think", thought="a" * 20)
        assert "Clear the thoughts" in await agent.refusal("think", thought="b" * 20)
        assert "thought holds a NUL" in await agent.refusal("think", thought="\0")
        assert await texts(agent) == ["a" * 20]
        await agent.call("clear_thoughts")
        await agent.call("think", thought="b" * 20)


async def test_the_prompt_takes_an_optional_problem(pads):
    async with in_memory(pads, "think") as agent:
        bare = await agent.client.get_prompt("structured_thinking")
        posed = await agent.client.get_prompt("structured_thinking", {"problem": "why {x}?"})
    assert "think tool" in bare.messages[0].content.text
    assert posed.messages[0].content.text.endswith("Problem: why {x}?")
