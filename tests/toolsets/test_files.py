import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.clients import in_memory, raw_stdio

from scratchpad import Limits, Scratchpad
from scratchpad.core.users import operations

pytestmark = pytest.mark.anyio

REPLY_CHARS = Limits().reply_chars


class Area:
    """An agent's tools as methods, with its agent_id filled in."""

    def __init__(self, agent, agent_id):
        self.agent, self.agent_id = agent, agent_id

    def __getattr__(self, tool):
        return lambda **arguments: self.agent.json(tool, agent_id=self.agent_id, **arguments)

    def refusal(self, tool, **arguments):
        return self.agent.refusal(tool, agent_id=self.agent_id, **arguments)

    async def write(self, path, *contents):
        return [await self.write_file(path=path, content=content) for content in contents][-1]

    async def paths(self, **arguments):
        return [file["path"] for file in (await self.list_files(**arguments))["files"]]


@pytest.fixture
async def agent(pads):
    async with in_memory(pads, "files", "core") as agent:
        yield agent


@pytest.fixture
def ann(agent):
    return Area(agent, "ann")


def numbered(count, word="line"):
    return "".join(f"{word} {number} of a long document\n" for number in range(1, count + 1))


async def test_a_file_is_written_read_listed_and_deleted(any_pads, clock):
    async with in_memory(any_pads, "files") as agent:
        ann = Area(agent, "ann")
        assert await ann.write("a/b.md", "one", "two") == {"path": "a/b.md", "version": 2, "bytes_written": 3}
        raw = await agent.call("read_file", agent_id="ann", path="a/b.md")
        assert raw == '{"path":"a/b.md","current_version":2,"content":"two"}'
        times = {"created_at": clock(), "updated_at": clock()}
        listed = {"path": "a/b.md", "current_version": 2, "bytes": 3, **times}
        assert await ann.list_files() == {"files": [listed], "count": 1}
        assert await ann.delete_file(path="a/b.md") == {
            "path": "a/b.md",
            "deleted": True,
            "versions_removed": 2,
        }
        assert await ann.delete_file(path="a/b.md") == {
            "path": "a/b.md",
            "deleted": False,
            "versions_removed": 0,
        }
        for since in (None, 1):
            refusal = await ann.refusal("read_file", path="a/b.md", since_version=since)
            assert refusal.startswith("Error: File not found: a/b.md")


async def test_a_diff_holds_only_the_change_with_line_numbers(ann):
    text = numbered(705)
    await ann.write("a", text, text.replace("line 300 ", "row 300 "))
    lines = text.splitlines()
    assert await ann.read_file(path="a", since_version=1) == {
        "path": "a",
        "current_version": 2,
        "since_version": 1,
        "version_too_old": False,
        "diff": [
            {"op": "equal", "lines": lines[297:299], "old_line": 298, "new_line": 298},
            {"op": "remove", "lines": [lines[299]], "old_line": 300},
            {"op": "add", "lines": ["row 300 of a long document"], "new_line": 300},
            {"op": "equal", "lines": lines[300:302], "old_line": 301, "new_line": 301},
        ],
    }


async def test_the_current_version_is_unchanged_and_a_later_one_is_an_error(ann):
    await ann.write("a", "text")
    reply = await ann.read_file(path="a", since_version=1)
    assert (reply["unchanged"], reply["diff"]) == (True, [])
    assert "it is at v1" in await ann.refusal("read_file", path="a", since_version=2)
    assert "since_version" in await ann.refusal("read_file", path="a", since_version=0)


async def test_a_version_that_is_no_longer_kept_gives_the_content(ann, pads, clock):
    await ann.write("a", *map(str, range(15)))
    assert (await ann.read_file(path="a", since_version="1"))["diff"][0]["lines"] == ["0"]
    clock.advance(days=31)
    while pads.maintain():
        pass
    expected = {"path": "a", "current_version": 15, "content": "14", "version_too_old": True}
    assert await ann.read_file(path="a", since_version=1) == expected


async def test_versions_are_not_reused_after_a_delete(ann):
    await ann.write("a", "seen\n")
    await ann.delete_file(path="a")
    assert (await ann.write("a", "other\n", "last\n"))["version"] == 4
    diff = (await ann.read_file(path="a", since_version=1))["diff"]
    assert [(chunk["op"], chunk["lines"]) for chunk in diff] == [("remove", ["seen"]), ("add", ["last"])]
    assert (await ann.delete_file(path="a"))["versions_removed"] == 2


@pytest.mark.parametrize("content", ["same", ""])
async def test_identical_content_makes_no_version(ann, content):
    assert (await ann.write("a", content, content))["version"] == 1


async def test_a_diff_shows_a_final_newline_and_keeps_carriage_returns(ann):
    await ann.write("a", "a", "a\n", "a\r\n")
    await ann.write("b", "a", "a\n")
    assert (await ann.read_file(path="b", since_version=1))["diff"] == [
        {"op": "remove", "lines": ["a"], "old_line": 1, "no_final_newline": True},
        {"op": "add", "lines": ["a"], "new_line": 1},
    ]
    assert (await ann.read_file(path="a", since_version=2))["diff"][1]["lines"] == ["a\r"]


async def test_unrelated_versions_give_the_content(ann):
    new = numbered(4000, "other")
    await ann.write("a", numbered(4000), new)
    reply = await ann.read_file(path="a", since_version=1)
    assert (reply["content"], reply["diff_too_large"], "diff" in reply) == (new, True, False)


async def test_sizes_are_utf8_bytes_everywhere(ann):
    assert (await ann.write("a", "中文😀"))["bytes_written"] == 10
    assert (await ann.list_files())["files"][0]["bytes"] == 10
    assert (await ann.append_log(path="a", entry="中文😀"))["bytes_written"] == 10
    assert (await ann.get_usage_stats())["total_bytes"] == 20
    assert "NUL" in await ann.refusal("write_file", path="b", content="a\0bcd")
    assert "NUL" in await ann.refusal("append_log", path="b", entry="a\0bcd")


async def test_a_file_takes_one_mib_and_is_read_whole(ann):
    content = "é" * 2**19
    await ann.write("a", content)
    assert (await ann.read_file(path="a"))["content"] == content
    assert "1,048,576" in await ann.refusal("write_file", path="a", content=content + "x")
    assert "65,536" in await ann.refusal("append_log", path="a", entry="é" * 2**15 + "x")


async def test_paths_are_any_text_and_have_one_spelling(ann):
    names = ["C++.md", "my notes.md", "v1..v2.md", "筆記.md"]
    for name in names:
        await ann.write(name, "text")
    assert await ann.paths() == names
    assert [(await ann.write(path, "text"))["path"] for path in ("./a", "a//b", "/a")] == ["a", "a/b", "a"]
    for path in (".", "a/", "../a", ""):
        assert (await ann.refusal("write_file", path=path, content="text")).startswith("Error: ")


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [("a", ["a", "a/.x", "a/b", "a_c", "ab"]), ("a/", ["a/.x", "a/b"]), ("a_", ["a_c"]), ("A", []),
     (".", [".env"]), ("a/.", ["a/.x"]), ("/a/", ["a/.x", "a/b"]), ("%", [])],
)  # fmt: skip
async def test_a_prefix_is_literal(ann, prefix, expected):
    for path in ("a", "a/b", "a/.x", "ab", "a_c", ".env"):
        await ann.write(path, "text")
        await ann.append_log(path=path, entry="text")
    assert await ann.paths(prefix=prefix) == expected
    assert [log["path"] for log in (await ann.list_files(prefix=prefix, logs=True))["logs"]] == expected


@pytest.mark.parametrize(("kind", "stem"), [("files", ""), ("files", "漢" * 200), ("logs", "")])
async def test_a_long_list_comes_in_pages(ann, pads, kind, stem):
    paths = [f"{stem}{number:03}" for number in range(300)]
    add = (lambda view, path: view.logs.append(path, "")) if kind == "logs" else (lambda v, p: v.write(p, ""))
    pads.in_project("~ann").transaction(lambda view: [add(view, path) for path in paths])
    pages = [await ann.list_files(logs=kind == "logs")]
    while pages[-1].get("has_more"):
        pages.append(await ann.list_files(logs=kind == "logs", cursor=pages[-1]["cursor"]))
    assert [item["path"] for page in pages for item in page[kind]] == paths
    assert len(pages) > 1
    assert all(page["count"] == len(page[kind]) for page in pages)


async def test_a_missing_argument_is_named(agent):
    result = await agent.client.call_tool("list_files")
    assert result.is_error
    assert "agent_id is required" in result.content[0].text


async def test_writes_take_a_precondition_and_old_versions_can_be_read(ann, pads):
    await ann.write("a", "one", "two")
    assert "v2" in await ann.refusal("write_file", path="a", content="three", if_version=1)
    assert "v2" in await ann.refusal("delete_file", path="a", if_version=1)
    await ann.delete_file(path="a", if_version=2, author="scout")
    expected = {"path": "a", "current_version": 3, "version": 1, "content": "one"}
    assert await ann.read_file(path="a", version=1) == expected
    assert pads.history("@~ann/a")[0].author == "scout"
    pads.restore("@~ann/a")
    assert (await ann.read_file(path="a"))["content"] == "two"


async def test_an_agent_fixed_by_its_connection_has_the_core_tools_on_its_files(pads):
    async with in_memory(pads.view(agent="ann"), "files", "core") as agent:
        ann = Area(agent, "ann")
        await ann.write("a", "red\ngreen\n")
        await agent.call("pad_edit", path="@~ann/a", old_text="green", new_text="blue")
        assert await agent.text("@~ann/a", start_line=2) == "blue\n"
        assert "2: blue" in await agent.call("pad_search", query="blue", path="@~ann/")
        await agent.call("pad_manage", action="restore", path="@~ann/a", version=1)
        assert (await ann.read_file(path="a"))["content"] == "red\ngreen\n"
        assert "ann only" in await Area(agent, "bob").refusal("list_files")


@pytest.mark.parametrize("agent_id", ["", "a b", "a/b", "~ann", "é", "ann\n", "x" * 129])
async def test_an_agent_id_follows_its_rule(agent, agent_id):
    assert "agent_id" in await Area(agent, agent_id).refusal("list_files")


@pytest.mark.parametrize(
    "path", ["secret", "@~ann/secret", "~ann/secret", "@default/shared", "/@~ann/secret"]
)
async def test_no_path_leads_out_of_an_area(agent, ann, pads, path):
    await ann.write("secret", "hers")
    await ann.append_log(path="secret", entry="hers")
    pads.write("shared", "theirs")
    bob = Area(agent, "Ann" + "x" * 125)
    assert "not found" in await bob.refusal("read_file", path=path)
    assert (await bob.read_log(path=path))["missing"]
    assert await bob.paths(prefix=path) == (await bob.list_files(prefix=path, logs=True))["logs"] == []
    assert not (await bob.delete_file(path=path))["deleted"]
    assert not (await bob.delete_file(path=path, log=True))["deleted"]
    own = (await bob.write(path, "his"))["path"]
    assert await bob.paths() == [own] == [path.lstrip("/")]
    assert pads.read(f"@~{bob.agent_id}/{own}").text == "his"
    assert [pads.read(path).text for path in ("@~ann/secret", "shared")] == ["hers", "theirs"]


async def test_the_core_tools_see_no_area(agent, ann, pads):
    await ann.write("secret", "hidden words")
    await ann.append_log(path="secret", entry="hidden words")
    await agent.call("pad_write", path="open", content="text")
    assert await agent.call("pad_search", query="hidden", all_projects=True) == "No matches."
    for tool, arguments in [
        ("pad_read", {}),
        ("pad_list", {}),
        ("pad_history", {}),
        ("pad_search", {"query": "hidden"}),
        ("pad_append", {"content": "x"}),
        ("pad_manage", {"action": "move", "to": "taken"}),
    ]:
        there, absent = [
            await agent.refusal(tool, path=f"@~{id}/secret", **arguments) for id in ("ann", "eve")
        ]
        assert there.replace("ann", "eve") == absent.replace("ann", "eve")
    assert "private" in await agent.refusal("pad_manage", action="move", path="open", to="@~ann/open")
    feed = pads.view(sees_all_areas=False).feed.read(all_projects=True)
    assert [change.path for change in feed.items] == ["open"]


async def test_a_log_is_read_by_cursor_limit_and_tail(ann, clock):
    ids = []
    for number in range(105):
        ids.append((await ann.append_log(path="log", entry=f"e{number}"))["entry_id"])
        await ann.append_log(path="other", entry="between")

    async def page(**arguments):
        reply = await ann.read_log(path="log", **arguments)
        return [entry["id"] for entry in reply["entries"]], *list(reply.values())[1:]

    assert await page() == (ids[:100], 105, ids[99], True)
    assert await page(since_entry=ids[99]) == (ids[100:], 5, ids[104], False)
    assert await page(since_entry=ids[9] + 1, limit=2) == (ids[10:12], 95, ids[11], True)
    assert await page(since_entry=ids[9], tail=2) == (ids[103:], 95, ids[104], False)
    assert await page(since_entry=999) == ([], 0, 999, False)
    first = {"id": 1, "entry": "e0", "created_at": clock()}
    assert (await ann.read_log(path="log", limit=1))["entries"] == [first]
    assert "cannot be combined" in await ann.refusal("read_log", path="log", limit=1, tail=1)
    assert "tail" in await ann.refusal("read_log", path="log", tail=0)


@pytest.mark.parametrize("entry", ["x" * 65_536, "x" * 5000, '"\x01' * 1000, "漢" * 3000])
async def test_a_page_of_a_log_fits_the_budget_or_holds_one_whole_entry(agent, ann, pads, entry):
    pads.transaction(lambda view: [view.logs.append("@~ann/log", entry) for _ in range(101)])
    for arguments, last_is_shown in (({}, False), ({"tail": 100}, True)):
        raw = await agent.call("read_log", agent_id="ann", path="log", **arguments)
        reply = json.loads(raw)
        assert {item["entry"] for item in reply["entries"]} == {entry}
        assert len(raw) <= REPLY_CHARS or len(reply["entries"]) == 1
        assert reply["last_entry_id"] == reply["entries"][-1]["id"]
        assert (reply["total"], reply["has_more"]) == (101, not last_is_shown)
        assert (reply["last_entry_id"] == 101) == last_is_shown


async def test_a_log_is_reported_missing_listed_and_deleted_apart_from_files(ann):
    await ann.write("a", "file")
    reply = await ann.read_log(path="a", since_entry=7)
    assert (reply["missing"], reply["entries"], reply["last_entry_id"]) == (True, [], 7)
    await ann.append_log(path="a", entry="entry")
    await ann.delete_file(path="a")
    (log,) = (await ann.list_files(logs=True))["logs"]
    assert (log["path"], log["entries"], log["bytes"]) == ("a", 1, 5)
    assert await ann.delete_file(path="a", log=True) == {"path": "a", "deleted": True, "entries_removed": 1}
    assert (await ann.get_usage_stats())["log_count"] == 0
    assert (await ann.read_log(path="a"))["missing"]


async def test_quotas_refuse_and_deleting_is_the_way_out(pads):
    limits = Limits(area_pads=1, area_entries=2, area_bytes=1000)
    async with in_memory(pads.view(limits=limits), "files") as agent:
        ann = Area(agent, "ann")
        await ann.write("a", "")
        await ann.append_log(path="log", entry="x" * 900)
        refusals = [
            await ann.refusal("write_file", path="b", content=""),
            await ann.refusal("write_file", path="a", content="x" * 101),
            await ann.refusal("append_log", path="log", entry="x" * 101),
        ]
        await ann.append_log(path="log", entry="")
        refusals.append(await ann.refusal("append_log", path="log", entry=""))
        assert all(refusal.startswith("Error: Quota:") for refusal in refusals)
        await Area(agent, "bob").write("a", "x" * 1000)
        await ann.delete_file(path="log", log=True)
        await ann.append_log(path="log", entry="x" * 1000)


async def test_successful_calls_are_counted_outside_the_feed(agent, ann, pads, db_path):
    await ann.write("a", "text")
    cursor = pads.feed.read(all_projects=True).cursor
    await ann.read_file(path="a")
    await ann.refusal("read_file", path="missing")
    await Area(agent, "bob").list_files()
    usage = {"agent_id": "ann", "total_bytes": 4, "file_count": 1, "log_count": 0, "total_operations": 3}
    assert await ann.get_usage_stats() == usage
    operations.save(pads.handle)
    assert (await ann.get_usage_stats())["total_operations"] == 4
    assert pads.feed.read(cursor=cursor, all_projects=True).cursor == cursor
    operations.save(pads.handle)
    with raw_stdio(db_path, "--toolsets", "files", "--read-only") as reader:
        for _ in range(2):
            reply = reader.call("get_usage_stats", agent_id="ann")
            assert json.loads(reply["content"][0]["text"])["total_operations"] == 4


async def test_counts_are_saved_unasked(ann, pads, db_path, monkeypatch):
    saved, save = threading.Event(), operations.save
    monkeypatch.setattr(operations, "save", lambda handle: (save(handle), saved.set()))
    await ann.list_files()
    assert saved.wait(30)
    with Scratchpad.open(db_path, project="~ann") as other:
        assert operations.total(other.handle) == 1


def test_several_servers_write_at_once_without_a_failure(db_path, pads):
    ready = threading.Barrier(3, timeout=60)

    def work(name):
        with raw_stdio(db_path, "--toolsets", "files") as client:
            ready.wait()
            return [
                client.call(
                    "write_file", agent_id="ann", path=name, content=random.Random(n).randbytes(99).hex()
                )
                for n in range(60)
            ]

    with ThreadPoolExecutor() as pool:
        results = [result for results in pool.map(work, "abc") for result in results]
    assert [result for result in results if result.get("isError")] == []
    assert [pad.version for pad in pads.list("@~ann/")] == [60, 60, 60]
