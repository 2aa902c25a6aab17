"""The contract's promises about transactions, on every kind of store."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.stores import count, increment, python, run_together, watching, writing

from scratchpad import Scratchpad
from scratchpad.errors import StoreBusyError, StoreError
from scratchpad.store.tables import LEDGERS


def test_a_body_that_raises_changes_nothing(store):
    def body(tx):
        increment(tx)
        tx.terms.replace({1: {"cat": 1}})
        assert (count(tx), tx.terms.frequencies(["cat"])) == (2, {"cat": 1})
        tx.delete(LEDGERS, ())
        raise KeyError("the body's own")

    store.write("t", increment)
    with pytest.raises(KeyError, match="the body's own"):
        store.write("t", body)
    store.write("t", increment)
    assert store.read("t", lambda tx: (count(tx), tx.terms.frequencies(["cat"]))) == (2, {})


def test_a_read_keeps_its_snapshot_while_others_commit(store, location, opened):
    other = opened(location)

    def body(tx):
        before = count(tx)
        other.write("t", lambda tx: (increment(tx), tx.terms.replace({1: {"cat": 1}})))
        return before, count(tx), tx.terms.postings("cat")

    assert store.read("t", body) == (0, 0, [])
    assert store.read("t", count) == 1


def test_a_read_sees_every_write_acknowledged_elsewhere(store, location, opened):
    other = opened(location)
    for number in range(1, 41):
        other.write("t", increment, durable=number % 2 == 1)
        assert store.read("t", count) == number


def test_a_read_neither_waits_for_an_open_write_nor_sees_it(store):
    with writing(store, "t"):
        assert store.read("t", count) == 0
    assert store.read("t", count) == 1


def test_a_hundred_threads_lose_no_update(store):
    def work(number):
        for tenant in ("shared", f"own {number}", "shared"):
            store.write(tenant, increment)
        return store.read(f"own {number}", count)

    with ThreadPoolExecutor(100) as pool:
        assert list(pool.map(work, range(100))) == [1] * 100
    assert store.read("shared", count) == 200


def test_eight_processes_start_on_no_store_and_all_their_appends_land(location):
    appends = """
with Scratchpad.open(sys.argv[1], project="p") as pads:
    for n in range(100):
        print(pads.append("log.md", f"{me} {n}").pad.version)
"""
    outputs = run_together(8, "from scratchpad import Scratchpad", appends, location)
    assert sorted(map(int, "".join(outputs).split())) == list(range(1, 801))
    with Scratchpad.open(location, project="p") as pads:
        lines = pads.read("log.md").text.splitlines()
    assert sorted(lines) == sorted(f"{me} {n}" for me in range(8) for n in range(100))


def test_a_writer_that_is_killed_leaves_no_change_and_no_lock(location, opened):
    code = """
import sys
from scratchpad.store import open_store
from scratchpad.store.tables import LEDGERS, LedgerRow
def body(tx):
    tx.put(LEDGERS, LedgerRow("", pads=50))
    print(tx.get(LEDGERS, "").pads, flush=True)
    input()
open_store(sys.argv[1], lock_wait_seconds=10).write("t", body)
"""
    with python(code, location) as process:
        assert process.stdout.readline() == "50\n"
    store = opened(location, lock_wait_seconds=10)
    store.write("t", increment)
    assert store.read("t", count) == 1


def test_a_writer_waits_out_a_lock_held_for_two_seconds(store, location, opened):
    other = opened(location)
    with ThreadPoolExecutor(1) as pool:
        with writing(other, "t"):
            waiting = pool.submit(store.write, "t", increment)
            with pytest.raises(TimeoutError):
                waiting.result(2)
        waiting.result()
    assert store.read("t", count) == 2


def test_a_lock_held_past_the_limit_is_a_clear_error_and_the_store_lives(location, opened):
    store = opened(location, lock_wait_seconds=0.1)
    for holder in (store, opened(location)):
        with writing(holder, "t"), pytest.raises(StoreBusyError, match=r"Nothing was changed\. Retry"):
            store.write("t", increment)
    store.write("t", increment)
    assert store.read("t", count) == 3


def test_an_optional_write_gives_way_at_once(location, opened):
    store = opened(location, lock_wait_seconds=3600)
    for holder in (store, opened(location)):
        with writing(holder, "t"), pytest.raises(StoreBusyError):
            store.write("t", increment, wait=False)
    store.write("t", increment, wait=False)
    assert store.read("t", count) == 3


def test_a_watch_names_a_tenant_that_another_store_wrote_to(store, location, opened, backend):
    other = opened(location)
    with watching(store) as wait_for:
        for tenant in ("t", "", "租户'"):
            other.write(tenant, increment)
            wait_for(None if backend == "sqlite" else tenant)


def test_a_read_only_store_reads_and_refuses_to_change(store, location, opened):
    store.write("t", increment)
    reader = opened(location, read_only=True)
    with pytest.raises(StoreError, match="read-only"):
        reader.write("t", increment)
    with pytest.raises(StoreError, match="read-only"):
        reader.drop_tenant("t")
    assert reader.read("t", count) == 1


def test_a_closed_store_says_so_and_keeps_its_rows(store, location, opened):
    store.write("t", increment)
    store.close()
    store.close()
    for call in (
        store.tenants,
        store.describe,
        lambda: store.read("t", count),
        lambda: store.write("t", count),
    ):
        with pytest.raises(StoreError, match="was closed"):
            call()
    assert opened(location).read("t", count) == 1


def test_a_store_describes_itself(store, location, backend):
    info = store.describe()
    assert info[:3] == (backend, location.partition("?")[0], 2)
    assert info.size_bytes > 4096
