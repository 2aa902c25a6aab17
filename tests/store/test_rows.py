"""The contract's promises about rows and terms, on every kind of store."""

import random
from operator import attrgetter
from typing import get_args

import pytest

from scratchpad.model import MIB, Limits
from scratchpad.store.contract import CHUNK_BITS
from scratchpad.store.tables import CHUNKS, CLAIMS, LEDGERS, PADS, PADS_BY_PATH, TABLES, UNDOS

INTEGERS = [-(2**63), -(2**31) - 1, -1, 0, 1, 9, 10, 2**31, 2**53 + 1, 2**63 - 1]
STRINGS = sorted(
    ["", " ", "\x01", "$gt", "%s", "'", '"', "\\", "NULL", "{a,b}", "1", "01", "B", "Z", "_", "a",
     "a\x01", "a b", "a/b", "ab", "e\u0301", "é", "中", "\ue000", "\uffff", "😀", "\U0010ffff"]
)  # fmt: skip
BYTES = [b"", b"\0", bytes(range(256))]
TENANTS = ["", "a", "A", "a ", "a\x01", "ab", "$a", "a'; --", "%s{}", "租户"]


def make(table, **values):
    """A row that is blank but for `values`."""
    blank = {column: None if get_args(kind) else kind() for column, kind in table.columns.items()}
    return table.row(**blank | values)


def random_row(table, rng):
    choices = {int: INTEGERS, str: STRINGS, bytes: BYTES, type(None): [None]}
    return table.row(*(rng.choice(choices[rng.choice(get_args(k) or [k])]) for k in table.columns.values()))


def key_of(order, row):
    return tuple(getattr(row, column) for column in order.key)


def widest(chars, rng):
    """Four bytes a character, and too random to compress."""
    return "".join(chr(rng.randrange(0x10000, 0x110000)) for _ in range(chars))


def postings(tx, term):
    return sorted((found.count, chunk) for found in tx.terms.postings(term) for chunk in found.chunks)


def test_every_table_returns_its_values_with_their_types_in_every_order(store):
    rng = random.Random(1)
    for table in TABLES:
        rows = [random_row(table, rng) for _ in range(60)]
        store.write("t", lambda tx, table=table, rows=rows: tx.put(table, *rows))
        kept = {key_of(table, row): row for row in rows}
        for order in (table, *table.indexes):
            found = store.read("t", lambda tx, order=order: tx.scan(order))
            assert sorted(map(repr, found)) == sorted(map(repr, kept.values()))
            assert [key_of(order, row) for row in found] == sorted(key_of(order, row) for row in found)


@pytest.mark.parametrize(
    ("table", "parts"), [(CLAIMS, STRINGS), (CHUNKS, INTEGERS)], ids=["text", "integers"]
)
def test_random_calls_agree_with_a_dictionary(store, table, parts):
    def exercise(tx):
        rng = random.Random(2)
        model = {}

        def matching(prefix, start, stop):
            return [
                model[key]
                for key in sorted(model)
                if key[: len(prefix)] == prefix
                and (start is None or key[len(prefix)] >= start)
                and (stop is None or key[len(prefix)] < stop)
            ]

        for _ in range(100):
            rows = [random_row(table, rng) for _ in range(rng.randrange(12))]
            tx.put(table, *rows)
            model |= {key_of(table, row): row for row in rows}
            key = rng.choice([*model, (parts[0], parts[0])])
            prefix = key[: rng.randrange(3)]
            start, stop = (rng.choice([None, rng.choice(parts)]) if len(prefix) < 2 else None for _ in "ab")
            if rng.random() < 0.3:
                tx.delete(table, prefix, stop=stop)
                for row in matching(prefix, None, stop):
                    del model[key_of(table, row)]
            reverse, limit = rng.random() < 0.5, rng.choice([None, 0, 1, 5])
            found = tx.scan(table, prefix, start=start, stop=stop, reverse=reverse, limit=limit)
            assert found == matching(prefix, start, stop)[:: -1 if reverse else 1][:limit]
            assert tx.get(table, *key) == model.get(key)
            wanted = rng.choices(parts, k=rng.randrange(20))
            many = sorted(tx.get_many(table, key[:1], wanted))
            assert many == [row for row in matching(key[:1], None, None) if row[1] in wanted]
        return matching((), None, None)

    expected = store.write("t", exercise)
    assert expected
    assert store.read("t", lambda tx: tx.scan(table)) == expected


def test_an_index_follows_changes_and_keeps_equal_rows(store):
    def paths(tx, live, **bounds):
        return [row.path for row in tx.scan(PADS_BY_PATH, (live, "p"), **bounds)]

    rows = [make(PADS, number=n, live=1, project="p", path=path) for n, path in enumerate("cabbd")]
    store.write("t", lambda tx: tx.put(PADS, *rows))
    assert store.read("t", lambda tx: paths(tx, 1, start="b", stop="d", reverse=True)) == ["c", "b", "b"]
    store.write("t", lambda tx: (tx.put(PADS, rows[0]._replace(live=0)), tx.delete(PADS, (1,))))
    assert store.read("t", lambda tx: (paths(tx, 1), paths(tx, 0))) == (["b", "b", "d"], ["c"])


def test_the_longest_names_fit_in_every_key(store):
    rng, limits = random.Random(3), Limits()
    tenant = widest(limits.name_chars, rng)
    for table in TABLES:
        orders = (table, *table.indexes)
        texts = {column for order in orders for column in order.key if table.columns[column] is str}
        lengths = {"path": limits.path_chars, "name": limits.path_chars}
        row = make(table, **{text: widest(lengths.get(text, limits.name_chars + 1), rng) for text in texts})
        store.write(tenant, lambda tx, table=table, row=row: tx.put(table, row))
        for order in orders:
            assert store.read(
                tenant, lambda tx, order=order, row=row: tx.scan(order, key_of(order, row))
            ) == [row]
    assert store.tenants() == [tenant]


def test_rows_of_many_mebibytes_can_be_put_replaced_and_deleted(store):
    rng = random.Random(4)
    text = make(CHUNKS, text="😀" * (3 * MIB))
    store.write("t", lambda tx: tx.put(CHUNKS, text))
    assert store.read("t", lambda tx: tx.scan(CHUNKS) == [text])
    for size in (21 * MIB, 3 * MIB, 5):
        row = make(UNDOS, splices=rng.randbytes(size))
        assert store.write("t", lambda tx, row=row: tx.put(UNDOS, row) or tx.get(UNDOS, 0, 0) == row)
        assert store.read("t", lambda tx, row=row: tx.scan(UNDOS) == [row])
    store.write("t", lambda tx: tx.delete(CHUNKS, ()))
    assert store.read("t", lambda tx: tx.scan(CHUNKS)) == []


def test_thousands_of_rows_go_in_one_call(store):
    rows = [make(CHUNKS, number=number, text="x") for number in range(3000)]
    store.write("t", lambda tx: tx.put(CHUNKS, *rows))
    found = store.read("t", lambda tx: tx.get_many(CHUNKS, (0,), range(40_000)))
    assert sorted(found, key=attrgetter("number")) == rows


def test_terms_are_counted_replaced_and_removed(store):
    far = 2**25 << CHUNK_BITS | 7
    store.write(
        "t", lambda tx: tx.terms.replace({1: {"cat": 1, "dog": 12}, 2: {"cat": 1}, far: {"cat": 300}})
    )
    assert store.read("t", lambda tx: postings(tx, "cat")) == [(1, 1), (1, 2), (300, far)]
    assert store.read("t", lambda tx: tx.terms.frequencies({"cat", "dog", "ca"})) == {"cat": 3, "dog": 1}

    def change(tx):
        tx.terms.replace({})
        tx.terms.replace({1: {"cat": 2}, 2: {}, 3: {}})
        return (
            postings(tx, "cat"),
            postings(tx, "dog"),
            tx.terms.frequencies(["dog"]),
            tx.terms.frequencies([]),
        )

    assert store.write("t", change) == ([(2, 1), (300, far)], [], {}, {})


def test_a_term_matches_only_itself(store):
    terms = [
        "a",
        "a1",
        "a.b",
        "axb",
        "a_b",
        "a-b",
        "a/b",
        "c",
        "c+",
        "c++",
        "c#",
        "@a",
        "a:",
        "null",
        "1",
        "é",
    ]
    terms += ["e", "中", "中文", "ก", "😀" * 64]
    store.write("t", lambda tx: tx.terms.replace({n: {term: n + 1} for n, term in enumerate(terms)}))
    found = store.read("t", lambda tx: [postings(tx, term) for term in terms])
    assert found == [[(n + 1, n)] for n in range(len(terms))]
    assert store.read("t", lambda tx: tx.terms.frequencies(terms)) == dict.fromkeys(terms, 1)


def fill(store, tenant, number):
    def body(tx):
        for table in TABLES:
            tx.put(table, make(table))
        tx.put(LEDGERS, make(LEDGERS, pads=number))
        tx.terms.replace({1: {"shared": number + 1}})

    store.write(tenant, body)


def contents(store, tenant):
    def body(tx):
        sizes = {len(tx.scan(order)) for table in TABLES for order in (table, *table.indexes)}
        ledgers = [row.pads for row in tx.get_many(LEDGERS, (), [""])]
        return sizes, ledgers, postings(tx, "shared"), tx.terms.frequencies(["shared"])

    return store.read(tenant, body)


def filled(number):
    return {1}, [number], [(number + 1, 1)], {"shared": 1}


EMPTY = {0}, [], [], {}


def test_tenants_see_and_change_only_their_own_rows_and_terms(store):
    for number, tenant in enumerate(TENANTS):
        fill(store, tenant, number)
    store.write("other", lambda tx: ([tx.delete(table, ()) for table in TABLES], tx.terms.replace({1: {}})))
    assert contents(store, "other") == EMPTY
    assert [contents(store, tenant) for tenant in TENANTS] == [filled(n) for n in range(len(TENANTS))]
    assert store.tenants() == sorted(TENANTS)


@pytest.mark.parametrize("dropped", ["", "a"])
def test_dropping_a_tenant_leaves_nothing_of_it_and_all_of_the_others(store, dropped):
    fill(store, "ab", 1)
    fill(store, dropped, 2)
    store.write(dropped, lambda tx: tx.put(CHUNKS, *(make(CHUNKS, number=n) for n in range(1100))))
    store.write(dropped, lambda tx: tx.terms.replace({n: {"shared": 1} for n in range(300)}))
    store.drop_tenant(dropped)
    store.drop_tenant("nobody")
    assert store.tenants() == ["ab"]
    fill(store, "next", 3)
    assert [contents(store, tenant) for tenant in (dropped, "ab", "next")] == [EMPTY, filled(1), filled(3)]
    fill(store, dropped, 4)
    assert contents(store, dropped) == filled(4)


def test_an_update_leaves_what_a_put_would_in_every_order(store):
    rng = random.Random(2)
    for table in TABLES:
        old = random_row(table, rng)
        store.write("other", lambda tx, table=table, old=old: tx.put(table, old))
        store.write("t", lambda tx, table=table, old=old: tx.put(table, old))
        first = old
        for _ in range(4):
            values = random_row(table, rng)._asdict().items()
            new = old._replace(**{k: v for k, v in values if k not in table.key and rng.random() < 0.5})
            store.write("t", lambda tx, change=(table, old, new): tx.update(*change))
            for order in (table, *table.indexes):
                assert store.read("t", lambda tx, o=order, new=new: tx.scan(o, key_of(o, new))) == [new]
            old = new
        assert store.read("other", lambda tx, table=table: tx.scan(table)) == [first]
