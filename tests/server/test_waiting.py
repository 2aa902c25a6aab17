import sys
from pathlib import Path

import pytest
from support.clients import raw_stdio

from scratchpad import Scratchpad

PROJECT = ("--project", "default")


def start_wait(client, request_id, path):
    """Its first progress shows that the server has taken it up."""
    params = {
        "name": "pad_changes",
        "arguments": {"path": path, "wait_seconds": 600},
        "_meta": {"progressToken": request_id},
    }
    client.send({"id": request_id, "method": "tools/call", "params": params})
    while (progress := client.receive()["params"])["progressToken"] != request_id:
        pass
    assert progress["total"] == 600


def next_reply(client):
    while "id" not in (message := client.receive()):
        pass
    return message["id"], message["result"]["content"][0]["text"]


def test_a_waiter_is_woken_by_another_process_and_only_for_its_path(location):
    with raw_stdio(location, *PROJECT) as client, Scratchpad.open(location, project="default") as pads:
        start_wait(client, 1, "team")
        pads.append("elsewhere", "not this")
        pads.append("team/a", "this")
        assert next_reply(client)[1].startswith("team/a v1 +1:\nthis\n[cursor=")


def test_two_hundred_waiters_block_no_call_and_hold_no_thread(location):
    with raw_stdio(location, *PROJECT) as client:
        for number in range(200):
            start_wait(client, number + 10, "go")
        client.start_call("pad_append", path="other", content="x")
        assert next_reply(client) == (1, "other v1 +1 lines")
        if sys.platform == "linux":
            assert len(list(Path(f"/proc/{client.process.pid}/task").iterdir())) < 50
        client.start_call("pad_append", path="go", content="now")
        replies = dict(next_reply(client) for _ in range(201))
    assert all("\nnow\n" in replies[number + 10] for number in range(200))


def test_a_cancelled_wait_never_answers_and_others_go_on(db_path):
    with raw_stdio(db_path) as client:
        start_wait(client, 10, "go")
        start_wait(client, 11, "go")
        client.send({"method": "notifications/cancelled", "params": {"requestId": 10}})
        client.start_call("pad_append", path="go", content="now")
        assert {next_reply(client)[0], next_reply(client)[0]} == {1, 11}
        client.process.stdin.close()
        assert b"now" not in client.process.stdout.read()


@pytest.mark.parametrize("subscribed", [False, True])
def test_closing_stdin_during_a_long_wait_ends_the_server(db_path, subscribed):
    with raw_stdio(db_path) as client:
        if subscribed:
            client.send({"id": 2, "method": "resources/subscribe", "params": {"uri": "pad:///a"}})
            assert "result" in client.receive()
        start_wait(client, 1, "never")
        client.process.stdin.close()
        assert client.process.wait(timeout=20) == 0
