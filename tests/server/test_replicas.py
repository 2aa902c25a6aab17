"""Two servers on one database."""

import itertools
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest
from support.backends import private_server
from support.http_servers import as_user, http_server

from scratchpad import Scratchpad

CLIENTS, APPENDS = 8, 100
USER = as_user("team")


@contextmanager
def two_replicas(location, *options):
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        yield list(pool.map(stack.enter_context, [http_server(location, *options) for _ in range(2)]))


@contextmanager
def restartable(backend, db_path):
    """A store's location, and its server if it has one."""
    if backend == "sqlite":
        yield db_path, None
    else:
        with private_server(backend) as database:
            yield database.new_store(), database


def test_800_appends_land_once_each_through_a_crash_of_the_database(backend, db_path):
    acknowledged, failures = itertools.count(1), []
    midway, failed = threading.Event(), threading.Event()

    def append_all(client):
        for number in range(APPENDS):
            line, deadline = f"{client}-{number}", time.monotonic() + 120
            for replica in itertools.islice(itertools.cycle(replicas), client % 2, None):
                answer = replica.call(
                    USER, "pad_append", {"scratchpad/callId": line}, path="a.md", content=line
                )
                if not answer.refused:
                    break
                failures.append(answer.text)
                failed.set()
                assert time.monotonic() < deadline, answer.text
                time.sleep(0.1)
            if next(acknowledged) == CLIENTS * APPENDS // 2:
                midway.set()

    with (
        restartable(backend, db_path) as (location, database),
        two_replicas(location) as replicas,
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        clients = pool.map(append_all, range(CLIENTS))
        if database:
            assert midway.wait(120)
            database.crash()
            assert failed.wait(60)
            database.start()
        list(clients)
        with Scratchpad.open(location, project="default") as pads:
            lines = pads.view(tenant="team").read("a.md").text.split()
    assert Counter(lines) == Counter(f"{client}-{n}" for client in range(CLIENTS) for n in range(APPENDS))
    assert bool(failures) == bool(database)
    assert all(text.startswith("The server's database") and "127.0.0.1" not in text for text in failures)


@pytest.fixture(scope="module")
def replicas(tmp_path_factory):
    with two_replicas(tmp_path_factory.mktemp("replicas") / "store.db", "--toolsets", "all") as pair:
        yield pair


@pytest.mark.parametrize("key", ["scratchpad/callId", "claudecode/toolUseId", "callId"])
def test_a_write_sent_to_both_replicas_at_once_is_made_once(replicas, key):
    def send(replica):
        return replica.call(as_user(key), "pad_append", {key: "7"}, path="a.md", content="x").text

    with ThreadPoolExecutor() as pool:
        assert {reply.split()[1] for reply in pool.map(send, replicas * 3)} == {"v1"}


def test_an_id_stands_only_for_the_same_call_of_the_same_user(replicas):
    def append(headers, content, call_id="7"):
        meta = {"callId": call_id}
        return replicas[0].call(headers, "pad_append", meta, path="@p/a.md", content=content).text.split()[1]

    alice = as_user("alice")
    assert [append(alice, "x"), append(alice, "y"), append(alice, "x", "8")] == ["v1", "v2", "v3"]
    assert append(alice | {"X-Conversation-ID": "another"}, "x") == "v4"
    assert append(as_user("bob"), "y") == "v1"


def test_a_failed_write_can_be_sent_again(replicas):
    def edit():
        return replicas[0].call(USER, "pad_edit", {"callId": "9"}, path="late.md", old_text="a", new_text="b")

    assert edit().refused
    replicas[1].call(USER, "pad_write", path="late.md", content="a")
    assert not edit().refused


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("scratchpad_create", {}),
        ("scratchpad_start", {"task": "a"}),
        ("create-workflow", {"name": "a"}),
        ("append_log", {"agent_id": "a", "path": "a", "entry": "a"}),
    ],
)
def test_every_toolset_repeats_its_whole_reply(replicas, tool, arguments):
    headers = as_user(tool) | {"X-Scratchpad-Widget": "embedded"}
    first, second = (replica.call(headers, tool, {"callId": "1"}, **arguments) for replica in replicas)
    assert not first.refused and first.body == second.body


def test_a_wait_on_one_replica_hears_a_write_on_the_other(replicas):
    with replicas[0].waiting(as_user("waiter")) as response:
        replicas[1].call(as_user("waiter"), "pad_append", path="a.md", content="from afar")
        assert b"from afar" in response.read()
