"""Importing one of our own stores."""

import shutil

import pytest
from support.backends import shared_server
from support.transfer import bring, command, entries, files_in, notes, past, results, texts

from scratchpad import NotFoundError
from scratchpad.core.users.keys import Keys
from scratchpad.core.workspaces import Workspaces
from scratchpad.store.tables import SPACES
from scratchpad.store.walking import walk
from scratchpad.transfer.exporting import export


def fill(pads):
    pads.write("auth/draft.md", "# One\r\n", author="ana")
    pads.append("auth/draft.md", "two 🌊", author="bo")
    pads.edit("auth/draft.md", "Uno", old_text="One")
    pads.move("auth/draft.md", "@shop/auth/plan.md")
    pads.write("gone.md", "restorable")
    pads.delete("gone.md")
    pads.spaces.set_active(pads.spaces.create("Old work", "Why").path, False)
    pads.logs.append("@~bot/run", "started")
    Workspaces(pads.handle).start("Fix the tide", 3, "chat-1")
    pads.view(tenant="ana").write("hers.md", "private")


def portrait(pads):
    listed = pads.list(all_projects=True)
    return (
        [(pad, past(pads, pad.path), pads.blocks(pad.path)) for pad in listed],
        [[change[:-1] for change in pads.history(pad.path)] for pad in listed],
        sorted(pads.spaces.list()),
        Workspaces(pads.handle).list(),
        pads.logs.read("@~bot/run"),
        texts(pads.view(tenant="ana")),
    )


def test_a_store_moves_through_every_backend_whole(store, tmp_path, pytestconfig):
    folder = tmp_path / "notes"
    (folder / "深/er").mkdir(parents=True)
    (folder / "深/er/a.md").write_bytes("\ufeff# A\r\n\r\nno end".encode())
    (folder / "long.md").write_bytes(b"a line of text\n" * 9000)
    first, source = store("first"), tmp_path / "first.db"
    bring(first.in_project("notes"), folder)
    fill(first)
    for kind in "postgres", "mongo":
        url = shared_server(pytestconfig, kind).new_store()
        bring(moved := store(url), source)
        assert portrait(moved) == portrait(first)
        assert set(results(bring(moved, source))) == {"unchanged"}
        source = url
    export(moved.handle, tmp_path / "out")
    assert files_in(tmp_path / "out/notes") == files_in(folder)


def test_deleted_and_moved_pads_leave_their_traces(store, tmp_path):
    fill(store("a"))
    bring(b := store("b"), tmp_path / "a.db")
    b.restore("gone.md")
    assert b.read("gone.md").text == "restorable"
    with pytest.raises(NotFoundError, match=r"was moved to @shop/auth/plan\.md"):
        b.read("auth/draft.md")
    assert b.write("auth/draft.md", "new").version == 4


def test_a_server_with_no_store_is_not_given_one(store, location):
    pads = store("a")
    for _ in range(2):
        with pytest.raises(NotFoundError):
            bring(pads, location)


def test_keys_come_only_when_asked_for(store, tmp_path):
    _, secret = Keys(store("a").handle).add("ana")
    b = store("b")
    assert "--with-keys" in notes(bring(b, tmp_path / "a.db"))
    assert Keys(b.handle).find(secret) is None
    bring(b, tmp_path / "a.db", with_keys=True)
    assert Keys(b.handle).find(secret).user == "ana"


def test_a_dry_run_or_a_refusal_makes_no_store_in_any_database(location, backend, tmp_path):
    (tmp_path / "a.md").write_text("text")
    assert "pads: 1 (1 added)" in command("import", "a.md", "--dry-run", "--db-path", location)
    sync_code = 0 if backend == "sqlite" else 2
    command("sync", "--cloud-dir", "cloud", "--dry-run", "--db-path", location, code=sync_code)
    command("import", location, "--db-path", "other.db", code=1)
    assert "There is no store" in command("ls", "--db-path", location, code=4)


def test_a_source_in_use_is_followed_after_its_history_is_gone(store, clock, tmp_path):
    a, b = store("a"), store("b")
    a.write("plan.md", "first")
    a.logs.append("run", "one")
    bring(b, tmp_path / "a.db")
    for number in range(130):
        clock.advance(days=1)
        a.write("plan.md", f"text {number}", overwrite=True)
    a.logs.append("run", "two")
    assert 1 not in past(a, "plan.md")
    assert results(bring(b, tmp_path / "a.db")) == {"updated": 1}
    assert (texts(b), entries(b)) == (texts(a), entries(a))
    assert b.stat("plan.md").version == 131


def test_two_copies_of_one_file_differ_only_where_both_changed(store, tmp_path):
    with store("a") as a:
        for name in "left", "right", "both":
            a.write(name, "old")
    shutil.copy(tmp_path / "a.db", tmp_path / "b.db")
    a, b = store("a"), store("b")
    for pads, name in (a, "left"), (b, "right"):
        pads.write(name, "new", overwrite=True)
        pads.write("both", name, overwrite=True)
    assert results(bring(a, tmp_path / "b.db")) == {"unchanged": 1, "updated": 1, "conflict": 1}
    assert sorted(texts(a).values()) == ["left", "new", "new", "right"]
    assert a.read("both").text == "left"


def test_an_import_never_takes_a_path_from_a_pad(store, tmp_path):
    a, b = store("a"), store("b")
    theirs = a.write("plan.md", "theirs").pad
    b.write("plan.md", "ours")
    report = bring(b, tmp_path / "a.db")
    assert b.read("plan.md").text == "ours"
    assert b.by_id(theirs.id).path in notes(report)


def test_a_note_names_the_user_that_it_is_about(store, tmp_path):
    a, b = store("a"), store("b")
    Keys(a.handle).add("zoe")
    for pads, text in (a, "theirs"), (b, "ours"):
        pads.view(tenant="zoe").logs.append("run", text)
    assert [note.name for note in bring(b, tmp_path / "a.db").notes] == ["run (user zoe)", "keys"]


def test_a_walk_crosses_batches_inside_one_key_part(pads):
    names = [
        (project, f"{number:03}")
        for project, count in (("a", 3), ("b", 600), ("c", 2))
        for number in range(count)
    ]
    pads.transaction(lambda each: [each.write(f"@{project}/{name}/x", "") for project, name in names])
    assert [row[:2] for row in walk(pads.handle.store, "local", SPACES)] == names
