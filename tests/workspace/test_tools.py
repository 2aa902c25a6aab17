"""The workspace toolset, through a real MCP client."""

import json

import pytest
from starlette.datastructures import Headers
from support.clients import in_memory, over_stdio

from scratchpad.core.workspaces import Workspaces
from scratchpad.model import Limits
from scratchpad.toolsets.kit import Call
from scratchpad.toolsets.workspace import widget
from scratchpad.toolsets.workspace.progress import (
    scratchpad_complete,
    scratchpad_demo,
    scratchpad_start,
    scratchpad_update,
)

pytestmark = pytest.mark.anyio


@pytest.fixture
async def agent(pads):
    async with in_memory(pads, "workspace", "core") as connected:
        yield connected


def over_http(pads, tool, headers, **arguments):
    return tool.invoke(Call(pads, Headers(headers)), arguments)


async def test_every_reply_names_the_workspace(agent):
    started = await agent.json("scratchpad_start", task="Fix login", total_steps=2)
    named = {"workspace_id": started["workspace_id"]}
    text = "計畫\r\n<b>"

    def standing(status, current, version):
        return named | {"status": status, "progress": {"current": current, "total": 2}, "version": version}

    assert started == standing("active", 0, 1) | {"space": "Fix login"}
    assert await agent.json("scratchpad_update", working_on="Plan", current=1) == standing("active", 1, 2)
    file = {"path": "notes/a.md", "version": 1}
    written = await agent.json("scratchpad_write_file", path="/notes/a.md", content=text)
    assert written == named | file | {"bytes": 11}
    assert await agent.json("scratchpad_read_file", path="notes/a.md") == named | file | {"content": text}
    assert await agent.json("scratchpad_list_files") == named | {"files": [file | {"bytes": 11}]}
    deleted = await agent.json("scratchpad_delete_file", path="notes/a.md")
    assert deleted == named | {"path": "notes/a.md", "deleted": True}
    assert named["workspace_id"] in await agent.refusal("scratchpad_read_file", path="notes/a.md")
    assert await agent.json("scratchpad_complete", summary="Fixed") == standing("complete", 2, 3)


async def test_files_are_pads_with_authors_and_versions(agent, pads):
    await agent.call("scratchpad_start", task="Task")
    await agent.call("scratchpad_write_file", path="a.md", content="one\n", author="scout")
    assert pads.stat("Task/a.md").author == "scout"
    await agent.call("pad_append", path="Task/a.md", content="two\n")
    assert (await agent.json("scratchpad_read_file", path="a.md"))["content"] == "one\ntwo\n"
    assert "v2" in await agent.refusal("scratchpad_write_file", path="a.md", content="x", if_version=1)
    assert "v2" in await agent.refusal("scratchpad_delete_file", path="a.md", if_version=1)
    assert "v1" in await agent.refusal("scratchpad_update", current=1, if_version=7)
    assert "v1" in await agent.refusal("scratchpad_complete", if_version=7)
    await agent.call("scratchpad_write_file", path="a.md", content=(long := "line\n" * 20_000))
    assert (await agent.json("scratchpad_read_file", path="a.md"))["content"] == long


async def test_name_stands_for_the_path_or_its_end(agent):
    await agent.call("scratchpad_start", task="Task")
    for given in ({"name": "d/a.md"}, {"path": "d/a.md", "name": "a.md"}, {"path": "d/", "name": "a.md"}):
        assert (await agent.json("scratchpad_write_file", content="x", **given))["path"] == "d/a.md"
        assert (await agent.json("scratchpad_read_file", **given))["content"] == "x"
        await agent.call("scratchpad_delete_file", **given)
    assert "Give only path" in await agent.refusal("scratchpad_write_file", content="", path="d", name="a")
    assert "path is required" in await agent.refusal("scratchpad_read_file")


async def test_a_long_list_comes_in_pages_of_one_workspace(pads):
    async with in_memory(pads.view(limits=Limits(reply_chars=600)), "workspace") as agent:
        await agent.call("scratchpad_start", task="Task")
        paths = [f"notes/{number:02}.md" for number in range(30)]
        for path in paths:
            await agent.call("scratchpad_write_file", path=path, content="x")
        pages = [await agent.call("scratchpad_list_files")]
        other = (await agent.json("scratchpad_start", task="Other"))["workspace_id"]
        while cursor := json.loads(pages[-1]).get("cursor"):
            assert "another" in await agent.refusal(
                "scratchpad_list_files", cursor=cursor, workspace_id=other
            )
            pages.append(await agent.call("scratchpad_list_files", cursor=cursor))
    assert max(map(len, pages)) <= 600
    assert [file["path"] for page in pages for file in json.loads(page)["files"]] == paths


async def test_the_demo_stores_nothing(agent, pads):
    cursor = pads.feed.cursor_now()
    assert (await agent.json("scratchpad_demo"))["demo"] is True
    assert (pads.feed.cursor_now(), Workspaces(pads.handle).list()) == (cursor, [])
    assert "no workspace yet" in await agent.refusal("scratchpad_list_files")


def test_the_conversation_comes_from_the_header_or_else_the_argument(pads):
    def conversation(header, **arguments):
        over_http(pads, scratchpad_start, {"X-Conversation-ID": header}, task="Task", **arguments)
        return Workspaces(pads.handle).list()[0].conversation

    assert conversation("a") == "a"
    assert conversation("對話".encode().decode("latin-1"), conversation_id="b") == "對話"
    assert conversation("", conversation_id="b") == "b"
    assert conversation("c", conversation_id="{{id}}") == "c"
    assert conversation(" ") is conversation("{{LIBRECHAT_BODY_CONVERSATIONID}}") is None
    over_http(pads, scratchpad_update, {"X-Conversation-ID": "b"}, current=4)
    assert {found.conversation for found in Workspaces(pads.handle).list() if found.current_step} == {"b"}


def test_the_page_is_embedded_only_for_a_client_that_asks(pads):
    calls = [(scratchpad_start, {"task": "Task"}), (scratchpad_update, {"current": 1})]
    for tool, arguments in [*calls, (scratchpad_complete, {}), (scratchpad_demo, {})]:
        plain = over_http(pads, tool, {"X-Conversation-ID": "plain"}, **arguments)
        assert getattr(plain, "embedded", None) is None
        asked = over_http(
            pads, tool, {"X-Scratchpad-Widget": "embedded", "X-Conversation-ID": "a"}, **arguments
        )
        assert asked.embedded.uri.startswith("ui://")
        assert asked.embedded.mime_type == "text/html"
        assert json.loads(asked.text)["status"] in asked.embedded.text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_server_offers_the_app_and_eight_tools_for_the_model(db_path, mode):
    async with over_stdio(db_path, "--toolsets", "workspace", mode=mode) as agent:
        client = agent.client
        apps = {tool.name: (tool.meta or {}).get("ui", {}) for tool in (await client.list_tools()).tools}
        (page,) = (await client.read_resource(apps["scratchpad_start"]["resourceUri"])).contents
        result = await client.call_tool("scratchpad_start", {"task": "Task"})
        assert "io.modelcontextprotocol/ui" in client.server_capabilities.extensions
    assert apps.pop("scratchpad_widget") == {"visibility": ["app"]}
    assert len(apps) == 8
    assert page.mime_type == "text/html;profile=mcp-app"
    assert [content.type for content in result.content] == ["text"]
    assert result.meta[widget.STATE_KEY]["task"] == "Task"
