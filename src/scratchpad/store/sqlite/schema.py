"""Making, recognising and migrating a store's file."""

import shlex
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from scratchpad.errors import StoreError
from scratchpad.store import drafts
from scratchpad.store.contract import Table
from scratchpad.store.failures import newer_format
from scratchpad.store.sql import Dialect
from scratchpad.store.sqlite import terms
from scratchpad.store.sqlite.failures import NOT_A_DATABASE
from scratchpad.store.tables import LAYOUTS, TABLES

APPLICATION_ID = int.from_bytes(b"Spad")

DIALECT = Dialect(
    parameter="?",
    prefix="",
    types={int: "INTEGER", str: "TEXT", bytes: "BLOB"},
    any_of="IN (SELECT value FROM json_each(?))",
)


def _create_table(db: sqlite3.Connection, table: Table[Any]) -> None:
    for statement in DIALECT.create(table, "" if table.bulky else "WITHOUT ROWID"):
        db.execute(statement)


MIGRATIONS: list[Callable[[sqlite3.Connection], None]] = [lambda db: _create_table(db, LAYOUTS)]
"""The first turns format 1 into format 2, and so on. Append only."""


def current_format() -> int:
    return len(MIGRATIONS) + 1


def stored_format(db: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file. A file that is not ours, or is newer, is refused."""
    application, version, objects = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if path.stat().st_size == 1:  # SQLite takes such a file for an empty one, and would overwrite it.
        raise StoreError(f"The store {path} {NOT_A_DATABASE}")
    if application != APPLICATION_ID and (application or version or objects):
        raise StoreError(
            f"{path} is another program's database, and was left as it is. "
            "Unset SCRATCHPAD_DB_PATH, or give --db-path a file of its own. "
            f"If it is an older scratchpad server's, then run: scratchpad import {shlex.quote(str(path))}"
        )
    if version > current_format():
        raise newer_format(path, version, current_format())
    return int(version)


def create(db: sqlite3.Connection) -> None:
    for table in TABLES:
        _create_table(db, table)
    for statement in terms.SCHEMA:
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {current_format()}")


def bring_up_to_date(db: sqlite3.Connection, path: Path) -> None:
    """Call inside a write transaction, so that of several processes only the first finds work to do."""
    found = stored_format(db, path)
    if found == 0:
        create(db)
    elif found < current_format():
        write_verified_copy(path, path.with_name(f"{path.name}.format-{found}.backup"))
        try:
            for migrate in MIGRATIONS[found - 1 :]:
                migrate(db)
        except sqlite3.Error as error:
            raise StoreError(
                f"The store {path} could not be migrated ({error}), and was left as it is. "
                "The release that made it can still use it. Check the disk, or report this."
            ) from error
        db.execute(f"PRAGMA user_version = {current_format()}")


def write_verified_copy(path: Path, target: Path) -> None:
    """Copy the store as of one moment. `target` appears only once the copy is sound and on disk."""
    with drafts.drafted(target.with_name(f"{target.name}.partial")) as partial:
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(partial)) as copy:
            copy.execute("PRAGMA synchronous = FULL")
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise StoreError(
                f"The store {path} is damaged ({verdict}), and was left as it is. Restore a backup."
            )
        drafts.publish(partial, target)
