import pytest
from hypothesis import given
from hypothesis import strategies as st

from scratchpad import Budget, ForbiddenError, NotFoundError, Scratchpad


def texts(pads, path, **arguments):
    return [entry.text for entry in pads.logs.read(path, **arguments).items]


def test_a_log_is_apart_from_the_pad_at_its_path(any_pads, clock):
    any_pads.write("a", "pad")
    any_pads.as_author("scout").logs.append("a", "one\r\n")
    any_pads.logs.append("@other/a", "elsewhere")
    assert any_pads.logs.read("a").items == [(1, "one\r\n", "scout", clock())]
    assert any_pads.read("a").text == "pad"
    assert [log.path for log in any_pads.logs.list()] == ["a"]
    assert [log.path for log in any_pads.logs.list(all_projects=True)] == ["a", "@other/a"]
    assert [log.path for log in any_pads.logs.list(all_projects=True, after="a")] == ["@other/a"]
    with pytest.raises(ForbiddenError):
        any_pads.view(read_only=True).logs.append("a", "two")


def test_changes_to_a_log_are_in_the_feed(pads):
    pads.logs.append("a", "short")
    pads.logs.append("a", "long" * 1000)
    pads.logs.delete("a")
    pads.logs.restore("a")
    changes = [(change.action, change.detail, change.version) for change in pads.feed.read("a").items]
    actions = [("log", "short"), ("log", None), ("delete_log", None), ("restore_log", None)]
    assert changes == [(*action, None) for action in actions]


def test_a_restored_log_comes_back_ahead_of_newer_entries(any_pads):
    logs = any_pads.logs
    for text in ("one", "two"):
        logs.append("a", text)
        logs.delete("a")
    with pytest.raises(NotFoundError, match="was deleted"):
        logs.read("a")
    logs.append("a", "three")
    assert texts(any_pads, "a") == ["three"]
    assert logs.restore("a").entries == 2
    assert logs.restore("a").entries == 3
    assert (texts(any_pads, "a"), logs.read("a", since=1).total) == (["one", "two", "three"], 2)
    assert any_pads.projects()["default"] == (0, 0, 0, 3, 11)
    with pytest.raises(NotFoundError, match="No deleted log"):
        logs.restore("a")


def test_a_deleted_log_is_forgotten_after_thirty_days(any_pads, clock):
    logs = any_pads.logs
    for text, days in (("old", 2), ("recent", 29)):
        logs.append("a", text)
        logs.delete("a")
        clock.advance(days=days)
    any_pads.transaction(lambda view: [view.logs.append("b", "") for _ in range(64)])
    assert any_pads.projects()["default"].history_bytes == len("recent")
    logs.restore("a")
    assert texts(any_pads, "a") == ["recent"]
    with pytest.raises(NotFoundError):
        logs.restore("a")


def test_a_budget_cuts_between_entries_and_leaves_at_least_one(pads):
    for text in ("a" * 10, "b" * 10, "c" * 10):
        pads.logs.append("a", text)
    assert texts(pads, "a", budget=Budget(25, 99)) == ["a" * 10, "b" * 10]
    assert texts(pads, "a", budget=Budget(25, 99), tail=3) == ["b" * 10, "c" * 10]
    assert texts(pads, "a", budget=Budget(1, 1)) == ["a" * 10]


_STEPS = st.tuples(st.sampled_from(["append"] * 4 + ["delete", "restore"]), st.sampled_from("ab"))


@given(st.lists(_STEPS, max_size=30), st.integers(0, 15), st.integers(1, 5))
def test_reads_and_totals_agree_with_plain_lists(tmp_path_factory, steps, since, count):
    with Scratchpad.open(tmp_path_factory.mktemp("logs") / "store.db", project="p") as opened:
        opened.transaction(lambda pads: _check_against_lists(pads, steps, since, count))


def _check_against_lists(pads, steps, since, count):
    live, deleted = {"a": [], "b": []}, {"a": [], "b": []}
    for action, path in [*steps, ("append", "a")]:
        if action == "append":
            live[path].append(pads.logs.append(path, "x").last_entry)
        elif action == "delete" and live[path]:
            pads.logs.delete(path)
            deleted[path].append(live[path])
            live[path] = []
        elif action == "restore" and deleted[path]:
            pads.logs.restore(path)
            live[path] = deleted[path].pop() + live[path]
    wanted = [id for id in live["a"] if id > since]
    for choice, ids in (("limit", wanted[:count]), ("tail", wanted[-count:])):
        items, *rest = pads.logs.read("a", since=since, **{choice: count})
        assert [entry.id for entry in items] == ids
        assert rest == [len(wanted), ids[-1] if ids else since, ids[-1:] != wanted[-1:]]
    entries, kept = sum(map(len, live.values())), sum(len(log) for logs in deleted.values() for log in logs)
    assert pads.handle.session.ledgers["p"][1:6] == (0, 0, kept, entries, entries)
