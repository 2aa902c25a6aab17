import asyncio
import json
import os
import socket
import sqlite3
import subprocess
import threading
from contextlib import ExitStack, closing

import pytest
from support.clients import SCRATCHPAD
from support.http_servers import (
    GATEWAY_KEY,
    as_user,
    bearer,
    events,
    http_server,
    last_event,
)

from scratchpad import Limits, Scratchpad
from scratchpad.core.users.keys import Keys
from scratchpad.server import waits
from scratchpad.server.workers import Workers, working_for

both_eras = pytest.mark.parametrize("mode", ["auto", "legacy"])
needs_sigterm = pytest.mark.skipif(os.name != "posix", reason="There is no SIGTERM to catch.")


@pytest.fixture(scope="module")
def server():
    settings = {"SCRATCHPAD_AUTHOR": "operator", "SCRATCHPAD_PROJECT": "operators"}
    with http_server(None, "--toolsets", "all", **settings) as running:
        yield running


@pytest.fixture
def owner(server):
    with Scratchpad.open(server.location, project="default") as pads:
        yield pads


@pytest.fixture
def keys(owner):
    return Keys(owner.handle)


@pytest.fixture
def name(request):
    return request.node.name[:100]


@pytest.fixture
def user(name):
    return as_user(name)


@pytest.mark.anyio
@both_eras
async def test_long_chinese_text_comes_back_exactly(server, user, mode):
    # As JSON escapes the reply takes 1.2 MB, which clients would refuse as an event.
    text = "漢字" * 100_000
    async with server.agent(user, mode) as agent:
        await agent.call("write_file", agent_id="a", path="big.md", content=text)
        assert (await agent.json("read_file", agent_id="a", path="big.md"))["content"] == text


def test_the_default_address_is_loopback(server):
    assert server.url.startswith("http://127.0.0.1:")


@pytest.mark.parametrize("modern", [True, False])
def test_a_missing_wrong_or_revoked_key_gets_401(server, keys, modern):
    key, secret = keys.add("alice")
    assert server.request(bearer(secret), "tools/list", modern=modern).status == 200
    wrong = secret[:-1] + ("1" if secret.endswith("0") else "0")
    refused = [{}, bearer(""), bearer(wrong), bearer(GATEWAY_KEY[:-1]), {"Authorization": GATEWAY_KEY}]
    answers = [server.request(headers, "tools/list", modern=modern) for headers in refused]
    keys.revoke(key.id)
    answers.append(server.request(bearer(secret), "tools/list", modern=modern))
    assert {(answer.status, answer.headers["WWW-Authenticate"]) for answer in answers} == {(401, "Bearer")}


@pytest.mark.parametrize(
    "named",
    [
        None,
        "",
        "  ",
        "{{LIBRECHAT_USER_ID}}",
        "local",
        " local ",
        "LOCAL",
        "ｌｏｃａｌ",
        "local\u00a0",
        "\u200b",
    ],
)
def test_a_gateway_that_names_no_real_user_can_only_list(server, owner, named):
    owner.write("private.md", "the owner's")
    headers = bearer(GATEWAY_KEY) if named is None else as_user(named.encode())
    answer = server.call(headers, "pad_read", path="private.md")
    assert answer.refused and "X-User-ID" in answer.text
    assert "error" in server.request(headers, "resources/read", uri="pad:///private.md").body
    assert server.request(headers, "tools/list").body["result"]["tools"]
    listed = server.request(headers, "resources/list").body["result"]["resources"]
    assert listed and not [item for item in listed if item["uri"].startswith("pad:")]


def test_two_user_headers_are_refused(server):
    answer = server.call(as_user("alice") | {"x-user-id": "bob"}, "pad_list")
    assert answer.refused and "more than once" in answer.text


def test_a_users_key_fixes_the_tenant_that_a_gateway_would_name(server, keys):
    key = bearer(keys.add("zoë")[1])
    server.call(key, "pad_write", path="a.md", content="hers")
    assert server.call(as_user("zoe\u0308".encode()), "pad_read", path="a.md").text.endswith("hers")
    assert not server.call(key | {"X-User-ID": "zoë".encode()}, "pad_read", path="a.md").refused
    assert server.call(key | {"X-User-ID": "bob"}, "pad_read", path="a.md").status == 403


def test_the_owners_key_sees_their_pads_but_no_agents_area(server, owner, keys):
    owner.write("shared.md", "from the CLI")
    owner.write("@~scout/own.md", "the agent's")
    key = bearer(keys.add("local")[1])
    assert server.call(key, "pad_read", path="shared.md").text.endswith("from the CLI")
    assert server.call(key, "pad_read", path="@~scout/own.md").refused
    assert server.call(key | {"X-Project": "~scout"}, "pad_read", path="own.md").refused


def test_an_agents_key_cannot_act_for_another(server, keys, name):
    key = bearer(keys.add(name, agent="scout")[1])
    assert not server.call(key, "write_file", agent_id="scout", path="a", content="x").refused
    assert "scout only" in server.call(key, "list_files", agent_id="other").text


def test_a_read_only_key_neither_sees_nor_runs_tools_that_write(server, keys, user, name):
    key = bearer(keys.add(name, read_only=True)[1])
    every, offered = (server.request(who, "tools/list").body["result"] for who in (user, key))
    writing = [tool for tool in every["tools"] if not tool["annotations"]["readOnlyHint"]]
    assert writing and offered["tools"] == [tool for tool in every["tools"] if tool not in writing]
    assert offered["cacheScope"] == "private"
    assert all("read-only" in server.call(key, tool["name"]).text for tool in writing)
    assert not server.call(key, "pad_list").refused


def test_the_project_is_the_headers_and_nothing_comes_from_the_servers_own_settings(
    server, owner, user, name
):
    server.call(user, "pad_write", path="a.md", content="x")
    server.call(user | {"X-Project": "商店".encode()}, "pad_write", path="b.md", content="x")
    found = owner.view(tenant=name).list(all_projects=True)
    assert {(pad.project, pad.author) for pad in found} == {("default", None), ("商店", None)}


def test_health_needs_no_key_and_mcp_checks_host_and_origin(server, user):
    with server.connect() as connection:
        connection.request("GET", "/health", headers={"Host": "probe.example"})
        assert json.load(connection.getresponse()) == {"status": "ok"}
    assert server.request(user | {"Host": "other.example"}, "tools/list").status == 421
    assert server.request(user | {"Origin": "https://other.example"}, "tools/list").status == 403


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversize_body_is_refused_before_it_ends(server, user, chunked):
    most = Limits().request_bytes
    framing = {"Transfer-Encoding": "chunked"} if chunked else {"Content-Length": most + 1}
    with server.connect() as connection:
        connection.putrequest("POST", "/mcp")
        for header in (user | framing).items():
            connection.putheader(*header)
        connection.endheaders(b"%x\r\n%s" % (8 * most, bytes(most + 1)) if chunked else None)
        response = connection.getresponse()
        assert response.status == 413 and f"{most:,} bytes" in json.load(response)["error"]["message"]


@pytest.mark.parametrize("modern", [True, False])
def test_a_wait_reports_progress_and_wakes_for_its_own_user_only(server, user, modern):
    with server.waiting(user, modern=modern) as response:
        server.call(as_user("stranger"), "pad_append", path="a.md", content="not for you")
        server.call(user, "pad_append", path="a.md", content="for you")
        assert "v1 +1:\nfor you\n[cursor=" in last_event(response)["result"]["content"][0]["text"]


def test_a_listener_hears_nothing_of_other_users(server, user):
    server.call(user, "pad_write", path="mine.md", content="x")
    with server.listening(user, "pad:///theirs.md", "pad:///mine.md") as response:
        server.call(as_user("stranger"), "pad_append", path="theirs.md", content="x")
        server.call(user, "pad_append", path="mine.md", content="x")
        assert next(events(response))["params"]["uri"] == "pad:///mine.md"


def test_revoking_a_key_ends_its_waits_and_streams(server, keys, user, name):
    key, secret = keys.add(name)
    with server.waiting(bearer(secret)) as wait, server.listening(bearer(secret)) as stream:
        keys.revoke(key.id)
        server.call(user, "pad_append", path="a.md", content="written afterwards")
        assert "revoked" in last_event(wait)["result"]["content"][0]["text"]
        assert "result" in last_event(stream)


@pytest.mark.parametrize("modern", [True, False])
def test_waits_are_capped_for_each_user_and_hanging_up_frees_one(server, user, modern):
    with ExitStack() as held:
        for _ in range(waits.MOST_PER_TENANT - 1):
            held.enter_context(server.listening(user))
        with server.waiting(user, modern=modern):
            assert "Retry when one has ended" in server.call(user, "pad_changes").text
            assert not server.call(user, "pad_list").refused
            assert not server.call(as_user("stranger"), "pad_changes").refused
        assert any(not server.call(user, "pad_changes").refused for _ in range(200))


def test_a_busy_tenant_leaves_threads_for_others():
    release = threading.Event()

    async def work_for(tenant, job):
        working_for.set(tenant)
        return await asyncio.to_thread(job)

    async def main():
        asyncio.get_running_loop().set_default_executor(Workers(3, per_tenant=2))
        busy = [asyncio.create_task(work_for("busy", lambda: release.wait(30))) for _ in range(20)]
        await asyncio.create_task(work_for("other", release.set))
        return await asyncio.gather(*busy)

    assert asyncio.run(main()) == [True] * 20


def test_rate_and_storage_limits_are_each_users_own():
    with http_server(SCRATCHPAD_RATE_LIMIT="3", SCRATCHPAD_LIMITS="tenant_bytes=1048576") as server:
        for user in map(as_user, ("alice", "bob")):
            first, second = (
                server.call(user, "pad_write", path=path, content="x" * 600_000) for path in "ab"
            )
            assert not first.refused and "1,048,576 bytes" in second.text and "then retry" in second.text
            third, fourth = (server.call(user, "pad_list") for _ in range(2))
            assert not third.refused and fourth.refused and "Retry in" in fourth.text


@needs_sigterm
def test_sigterm_ends_waits_and_lets_a_write_finish(db_path):
    user = as_user("alice")
    with (
        http_server(db_path) as server,
        server.waiting(user) as new_wait,
        server.waiting(user, modern=False) as old_wait,
        server.listening(user) as stream,
        closing(sqlite3.connect(db_path)) as blocker,
        server.connect() as writer,
    ):
        blocker.execute("BEGIN IMMEDIATE")
        params = {"name": "pad_write", "arguments": {"path": "a.md", "content": "kept"}}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        writer.request("POST", "/mcp", body, user | {"Content-Type": "application/json", "Accept": "*/*"})
        server.call(user, "pad_list")  # Answered only after the write was taken in.
        server.process.terminate()
        for wait in (new_wait, old_wait):
            assert "stopping" in last_event(wait)["result"]["content"][0]["text"]
        assert "result" in last_event(stream)
        blocker.rollback()
        assert json.load(writer.getresponse())["result"]["content"][0]["text"].startswith("a.md v1")
        assert server.process.wait(timeout=20) == 0


def test_the_log_holds_no_key_or_text_and_replies_no_path(db_path, pads):
    secret, text = Keys(pads.handle).add("alice")[1], "confidential"
    with http_server(db_path, SCRATCHPAD_LOG_LEVEL="debug") as server:
        for headers in (bearer(secret), as_user("bob"), bearer(secret + "0")):
            for modern in (True, False):
                for arguments in ({"path": text, "content": text}, {"path": [text]}, text):
                    server.request(
                        headers, "tools/call", modern=modern, name="pad_write", arguments=arguments
                    )
                server.request(headers, text, modern=modern)
        with closing(sqlite3.connect(db_path)) as db:
            db.executescript("DROP TABLE chunks; DROP TABLE keys")
        failures = [
            server.call(as_user("bob"), "pad_read", path=text),
            server.request(as_user("bob"), "resources/read", uri=f"pad:///{text}"),
            server.call(bearer(secret), "pad_list"),
        ]
        log = server.stop()
    assert all("server's database" in str(answer.body) for answer in failures)
    assert db_path.name not in str(failures) and failures[-1].status == 503
    assert "'alice' calls pad_write" in log and db_path.name in log
    assert not [word for word in (text, secret[-32:], GATEWAY_KEY) if word in log]


def test_without_auth_the_caller_is_the_owner_unless_a_user_is_named(db_path, pads):
    pads.write("a.md", "the owner's")
    with http_server(db_path, "--no-auth", MCP_API_KEYS="") as server:
        assert server.call({}, "pad_read", path="a.md").text.endswith("the owner's")
        assert all(server.call({"X-User-ID": who}, "pad_read", path="a.md").refused for who in ("bob", ""))


def refusal_to_start(*options, **env):
    done = subprocess.run(
        [*SCRATCHPAD, "serve", *options], env=os.environ | env, capture_output=True, text=True, timeout=30
    )
    assert done.returncode and "Traceback" not in done.stderr
    return done.stderr


def test_the_server_does_not_start_unguarded():
    assert "scratchpad keys add" in refusal_to_start("--port", "0", MCP_TRANSPORT="http")
    assert "loopback only" in refusal_to_start("--http", "--no-auth", "--host", "0.0.0.0", "--port", "0")
    assert "go with --http" in refusal_to_start("--no-auth")


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert f"Cannot listen on 127.0.0.1:{port}" in refusal_to_start("--http", "--no-auth", PORT=port)
