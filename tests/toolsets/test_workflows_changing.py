# ruff: noqa: F811 - the imported fixture is named again by each test
import anyio
import pytest
from support.clients import over_stdio
from support.workflows import SEP, Desk, desk  # noqa: F401 - fixture

pytestmark = pytest.mark.anyio

ABC = "a\nb\nc"


def insert(line):
    return {"mode": "insert_at_line", "line_number": line}


def lines(first, last):
    return {"mode": "replace_lines", "start_line": first, "end_line": last}


def section(marker):
    return {"mode": "append_section", "section_marker": marker}


async def test_three_processes_lose_no_append(desk, db_path):
    pad = await desk.pad("start")

    async def write(name):
        async with over_stdio(db_path, "--toolsets", "workflows") as agent:
            for number in range(100):
                await agent.call("append-scratchpad", id=pad, content=f"{name} {number}")

    async with anyio.create_task_group() as group:
        for name in ("ant", "bee", "cow"):
            group.start_soon(write, name)
    blocks = (await desk.text(pad)).split(SEP)
    assert len(blocks) == len(set(blocks)) == 301
    assert await desk.scores("bee") == [("work", 100)]
    assert (await desk("search-scratchpads", query="cow"))["count"] == 1


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [("a", "b", f"a{SEP}b"), ("a", "", f"a{SEP}"), ("", "b", "b"), (" \n" * 99, "b", "b"), (" ", "", "")],
)
async def test_an_append_follows_a_separator_unless_the_pad_is_blank(desk, old, new, text):
    pad = await desk.pad(old)
    reply = await desk("append-scratchpad", id=pad, content=new)
    assert (await desk.text(pad), reply["appended_bytes"]) == (text, len(text) - len(old))


@pytest.mark.parametrize("block", ["part 1\n\n---\npart 2", f"quoting{SEP}the separator"])
async def test_one_append_is_one_block(desk, block):
    pad = await desk.pad("first", block)
    assert await desk.tail(pad, blocks=1) == block
    await desk("chop-scratchpad", id=pad, blocks=1)
    assert await desk.text(pad) == "first"


async def test_text_written_whole_is_split_at_the_marked_separator_only(desk):
    pad = await desk.pad(f"a{SEP}b\n\n---\nc")
    assert await desk.tail(pad, blocks=1) == "b\n\n---\nc"
    await desk("update-scratchpad", id=pad, mode="replace", content=f"x{SEP}y{SEP}z")
    assert await desk.tail(pad, blocks=2) == f"y{SEP}z"
    await desk("update-scratchpad", id=pad, mode="replace", content="1\n2\n3\n4\n5\n6")
    assert await desk.tail(pad, blocks=1) == "1\n2\n3\n4\n5\n6"


@pytest.mark.parametrize("first", ["## A\na", "## A"])
async def test_a_section_ends_at_a_separator(desk, first):
    pad = await desk.pad(first, "b")
    await desk("update-scratchpad", id=pad, content="X", **section("## A"))
    assert await desk.text(pad) == f"{first}\nX{SEP}b"
    await desk("chop-scratchpad", id=pad, blocks=1)
    assert await desk.text(pad) == f"{first}\nX"


async def test_what_a_chop_leaves_of_a_separator_is_not_a_blocks_text(desk):
    pad = await desk.pad("A", "B")
    await desk("chop-scratchpad", id=pad, lines=1)
    assert await desk.tail(pad, blocks=1) == ""
    await desk("append-scratchpad", id=pad, content="C")
    assert await desk.tail(pad, blocks=1) == "C"


@pytest.mark.parametrize(
    ("old", "size", "text", "chopped"),
    [
        (ABC, {}, "a\nb", 1),
        ("a\nb\n", {"lines": 1}, "a\n", 1),
        ("a\r\nb", {"lines": 1}, "a", 1),
        (ABC, {"lines": 99}, "", 3),
        (ABC, {"blocks": 99}, "", 3),
        (f"a{SEP}b", {"blocks": 1}, "a", 4),
        ("", {}, "", 0),
    ],
)
async def test_chop(desk, old, size, text, chopped):
    pad = await desk.pad(old)
    assert (await desk("chop-scratchpad", id=pad, **size))["chopped_lines"] == chopped
    assert await desk.text(pad) == text


@pytest.mark.parametrize(
    ("old", "edit", "new", "text"),
    [
        (ABC, insert(2), "X", "a\nX\nb\nc"),
        (ABC, insert(2), "X\n", "a\nX\nb\nc"),
        (ABC, insert(99), "X", "a\nb\nc\nX"),
        (ABC, insert(2), "", ABC),
        ("a\n", insert(99), "X", "a\nX\n"),
        ("", insert(1), "X", "X"),
        (ABC, lines(2, 99), "X", "a\nX"),
        (ABC, lines(2, 2), "", "a\nc"),
        (ABC, lines(3, 3), "", "a\nb"),
        ("", lines(1, 1), "X", "X"),
        ("a\r\nb\r\nc\r\n", lines(2, 2), "X", "a\r\nX\r\nc\r\n"),
        ("a\r\nb", insert(3), "X\nY", "a\r\nb\r\nX\r\nY"),
        ("## A\n```sh\n# install\n```", section("## A"), "X", "## A\n```sh\n# install\n```\nX"),
        ("### API v1\nold\n## API\nnew", section("## API"), "X", "### API v1\nold\n## API\nnew\nX"),
        ("See ## A\n## A\na\n## B", section("## A"), "X", "See ## A\n## A\na\nX\n## B"),
        ("## A\n#123 fixed\n\n## B", section("## A"), "X", "## A\n#123 fixed\nX\n\n## B"),
        ("# A\nSub\n---\n- one\n\n# B", section("# A"), "- two", "# A\nSub\n---\n- one\n- two\n\n# B"),
        ("## A\n|a|\n|-|\n|1|\n", section("A"), "|2|", "## A\n|a|\n|-|\n|1|\n|2|\n"),
    ],
)
async def test_edit_modes(desk, old, edit, new, text):
    pad = await desk.pad(old)
    details = (await desk("update-scratchpad", id=pad, content=new, **edit))["operation_details"]
    assert await desk.text(pad) == text
    assert details["size_change_bytes"] == len(text) - len(old)
    if new and "insertion_point" in details:
        assert text.splitlines()[details["insertion_point"] - 1] == new.splitlines()[0]


async def test_a_missing_section_is_made_and_the_reply_says_so(desk):
    pad = await desk.pad("## A\na")
    reply = await desk("update-scratchpad", id=pad, content="X", **section("## Z"))
    assert "made section '## Z'" in reply["message"]
    assert await desk.text(pad) == "## A\na\n\n## Z\nX"


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("chop", {"lines": 1, "blocks": 1}, "cannot be combined"),
        ("chop", {"lines": 1.5}, "integer"),
        ("chop", {"lines": 0}, "from 1 up"),
        ("update", {"mode": "replace", "start_line": 2, "end_line": 2}, "only content"),
        ("update", {"mode": "insert_at_line"}, "line_number"),
        ("update", insert(1.5), "integer"),
        ("update", {"mode": "replace_lines", "start_line": 2}, "end_line"),
        ("update", lines(3, 1), "before start_line"),
        ("update", lines(9, 12), "past its end"),
        ("update", {"mode": "append_section"}, "section_marker"),
        ("update", {"mode": "replace", "content": "x" * 1_400_000}, "1,048,576"),
        ("append", {"content": "x" * 1_048_570}, "1,048,576"),
    ],
)
async def test_an_unclear_or_oversize_change_is_refused(desk, tool, arguments, cause):
    pad = await desk.pad(ABC)
    arguments = arguments if tool == "chop" else {"content": "X", **arguments}
    assert cause in await desk.refusal(f"{tool}-scratchpad", id=pad, **arguments)
    assert await desk.text(pad) == ABC


async def test_a_stale_version_conflicts_and_without_one_history_keeps_the_text(desk):
    pad = await desk.pad(ABC)
    read = await desk.get(pad)
    await desk("update-scratchpad", id=pad, content="new", **insert(1))
    stale = {"id": pad, "if_version": read["version"]}
    for edit in (lines(2, 2), insert(1), section("A"), {"mode": "replace"}):
        assert "at v2" in await desk.refusal("update-scratchpad", content="B", **edit, **stale)
    assert "at v2" in await desk.refusal("append-scratchpad", content="B", **stale)
    assert "at v2" in await desk.refusal("chop-scratchpad", **stale)
    await desk("update-scratchpad", id=pad, content="B", **lines(2, 2))
    assert await desk.agent.text(read["path"], version=2) == "new\na\nb\nc"


async def test_an_edit_answers_with_a_short_receipt(desk):
    pad = await desk.pad("some words\n" * 17_000)
    assert len(await desk.agent.call("update-scratchpad", id=pad, content="X", **lines(9, 9))) < 500
    reply = await desk("update-scratchpad", id=pad, content="Y", include_content=True, **lines(1, 1))
    rest = await desk.get(pad, cursor=reply["scratchpad"]["cursor"])
    assert (await desk.text(pad)).startswith(reply["scratchpad"]["content"] + rest["content"])


async def test_an_inactive_workflow_refuses_every_write_and_can_be_read(desk):
    workflow = await desk.workflow()
    pad = await desk.pad("", workflow=workflow)
    assert (await desk("update-workflow-status", workflow_id=workflow, is_active=False))["previous_status"]
    for tool, arguments in [
        ("create-scratchpad", {"workflow_id": workflow, "title": "t", "content": "x"}),
        ("append-scratchpad", {"id": pad, "content": "x"}),
        ("chop-scratchpad", {"id": pad}),
        ("update-scratchpad", {"id": pad, "mode": "replace", "content": ""}),
        ("pad_append", {"path": "work/notes", "content": "x"}),
    ]:
        assert "inactive" in await desk.refusal(tool, **arguments)
    assert await desk.scores("notes") == [("work", 3)]
    assert (await desk("get-latest-active-workflow", project_scope=""))["workflow"] is None


async def test_a_workflows_id_leads_an_append_to_its_obvious_scratchpad(desk):
    workflow = await desk.workflow()
    append = {"id": workflow, "content": "x"}
    assert "create-scratchpad" in await desk.refusal("append-scratchpad", **append)
    only = await desk.pad("", workflow=workflow)
    assert (await desk("append-scratchpad", **append))["scratchpad"]["id"] == only
    await desk.pad("", workflow=workflow)
    assert only in await desk.refusal("append-scratchpad", **append)
    context = await desk.pad("", title="Shared CONTEXT", workflow=workflow)
    assert (await desk("append-scratchpad", **append))["scratchpad"]["id"] == context


async def test_the_core_tools_manage_a_scratchpad_and_the_reverse(desk):
    pad = await desk.pad("one", title="plan")
    await desk("append-scratchpad", id="work/plan", content="two", author="scout")
    assert "by scout" in await desk.agent.call("pad_history", path="work/plan")
    assert "two" in await desk.agent.call("pad_read", path="work/plan", since_version=1)
    await desk.agent.call("pad_manage", action="move", path="work/plan", to="other/deep/plan.md")
    moved = await desk.get(pad)
    workflow = (await desk("get-workflow", workflow_id=moved["workflow_id"]))["workflow"]
    assert (moved["title"], workflow["name"], workflow["scratchpad_count"]) == ("deep/plan.md", "other", 1)
    await desk.agent.call("pad_manage", action="delete", path=moved["path"])
    assert "was deleted" in await desk.refusal("get-scratchpad", id=pad)
    assert (await desk("list-scratchpads", workflow_id="other"))["total"] == 0


async def test_any_tool_can_be_switched_off(db_path):
    off = {"chop-scratchpad", "get-scratchpad", "search-workflows"}
    env = {"SCRATCHPAD_DISABLED_TOOLS": ",".join(off)}
    async with over_stdio(db_path, "--toolsets", "workflows", env=env) as agent:
        names = {tool.name for tool in (await agent.client.list_tools()).tools}
        assert len(names) == 14
        assert not names & off
        assert "no tool" in await Desk(agent).refusal("chop-scratchpad", id="x")
