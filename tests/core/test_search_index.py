import threading
from concurrent.futures import ThreadPoolExecutor

from scratchpad import Scratchpad
from scratchpad.core.session import TENANT
from scratchpad.core.upkeep import indexing
from scratchpad.text import terms


def settle(pads):
    while pads.maintain():
        pass


def paths(pads, query):
    return [hit.path for hit in pads.search(query).items]


def indexed(pads, *words):
    return set(pads.handle.read(lambda session: session.tx.terms.frequencies(words)))


def backlog_bytes(pads):
    return pads.handle.read(lambda session: session.ledgers[TENANT].unindexed_bytes)


def test_search_and_the_index_follow_edits_moves_and_deletes(any_pads):
    words = ("oldword", "newword", "north", "south")
    steps = [
        (lambda: any_pads.write("north", "filler\n" * 2000 + "oldword"), {"oldword", "north"}),
        (lambda: any_pads.edit("north", "newword", old_text="oldword"), {"newword", "north"}),
        (lambda: any_pads.move("north", "south"), {"newword", "south"}),
        (lambda: any_pads.delete("south"), set()),
        (lambda: any_pads.restore("south"), {"newword", "south"}),
        (lambda: any_pads.write("south", "short", overwrite=True), {"south"}),
    ]
    for step, expected in steps:
        step()
        assert {word for word in words if paths(any_pads, word)} == expected
        settle(any_pads)
        assert {word for word in words if paths(any_pads, word)} == indexed(any_pads, *words) == expected
        assert backlog_bytes(any_pads) == 0


def test_results_are_the_same_before_and_after_indexing(pads):
    for number in range(12):
        pads.write(f"p{number}", f"快取 retry {'limit ' * number}\n" + "filler text\n" * 100 * number)
    before = pads.view(read_only=True).search("retry limit 快取")
    assert not indexed(pads, "limit")
    settle(pads)
    assert pads.search("retry limit 快取") == before


def test_a_transaction_finds_its_own_writes(any_pads):
    def body(inside):
        inside.write("a", "zebra")
        return paths(inside, "zebra")

    assert any_pads.transaction(body) == ["a"]


def test_search_does_not_wait_for_a_writer(pads, db_path):
    for number in range(20):
        pads.write(f"p{number}", f"word{number}x")
    holding, done = threading.Event(), threading.Event()

    def hold(_):
        holding.set()
        return done.wait(30)

    with Scratchpad.open(db_path, project="default") as other, ThreadPoolExecutor() as pool:
        held = pool.submit(other.transaction, hold)
        holding.wait(30)
        found = paths(pads, "word7x")
        done.set()
        assert held.result()
    assert found == ["p7"]


def test_a_chunk_that_changes_while_it_is_tokenised_is_indexed_as_it_now_is(pads, monkeypatch):
    pads.write("a", "oldword")
    count_terms = terms.count_terms

    def interrupted(text):
        if text == "oldword":
            pads.write("a", "newword", overwrite=True)
        return count_terms(text)

    monkeypatch.setattr(terms, "count_terms", interrupted)
    settle(pads)
    assert indexed(pads, "oldword", "newword") == {"newword"}


def test_busy_writers_keep_the_backlog_bounded(any_pads, monkeypatch):
    monkeypatch.setattr(indexing, "MOST_BACKLOG_BYTES", 20_000)

    def write(writer):
        sizes = []
        for number in range(25):
            any_pads.write(f"w{writer}/{number}", "some words\n" * 300)
            sizes.append(len(any_pads.handle.read(indexing.backlog)))
        return max(sizes)

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(write, range(4))) < 50
    assert len(any_pads.search("words", limit=200).items) == 100


def test_rewriting_one_chunk_does_not_leave_a_false_backlog(pads, monkeypatch):
    monkeypatch.setattr(indexing, "MOST_BACKLOG_BYTES", 20_000)
    for number in range(30):
        pads.write("a", f"{number} " * 1000, overwrite=True)
        assert backlog_bytes(pads) <= 20_000
