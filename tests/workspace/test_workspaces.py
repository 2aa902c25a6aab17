"""The rules of workspaces, through the Python API."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scratchpad.core.workspaces import Which, Workspaces, activity
from scratchpad.errors import ConflictError, ForbiddenError, InvalidInputError, LimitError, NotFoundError


@pytest.fixture
def workspaces(pads):
    return Workspaces(pads.handle)


def meant(workspaces, **which):
    return workspaces.list_files(Which(**which))[0].id


def logged(workspaces, workspace):
    return [item.text for item in reversed(workspaces.overview(workspace.id).activity)]


def test_a_task_from_start_to_end_on_every_backend(any_pads, clock):
    workspaces = Workspaces(any_pads.handle)
    old = workspaces.start("Old", conversation="chat")
    clock.advance(days=1)
    new = workspaces.start("New", 3, "chat")
    chat = Which(conversation="chat")
    workspaces.update(chat, working_on="Reading\nslowly", current=1)
    workspaces.write_file(chat, "a/b.md", "text")
    assert workspaces.read_file(Which(), "a/b.md")[2] == "text"
    assert meant(workspaces) == new.id
    workspaces.delete_file(chat, "a/b.md")
    done = workspaces.complete(chat, summary="Fine")

    assert (done.status, done.current_step, done.working_on, done.summary) == ("complete", 3, None, "Fine")
    assert logged(workspaces, new) == [
        "Started",
        "Step 1 of 3: Reading slowly",
        "Wrote a/b.md",
        "Read a/b.md",
        "Listed the files",
        "Deleted a/b.md",
        "Completed",
    ]
    assert [(found.id, found.status) for found in workspaces.list()] == [
        (new.id, "complete"),
        (old.id, "idle"),
    ]
    assert [found.id for found in workspaces.list(offset=1, limit=1)] == [old.id]
    any_pads.write("plain/pad.md", "x")
    assert set(workspaces.among(any_pads.spaces.list())) == {old.id, new.id}


def test_any_call_keeps_a_workspace_active_but_watching_does_not(workspaces, clock):
    workspace = workspaces.start("Task")
    clock.advance(seconds=29 * 60)
    workspaces.list_files()
    clock.advance(seconds=30 * 60 - 1)
    assert workspaces.overview(workspace.id).workspace.status == "active"
    clock.advance(seconds=1)
    assert workspaces.overview(workspace.id).workspace.status == "idle"
    assert workspaces.update(current=1).status == "active"


def test_several_active_workspaces_are_listed_not_guessed_between(workspaces, pads):
    first, second = workspaces.start("One"), workspaces.start("Two")
    with pytest.raises(InvalidInputError) as refusal:
        workspaces.write_file(Which(), "a.md", "x")
    assert f"{second.id} 'Two'\n{first.id} 'One'" in str(refusal.value)
    assert pads.list() == []

    workspaces.complete(Which(second.id))
    assert meant(workspaces) == first.id
    workspaces.complete()
    assert meant(workspaces) == first.id


def test_a_conversation_finds_its_own_workspace_and_never_another_conversations(workspaces, clock):
    first = workspaces.start("One", conversation="a")
    clock.advance(days=1)
    second = workspaces.start("Two", conversation="b")
    assert meant(workspaces, conversation="a") == first.id
    assert meant(workspaces, id=second.id, conversation="a") == second.id
    with pytest.raises(NotFoundError, match=f"(?s)in this conversation.*{second.id}"):
        meant(workspaces, conversation="c")
    loose = workspaces.start("Three")
    assert meant(workspaces, conversation="c") == loose.id


def test_ids_hold_in_every_project_and_after_a_move_but_not_for_another_tenant(workspaces, pads):
    workspace = workspaces.start("Task")
    elsewhere = Workspaces(pads.in_project("other").handle)
    assert elsewhere.write_file(Which(), "a.md", "x")[1].path == "@default/Task/a.md"
    pads.spaces.move("Task", "third")
    assert workspaces.read_file(Which(workspace.id), "a.md")[2] == "x"

    stranger = Workspaces(pads.view(tenant="eve").handle)
    assert stranger.list() == []
    for attempt in (lambda: stranger.overview(workspace.id), lambda: stranger.complete(Which(workspace.id))):
        with pytest.raises(NotFoundError, match=r"Start one for the task first\.$"):
            attempt()


def test_no_path_leads_out_of_its_workspace(workspaces, pads):
    workspace = workspaces.start("Task")

    @given(st.lists(st.sampled_from(["..", ".", "/", "@", "~", "\\", "default", "Task", " "])).map("".join))
    def attempt(path):
        with suppress(InvalidInputError):
            pad = workspaces.write_file(Which(), path, path)[1].pad
            assert workspaces.read_file(Which(), workspace.file_path(pad))[2] == path

    attempt()
    assert {(pad.project, pad.path.split("/")[0]) for pad in pads.list(all_projects=True)} == {
        ("default", "Task")
    }


@pytest.mark.parametrize("task", ["@shop/x", "~agent", "..", "a/../b", "行\n行", "x" * 4000, "  a.  "])
def test_any_task_is_kept_exactly_and_gets_a_space_of_its_own(workspaces, task):
    first, second = workspaces.start(task), workspaces.start(task)
    workspaces.write_file(Which(first.id), "a.md", "x")
    assert first.task == task
    assert [first.file_path(pad) for pad in workspaces.overview(first.id).files] == ["a.md"]
    assert workspaces.overview(second.id).files == []


def test_progress_is_in_the_feed_and_reads_are_not(workspaces, pads):
    workspaces.start("Task", 2)
    workspaces.write_file(Which(), "a.md", "x")
    cursor = pads.feed.cursor_now()
    workspaces.read_file(Which(), "a.md")
    workspaces.list_files()
    workspaces.update(working_on="Reading", current=1)
    workspaces.complete(summary="Fine")
    changes = [(change.action, change.detail) for change in pads.feed.read("Task", cursor).items]
    assert changes == [("progress", "Step 1 of 2: Reading"), ("complete", "Fine")]


def test_a_read_goes_unlogged_rather_than_fail_or_wait(workspaces, pads, db_path):
    workspace = workspaces.start("Task")
    assert meant(Workspaces(pads.view(read_only=True).handle)) == workspace.id
    with closing(sqlite3.connect(db_path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert meant(workspaces) == workspace.id
    assert logged(workspaces, workspace) == ["Started"]


def test_only_the_latest_activity_is_kept(workspaces, monkeypatch):
    monkeypatch.setattr(activity, "KEPT_ACTIVITY", 3)
    workspace = workspaces.start("Task")
    for step in range(1, 6):
        workspaces.update(current=step)
    assert logged(workspaces, workspace) == ["Step 3", "Step 4", "Step 5"]


def test_reads_beside_updates_lose_no_update(workspaces):
    workspaces.start("Task")
    calls = [workspaces.list_files, lambda: workspaces.update(working_on="x")] * 40
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda call: call(), calls))
    assert workspaces.list()[0].version == 41


def test_a_complete_workspace_is_reopened_only_by_its_id(workspaces):
    workspace = workspaces.start("Task", 2)
    workspaces.complete(summary="Fine")
    assert workspaces.write_file(Which(), "late.md", "x")[0].status == "complete"
    with pytest.raises(InvalidInputError, match="is complete"):
        workspaces.update(current=1)
    reopened = workspaces.update(Which(workspace.id), total=3)
    assert (reopened.status, reopened.current_step, reopened.summary) == ("active", 2, None)


@pytest.mark.parametrize(
    ("attempt", "error"),
    [
        (lambda w: w.start(" \n"), InvalidInputError),
        (lambda w: w.start("x" * 4001), LimitError),
        (lambda w: w.start("x", -1), InvalidInputError),
        (lambda w: w.start("x", 1, "a\0"), InvalidInputError),
        (lambda w: w.update(), InvalidInputError),
        (lambda w: w.update(current=3), InvalidInputError),
        (lambda w: w.update(total=2**63), InvalidInputError),
        (lambda w: w.update(working_on="\ud800"), InvalidInputError),
        (lambda w: w.update(current=1, if_version=2), ConflictError),
        (lambda w: w.complete(summary="x" * 8001), LimitError),
        (lambda w: w.complete(Which("\0")), InvalidInputError),
        (lambda w: w.write_file(Which(), "../other/a.md", "x"), InvalidInputError),
        (lambda w: w.write_file(Which(), "a.md", "x", if_version=4), ConflictError),
        (lambda w: w.delete_file(Which(), "a.md"), NotFoundError),
        (lambda w: w.overview(""), NotFoundError),
    ],
)
def test_a_refusal_changes_nothing(workspaces, pads, attempt, error):
    workspace = workspaces.start("Task", 2)
    before = workspaces.overview(workspace.id), pads.feed.cursor_now()
    with pytest.raises(error):
        attempt(workspaces)
    assert (workspaces.overview(workspace.id), pads.feed.cursor_now()) == before


def test_an_inactive_space_takes_no_progress(workspaces, pads):
    workspaces.start("Task")
    pads.spaces.set_active("Task", False)
    with pytest.raises(ForbiddenError, match="inactive"):
        workspaces.update(current=1)


def test_a_workspace_in_an_agents_area_is_not_there_for_others(any_pads):
    ann, bob = (any_pads.view(sees_all_areas=False, agent=name) for name in ("ann", "bob"))
    anns, bobs = Workspaces(ann.handle), Workspaces(bob.in_project("~bob").handle)
    shared = anns.start("Shared")
    private = [bobs.start("Private") for _ in range(15)]
    assert meant(anns) == shared.id
    assert [workspace.id for workspace in anns.list(limit=1)] == [shared.id]
    with pytest.raises(NotFoundError, match="No workspace has the id") as refusal:
        anns.overview(private[0].id)
    assert "Private" not in str(refusal.value)
    assert len(bobs.list()) == len(Workspaces(any_pads.handle).list()) == 16


def test_spacing_does_not_use_up_a_line_of_activity(workspaces):
    workspace = workspaces.start("Task")
    workspaces.update(working_on="Read" + "\n" * 200 + "the logs")
    assert logged(workspaces, workspace) == ["Started", "Read the logs"]
