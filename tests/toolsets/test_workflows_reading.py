# ruff: noqa: F811 - the imported fixture is named again by each test
import json

import pytest
from support.clients import in_memory
from support.workflows import SEP, desk  # noqa: F401 - fixture

pytestmark = pytest.mark.anyio

NUMBERED = "\n".join(f"line {number}" for number in range(1, 21))


async def test_the_tool_list_is_small(pads):
    async with in_memory(pads, "workflows") as agent:
        tools = (await agent.client.list_tools()).tools
    listed = [(tool.name, tool.description, tool.input_schema) for tool in tools]
    assert len(tools) == 17
    assert len(json.dumps(listed, separators=(",", ":"))) < 8000


async def test_tails(desk):
    pad = await desk.pad("a\nb\n")
    tail = (await desk("tail-scratchpad", id=pad, tail_size={"lines": 1}))["scratchpad"]
    assert (tail["content"], tail["tail_lines"], tail["total_lines"]) == ("b", 1, 2)
    assert await desk.tail(pad, lines=99) == "a\nb\n"
    assert await desk.tail(await desk.pad("ok😀"), chars=1) == "😀"
    assert await desk.tail(await desk.pad("A", "B", "C"), blocks=2) == f"B{SEP}C"
    assert "is empty" in await desk.refusal("tail-scratchpad", id=pad, tail_size={})
    assert "combined" in await desk.refusal("tail-scratchpad", id=pad, tail_size={"lines": 1, "chars": 1})


@pytest.mark.parametrize(
    ("arguments", "first", "last"),
    [
        ({"line_range": {"start": 5, "end": 7}}, 5, 7),
        ({"line_range": {"start": 19}}, 19, 20),
        ({"line_range": {"start": 19, "end": 99}}, 19, 20),
        ({"line_range": {"start": 30}}, 1, 0),
        ({"line_context": {"line": 2}}, 1, 4),
        ({"line_context": {"line": 9, "before": 0, "after": 1}}, 9, 10),
        ({"line_range": {"start": 5, "end": 7}, "line_context": {"before": 2}}, 3, 7),
    ],
)
async def test_ranges(desk, arguments, first, last):
    read = await desk.get(await desk.pad(NUMBERED), **arguments)
    assert read["content"] == "\n".join(f"line {number}" for number in range(first, last + 1))
    assert read["size_bytes"] == len(NUMBERED)


@pytest.mark.parametrize(
    "arguments",
    [
        {"line_range": {"start": 3, "end": 2}},
        {"line_context": {"line": 21}},
        {"line_context": {"before": 1}},
        {"line_range": {"start": 1}, "line_context": {"line": 1}},
    ],
)
async def test_an_impossible_range_is_refused(desk, arguments):
    assert "line" in await desk.refusal("get-scratchpad", id=await desk.pad(NUMBERED), **arguments)


async def test_a_line_leads_to_its_own_block(desk):
    pad = await desk.pad(*"ABCDE")
    for line, block in [(1, "A"), (3, "B"), (5, "B"), (9, "C"), (13, "D"), (17, "E")]:
        assert (await desk.get(pad, line_context={"line": line, "include_block": True}))["content"] == block
        assert (await desk.get(pad, line_context={"line": line}, include_block=True))["content"] == block
    whole = await desk.get(pad, include_block=True)
    assert whole["content"] == SEP.join("ABCDE")
    assert [block["start"] for block in whole["last_blocks"]] == [1, 5, 9, 13, 17]


@pytest.mark.parametrize("line", ["plain words here", '"\\\t\x01' * 9, "漢字😀" * 9, "x" * 70_000])
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("get", {}), ("get", {"max_content_chars": 500_000}), ("tail", {"tail_size": {"chars": 500_000}})],
)
async def test_pages_fit_the_budget_and_join_to_the_text(desk, line, tool, arguments):
    text = f"{line}\n" * (60_000 // len(line) + 1)
    pages = await desk.pages(f"{tool}-scratchpad", id=await desk.pad(text), **arguments)
    assert len(pages) > 2
    assert "".join(page["scratchpad"]["content"] for page in pages[:: -1 if tool == "tail" else 1]) == text


async def test_a_long_range_ends_at_a_line_and_goes_on_in_the_same_version(desk):
    lines = [f"{number:59}" for number in range(1, 1001)]
    pad = await desk.pad("\n".join(lines))
    assert (await desk.get(pad, line_range={"start": 1, "end": 200}))["content"] == "\n".join(lines[:200])
    first = await desk("get-scratchpad", id=pad, line_range={"start": 1, "end": 600})
    following = first["scratchpad"]["next_line"]
    assert first["message"] == f"Lines 1-{following - 1} of 1000"
    await desk("update-scratchpad", id=pad, mode="replace", content="gone")
    assert (await desk.get(pad, cursor=first["cursor"]))["content"] == "\n".join(lines[following - 1 : 600])


async def test_content_controls(desk):
    workflow = await desk.workflow()
    pad = await desk.pad("123456789😀abc", workflow=workflow)
    cut = await desk.get(pad, max_content_chars=10)
    assert (cut["content"], cut["original_size"]) == ("123456789😀...（截斷）", 13)
    assert (await desk.get(pad, max_content_chars=10, line_range={"start": 1}))["content"] == "123456789😀"
    for controls, content in [({"include_content": False}, ""), ({"preview_mode": True}, "123456789😀...")]:
        listed = await desk("list-scratchpads", workflow_id=workflow, max_content_chars=10, **controls)
        for shown in (await desk.get(pad, max_content_chars=10, **controls), listed["scratchpads"][0]):
            assert shown["content"] == content
            assert not shown.keys() & {"parameter_warning", "preview_summary"}


async def test_the_outline_is_commonmarks(desk):
    text = (
        "---\nk: v\n# front\n---\nSetext\n===\n```\n# code\n```\n  ## Closed ##\n" + "w " * 80 + "\n#\nbody"
    )
    pad = await desk.pad(text)
    outline = await desk("get-scratchpad-outline", id=pad)
    assert [tuple(heading.values()) for heading in outline["outline"]] == [
        (1, "Setext", 5),
        (2, "Closed", 10),
        (1, "", 12),
    ]
    assert (outline["header_count"], outline["max_level"]) == (3, 2)
    options = {"include_line_numbers": False, "include_content_preview": True, "include_content": True}
    outline = await desk("get-scratchpad-outline", id=pad, **options)
    assert outline["outline"][1] == {"level": 2, "title": "Closed", "content_preview": "w " * 49 + "w..."}
    assert outline["scratchpad"]["content"] == text


async def test_a_long_outline_comes_in_pages(desk):
    pad = await desk.pad("".join(f"# h{number}\n## sub\n" for number in range(1500)))
    pages = await desk.pages("get-scratchpad-outline", id=pad, max_depth=1)
    assert [heading["line_number"] for page in pages for heading in page["outline"]] == [*range(1, 3000, 2)]


async def test_a_full_workflow_gives_true_totals_and_takes_no_more(desk):
    workflow = await desk.workflow()
    made = [await desk.pad("漢" * 900, title="same", workflow=workflow) for _ in range(50)]
    assert "limit is 50" in await desk.refusal(
        "create-scratchpad", workflow_id=workflow, title="", content=""
    )
    pages = await desk.pages("list-scratchpads", workflow_id=workflow)
    assert [pad["id"] for page in pages for pad in page["scratchpads"]] == made[::-1]
    assert {page["total"] for page in pages} == {50}
    shown = (await desk("get-workflow", workflow_id=workflow))["workflow"]
    assert (shown["scratchpad_count"], len(shown["scratchpads_summary"])) == (50, 20)
    assert shown["has_more_scratchpads"]


async def test_workflows_are_listed_newest_first_by_scope(desk):
    for name, scope in [
        ("older", "/srv/shop"),
        ("other", "srv-shop"),
        ("newer", "/srv/shop"),
        ("none", None),
    ]:
        await desk.workflow(name, project_scope=scope, description="d" * 20_000)
    assert (await desk("get-latest-active-workflow", project_scope="/srv/shop"))["workflow"][
        "name"
    ] == "newer"
    pages = await desk.pages("list-workflows", include_scratchpads_summary=False)
    listed = [workflow for page in pages for workflow in page["workflows"]]
    assert [workflow["project_scope"] for workflow in listed] == [None, "/srv/shop", "srv-shop", "/srv/shop"]
    assert all(each["description_truncated"] and "scratchpads_summary" not in each for each in listed)
    whole = await desk("get-workflow", workflow_id=listed[0]["id"], include_scratchpads_summary=False)
    assert whole["workflow"]["description"] == "d" * 20_000
    scoped = await desk("list-workflows", project_scope="srv-shop", max_content_chars=10)
    assert [workflow["description"] for workflow in scoped["workflows"]] == ["d" * 10 + "...（截斷）"]


@pytest.mark.parametrize("unknown", ["0b0c8a52-7c1e-4b52-9d0e-2f0f6f3f9a11", ""])
async def test_an_unknown_id_is_always_an_error(desk, unknown):
    for tool, arguments in [
        ("get-scratchpad", {}),
        ("tail-scratchpad", {}),
        ("get-scratchpad-outline", {}),
        ("chop-scratchpad", {}),
        ("append-scratchpad", {"content": "x"}),
        ("update-scratchpad", {"content": "x", "mode": "replace"}),
        ("search-scratchpad-content", {"query": "x"}),
    ]:
        assert "No pad has the id" in await desk.refusal(tool, id=unknown, **arguments)
    for tool, arguments in [
        ("get-workflow", {}),
        ("list-scratchpads", {}),
        ("update-workflow-status", {"is_active": True}),
        ("create-scratchpad", {"title": "t", "content": "x"}),
    ]:
        assert "no workflow" in await desk.refusal(tool, workflow_id=unknown, **arguments)


async def test_an_agents_area_stays_out_of_sight(desk, pads):
    pad = pads.write("@~bot/secret/plan", "zebra").pad
    space = pads.spaces.holding(pad)
    assert (await desk("list-workflows"))["workflows"] == []
    assert await desk.scores("zebra") == await desk.scores("zebra", project_scope="~bot") == []
    assert (await desk("search-scratchpads", query="zebra"))["results"] == []
    for name in (pad.id, "@~bot/secret/plan"):
        assert "zebra" not in await desk.refusal("get-scratchpad", id=name)
    for name in (space.id, "@~bot/secret"):
        assert "no workflow" in await desk.refusal("list-scratchpads", workflow_id=name)
