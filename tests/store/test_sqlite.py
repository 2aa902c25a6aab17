"""The SQLite file: making it, migrating it, and leaving alone what is not ours."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
from support.stores import count, increment, python, run_together

from scratchpad.errors import StoreError
from scratchpad.store.sqlite import schema

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and limits")


def execute(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(sql).fetchall()


def add_table(db):
    db.execute("CREATE TABLE migrated (n)")


@pytest.fixture
def used(db_path, opened):
    """The path of a closed store whose count is 1."""
    with closing(opened(db_path)) as store:
        store.write("t", increment)
    return db_path


@contextmanager
def unchanged(*paths):
    before = [path.read_bytes() for path in paths]
    yield
    assert [path.read_bytes() for path in paths] == before


def test_eight_processes_migrate_once_after_a_backup(used):
    set_up = """
from scratchpad import Scratchpad
from scratchpad.store.sqlite import schema
schema.MIGRATIONS.append(lambda db: print("migrated") or db.execute("CREATE TABLE migrated (n)"))
"""
    code = "with Scratchpad.open(sys.argv[1], project='p') as pads: pads.append('log.md', 'x')"
    old = schema.current_format()
    assert "".join(run_together(8, set_up, code, used)) == "migrated\n"
    assert execute(used, "SELECT user_version, version FROM pragma_user_version, pads") == [(old + 1, 8)]
    backup = used.with_name(f"store.db.format-{old}.backup")
    assert execute(backup, "SELECT user_version, tenant FROM pragma_user_version, ledgers") == [(old, "t")]
    assert not execute(backup, "SELECT * FROM sqlite_schema WHERE name = 'migrated'")


def test_a_failing_migration_changes_nothing(used, opened, monkeypatch):
    steps = [add_table, lambda db: db.execute("DELETE FROM ledgers"), add_table]
    with monkeypatch.context() as patch, unchanged(used):
        patch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, *steps])
        with pytest.raises(StoreError, match=r"could not be migrated .* left as it is"):
            opened(used)
    assert opened(used).read("t", count) == 1


def test_a_store_whose_backup_does_not_verify_is_not_migrated(used, opened, monkeypatch):
    [(page,)] = execute(used, "SELECT rootpage FROM sqlite_schema WHERE name = 'claims'")
    with used.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, add_table])
    with unchanged(used), pytest.raises(StoreError, match="damaged"):
        opened(used)
    assert not list(used.parent.glob("*backup*"))


@posix_only
@pytest.mark.parametrize("exists_empty", [False, True])
def test_every_file_is_for_the_owner_only(tmp_path, opened, monkeypatch, exists_empty):
    path = tmp_path / "new" / "store.db"
    if exists_empty:
        path.parent.mkdir(0o700)
        path.touch(0o644)
    opened(path).write("t", increment)
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, add_table])
    opened(path)
    assert [file.stat().st_mode & 0o777 for file in path.parent.iterdir()] == [0o600] * 4
    assert path.parent.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_another_programs_database_is_left_as_it_is(db_path, opened, journal):
    execute(db_path, f"PRAGMA journal_mode = {journal}")
    execute(db_path, "CREATE TABLE pads (text)")
    with unchanged(db_path), pytest.raises(StoreError, match="another program's database"):
        opened(db_path)


@pytest.mark.parametrize("killed", [False, True])
def test_another_programs_wal_is_not_folded_in(db_path, opened, killed):
    code = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)")
print(flush=True)
input()
"""
    with python(code, db_path) as other:
        other.stdout.readline()
        if killed:
            other.kill()
            other.wait()
        with unchanged(db_path, Path(f"{db_path}-wal")), pytest.raises(StoreError, match="another program's"):
            opened(db_path)


def test_a_newer_format_is_left_as_it_is(used, opened):
    execute(used, "PRAGMA user_version = 99")
    with unchanged(used), pytest.raises(StoreError, match=r"has format 99.*Upgrade"):
        opened(used)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"# My notes\n",
        lambda data: b"x",
        lambda data: bytes(100) + data[100:],
        lambda data: data[:6000],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
    ],
    ids=["text", "one byte", "header", "cut short", "pages"],
)
def test_a_damaged_file_is_named_and_left_as_it_is(used, opened, damage):
    used.write_bytes(damage(used.read_bytes()))
    with unchanged(used), pytest.raises(StoreError, match=r"store\.db.* damaged"):
        opened(used).write("t", increment)


def test_a_store_whose_maker_was_killed_can_be_opened(db_path, tmp_path, opened):
    with closing(sqlite3.connect(tmp_path / "maker.db", isolation_level=None)) as maker:
        maker.executescript("PRAGMA synchronous = OFF; BEGIN; PRAGMA user_version = 0")
        shutil.copy(tmp_path / "maker.db-journal", f"{db_path}-journal")
        maker.execute("COMMIT")
    shutil.copy(tmp_path / "maker.db", db_path)
    assert opened(db_path).read("t", count) == 0


@posix_only
def test_a_full_disk_is_a_clear_error_and_the_store_recovers(used):
    code = """
import resource, sys
from scratchpad import Scratchpad
from scratchpad.errors import StoreError
pads = Scratchpad.open(sys.argv[1], project="p")
pads.append("a.md", "before")
usual = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, usual[1]))
try:
    pads.append("a.md", "too much\\n" * 100_000)
except StoreError as error:
    print(error)
resource.setrlimit(resource.RLIMIT_FSIZE, usual)
pads.append("a.md", "after")
print(pads.read("a.md").text)
"""
    with python(code, used) as process:
        error, *lines = process.communicate()[0].splitlines()
    assert "full disk" in error
    assert lines[:3] == ["before", "after"]
    assert execute(used, "PRAGMA integrity_check") == [("ok",)]


@posix_only
@pytest.mark.parametrize(
    ("name", "file_mode", "folder_mode"),
    [
        ("store.db", 0o444, 0o777),
        ("store.db", 0o444, 0o555),
        ("store.db", 0, 0o777),
        ("new.db", 0o444, 0o555),
    ],
)
def test_a_place_that_cannot_be_written_is_a_clear_error(used, name, file_mode, folder_mode):
    code = """
import os, sys
from scratchpad.errors import StoreError
from scratchpad.store import open_store
from scratchpad.store.tables import LEDGERS
if os.geteuid() == 0:
    os.setuid(65534)
try:
    open_store(sys.argv[1], lock_wait_seconds=1).write("t", lambda tx: tx.delete(LEDGERS, ()))
except StoreError as error:
    print(error)
"""
    with tempfile.TemporaryDirectory() as folder:  # Unlike tmp_path, another user can reach it.
        copy = Path(shutil.copy(used, folder))
        copy.chmod(file_mode)
        copy.parent.chmod(folder_mode)
        with python(code, copy.with_name(name)) as process:
            error = process.communicate()[0]
        assert name in error
        assert "permission" in error.lower()
        copy.chmod(0o600)
        assert copy.read_bytes() == used.read_bytes()


def test_a_folder_or_a_path_through_a_file_is_a_clear_error(used, opened):
    with pytest.raises(StoreError, match="is a folder"):
        opened(used.parent)
    with pytest.raises(StoreError, match="cannot be set up"):
        opened(used / "store.db")


@posix_only
@pytest.mark.parametrize(
    "name",
    ["a b/c d.db", "what?mode=memory", "a#b.db", "100%41.db", "x/y/z/笔记.db", ":memory:", "~no-such-user"],
)
def test_a_path_means_just_what_it_says(tmp_path, opened, name):
    with closing(opened(name)) as store:
        store.write("t", increment)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [tmp_path / name]


def test_a_tilde_is_the_home_folder(opened):
    assert opened("~/store.db").describe().location == str(Path.home() / "store.db")


def test_ordinary_writes_are_synced_even_after_optional_ones(db_path, opened):
    def level(tx):
        return tx.db.execute("SELECT * FROM pragma_synchronous, pragma_journal_mode").fetchone()

    full, normal = (2, "wal"), (1, "wal")
    store = opened(db_path)
    assert store.write("t", level) == full
    assert store.write("t", level, durable=False) == normal
    assert store.write("t", level) == full
    with suppress(ZeroDivisionError):
        store.write("t", lambda tx: 1 / 0, durable=False)
    assert store.write("t", level) == full
