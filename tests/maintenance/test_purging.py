"""A purge leaves nothing of the text, and the rest of the store as it was."""

import sqlite3
import zlib
from contextlib import closing
from types import SimpleNamespace

import pytest

from scratchpad import InvalidInputError, NotFoundError, Scratchpad, toolsets
from scratchpad.core import health
from scratchpad.core.answers import Answers, Inquiry
from scratchpad.core.upkeep import indexing, purging, tombstones
from scratchpad.core.users import calls, removal
from scratchpad.core.users.keys import Keys
from scratchpad.core.workspaces import Which, Workspaces
from scratchpad.server.resends import Resends
from scratchpad.store.sqlite import store
from scratchpad.store.tables import TABLES
from scratchpad.toolsets.kit import Call
from scratchpad.transfer.syncing import sync

# FTS5 stores only what a token does not share with the one before it, so searches are for the tail.
SECRET, TAIL = "hunter7qzx9kv4w", "qzx9kv4w"
PATH = "auth/keys.md"


def leak(pads):
    """Put the secret wherever the store can hold it."""
    pads.write("auth/kept.md", "hunter7 stays\n" * 500)
    pads.write(PATH, f"an earlier pad with {SECRET}")
    pads.delete(PATH)
    space = pads.spaces.create("drafts")
    first = pads.spaces.add_pad(space.path, "first", f"token {SECRET}\n" * 900).path
    indexing.catch_up(pads.handle)
    pads.append(first, SECRET)
    pads.write(first, f"token {SECRET}\n" * 400, overwrite=True)
    pads.move(first, PATH)
    pads.logs.append(PATH, SECRET)
    pads.logs.delete(PATH)
    pads.logs.append(PATH, SECRET)
    Answers(pads.handle).keep(Inquiry([pads.stat("auth/kept.md"), pads.stat(PATH)], "model"), SECRET)
    calls.once(pads, "call", lambda _: SECRET)
    indexing.catch_up(pads.handle)
    pads.append(PATH, f"not indexed yet: {SECRET}")


def tables_with(pads, text, tenant="local"):
    def look(tx):
        found = {table.name for table in TABLES if text in repr(tx.scan(table))}
        return found | ({"terms"} if text in repr(tx.terms.stored(tx.terms.chunks(0, 9999))) else set())

    return pads.handle.store.read(tenant, look)


def files_with(db_path, text):
    return {file.name for file in db_path.parent.glob("store.db*") if text.encode() in file.read_bytes()}


def test_no_row_or_term_keeps_the_text(any_pads):
    leak(any_pads)
    assert tables_with(any_pads, TAIL) == {
        "chunks",
        "undos",
        "changes",
        "entries",
        "answers",
        "calls",
        "terms",
    }
    found = purging.purge_path(any_pads, PATH)
    assert found == (PATH, 2, 7, 2, ["drafts/first"], [], [], [])
    assert tables_with(any_pads, TAIL) == set()
    assert any_pads.read("auth/kept.md").text == "hunter7 stays\n" * 500
    assert health.check(any_pads).problems == []
    for revive in (any_pads.restore, any_pads.history, any_pads.logs.restore):
        with pytest.raises(NotFoundError):
            revive(PATH)


def test_no_byte_of_the_files_keeps_it_while_a_server_has_them_open(db_path, monkeypatch):
    # Some builds of SQLite zero what they delete, which would hide a purge that did too little.
    monkeypatch.setattr(store, "_SETTINGS", (*store._SETTINGS, "secure_delete = OFF"))
    with Scratchpad.open(db_path) as server, Scratchpad.open(db_path) as pads:
        leak(server)
        assert server.spaces.search(SECRET)
        with closing(sqlite3.connect(db_path)) as db:
            blobs = [blob for (blob,) in db.execute("SELECT tokens FROM term_tokens")]
        packed = [blob for blob in blobs if TAIL.encode() in zlib.decompress(blob)]
        purging.purge_path(pads, PATH)
        assert packed
        assert files_with(db_path, TAIL)
        assert pads.handle.store.compact()
        assert not server.spaces.search(SECRET)
        for mode in ("ranked", "literal"):
            assert not server.search(SECRET, mode=mode).items
        assert len(server.search("stays").items) == 1
        assert files_with(db_path, TAIL) == set()
        assert not any(blob in db_path.read_bytes() for blob in packed)


def test_versions_and_cursors_go_on(pads):
    cursor = pads.feed.cursor_now()
    for number in range(300):
        pads.transaction(
            lambda both, n=number: (both.append(PATH, SECRET), both.logs.append(PATH, SECRET * n))
        )
    pads.write("other", "text")
    purging.purge_path(pads, PATH)
    changes = pads.feed.read("", cursor, limit=1000)
    assert not changes.missed
    assert [change.action for change in changes.items] == ["purged"] * 600 + ["write", "purge"]
    assert tables_with(pads, TAIL) == set()
    assert pads.write(PATH, "clean").version == 301
    assert pads.logs.append(PATH, "clean").last_entry == 301


def test_a_title_and_a_workspaces_record_of_the_file_go_too(pads):
    workspaces = Workspaces(pads.handle)
    workspace = workspaces.start("task")
    path = pads.spaces.add_pad(workspace.space.path, "A/title", "text").path
    workspaces.read_file(Which(), path.partition("/")[2])
    workspaces.write_file(Which(), "kept.md", "text")
    pads.spaces.set_active(workspace.space.path, False)
    assert tables_with(pads, "A/title") == {"pads"}
    purging.purge_path(pads, path)
    assert tables_with(pads, "A/title") == set()
    assert [item.text for item in workspaces.overview(workspace.id).activity] == ["Wrote kept.md", "Started"]


def test_a_pad_that_moved_away_is_named_and_left_alone(pads):
    pads.write("old", "first")
    pads.move("old", "new")
    with pytest.raises(NotFoundError, match="moved to new"):
        purging.purge_path(pads, "old")
    pads.write("old", "second")
    assert purging.purge_path(pads, "old").moved_to == ["new"]
    assert pads.read("new").text == "first"


@pytest.mark.anyio
async def test_a_resent_write_is_still_made_once(pads):
    (append,) = (tool for tool in toolsets.select(["core"]).tools if tool.name == "pad_append")
    context = SimpleNamespace(meta={"callId": "1"})
    send = lambda: Resends(pads).invoke(context, append, Call(pads), {"path": "a", "content": "x"})  # noqa: E731
    await send()
    pads.write(PATH, SECRET)
    purging.purge_path(pads, PATH)
    assert "already made" in (await send()).text
    assert pads.read("a").text == "x"


def test_sync_brings_back_neither_the_pad_nor_the_log(pads, tmp_path):
    leak(pads)
    with Scratchpad.open(tmp_path / "other.db", project="default") as other:
        for each in (pads, other, pads):
            sync(each.handle, tmp_path / "cloud")
        assert SECRET in other.read(PATH).text
        purging.purge_path(pads, PATH)
        other.append(PATH, "more")
        other.logs.append(PATH, "later")
        for each in (other, pads, other):
            sync(each.handle, tmp_path / "cloud")
        assert tables_with(pads, TAIL) == set()
        for each in (pads, other):
            assert [entry.text for entry in each.logs.read(PATH).items] == ["later"]
            assert health.check(each).problems == []


def test_a_user_goes_with_their_keys_and_nobody_else_does(any_pads):
    keys = Keys(any_pads.handle)
    for user in ("alice", "bob"):
        keys.add(user)
        leak(any_pads.view(tenant=user))
    assert removal.purge_user(any_pads, "alice") == ("alice", 2, 1, 1)
    assert tables_with(any_pads, "(", "alice") == set()
    assert [key.user for key in keys.list()] == ["bob"]
    assert tombstones.is_tenant_buried(any_pads.handle, "alice")
    assert "terms" in tables_with(any_pads, TAIL, "bob")
    assert removal.purge_user(any_pads, "alice") == ("alice", 0, 0, 0)
    with pytest.raises(NotFoundError):
        removal.purge_user(any_pads, "alicia")
    with pytest.raises(InvalidInputError, match="owner"):
        removal.purge_user(any_pads, "local")
