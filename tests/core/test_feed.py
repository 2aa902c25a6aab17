from concurrent.futures import ThreadPoolExecutor

import pytest

from scratchpad import InvalidInputError, LimitError, Scratchpad


def test_the_feed_gives_each_change_once_and_in_order(any_pads):
    cursor = any_pads.feed.read().cursor
    for number in range(25):
        any_pads.append("team/a", f"mine {number}")
        any_pads.append("teams/b", "not asked for")
    seen, more = [], True
    while more:
        items, cursor, more, _ = any_pads.feed.read("team", cursor, limit=10)
        seen += [change.detail for change in items]
    assert seen == [f"mine {number}" for number in range(25)]
    assert any_pads.feed.read("team", cursor).items == []


def test_a_pad_that_leaves_a_folder_is_reported_there(pads):
    pads.write("team/a", "text")
    cursor = pads.feed.read().cursor
    pads.move("team/a", "done/a")
    (change,) = pads.feed.read("team/", cursor).items
    assert (change.action, change.detail, change.path) == ("move", "team/a", "done/a")


def test_the_latest_changes_of_a_quiet_folder_are_found_in_a_busy_store(pads):
    pads.write("quiet/a", "text")
    pads.transaction(lambda pads: [pads.append("busy/a", "x") for _ in range(2500)])
    assert [change.path for change in pads.feed.read("quiet").items] == ["quiet/a"]


def test_a_cursor_older_than_what_is_kept_says_so(pads, clock):
    cursor = pads.feed.read().cursor
    pads.write("old", "text")
    clock.advance(days=31)
    pads.write("new", "text")
    pads.maintain()
    changes = pads.feed.read("", cursor)
    assert changes.missed
    assert [change.path for change in changes.items] == ["new"]
    assert not pads.feed.read("", changes.cursor).missed


def test_a_cursor_is_no_good_to_another_tenant(pads):
    with pytest.raises(InvalidInputError):
        pads.view(tenant="other").feed.read("", pads.feed.read().cursor)


def test_a_wait_ends_with_a_write_through_another_connection(any_pads, location):
    cursor = any_pads.feed.read().cursor
    with ThreadPoolExecutor(1) as thread, Scratchpad.open(location, project="default") as writer:
        waiting = thread.submit(any_pads.feed.wait, "team", cursor, seconds=60)
        writer.append("elsewhere", "not this")
        writer.append("team/a", "this")
        assert [change.detail for change in waiting.result(timeout=30).items] == ["this"]


def test_a_wait_gives_up_when_its_time_is_over(pads):
    assert pads.feed.wait(seconds=0.05).items == []
    with pytest.raises(LimitError, match="600"):
        pads.feed.wait(seconds=601)


def test_a_wait_ends_when_a_claim_lapses(db_path):
    with Scratchpad.open(db_path, author="first") as pads:
        pads.claims.take("task", ttl_seconds=1)
        (change,) = pads.feed.wait("task", pads.feed.cursor_now(), seconds=60).items
    assert (change.action, change.detail, change.author) == ("lapse", "of first's claim", None)


def test_a_claim_goes_with_the_pad_that_its_holder_moves(pads):
    holder = pads.as_author("holder")
    holder.write("a", "text")
    holder.claims.take("a")
    holder.move("a", "b")
    assert [claim.path for claim in pads.claims.list()] == ["b"]


@pytest.mark.parametrize("indexed", [True, False])
def test_the_briefing_finds_an_open_item_however_old_its_pad(pads, indexed):
    pads.write("plan", "- [ ] old task")
    pads.transaction(lambda pads: [pads.write(f"notes/{n}", "text") for n in range(300)])
    while indexed and pads.maintain():
        pass
    assert [item.text for item in pads.briefing().open_items] == ["old task"]
