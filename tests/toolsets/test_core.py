import random

import pytest
from support.clients import in_memory

from scratchpad.text.tokens import estimate_tokens

pytestmark = pytest.mark.anyio


@pytest.fixture
async def agent(pads):
    async with in_memory(pads) as connected:
        yield connected


async def test_a_write_answers_in_one_short_line(agent):
    assert (
        await agent.call("pad_write", path="auth/a.md", content="x\n" * 50_000) == "auth/a.md v1 +50000 lines"
    )
    assert await agent.call("pad_append", path="auth/a.md", content="a\nb\nc") == "auth/a.md v2 +3 lines"
    assert (
        await agent.call("pad_edit", path="auth/a.md", old_text="b", new_text="B")
        == "auth/a.md v3 +1 -1 lines"
    )
    assert (
        await agent.call("pad_edit", path="auth/a.md", old_text="B", new_text="B") == "auth/a.md v3 unchanged"
    )


async def test_a_read_is_a_header_and_the_exact_text(agent):
    await agent.call("pad_write", path="a", content="one\r\n\n  three  \n")
    assert await agent.call("pad_read", path="a") == "a v1 lines 1-3 of 3\none\r\n\n  three  \n"
    assert (
        await agent.call("pad_read", path="a", start_line=3, end_line=99)
        == "a v1 lines 3-3 of 3\n  three  \n"
    )
    assert "has 3 lines" in await agent.refusal("pad_read", path="a", start_line=4)
    await agent.call("pad_write", path="b", content="")
    assert await agent.call("pad_read", path="b") == "b v1 empty\n"


async def test_sections_follow_the_real_headings(agent):
    text = "### API v1\nold\n\n## API\n```sh\n# install\n```\n#123 fixed\n\nNext\n----\nend\n"
    await agent.call("pad_write", path="a", content=text)
    outline = await agent.call("pad_read", path="a", outline=True)
    assert outline == "a v1 outline of 12 lines\n1-3 ### API v1\n4-9 ## API\n10-12 ## Next\n"
    await agent.call("pad_append", path="a", section="## API", content="X")
    assert await agent.text("a", section="API") == "## API\n```sh\n# install\n```\n#123 fixed\nX\n\n"
    await agent.call("pad_edit", path="a", section="API", new_text="## API\nnew", if_version=2)
    assert await agent.text("a") == "### API v1\nold\n\n## API\nnew\n\nNext\n----\nend\n"
    assert "made section 'Z'" in await agent.call("pad_append", path="a", section="Z", content="z")


async def test_an_ambiguous_section_lists_the_candidates(agent):
    await agent.call("pad_write", path="a", content="# Notes\none\n# Notes\ntwo\n")
    refusal = await agent.refusal("pad_append", path="a", section="Notes", content="x")
    assert "line 1" in refusal and "line 3" in refusal


async def test_ambiguous_old_text_names_its_lines(agent):
    await agent.call("pad_write", path="a", content="a: todo\nb: todo")
    assert "lines 1, 2" in await agent.refusal("pad_edit", path="a", old_text="todo", new_text="done")
    assert "2 replaced" in await agent.call(
        "pad_edit", path="a", old_text="todo", new_text="done", replace_all=True
    )


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("pad_write", {"content": "mine"}),
        ("pad_edit", {"new_text": "mine", "old_text": "# S"}),
        ("pad_edit", {"new_text": "mine", "section": "S"}),
        ("pad_edit", {"new_text": "mine", "start_line": 2, "end_line": 2}),
    ],
)
async def test_a_stale_or_misspelt_version_changes_nothing(agent, tool, arguments):
    await agent.call("pad_write", path="a", content="# S\nfirst")
    await agent.call("pad_write", path="a", content="# S\ntheirs", if_version=1, author="scout")
    assert "is at v2 (by scout)" in await agent.refusal(tool, path="a", if_version=1, **arguments)
    assert "'if_verison'. Did you mean if_version?" in await agent.refusal(
        tool, path="a", if_verison=1, **arguments
    )
    assert await agent.text("a") == "# S\ntheirs"


async def test_since_version_gives_only_the_change(agent):
    await agent.call("pad_write", path="a", content="\n".join(f"line {n}" for n in range(1, 706)))
    await agent.call("pad_edit", path="a", old_text="line 300\n", new_text="changed\n")
    await agent.call("pad_append", path="a", content="added\n")
    assert await agent.call("pad_read", path="a", since_version=1) == (
        "a v3 changes since v1\n@@ -300 +300 @@\n-line 300\n+changed\n@@ -705,0 +706 @@\n+added\n"
    )
    assert await agent.call("pad_read", path="a", since_version=3) == "a v3 unchanged since v3"
    assert "it is at v3" in await agent.refusal("pad_read", path="a", since_version=4)


async def test_since_version_shows_a_final_newline(agent):
    await agent.call("pad_write", path="a", content="filler\n" * 30 + "a")
    await agent.call("pad_write", path="a", content="filler\n" * 30 + "a\n", if_version=1)
    assert await agent.text("a", since_version=1) == "@@ -31 +31 @@\n-a\n\\ No newline at end of file\n+a\n"


async def test_since_version_gives_the_text_when_that_is_shorter_or_the_version_is_gone(agent):
    unrelated = [
        "".join(f"{random.Random(seed + n).random()}\n" for n in range(52_000)) for seed in (0, 10**6)
    ]
    await agent.call("pad_write", path="a", content=unrelated[0])
    await agent.call("pad_write", path="a", content=unrelated[1], if_version=1)
    assert (await agent.call("pad_read", path="a", since_version=1)).startswith("a v2 lines 1-")
    await agent.call("pad_manage", action="move", path="a", to="b")
    await agent.call("pad_write", path="a", content="another")
    assert (
        await agent.call("pad_read", path="a", since_version=1)
        == "a v3 lines 1-1 of 1 (v1 is no longer kept)\nanother"
    )


@pytest.mark.parametrize("view", [{}, {"outline": True}, {"since_version": 1}, {"last_lines": 150}])
async def test_small_pages_join_to_the_one_large_page(agent, view):
    await agent.call(
        "pad_write", path="a", content="".join(f"# 標題 {n}\n{'text ' * 9}\n" for n in range(100))
    )
    await agent.call("pad_edit", path="a", old_text="0\n", new_text="0!\n", replace_all=True)
    pages = await agent.pages("pad_read", path="a", max_tokens=60, **view)
    assert len(pages) > 1
    assert all(estimate_tokens(page) <= 60 for page in pages)
    assert await agent.text("a", max_tokens=60, **view) == await agent.text("a", **view)


async def test_every_default_reply_is_within_budget_and_can_be_continued(agent, pads):
    def fill(pads):
        for number in range(500):
            pads.write(f"{'很長的資料夾' * 8}/{number}", "needle 快取")
        pads.write("english", "A needle in some plain English words.\n" * 8000)
        pads.write("chinese", "明天檢查快取設定後重啟服務" * 8000)
        for number in range(120):
            pads.append("busy", str(number), author="名" * 128)

    pads.transaction(fill)
    for tool, arguments in [
        ("pad_read", {"path": "english"}),
        ("pad_read", {"path": "chinese"}),
        ("pad_list", {}),
        ("pad_history", {"path": "busy"}),
        ("pad_search", {"query": "needle 快取"}),
        ("pad_search", {"query": "needle", "mode": "literal", "limit": 100, "context_lines": 5}),
    ]:
        reply = await agent.call(tool, **arguments)
        assert len(reply) <= 24_000 and estimate_tokens(reply) <= 8000
        assert "\n[more: cursor=" in reply
    assert len("\n".join(await agent.pages("pad_list")).split("\n")) == 503
    assert sum(page.count("\n") for page in await agent.pages("pad_history", path="busy")) == 120


async def test_a_cursor_fits_only_the_pad_it_came_from(agent):
    for path in "ab":
        await agent.call("pad_write", path=path, content="line\n" * 10_000)
    cursor = (await agent.call("pad_read", path="a")).rpartition("=")[2].rstrip("]")
    assert "cursor" in await agent.refusal("pad_read", path="b", cursor=cursor)


async def test_lists_and_history_say_who_and_when(agent, clock):
    await agent.call("pad_write", path="auth/a.md", content="word " * 80, author="lead")
    clock.advance(seconds=300)
    await agent.call("pad_manage", action="move", path="auth/a.md", to="auth/b.md", author="scout")
    assert await agent.call("pad_list") == "auth/b.md v2 ~100 tokens by scout 0s ago"
    assert await agent.call("pad_history", path="auth/b.md") == (
        "auth/b.md v2 and earlier\nv2 move from auth/a.md by scout 0s ago\nv1 write +1 lines by lead 5m ago"
    )


async def test_search_shows_paths_and_numbered_lines(agent):
    await agent.call("pad_write", path="ops/notes", content="intro\nretry limit is five\n")
    await agent.call("pad_write", path="ops/other", content="what did we eat")
    assert (await agent.call("pad_search", query="what retry limit did we choose")).startswith(
        "ops/notes v1\n2: retry limit is five"
    )
    assert await agent.call("pad_search", query="zebra") == "No matches."


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("pad_read", {}),
        ("pad_edit", {"old_text": "a", "new_text": "b"}),
        ("pad_history", {}),
        ("pad_manage", {"action": "delete"}),
        ("pad_manage", {"action": "restore"}),
        ("pad_manage", {"action": "move", "to": "b"}),
    ],
)
async def test_a_missing_pad_is_one_clear_error(agent, tool, arguments):
    assert (await agent.refusal(tool, path="nope", **arguments)).startswith("There is no pad nope.")


async def test_arguments_that_do_not_go_together_are_refused(agent):
    await agent.call("pad_write", path="a", content="text")
    assert "cannot be combined" in await agent.refusal("pad_read", path="a", last_lines=1, last_blocks=1)
    assert "only path" in await agent.refusal("pad_manage", action="delete", path="a", version=1)
    assert "path and to" in await agent.refusal("pad_manage", action="move", path="a")
    assert await agent.text("a") == "text"
