"""What every store offers to checks and repairs."""

import pytest
from support.stores import count, increment, writing

from scratchpad.errors import NotFoundError, StoreError
from scratchpad.store import open_store

TERMS = {3: {"auth": 2, "a.b/c": 1}, 7: {"權杖": 1}, 1 << 40: {"#open-item": 1}}


def test_a_tenants_terms_are_listed_in_order_and_read_back(store):
    store.write("a", lambda tx: tx.terms.replace({**TERMS, 5: {}}))
    store.write("b", lambda tx: tx.terms.replace({4: {"other": 1}}))
    assert store.read("a", lambda tx: tx.terms.chunks(0, 10)) == [3, 7, 1 << 40]
    assert store.read("a", lambda tx: tx.terms.chunks(4, 1)) == [7]
    assert store.read("a", lambda tx: tx.terms.stored([4, 5, *TERMS])) == TERMS
    assert store.read("nobody", lambda tx: (tx.terms.chunks(0, 10), tx.terms.stored([3]))) == ([], {})


def test_compacting_keeps_rows_and_terms_and_verifying_waits_for_no_writer(store):
    store.write("a", lambda tx: tx.terms.replace(TERMS))
    store.write("a", increment)
    assert store.compact()
    assert store.read("a", lambda tx: (count(tx), tx.terms.postings("auth"))) == (1, [(2, [3])])
    with writing(store, "a"):
        assert store.verify() == []


def test_a_store_is_made_only_if_that_is_allowed(location, opened, tmp_path):
    for _ in range(2):
        with pytest.raises(NotFoundError, match="no store"):
            open_store(location, lock_wait_seconds=1, create=False)
    assert not list(tmp_path.glob("store.db*"))
    opened(location)
    with pytest.raises(StoreError, match="read-only"):
        opened(location, create=False, read_only=True).compact()


@pytest.mark.parametrize("backend", ["postgres", "mongo"])
def test_a_dropped_index_is_reported_and_made_again(backend, location, store):
    if backend == "postgres":
        with pytest.importorskip("psycopg").connect(location) as db:
            db.execute("DROP INDEX scratchpad_pads_by_id")
    else:
        with pytest.importorskip("pymongo").MongoClient(location) as client:
            client.get_default_database().scratchpad_rows.drop_index("pads_by_id_1")
    (damage,) = store.verify()
    assert "pads_by_id" in damage.message
    store.compact()
    assert store.verify() == []
