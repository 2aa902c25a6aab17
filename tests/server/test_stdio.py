"""Real server processes."""

import asyncio
import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support.clients import SCRATCHPAD, RawClient, over_stdio, raw_stdio

from scratchpad import Scratchpad

pytestmark = pytest.mark.anyio


def stored(db_path, path):
    with Scratchpad.open(db_path) as pads:
        return pads.read(path).text


@pytest.mark.parametrize(("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
async def test_both_protocol_eras_are_served(db_path, mode, revision):
    text = "漢字" * 100_000
    async with over_stdio(db_path, mode=mode) as agent:
        assert agent.client.protocol_version == revision
        assert "pads" in agent.client.instructions
        await agent.call("pad_write", path="a", content=text)
        assert await agent.text("a") == text


async def test_eight_servers_starting_on_no_store_lose_no_append(db_path):
    async def work(name):
        async with over_stdio(db_path) as agent:
            return [await agent.call("pad_append", path="log", content=f"{name}-{n}") for n in range(100)]

    receipts = await asyncio.gather(*map(work, range(8)))
    assert {line.split()[1] for lines in receipts for line in lines} == {f"v{n}" for n in range(1, 801)}
    assert sorted(stored(db_path, "log").split("\n")) == sorted(
        f"{a}-{n}" for a in range(8) for n in range(100)
    )


async def test_edits_to_different_places_from_one_read_all_land(db_path):
    with Scratchpad.open(db_path) as pads:
        pads.write("plan", "".join(f"task {n}\n" for n in range(30)))

    async def work(first):
        async with over_stdio(db_path) as agent:
            for n in range(first, 30, 3):
                lines = {"start_line": n + 1, "end_line": n + 1}
                await agent.call(
                    "pad_edit", path="plan", new_text=f"done {n}\nnote {n}", if_version=1, **lines
                )

    await asyncio.gather(*map(work, range(3)))
    assert stored(db_path, "plan") == "".join(f"done {n}\nnote {n}\n" for n in range(30))


@pytest.mark.parametrize("acknowledged", [1, 20, 45])
def test_every_acknowledged_write_survives_a_kill(db_path, acknowledged):
    with raw_stdio(db_path) as client:
        for n in range(200):
            client.start_call("pad_append", request_id=n, path="log", content=f"entry {n} " + "x" * 100)
        answered = [client.receive()["id"] for _ in range(acknowledged)]
        client.process.kill()
    lines = stored(db_path, "log").split("\n")
    assert {f"entry {n} " + "x" * 100 for n in answered} <= set(lines)
    assert len(lines) == len(set(lines)) and all(line.endswith("x" * 100) for line in lines)


def test_stdout_carries_only_the_protocol_even_when_debugging(db_path):
    with raw_stdio(db_path, env={"SCRATCHPAD_LOG_LEVEL": "debug"}, stderr=subprocess.DEVNULL) as client:
        client.start_call("pad_write", request_id=1, path="a", content="text")
        client.start_call("pad_write", request_id=2)
        client.process.stdin.close()
        replies = {reply["id"]: reply["result"] for reply in map(json.loads, client.process.stdout)}
        assert client.process.wait() == 0
    assert not replies[1].get("isError") and replies[2]["isError"]


def test_the_server_exits_when_the_client_leaves(db_path):
    with raw_stdio(db_path) as client:
        client.process.stdin.close()
        assert client.process.wait(timeout=2) == 0


def test_a_write_waits_for_the_lock_and_other_calls_go_on(db_path):
    with raw_stdio(db_path) as client, closing(sqlite3.connect(db_path, isolation_level=None)) as other:
        client.call("pad_write", path="a", content="one")
        other.execute("BEGIN IMMEDIATE")
        client.start_call("pad_append", request_id="waiting", path="a", content="two")
        assert client.call("pad_search", query="one")["content"][0]["text"].startswith("a v1")
        other.execute("ROLLBACK")
        assert client.receive()["result"]["content"][0]["text"] == "a v2 +1 lines"


def test_the_server_exits_even_while_a_write_waits_for_the_lock(db_path):
    with raw_stdio(db_path) as client, closing(sqlite3.connect(db_path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        client.start_call("pad_append", path="a", content="text")
        client.process.stdin.close()
        assert client.process.wait(timeout=5) == 0


def test_bad_messages_are_answered_and_the_server_lives(db_path):
    call = b'"method":"tools/call","params":{"name":"pad_write","arguments":{"id":"x","content":"%s"}}'
    with raw_stdio(db_path, stderr=subprocess.DEVNULL) as client:
        for line, request_id, cause in [
            (b"nonsense", None, "not JSON"),
            (b'{"jsonrpc":"2.0","id":3}', 3, "not a JSON-RPC"),
            (b'{"jsonrpc":"2.0","id":4,' + call % b"\xff" + b"}", 4, "UTF-8"),
            (b"{" + call % (b"x" * 17_000_000) + b',"id":"last","jsonrpc":"2.0"}', "last", "16,777,216"),
        ]:
            client.send(line)
            reply = client.receive()
            assert reply["id"] == request_id and cause in reply["error"]["message"]
        assert (
            "lone surrogate" in client.call("pad_write", path="a", content="ok\ud83d")["content"][0]["text"]
        )
        assert (
            "10,485,760" in client.call("pad_write", path="a", content="x" * 11_000_000)["content"][0]["text"]
        )
        assert client.call("pad_list")["content"][0]["text"].startswith("No pads")


def test_requests_can_come_from_a_file(db_path, tmp_path):
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    params = {"name": "pad_append", "arguments": {"path": "a", "content": "text"}, "_meta": meta}
    script = tmp_path / "requests.jsonl"
    script.write_text(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}))
    with script.open() as requests:
        output = subprocess.check_output([*SCRATCHPAD, "serve", "--db-path", db_path], stdin=requests)
    assert json.loads(output)["result"]["content"][0]["text"] == "a v1 +1 lines"


async def test_read_only_and_disabled_tools_leave_only_what_was_asked(db_path):
    async with over_stdio(
        db_path, "--read-only", env={"SCRATCHPAD_DISABLED_TOOLS": "pad_list, pad_history"}
    ) as agent:
        tools = (await agent.client.list_tools()).tools
    names = {tool.name for tool in tools}
    assert {"pad_read", "pad_search"} <= names and not names & {"pad_list", "pad_history", "pad_append"}
    assert all(tool.annotations.read_only_hint for tool in tools)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_is_named_and_loses_nothing(db_path):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    with raw_stdio(db_path, preexec_fn=small_disk) as client:
        client.call("pad_write", path="a", content="kept")
        refusal = client.call("pad_append", path="a", content="x" * 2_000_000)
        assert refusal["isError"] and "full disk" in refusal["content"][0]["text"]
        assert client.call("pad_read", path="a")["content"][0]["text"] == "a v1 lines 1-1 of 1\nkept"


async def test_calls_sent_together_run_in_the_order_sent(location):
    async with over_stdio(location) as agent:
        calls = [agent.call("pad_append", path="a", content=str(n)) for n in range(5)]
        await asyncio.gather(*calls)
        assert await agent.text("a") == "0\n1\n2\n3\n4"


def test_writes_that_wait_for_the_lock_keep_their_order(db_path):
    with raw_stdio(db_path) as client, closing(sqlite3.connect(db_path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        for n in range(12):
            client.start_call("pad_append", request_id=100 + n, path="a", content=str(n))
        assert client.call("pad_list")["content"][0]["text"].startswith("No pads")
        other.execute("ROLLBACK")
        assert len([client.receive() for _ in range(12)]) == 12
    assert stored(db_path, "a").split() == [str(n) for n in range(12)]


def test_a_queue_of_writes_that_is_still_moving_is_finished_after_stdin_closes(db_path):
    """The queue is long enough to outlast the short wait that ends the server when nothing moves."""
    slow = "import time, scratchpad.cli as cli, scratchpad.core.pads.writing as w; append = w.append; "
    slow += "w.append = lambda *args: time.sleep(0.1) or append(*args); cli.main()"
    command = [sys.executable, "-c", slow, "serve", "--db-path", db_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        client = RawClient(process)
        client.shake_hands()
        with closing(sqlite3.connect(db_path, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            for n in range(15):
                client.start_call("pad_append", request_id=100 + n, path="a", content=str(n))
            client.call("pad_list")
        process.stdin.close()
        assert ["result" in json.loads(line) for line in process.stdout] == [True] * 15
