from contextlib import asynccontextmanager

import anyio
import mcp
import mcp_types as types
import pytest
from mcp.server.subscriptions import ResourcesListChanged, ResourceUpdated
from mcp.shared.exceptions import MCPError
from support.clients import in_memory, over_stdio, raw_stdio

from scratchpad import ForbiddenError, Scratchpad, toolsets
from scratchpad.server.app import build_server
from scratchpad.server.upkeep import Upkeep
from scratchpad.toolsets.kit import Prompt, Resource, Toolset

pytestmark = pytest.mark.anyio
both_eras = pytest.mark.parametrize("mode", ["auto", "legacy"])


@asynccontextmanager
async def connected(toolset, current_pads, mode="auto"):
    async def identify(context):
        return current_pads()

    async with mcp.Client(build_server(toolset, identify, Upkeep()), mode=mode) as client:
        yield client


@both_eras
async def test_each_listed_pad_reads_back_whatever_its_name(pads, mode):
    paths = ["a b/c#d?.md", "100%25", "笔记/计划.md", "x?cursor=1", "./@at"]
    for path in paths:
        pads.write(path, f"text of {path}")
    async with in_memory(pads, mode=mode) as agent:
        listed = (await agent.client.list_resources()).resources
        texts = {(await agent.client.read_resource(item.uri)).contents[0].text for item in listed}
    assert texts == {f"text of {path}" for path in paths}


@both_eras
async def test_a_long_pad_comes_in_pages_of_one_version(pads, mode):
    text = "".join(f"line {n}\n" for n in range(10_000))
    pads.write("long.md", text)
    uri, pages = "pad:///long.md", []
    async with in_memory(pads, mode=mode) as agent:
        while uri:
            page, *pointer = (await agent.client.read_resource(uri)).contents
            pages.append(page.text)
            uri = pointer and pointer[0].uri
            pads.write("long.md", f"replaced {len(pages)}", overwrite=True)
    assert "".join(pages) == text and max(map(len, pages)) <= 24_000


@both_eras
async def test_the_list_is_paged_and_capped_and_completion_reaches_the_rest(pads, mode):
    pads.transaction(lambda pads: [pads.write(f"p/{n:03}", "x") for n in range(520)])
    async with in_memory(pads, mode=mode) as agent:
        pages = [await agent.client.list_resources()]
        while cursor := pages[-1].next_cursor:
            pages.append(await agent.client.list_resources(cursor=cursor))
        (template,) = (await agent.client.list_resource_templates()).resource_templates
        reference = types.ResourceTemplateReference(uri=template.uri_template)
        few = (await agent.client.complete(reference, {"name": "path", "value": "p/51"})).completion
        many = (await agent.client.complete(reference, {"name": "path", "value": ""})).completion
        with pytest.raises(MCPError, match="cursor"):
            await agent.client.list_resources(cursor="nonsense")
    assert len(pages) == 5
    assert [item.name for page in pages for item in page.resources] == [f"p/{n:03}" for n in range(500)]
    assert (few.values, few.has_more) == ([f"p/{n}" for n in range(510, 520)], False)
    assert (len(many.values), many.has_more) == (100, True)


@pytest.mark.parametrize(("mode", "code"), [("auto", -32602), ("legacy", -32002)])
async def test_a_missing_or_private_resource_is_the_error_of_its_era(pads, mode, code):
    pads.write("@~scout/secret", "text")
    async with in_memory(pads, mode=mode) as agent:
        for uri in ("pad:///nope", "other://thing", "pad:///@~scout/secret"):
            with pytest.raises(MCPError) as refusal:
                await agent.client.read_resource(uri)
            assert (refusal.value.error.code, refusal.value.error.data) == (code, {"uri": uri})


@both_eras
async def test_a_toolsets_own_resources_and_prompts_are_served_to_whoever_is_identified(pads, mode):
    toolset = Toolset(
        [],
        resources=[
            Resource("who://me", "me", "The tenant.", "text/plain", lambda call: call.pads.caller.tenant)
        ],
        prompts=[Prompt("greet", "A greeting.", lambda given: f"Hello {given['name']}", {"name": "Whom."})],
    )
    tenants = ["bob", "ann"]

    def next_caller():
        if not tenants:
            raise ForbiddenError("Give a key.")
        return pads.view(tenant=tenants.pop())

    pads.write("a", "not offered without pad_read")
    async with connected(toolset, next_caller, mode) as client:
        assert [item.uri for item in (await client.list_resources()).resources] == ["who://me"]
        assert [item.name for item in (await client.list_prompts()).prompts] == ["greet"]
        assert (await client.read_resource("who://me")).contents[0].text == "ann"
        assert (await client.get_prompt("greet", {"name": "you"})).messages[0].content.text == "Hello you"
        with pytest.raises(MCPError, match="Give a key"):
            await client.read_resource("who://me")


async def test_a_listener_hears_nothing_of_another_tenant_or_a_private_area(pads):
    uris = ["pad:///a", "pad:///@~scout/a", "pad:///last"]
    pads.write("last", "text")
    async with (
        connected(toolsets.select(["core"]), lambda: pads.view(sees_all_areas=False)) as client,
        client.listen(resource_subscriptions=uris, resources_list_changed=True) as events,
    ):
        assert events.honored.resource_subscriptions == ["pad:///a", "pad:///last"]
        pads.view(tenant="other").write("a", "theirs")
        pads.write("@~scout/a", "private")
        pads.move("last", "moved")
        with anyio.fail_after(20):
            heard = [await anext(events), await anext(events)]
    assert heard == [ResourceUpdated(uri="pad:///last"), ResourcesListChanged()]


async def test_a_listener_hears_of_another_process_write(location):
    async with (
        over_stdio(location, "--project", "default") as agent,
        agent.client.listen(resource_subscriptions=["pad:///a%20b"]) as events,
    ):
        with Scratchpad.open(location, project="default") as pads, anyio.fail_after(20):
            pads.write("a b", "text")
            assert await anext(events) == ResourceUpdated(uri="pad:///a%20b")


def test_a_handshake_client_subscribes_and_unsubscribes_on_stdio(pads, db_path):
    with raw_stdio(db_path, "--project", "default") as client:
        for method, uri in [
            ("subscribe", "pad:///a"),
            ("subscribe", "pad:///b"),
            ("unsubscribe", "pad:///a"),
        ]:
            client.send({"id": 1, "method": f"resources/{method}", "params": {"uri": uri}})
            assert client.receive()["result"] == {}
        client.send({"id": 1, "method": "resources/subscribe", "params": {"uri": "pad:///@~scout/a"}})
        assert client.receive()["error"]["code"] == -32002
        pads.write("a", "text")
        pads.write("b", "text")
        notice = client.receive()
    assert (notice["method"], notice["params"]["uri"]) == ("notifications/resources/updated", "pad:///b")


async def test_handshake_subscriptions_are_not_offered_without_a_kept_connection(pads):
    async with in_memory(pads, mode="legacy") as agent:
        assert not agent.client.server_capabilities.resources.subscribe
