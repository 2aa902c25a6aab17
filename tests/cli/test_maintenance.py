"""`doctor` and `purge`, run as people and scripts run them."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from scratchpad import Scratchpad
from scratchpad.core import health
from scratchpad.core.upkeep import indexing
from scratchpad.core.users.keys import Keys

SECRET = "hunter7qzx9kv4w"

# The real command, with a short wait for locks, that dies within a statement or when a file gets large.
RIGGED = """
import os, resource, signal, sqlite3, sys
from scratchpad.cli.app import app
from scratchpad.store.sqlite import upkeep

trouble, connect, empty_wal = sys.argv.pop(1), sqlite3.connect, upkeep.empty_wal

def rigged(*args, **options):
    db = connect(*args, **options)
    die = lambda: os.kill(os.getpid(), signal.SIGKILL)
    steps = 300 if trouble == "VACUUM" else 1
    db.set_trace_callback(lambda sql: trouble in sql and db.set_progress_handler(die, steps))
    return db

sqlite3.connect = rigged
upkeep.empty_wal = lambda db, seconds: empty_wal(db, 0)
if trouble == "full disk":
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
app()
"""
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and file size limits")


def rigged(trouble, *arguments):
    return subprocess.run([sys.executable, "-c", RIGGED, trouble, *arguments], capture_output=True, text=True)


def holds_secret(db_path):
    return any(SECRET[7:].encode() in file.read_bytes() for file in db_path.parent.glob("store.db*"))


@pytest.fixture
def filled(cli, db_path):
    with Scratchpad.open(db_path) as pads:
        pads.write("kept", "a zebra stays here\n" * 20_000)
        pads.write("leak", SECRET)
        indexing.catch_up(pads.handle)


def test_doctor_makes_no_store_and_shows_no_key(cli, db_path, monkeypatch):
    monkeypatch.setenv("SCRATCHPAD_MODEL", "anthropic:claude-haiku-4-5")
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    shown = cli("doctor")
    assert "There is no store" in shown
    assert "OPENAI_API_KEY" in shown
    assert "needs ANTHROPIC_API_KEY" in shown
    assert SECRET not in shown
    cli.run("doctor", "--fix", "--db-path", str(db_path), code=4)
    assert not db_path.exists()


def test_doctor_fails_on_a_problem_until_it_is_fixed(cli, filled, db_path):
    with closing(sqlite3.connect(db_path, isolation_level=None)) as db:
        db.execute("UPDATE spaces SET pads = 7")
        assert b"doctor --fix" in cli.run("doctor", code=4).stdout
        report = json.loads(cli("doctor", "--fix", "--json"))
        assert db_path.with_name("store.db-wal").stat().st_size == 0
    assert (report["ok"], report["pads"], report["store"]["location"]) == (True, 2, str(db_path))
    assert [problem["kind"] for problem in report["fixed"]] == ["totals"]


def test_purge_asks_first_and_names_what_it_cannot_reach(cli, filled, db_path):
    assert "--yes" in cli.error(2, "purge", "leak", stdin=b"y\n")
    backup = db_path.with_name("store.db.format-1.backup")
    backup.touch()
    keyboard, terminal = pytest.importorskip("pty").openpty()
    with os.fdopen(keyboard, "wb", 0) as keys, os.fdopen(terminal) as stdin:
        for answer, code in ((b"\n", 5), (b"y\n", 0)):
            assert holds_secret(db_path)
            keys.write(answer)
            done = subprocess.run(
                [*cli.command, "purge", "leak"], stdin=stdin, capture_output=True, text=True
            )
            assert done.returncode == code
    assert str(backup) in done.stdout
    assert not holds_secret(db_path)


def test_purge_reaches_a_users_pad_or_the_user_but_not_in_the_wrong_store(cli, pads, monkeypatch):
    alice = pads.view(tenant="alice")
    Keys(pads.handle).add("alice")
    for each in (pads, alice):
        each.write("leak", SECRET)
    assert "either" in cli.error(2, "purge", "", "--user", "alice", "--yes")
    cli("purge", "leak", "--of-user", "alice", "--yes")
    assert (len(pads.list()), len(alice.list())) == (1, 0)
    assert json.loads(cli("purge", "--user", "alice", "--yes", "--json"))["keys"] == 1
    monkeypatch.delenv("SCRATCHPAD_DB_PATH")
    monkeypatch.setenv("MONGODB_URI", "mongodb://unused.invalid/app")
    assert "MONGODB_URI" in cli.error(2, "purge", "--user", "alice", "--yes")


@posix_only
def test_purge_fails_while_a_reader_pins_the_old_pages(cli, filled, db_path):
    with closing(sqlite3.connect(db_path)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM pads").fetchall()
        done = rigged("no trouble", "purge", "leak", "--yes")
        assert (done.returncode, "A reader kept the WAL" in done.stderr) == (4, True)
        reader.rollback()
        cli("purge", "leak", "--yes")
        assert not holds_secret(db_path)


@posix_only
@pytest.mark.parametrize(
    "trouble", ["DELETE FROM undos", "INSERT INTO terms (rowid", "VACUUM", "wal_checkpoint", "full disk"]
)
def test_a_purge_that_is_cut_short_damages_nothing_and_can_be_run_again(cli, filled, db_path, trouble):
    assert rigged(trouble, "purge", "leak", "--yes").returncode == (4 if trouble == "full disk" else -9)
    with Scratchpad.open(db_path) as pads:
        assert health.check(pads).problems == []
        assert len(pads.search("zebra").items) == 1
    cli("purge", "leak", "--yes")
    assert not holds_secret(db_path)


@posix_only
@pytest.mark.parametrize("trouble", ["DELETE FROM unindexed", "delete-all", "full disk"])
def test_searches_are_right_after_a_repair_that_is_cut_short(filled, db_path, trouble):
    with Scratchpad.open(db_path) as pads:
        pads.handle.store.write(
            "local", lambda tx: tx.terms.replace({c: {} for c in tx.terms.chunks(0, 999)})
        )
        assert not pads.search("zebra").items
    assert rigged(trouble, "doctor", "--fix").returncode == (4 if trouble == "full disk" else -9)
    with Scratchpad.open(db_path, read_only=True) as pads:
        assert len(pads.search("zebra").items) == 1
        assert health.check(pads).problems == []


@pytest.mark.parametrize("backend", ["postgres", "mongo"])
def test_both_commands_work_on_a_database_server(cli, any_pads, location, backend):
    any_pads.write("leak", SECRET)
    assert "server's own files" in cli("purge", "leak", "--yes", "--db-path", location)
    report = json.loads(cli("doctor", "--json", "--db-path", location))
    assert (report["ok"], report["pads"], report["store"]["kind"]) == (True, 0, backend)
