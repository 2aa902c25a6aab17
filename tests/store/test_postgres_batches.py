"""Statements reach PostgreSQL in batches. Whatever befalls one, the next starts clean."""

import pytest
from support.stores import count, increment

from scratchpad import Scratchpad
from scratchpad.store.tables import UNDOS, UndoRow


@pytest.fixture
def backend():
    return "postgres"


@pytest.fixture
def connection_class(location):
    from scratchpad.store.postgres.connection import Connection

    return Connection


def test_an_append_takes_seven_round_trips(location, connection_class, monkeypatch):
    batches, run = [], connection_class.run
    with Scratchpad.open(location, project="p") as pads:
        pads.write("log.md", "one\n")
        monkeypatch.setattr(connection_class, "run", lambda *args: batches.append(args) or run(*args))
        pads.append("log.md", "two")
    assert len(batches) == 7


def test_a_commit_stands_though_its_notice_is_refused(store):
    too_long_for_a_notice = "t" * 8000
    store.write(too_long_for_a_notice, increment)
    assert store.read(too_long_for_a_notice, count) == 1


def test_an_interrupted_batch_is_not_sent_again_and_leaves_no_results_behind(
    store, connection_class, monkeypatch
):
    def interrupt(db, exchange):
        monkeypatch.undo()
        next(exchange, None)
        raise KeyboardInterrupt

    store.write("t", increment)
    monkeypatch.setattr(connection_class, "wait", interrupt)
    with pytest.raises(KeyboardInterrupt):
        store.read("other", count)
    assert store.read("t", count) == 1


def test_a_batch_larger_than_the_sockets_buffers_arrives_whole(store):
    rows = [UndoRow(1, version, bytes(4000)) for version in range(5000)]
    store.write("t", lambda tx: tx.put(UNDOS, *rows))
    assert store.read("t", lambda tx: tx.scan(UNDOS)) == rows
