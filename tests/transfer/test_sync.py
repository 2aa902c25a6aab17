"""Machines that share a folder."""

import shutil
import subprocess
from pathlib import Path

import pytest
from support.transfer import audit, command, entries, files_in, notes, past, texts

from scratchpad import ForbiddenError, InvalidInputError, Scratchpad, VersionGoneError
from scratchpad.core.focus import PAD, Focus
from scratchpad.core.upkeep import purging, tombstones
from scratchpad.core.users.keys import Keys
from scratchpad.core.workspaces import Workspaces
from scratchpad.core.workspaces.choosing import Which
from scratchpad.transfer.syncing import sync


@pytest.fixture
def cloud(tmp_path):
    return tmp_path / "cloud"


@pytest.fixture
def settle(cloud):
    def settle(*machines):
        for _ in range(4):
            if not [done for pads in machines if (done := sync(pads.handle, cloud)).published]:
                for pads in machines:
                    audit(pads)
                return
        pytest.fail("The machines do not settle.")

    return settle


@pytest.fixture
def pair(store, settle):
    a, b = store("a"), store("b")
    a.write("plan.md", "first")
    settle(a, b)
    return a, b


def test_a_change_on_one_side_follows_with_its_history(pair, settle):
    a, b = pair
    b.append("plan.md", "second", author="bo")
    b.move("plan.md", "auth/plan.md")
    settle(a, b)
    assert a.list() == b.list()
    assert (past(a, "auth/plan.md"), a.blocks("auth/plan.md")) == (
        past(b, "auth/plan.md"),
        b.blocks("auth/plan.md"),
    )
    a.delete("auth/plan.md")
    settle(a, b)
    assert texts(b) == {}
    b.restore("auth/plan.md")
    settle(a, b)
    assert texts(a) == {"auth/plan.md": "first\nsecond"}


def test_a_change_on_both_sides_keeps_both_texts(pair, cloud, settle):
    a, b = pair
    a.write("plan.md", "from a", overwrite=True)
    b.write("plan.md", "from b", overwrite=True)
    sync(b.handle, cloud)
    report = sync(a.handle, cloud).report
    settle(a, b)
    (copy,) = texts(a).keys() - {"plan.md"}
    assert texts(a) == texts(b) == {"plan.md": "from b", copy: "from a"}
    assert copy in notes(report)
    assert list(past(a, "plan.md").values()) == ["from b", "from a", "first"]


def test_an_edit_outlives_a_delete_and_goes_along_with_a_move(pair, settle):
    a, b = pair
    a.write("plan.md", "edited", overwrite=True)
    b.delete("plan.md")
    settle(a, b)
    assert texts(a) == texts(b) == {"plan.md": "edited"}
    a.move("plan.md", "moved.md")
    b.write("plan.md", "edited again", overwrite=True)
    settle(a, b)
    assert texts(a) == texts(b) == {"moved.md": "edited again"}


def test_a_delete_that_followed_a_conflict_can_be_restored(pair, settle):
    a, b = pair
    for text in "one", "two", "three":
        a.write("plan.md", text, overwrite=True)
    b.write("plan.md", "four", overwrite=True)
    settle(a, b)
    a.delete("plan.md")
    settle(a, b)
    b.restore("plan.md")
    assert b.read("plan.md").text == "four"


def test_pads_can_swap_paths(pair, settle):
    a, b = pair
    a.write("other.md", "second")
    settle(a, b)
    for path, to in ("plan.md", "spare"), ("other.md", "plan.md"), ("spare", "other.md"):
        a.move(path, to)
    settle(a, b)
    assert texts(a) == texts(b) == {"plan.md": "second", "other.md": "first"}


def test_the_same_text_made_twice_is_one_pad(pair, settle):
    for pads in pair:
        pads.write("same.md", "text")
        pads.delete("plan.md")
    settle(*pair)
    assert texts(pair[0]) == texts(pair[1]) == {"same.md": "text"}


def test_two_workspaces_of_one_name_both_keep_their_ids(pair, settle):
    started = [Workspaces(pads.handle).start("Fix it", 3) for pads in pair]
    for pads, workspace in zip(pair, started, strict=True):
        pads.write("Fix it/notes.md", workspace.id)
    settle(*pair)
    Workspaces(pair[1].handle).complete(Which(started[0].id, None))
    settle(*pair)
    for pads in pair:
        found = [Workspaces(pads.handle).overview(workspace.id) for workspace in started]
        assert [[pads.read(pad.path).text for pad in each.files] for each in found] == [
            [w.id] for w in started
        ]
        assert [each.workspace.status for each in found] == ["complete", "active"]


def test_a_log_reaches_readers_past_their_cursors(pair, settle):
    a, b = pair
    cursor = a.logs.append("run", "from a").last_entry
    b.logs.append("run", "from b")
    settle(a, b)
    assert [entry.text for entry in a.logs.read("run", since=cursor).items] == ["from b"]
    b.logs.delete("run")
    settle(a, b)
    assert entries(a) == {}


def test_a_retired_machine_revives_nothing(pair, store, clock, settle):
    a, _ = pair
    a.delete("plan.md")
    clock.advance(days=400)
    for number in range(64):
        a.write("other.md", str(number), overwrite=True)
    settle(a, newcomer := store("c"))
    assert texts(a) == texts(newcomer) == {"other.md": "63"}


def test_what_was_purged_does_not_come_back(store, settle):
    a, b, c = store("a"), store("b"), store("c")
    secret = a.write("secret.md", "hunter2").pad
    a.view(tenant="ana").write("hers.md", "text")
    b.handle.write(tombstones.bury_pad, secret.id)
    tombstones.bury_tenant(b.handle, "ana")
    settle(a, b, c)
    assert texts(a) == texts(b) == texts(c) == texts(b.view(tenant="ana")) == {}


def test_notes_follow_a_repository_and_not_its_name(tmp_path, monkeypatch, settle):
    def git(*arguments):
        identity = "-c", "user.name=t", "-c", "user.email=t@example.invalid"
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, check=True, capture_output=True)

    def inside(folder, machine):
        monkeypatch.chdir(tmp_path / folder)
        return Scratchpad.open(tmp_path / f"{machine}.db")

    for folder in "a/shop", "b/shop":
        git("init", folder)
        git("-C", folder, "commit", "--allow-empty", "-m", folder)
    git("clone", "a/shop", "b/clone")
    with inside("a/shop", "a") as a, inside("b/shop", "b") as unrelated:
        a.write("plan.md", "the shop")
        unrelated.write("plan.md", "another shop")
        settle(a, unrelated)
        with inside("b/clone", "b") as clone:
            clone.append("plan.md", "seen in the clone")
        settle(a, unrelated)
        assert a.read("plan.md").text == "the shop\nseen in the clone"
        assert unrelated.read("plan.md").text == "another shop"


def test_keys_and_the_focus_mirror_stay_on_their_machine(pair, cloud, tmp_path, settle):
    a, b = pair
    keys = Keys(a.handle)
    revoked, kept = keys.add("first-user")[0], keys.add("second-user")[0]
    keys.revoke(revoked.id)
    Focus.on_disk(a, tmp_path / "focus.md").create()
    settle(a, b)
    assert PAD.removeprefix("@default/") in texts(a).keys() - texts(b).keys()
    shared = b"".join(files_in(cloud).values())
    assert kept.id.encode() not in shared and revoked.id.encode() not in shared


def test_only_a_stores_own_old_snapshots_are_rotated(pair, cloud):
    a, _ = pair
    (cloud / "scratchpad-notes.db").write_bytes(b"someone else's")
    before, published = set(files_in(cloud)), []
    for number in range(4):
        a.write("plan.md", str(number), overwrite=True)
        published.append(sync(a.handle, cloud, keep=2).published)
    assert sync(a.handle, cloud, keep=2).published is None
    assert set(files_in(cloud)) - before == set(published[2:])
    assert len(before - set(files_in(cloud))) == 1


def test_a_copied_store_gets_its_own_id_and_a_restored_one_catches_up(store, cloud, tmp_path):
    with store("a") as a:
        a.write("plan.md", "first")
        first = sync(a.handle, cloud, keep=1).published
    backup = (tmp_path / "a.db").read_bytes()
    shutil.copy(tmp_path / "a.db", tmp_path / "copy.db")
    assert sync(store("copy").handle, cloud, keep=1).published.split("-")[-4] != first.split("-")[-4]
    with store("a") as a:
        a.write("plan.md", "second", overwrite=True)
        sync(a.handle, cloud, keep=1)
    (tmp_path / "a.db").write_bytes(backup)
    sync((a := store("a")).handle, cloud, keep=1)
    assert texts(a) == {"plan.md": "second"}


@pytest.mark.parametrize(
    "arriving", [lambda data: data[:8192], lambda data: data.replace(b"third", bytes(5))]
)
def test_a_snapshot_that_is_still_arriving_is_skipped(pair, cloud, arriving):
    a, b = pair
    for text in "second", "third":
        a.write("plan.md", text, overwrite=True)
        newest = cloud / sync(a.handle, cloud).published
    whole = newest.read_bytes()
    newest.write_bytes(arriving(whole))
    assert [note.name for note in sync(b.handle, cloud).unusable] == [newest.name]
    assert texts(b) == {"plan.md": "second"}
    newest.write_bytes(whole)
    sync(b.handle, cloud)
    assert texts(b) == {"plan.md": "third"}


def test_a_dry_run_changes_nothing(pair, cloud):
    a, b = pair
    a.write("new.md", "text")
    sync(a.handle, cloud)
    before = files_in(cloud)
    assert sync(b.handle, cloud, keep=1, dry_run=True).report.counts["pad", "added"] == 1
    assert (files_in(cloud), list(texts(b))) == (before, ["plan.md"])


def test_a_drive_that_is_not_mounted_is_refused(pads, cloud):
    with pytest.raises(InvalidInputError, match="mounted"):
        sync(pads.handle, cloud / "scratchpad")


def test_the_command_is_silent_for_cron(pads, db_path):
    pads.write("plan.md", "text")
    Path.home().mkdir()
    assert command("sync", "--cloud-dir=~/cloud", "--db-path", db_path) == ""
    assert len(list((Path.home() / "cloud").glob("*.db"))) == 1
    assert "up to date" in command("sync", "--cloud-dir=~/cloud", "--db-path", db_path, "--verbose")


def test_a_reader_of_the_pad_that_had_a_path_cannot_edit_the_one_that_moved_in(pair, settle):
    a, b = pair
    a.write("other.md", "second")
    settle(a, b)
    a.delete("plan.md")
    a.move("other.md", "plan.md")
    settle(a, b)
    with pytest.raises(VersionGoneError, match="Another pad"):
        b.since("plan.md", 1)


def test_a_path_that_was_purged_elsewhere_starts_a_new_pad(pair, settle):
    a, b = pair
    purging.purge_path(a, "plan.md")
    settle(a, b)
    with pytest.raises(ForbiddenError, match="purged on another machine"):
        b.restore("plan.md")
    b.write("plan.md", "anew")
    settle(a, b)
    assert list(past(a, "plan.md").values()) == ["anew"]


@pytest.mark.parametrize("other_text", ["hunter2", "hunter2, edited"])
def test_a_purge_names_the_copies_that_merging_made(pair, settle, other_text):
    for pads, text in zip(pair, ["hunter2", other_text], strict=True):
        pads.write("secret.md", text)
    settle(*pair)
    for pads in pair:
        for copy in purging.purge_path(pads, "secret.md").conflict_copies:
            purging.purge_path(pads, copy)
        pads.handle.store.compact()
        assert b"hunter2" not in pads.handle.store.path.read_bytes()
