# ruff: noqa: F811 - the imported fixture is named again by each test
"""What prompts that were written for the original server count on."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.clients import in_memory
from support.workflows import Desk, desk  # noqa: F401 - fixture

from scratchpad.core.focus.homes import PadHome

pytestmark = pytest.mark.anyio

texts = st.lists(st.sampled_from(["p", "\n", "\n", "\r\n", "\r"]), min_size=1, max_size=8).map("".join)


@settings(max_examples=40)
@given(texts, st.lists(texts, max_size=1))
async def test_lines_that_are_read_and_written_back_change_nothing(pads, text, appends):
    async with in_memory(pads, "workflows") as agent:
        desk = Desk(agent)
        pad = await desk.pad(text, *appends)
        total = (await desk.get(pad))["total_lines"]
        for first in range(1, total + 1):
            for last in {first, first + 1, total}:
                read = await desk.get(pad, line_range={"start": first, "end": last})
                edit = {"start_line": first, "end_line": last, "content": read["content"]}
                reply = await desk("update-scratchpad", id=pad, mode="replace_lines", **edit)
                assert reply["message"] == "Unchanged"


async def test_thoughts_and_the_focus_are_no_workflows(pads):
    async with in_memory(pads, "workflows", "think") as agent:
        desk = Desk(agent)

        async def names():
            return [workflow["name"] for workflow in (await desk("list-workflows"))["workflows"]]

        await desk.pad("zebra")
        await agent.call("think", thought="zebra")
        PadHome(pads).save(lambda _: "zebra", None)
        assert (await desk("get-latest-active-workflow"))["workflow"]["name"] == "work"
        assert (await names(), await desk.scores("zebra")) == (["work"], [("work", 1)])
        await agent.call("clear_thoughts")
        assert await names() == ["work"]
        pads.write("think/mine.md", "text")
        await desk.workflow("focus", project_scope="shop")
        assert await names() == ["focus", "think", "work"]


@pytest.mark.parametrize("size", [{"lines": 50}, {"blocks": 40}, {"chars": 40_000}])
async def test_a_cut_tail_keeps_the_end_and_pages_backwards(desk, size):
    pad = await desk.pad("start", *(f"{number} {'結論' * 500}" for number in range(60)), "THE END")
    first = await desk("tail-scratchpad", id=pad, tail_size=size)
    shown = first["scratchpad"]
    assert shown["content"].endswith("THE END")
    assert (shown["content_truncated"], shown["tail_chars"]) == (True, len(shown["content"]))
    text = await desk.text(pad)
    assert first["message"].startswith(f"From line {shown['total_lines'] - shown['tail_lines'] + 1};")
    await desk("update-scratchpad", id=pad, mode="replace", content="gone")
    earlier = await desk("tail-scratchpad", id=pad, cursor=first["cursor"])
    assert text.endswith(earlier["scratchpad"]["content"] + shown["content"])


@pytest.mark.parametrize(
    ("heading", "marker"),
    [
        ("## 🔍 Research Findings", "Research Findings"),
        ("## 🔍 Research Findings", "## Research Findings"),
        ("## Tasks (open)", "## Tasks"),
    ],
)
async def test_a_marker_finds_the_one_heading_that_contains_it(desk, heading, marker):
    pad = await desk.pad(f"{heading}\na\n\n## Next\nSee {marker}")
    reply = await desk("update-scratchpad", id=pad, mode="append_section", section_marker=marker, content="X")
    assert f"used section '{heading}'" in reply["message"]
    assert await desk.text(pad) == f"{heading}\na\nX\n\n## Next\nSee {marker}"


@pytest.mark.parametrize(
    ("text", "marker", "named"),
    [
        ("## Tasks 1\n## Tasks 2", "## Tasks", "'## Tasks 1' (line 1), '## Tasks 2' (line 2)"),
        ("# T\n<!-- TODO -->\na", "<!-- TODO -->", "'<!-- TODO -->' (line 2)"),
        ("```\n## A", "## A", "'## A' (line 2)"),
    ],
)
async def test_an_unclear_marker_is_refused_with_its_candidates(desk, text, marker, named):
    edit = {"id": await desk.pad(text), "mode": "append_section", "section_marker": marker, "content": "X"}
    assert named in await desk.refusal("update-scratchpad", **edit)
    assert await desk.text(edit["id"]) == text


async def test_a_workflows_path_works_as_its_id(desk):
    await desk.workflow("Auth")
    assert (await desk("extract-workflow-info", workflow_id="Auth", extraction_prompt="q"))["model_used"]
    pad = await desk.pad("a", workflow="Auth")
    assert (await desk("append-scratchpad", id="Auth", content="b"))["scratchpad"]["id"] == pad
    assert "no pad Auth/typo" in await desk.refusal("append-scratchpad", id="Auth/typo", content="b")


async def test_a_pad_outside_every_workflow_is_reached_by_path_and_by_its_workflow_id(desk, pads):
    for number in range(5):
        pads.write(f"other/zebra-{number}", "zebra zebra")
    pads.write("notes.md", "a zebra and more")
    loose = {"workflow_id": (await desk.get("notes.md"))["workflow_id"]}
    found = await desk("search-scratchpads", query="zebra", limit=1, **loose)
    assert [result["scratchpad"]["path"] for result in found["results"]] == ["notes.md"]
    assert not found["has_more"]
    assert "create-workflow" in await desk.refusal("create-scratchpad", title="t", content="", **loose)
    assert "create-workflow" in await desk.refusal("update-workflow-status", is_active=False, **loose)


async def test_a_missing_file_is_refused_alike_when_read_and_when_summarised(pads):
    async with in_memory(pads, "files") as agent:
        file = {"agent_id": "ann", "path": "./nope"}
        assert await agent.refusal("summarize_file", **file) == await agent.refusal("read_file", **file)
