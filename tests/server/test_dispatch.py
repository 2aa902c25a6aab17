"""Our dispatcher stands in for the SDK's on stdio, so it must answer as that one does."""

import json
import subprocess

import anyio
import mcp_types as types
import pytest
from mcp.shared.message import SessionMessage
from support.clients import SCRATCHPAD, raw_stdio

from scratchpad import toolsets
from scratchpad.server.app import build_server
from scratchpad.server.upkeep import Upkeep

CLIENT = {"name": "raw", "version": "1"}
HANDSHAKE = "initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": CLIENT}
ENVELOPE = {types.PROTOCOL_VERSION_META_KEY: "2026-07-28", types.CLIENT_CAPABILITIES_META_KEY: {}}
REQUESTS = [
    ("ping", {}),
    ("server/discover", {}),
    ("tools/list", {}),
    ("tools/call", {"name": "pad_append", "arguments": {"path": "a", "content": "é中😀\u2028\x01"}}),
    ("tools/call", {"name": "pad_read", "arguments": {"path": "a"}}),
    ("tools/call", {"name": "pad_read", "arguments": {"path": "missing"}}),
    ("tools/call", {"name": "pad_read", "arguments": "a"}),
    ("tools/call", {}),
    ("resources/read", {"uri": "other://a"}),
    ("prompts/get", {"name": "missing"}),
    ("no/such/method", {}),
]
SCRIPTS = {
    "handshake": [REQUESTS[0], REQUESTS[2], HANDSHAKE, *REQUESTS],
    "stateless": [
        *((method, params | {"_meta": ENVELOPE}) for method, params in REQUESTS),
        ("tools/list", {"_meta": ENVELOPE | {types.PROTOCOL_VERSION_META_KEY: "2099-01-01"}}),
        ("tools/list", {"_meta": {types.PROTOCOL_VERSION_META_KEY: "2026-07-28"}}),
    ],
}


async def answers_of_the_sdk(pads, requests):
    async def identify(context):
        return pads

    server = build_server(toolsets.select(["core"]), identify, Upkeep())
    to_server, inbox = anyio.create_memory_object_stream()
    outbox, from_server = anyio.create_memory_object_stream()
    answers = []
    async with from_server, anyio.create_task_group() as tasks, to_server:
        tasks.start_soon(server.run, inbox, outbox, server.create_initialization_options())
        for request in requests:
            await to_server.send(SessionMessage(types.JSONRPCRequest(**request)))
            answer = (await from_server.receive()).message
            answers.append(answer.model_dump(by_alias=True, exclude_unset=True))
    return answers


@pytest.mark.anyio
@pytest.mark.parametrize("era", SCRIPTS)
async def test_answers_are_those_of_the_sdks_own_loop(pads, tmp_path, era):
    requests = [
        {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        for number, (method, params) in enumerate(SCRIPTS[era])
    ]
    output = subprocess.check_output(
        [*SCRATCHPAD, "serve", "--db-path", tmp_path / "other.db"],
        input="\n".join(map(json.dumps, requests)).encode(),
    )
    ours = sorted(map(json.loads, output.splitlines()), key=lambda answer: answer["id"])
    expected = await answers_of_the_sdk(pads, requests)
    if era == "handshake":  # Only a connection that stays with one client can keep subscriptions.
        expected[2]["result"]["capabilities"]["resources"]["subscribe"] = True
    assert ours == expected


@pytest.mark.parametrize("request_id", [0, -1, 2**70, "", "中\ud83d"])
def test_any_id_comes_back_as_it_was_sent(db_path, request_id):
    with raw_stdio(db_path) as client:
        client.send({"id": request_id, "method": "ping"})
        assert client.receive() == {"jsonrpc": "2.0", "id": request_id, "result": {}}


def test_a_wait_that_is_open_when_stdin_closes_is_told_so_unless_it_was_cancelled(db_path):
    with raw_stdio(db_path) as client:
        for request_id in (7, 8):
            client.start_call("pad_changes", request_id=request_id, wait_seconds=60)
        client.send({"method": "notifications/cancelled", "params": {"requestId": "7"}})
        client.process.stdin.close()
        (answer,) = map(json.loads, client.process.stdout)
    assert (answer["id"], answer["error"]["code"]) == (8, types.CONNECTION_CLOSED)
