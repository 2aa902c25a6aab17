"""The checker finds each planted fault, and nothing in a sound store."""

import random
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from scratchpad import Limits, Scratchpad, ScratchpadError, StoreError
from scratchpad.core import health
from scratchpad.core.upkeep import indexing, purging
from scratchpad.store.contract import CHUNK_BITS
from scratchpad.store.tables import CHANGES, CHUNKS, ENTRIES, LEDGERS, PADS, SPACES, UNDOS, ChunkRow

LONG = "".join(f"line {number} of the findings\n" for number in range(600))


def fill(pads):
    pads.write("auth/long.md", LONG)
    pads.edit("auth/long.md", "zebra", old_text="line 300 ")
    pads.append("auth/long.md", "the end")
    pads.edit("auth/long.md", "yak", old_text="line 400 ")
    pads.logs.append("auth/log", "one")
    pads.logs.append("auth/log", "two")
    indexing.catch_up(pads.handle)


def changing(table, *key, **values):
    return lambda tx: tx.put(table, tx.get(table, *key)._replace(**values))


def removing(table, *key):
    return lambda tx: tx.delete(table, key)


FAULTS = {
    "lost chunk": ("text", removing(CHUNKS, 1, 1)),
    "stray chunk": ("text", lambda tx: tx.put(CHUNKS, ChunkRow(1, 99, "x", ""))),
    "chunk of no pad": ("text", lambda tx: tx.put(CHUNKS, ChunkRow(77, 0, "x", ""))),
    "cut chunk": ("text", changing(CHUNKS, 1, 1, text="short\n")),
    "garbled marks": ("text", changing(CHUNKS, 1, 0, marks="[[")),
    "garbled layout": ("text", changing(PADS, 1, layout=b"abc")),
    "wrong size": ("text", changing(PADS, 1, lines=5)),
    "two pads at a path": ("text", lambda tx: tx.put(PADS, tx.get(PADS, 1)._replace(number=0))),
    "lost undo": ("history", removing(UNDOS, 1, 2)),
    "garbled undo": (
        "history",
        lambda tx: changing(UNDOS, 1, 2, splices=b"?" * len(tx.get(UNDOS, 1, 2).splices))(tx),
    ),
    "wrong append": ("history", changing(CHANGES, 3, appended_chars=2)),
    "lost first version": ("history", removing(CHANGES, 1)),
    "lost last version": ("history", removing(CHANGES, 4)),
    "gap in the feed": ("feed", removing(CHANGES, 5)),
    "lost end of the feed": ("feed", removing(CHANGES, 6)),
    "lost entry": ("log", removing(ENTRIES, 2, 1)),
}
FIXABLE = {
    "project's total": ("totals", changing(LEDGERS, "default", history_bytes=1)),
    "overall total": ("totals", changing(LEDGERS, "", log_bytes=1)),
    "lost ledger": ("totals", removing(LEDGERS, "default")),
    "counter behind": ("totals", changing(LEDGERS, "", last_number=1)),
    "space's count": ("totals", changing(SPACES, "default", "auth", pads=9)),
    "lost space": ("totals", removing(SPACES, "default", "auth")),
    "unindexed chunks": (
        "index",
        lambda tx: tx.terms.replace({chunk: {} for chunk in tx.terms.chunks(0, 3)}),
    ),
    "wrong terms": ("index", lambda tx: tx.terms.replace({1 << CHUNK_BITS: {"ghost": 1}})),
    "terms of no chunk": ("index", lambda tx: tx.terms.replace({9 << CHUNK_BITS: {"ghost": 1}})),
}


def repair(pads):
    return health.repair(pads, health.check(pads))


def kinds(pads):
    return {(problem.kind, problem.fixable) for problem in health.check(pads).problems}


@pytest.mark.parametrize("fault", FAULTS)
def test_damage_is_found_and_a_repair_does_not_hide_it(pads, fault):
    kind, plant = FAULTS[fault]
    fill(pads)
    assert not kinds(pads)
    pads.handle.store.write("local", plant)
    assert (kind, False) in kinds(pads)
    repair(pads)
    assert (kind, False) in kinds(pads)


def test_each_tenants_totals_and_index_are_checked_and_repaired(any_pads):
    for name, (_, plant) in FIXABLE.items():
        fill(any_pads.view(tenant=name))
        any_pads.handle.store.write(name, plant)
    found = {(problem.tenant, problem.kind, problem.fixable) for problem in health.check(any_pads).problems}
    assert found == {(name, kind, True) for name, (kind, _) in FIXABLE.items()}
    assert repair(any_pads)
    assert health.check(any_pads) == (len(FIXABLE) + 1, len(FIXABLE), [])
    assert len(any_pads.view(tenant="unindexed chunks").search("zebraof").items) == 1


@pytest.mark.parametrize(
    "sql",
    [
        "INSERT INTO terms (terms) VALUES ('delete-all')",
        "INSERT INTO terms (rowid, tokens) VALUES (5, '1·ghost·1')",
        "DELETE FROM terms_data WHERE id > 10",
        "UPDATE term_tokens SET tokens = x'00'",
    ],
)
def test_damage_inside_fts5_is_found_and_repaired(pads, db_path, sql):
    fill(pads)
    with closing(sqlite3.connect(db_path, isolation_level=None)) as db:
        db.execute(sql)
    assert ("database", True) in kinds(pads)
    repair(pads)
    assert not kinds(pads)
    assert len(pads.search("zebraof").items) == 1


def test_a_broken_file_is_reported_and_not_written_to(db_path):
    with Scratchpad.open(db_path, project="default") as pads:
        fill(pads)
    with closing(sqlite3.connect(db_path)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'pads_by_id'").fetchone()
    with db_path.open("r+b") as file:
        file.seek(page * 4096 - 12)
        file.write(b"z" * 8)
    before = db_path.read_bytes()
    with Scratchpad.open(db_path, project="default") as pads:
        assert kinds(pads) == {("database", False)}
        with pytest.raises(StoreError, match="damaged"):
            repair(pads)
    assert db_path.read_bytes() == before


def act_at_random(pads, chance):
    path, other = (chance.choice(["a/1", "a/2", "b/1", "top", "@shop/a/1", "@~bot/f"]) for _ in range(2))
    text = chance.choice(["", "x", "權杖\r\n", "- [ ] task\n", LONG[: chance.randrange(9000)]])
    with suppress(ScratchpadError):
        chance.choice(
            [
                lambda: pads.write(path, text, overwrite=True),
                lambda: pads.append(path, text),
                lambda: pads.append(path, text, separator="\n---\n"),
                lambda: pads.edit(path, text[:9], old_text="line 1", replace_all=True),
                lambda: pads.move(path, other),
                lambda: pads.delete(path),
                lambda: pads.restore(path),
                lambda: pads.restore(path, chance.choice(pads.history(path)).version),
                lambda: pads.logs.append(path, text),
                lambda: pads.logs.delete(path),
                lambda: pads.logs.restore(path),
                lambda: pads.spaces.move("b", "shop"),
                lambda: chance.random() < 0.3 and purging.purge_path(pads, path),
                pads.maintain,
            ]
        )()


def test_no_use_of_the_store_looks_like_damage(pads, clock):
    chance = random.Random(1)
    pads = pads.view(limits=Limits(history_versions=2, area_bytes=20_000))
    for step in range(1000):
        act_at_random(pads, chance)
        clock.advance(days=chance.choice([0] * 60 + [20]))
        if step % 25 == 0:
            assert health.check(pads).problems == []


def test_checks_and_repairs_beside_a_busy_writer_raise_no_alarm(any_pads):
    fill(any_pads)
    for fault in ("overall total", "unindexed chunks"):
        any_pads.handle.store.write("local", FIXABLE[fault][1])
    done, chance = threading.Event(), random.Random(2)

    def write():
        appends = 0
        while not done.is_set():
            act_at_random(any_pads, chance)
            any_pads.append("count", "x\n")
            appends += 1
        return appends

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write)
        try:
            repair(any_pads)
            found = [problem for _ in range(5) for problem in health.check(any_pads).problems]
        finally:
            done.set()
    assert found == []
    assert any_pads.stat("count").lines == writer.result()
