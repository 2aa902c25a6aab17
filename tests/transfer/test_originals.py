"""Importing what the original servers stored."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from support.backends import shared_server
from support.clients import in_memory
from support.transfer import bring, command, entries, files_in, notes, past, results, texts

from scratchpad import ScratchpadError
from scratchpad.core.answers import SUMMARY_MODEL, Answers, Inquiry
from scratchpad.core.focus import Focus, disk
from scratchpad.core.workspaces import Workspaces

SHARED = "@harbour/Tide API cache review/Shared context"


def change(path, *statements):
    with closing(sqlite3.connect(path)) as db, db:
        for statement in statements:
            db.execute(statement)


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")


@pytest.mark.anyio
async def test_a_workflows_database_reads_back_as_its_rows(any_pads, samples):
    dump = json.loads((samples / "workflows.json").read_bytes())
    assert results(bring(any_pads, samples / "workflows.db")) == {"added": 6}
    async with in_memory(any_pads, "workflows") as agent:
        for kind, tool, key in (
            ("workflow", "get-workflow", "workflow_id"),
            ("scratchpad", "get-scratchpad", "id"),
        ):
            for row in dump[f"{kind}s"]:
                found = (await agent.json(tool, **{key: row["id"]}))[kind]
                times = {name: iso(row[name]) for name in ("created_at", "updated_at")}
                assert {name: found[name] for name in row} == row | times
    assert len(any_pads.blocks(SHARED)) == 4
    assert [hit.path for hit in any_pads.search("harmonics", all_projects=True).items] == [SHARED]


@pytest.mark.anyio
async def test_a_files_database_reads_back_as_its_rows(any_pads, samples):
    dump = json.loads((samples / "files.json").read_bytes())
    bring(any_pads, samples / "files.db")
    async with in_memory(any_pads, "files") as agent:
        for row in dump["agent_usage"]:
            usage = await agent.json("get_usage_stats", agent_id=row["agent_id"])
            assert usage["total_operations"] == row["total_operations"] + 1
        for row in dump["files"]:
            where = {"agent_id": row["agent_id"], "path": row["path"]}
            (listed,) = (await agent.json("list_files", agent_id=row["agent_id"], prefix=row["path"]))[
                "files"
            ]
            assert listed["current_version"] == row["cur_version"]
            assert (listed["created_at"], listed["updated_at"]) == (row["created_at"], row["updated_at"])
            kept = {v["version"]: v["content"] for v in dump["file_versions"] if v["file_id"] == row["id"]}
            assert past(any_pads, "@~{agent_id}/{path}".format(**where)) == kept
            assert (await agent.json("read_file", **where))["content"] == kept[row["cur_version"]]
        for row in dump["log_entries"]:
            where = {"agent_id": row["agent_id"], "path": row["path"]}
            first = (await agent.json("read_log", **where, since_entry=row["id"] - 1))["entries"][0]
            assert (first["entry"], first["created_at"]) == (row["entry"], row["created_at"])
        assert (await agent.json("append_log", **where, entry="next"))["entry_id"] == 7


@pytest.mark.parametrize("name", ["workflows.db", "files.db", "focus.md"])
def test_importing_twice_adds_nothing_and_leaves_the_source_alone(pads, samples, name):
    before = files_in(samples)
    bring(pads, samples / name)
    held = texts(pads), entries(pads), pads.projects()
    assert set(results(bring(pads, samples / name))) == {"unchanged"}
    assert (texts(pads), entries(pads), pads.projects()) == held
    assert files_in(samples) == before


def test_a_dry_run_reports_the_same_and_changes_nothing(any_pads, samples):
    any_pads.write("@~planner/notes/plan.md", "mine")
    rehearsed = bring(any_pads, samples / "files.db", dry_run=True)
    bring(any_pads, samples / "focus.md", dry_run=True)
    assert texts(any_pads) == {"@~planner/notes/plan.md": "mine"}
    assert not disk.usual_path().exists()
    real = bring(any_pads, samples / "files.db")
    assert (rehearsed.table(), rehearsed.notes) == (real.table(), real.notes)
    assert results(real) == {"added": 4, "conflict": 1}


def test_the_first_format_and_a_missing_tokenizer_are_read(pads, samples):
    source = samples / "workflows.db"
    with closing(sqlite3.connect(source)) as db, db:
        for kind, name in db.execute("SELECT type, name FROM sqlite_schema WHERE sql NOT NULL").fetchall():
            if kind != "table":
                db.execute(f"DROP {kind} {name}")
    change(
        source,
        "ALTER TABLE workflows DROP is_active",
        "ALTER TABLE workflows DROP project_scope",
        "PRAGMA writable_schema = ON",
        "UPDATE sqlite_schema SET sql = replace(sql, 'porter unicode61', 'simple')",
    )
    assert results(bring(pads, source)) == {"added": 6}
    assert {(space.active, space.scope, space.project) for space in pads.spaces.list()} == {
        (True, None, "default")
    }


def test_writes_that_are_still_in_the_wal_come_too(pads, samples, tmp_path):
    with closing(sqlite3.connect(samples / "workflows.db", isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("UPDATE scratchpads SET content = 'only in the WAL' WHERE title = 'Shared context'")
        crashed = shutil.copytree(samples, tmp_path / "crashed")
    before = files_in(crashed)
    bring(pads, crashed / "workflows.db")
    assert pads.read(SHARED).text == "only in the WAL"
    assert files_in(crashed) == before


def test_a_later_import_follows_the_side_that_changed(pads, samples):
    source, wrap_up = samples / "workflows.db", "@harbour/Old ferry timetable import/Wrap-up"
    bring(pads, source)
    pads.write(SHARED, "ours", overwrite=True)
    assert set(results(bring(pads, source))) == {"unchanged"}
    change(
        source,
        "UPDATE scratchpads SET content = 'theirs', updated_at = updated_at + 9 "
        "WHERE title IN ('Shared context', 'Wrap-up')",
        "UPDATE workflows SET is_active = 1, project_scope = 'ferry', updated_at = updated_at + 9 "
        "WHERE NOT is_active",
    )
    report = bring(pads, source)
    assert results(report) == {"unchanged": 4, "updated": 1, "conflict": 1}
    (copy,) = (path for path in texts(pads) if "conflict" in path)
    assert (pads.read(SHARED).text, pads.read(copy).text) == ("ours", "theirs")
    assert copy in notes(report)
    assert pads.read(wrap_up.replace("harbour", "ferry")).text == "theirs"
    assert all(space.active for space in pads.spaces.list())


def test_what_cannot_be_stored_is_named_and_the_rest_goes_in(pads, samples):
    change(
        samples / "workflows.db",
        "UPDATE scratchpads SET content = 'a' || char(0) || 'b' WHERE title = 'Wrap-up'",
        "UPDATE scratchpads SET content = CAST(x'61ff' AS TEXT) WHERE title = 'Empty pad'",
    )
    report = bring(pads, samples / "workflows.db")
    assert results(report) == {"added": 4, "skipped": 2}
    assert "Wrap-up: Skipped: Its text holds a NUL" in notes(report)
    change(
        samples / "files.db",
        "UPDATE file_versions SET content = char(0) WHERE id IN (2, 20)",
        "UPDATE log_entries SET entry = char(0) WHERE id = 3",
    )
    report = bring(pads, samples / "files.db")
    assert results(report) == {"added": 4, "skipped": 1}
    assert results(report, "entry") == {"added": 5, "skipped": 1}
    assert list(past(pads, "@~planner/notes/plan.md")) == [3, 1]


def test_numbers_in_use_are_not_reused(pads, samples):
    pads.write("@~scout-2/notes/plan.md", "gone")
    pads.delete("@~scout-2/notes/plan.md")
    for number in range(3):
        pads.logs.append("@~planner/logs/run", f"ours {number}")
    report = bring(pads, samples / "files.db")
    assert "v2 is v4 here" in notes(report)
    assert "logs/run: Entries with new ids, since theirs were used here: 2." in notes(report)
    after_ours = pads.logs.read("@~planner/logs/run", since=3).items
    assert [entry.text for entry in after_ours] == ["started", '{"event":"priced","buoys":4}', "finished ✅"]


def test_spellings_of_one_path_are_all_kept(pads, samples):
    change(samples / "files.db", "UPDATE files SET path = './empty.txt' WHERE id = 1")
    bring(pads, samples / "files.db")
    (other,) = (path for path in texts(pads) if "conflict" in path)
    assert (pads.read("@~planner/empty.txt").text, pads.read(other).version) == ("", 3)


def test_a_summary_needs_no_second_call(pads, samples):
    change(samples / "files.db", "INSERT INTO summaries VALUES (1, 3, 'current', 0), (2, 11, 'stale', 0)")
    bring(pads, samples / "files.db")
    paths = "@~planner/notes/plan.md", "@~planner/state/counter.json"
    found = [Answers(pads.handle).find(Inquiry([pads.stat(path)], SUMMARY_MODEL)) for path in paths]
    assert found == ["current", None]


def test_a_focus_file_never_replaces_the_one_in_use(pads, samples):
    text = (samples / "focus.md").read_bytes().decode()
    bring(pads, samples / "focus.md")
    focus = Focus.on_disk(pads)
    assert focus.read() == text
    focus.set_task("mine")
    mine = focus.read()
    assert "left as it is" in notes(bring(pads, samples / "focus.md"))
    assert (focus.read(), pads.read("focus/imported.md").text) == (mine, text)


def test_each_users_workspaces_go_to_that_user(pads, pytestconfig):
    url = shared_server(pytestconfig, "mongo").new_store()
    from pymongo import MongoClient

    when = datetime(2026, 3, 4, tzinfo=UTC)
    times, ids = {"created_at": when, "updated_at": when}, {}
    with MongoClient(url) as client:
        db = client.get_default_database()
        for user, reference in ("ana", str), ("bo", lambda id_: id_), ("local", str):
            workspace = {"task": "Plan", "status": "complete", "progress": {"current": 2, "total": 3}}
            ids[user] = db.workspaces.insert_one({"user_id": user, **workspace, **times}).inserted_id
            own = {"user_id": user, "workspace_id": reference(ids[user])}
            db.files.insert_one(
                {**own, "name": "a.md", "path": "/doc/a.md", "type": "file", "content": user, **times}
            )
            db.files.insert_one({**own, "name": "doc", "path": "/doc", "type": "folder", **times})
            db.activity_logs.insert_one({**own, "action": "Wrote a.md", "icon": "write", "timestamp": when})
        report = bring(pads, url)
        assert sorted(db.list_collection_names()) == ["activity_logs", "files", "workspaces"]
    assert results(report, "space") == {"added": 2, "skipped": 1}
    assert texts(pads) == {}
    for user in "ana", "bo":
        theirs = pads.view(tenant=user)
        workspace, _, activity = Workspaces(theirs.handle).overview(str(ids[user]))
        assert (workspace.status, workspace.current_step, workspace.total_steps) == ("complete", 2, 3)
        assert [(entry.text, entry.at_ms) for entry in activity] == [("Wrote a.md", when.timestamp() * 1000)]
        assert texts(theirs) == {"Plan/doc/a.md": user}
    assert results(bring(pads, url)) == {"unchanged": 2}


def test_a_store_made_beside_the_old_collections_supersedes_them(pads, store, pytestconfig):
    url = shared_server(pytestconfig, "mongo").new_store()
    from pymongo import MongoClient

    with MongoClient(url) as client:
        workspace = {"user_id": "ana", "task": "Plan", "progress": {"total": float("nan")}}
        client.get_default_database().workspaces.insert_one(workspace)
    beside = store(url)
    beside.write("own.md", "text")
    assert results(bring(beside, url), "space") == {"added": 1}
    beside.view(tenant="ana").write("Plan/new.md", "since the move")
    bring(pads, url)
    assert texts(pads.view(tenant="ana")) == {"Plan/new.md": "since the move"}


def test_unusable_sources_are_refused_by_name(pads, samples, db_path, tmp_path):
    change(tmp_path / "other.db", "CREATE TABLE t (x)")
    (tmp_path / "cut.db").write_bytes((samples / "workflows.db").read_bytes()[:9000])
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\0")
    causes = {
        "nowhere": "no file",
        "other.db": "unknown kind",
        "cut.db": "cannot be read",
        "photo.png": "NUL",
    }
    for name, cause in {**causes, db_path.name: "this store itself"}.items():
        with pytest.raises(ScratchpadError, match=cause):
            bring(pads, tmp_path / name)
    assert texts(pads) == {}


def test_the_command_reports_counts_that_add_up(samples, db_path):
    shown = command("import", samples / "files.db", "--db-path", db_path)
    assert shown.splitlines()[:2] == ["Imported a files database.", "  pads: 5 (5 added)"]
    report = json.loads(command("import", samples / "files.db", "--db-path", db_path, "--json", "--dry-run"))
    assert sum(report["counts"]["pad"].values()) == report["counts"]["pad"]["unchanged"] == 5
