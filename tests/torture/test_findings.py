"""The faults that the fuzzers and the soak have found, each in its smallest form."""

import pytest
from support.clients import in_memory

pytestmark = pytest.mark.anyio


async def test_a_question_with_a_lone_surrogate_is_refused(pads, monkeypatch):
    monkeypatch.setenv("SCRATCHPAD_MODEL", "anthropic:none")
    pads.write("work/plan.md", "text")
    workflow = {"workflow_id": pads.spaces.get("work").id, "extraction_prompt": "\ud800"}
    async with in_memory(pads, "core", "workflows") as agent:
        assert "lone surrogate" in await agent.refusal("pad_ask", path="work", question="\ud800")
        assert "lone surrogate" in await agent.refusal("extract-workflow-info", **workflow)


async def test_a_missing_file_is_named_by_its_tidied_path(pads):
    async with in_memory(pads, "files") as agent:
        refusal = await agent.refusal("read_file", agent_id="ann", path="./" * 15_000 + "a.md")
    assert refusal.startswith("Error: File not found: a.md.")


def test_a_search_follows_an_append_and_a_new_pad(any_pads):
    """One transaction then asks for a list of small keys, and with the same statement for large ones."""
    any_pads.write("a", "one")
    while any_pads.maintain():
        pass
    any_pads.append("a", "two")
    any_pads.write("b", "three")
    assert [hit.path for hit in any_pads.search("three").items] == ["b"]


async def test_a_section_name_with_a_lone_surrogate_is_refused(pads):
    pads.write("plan.md", "# Notes\ntext")
    named = {"path": "plan.md", "section": "## Notes\ud800"}
    async with in_memory(pads) as agent:
        assert "lone surrogate" in await agent.refusal("pad_read", **named)
        assert "lone surrogate" in await agent.refusal("pad_edit", **named, new_text="x", if_version=1)
        assert "lone surrogate" in await agent.refusal("pad_append", **named, content="x")


@pytest.mark.parametrize("tool", ["tail-scratchpad", "get-scratchpad"])
async def test_a_cursor_gives_no_content_if_none_is_wanted(pads, tool):
    pads.write("a/b", "a line of text\n" * 5000)
    part = {"tail_size": {"lines": 5000}} if tool == "tail-scratchpad" else {}
    async with in_memory(pads, "workflows") as agent:
        cursor = (await agent.json(tool, id="a/b", **part))["cursor"]
        reply = await agent.json(tool, id="a/b", cursor=cursor, include_content=False)
    assert reply["scratchpad"]["content"] == ""
