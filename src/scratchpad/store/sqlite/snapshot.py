"""Private copies of SQLite files: of one that must not be touched, and of a store that is to be shared."""

import shutil
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from scratchpad.errors import StoreError
from scratchpad.store.contract import Table
from scratchpad.store.sqlite import failures

HEADER = b"SQLite format 3\0"
_PARTS = ("", "-wal", "-journal")


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(HEADER)) == HEADER


def copy_untouched(path: Path, target: Path) -> None:
    """Copy a database with its WAL. Even a read-only connection would leave files beside it."""
    before = _file_states(path)
    for part in before:
        shutil.copyfile(f"{path}{part}", f"{target}{part}")
    if _file_states(path) != before:  # Its program is running, so those files are there already.
        for part in before:
            Path(f"{target}{part}").unlink()
        with closing(_reader(path)) as source, closing(sqlite3.connect(target)) as copy:
            source.backup(copy)


def _file_states(path: Path) -> dict[str, tuple[int, int]]:
    states = {part: file.stat() for part in _PARTS if (file := Path(f"{path}{part}")).exists()}
    return {part: (state.st_size, state.st_mtime_ns) for part, state in states.items()}


def write_snapshot(path: Path, target: Path, without: Iterable[Table[Any]] = ()) -> None:
    """Write the store as of one moment, verified, with no trace of the rows of some tables."""
    try:
        with closing(_reader(path)) as source:
            source.execute("VACUUM INTO ?", (str(target),))  # Leaves out free pages too.
        with closing(sqlite3.connect(target, isolation_level=None)) as copy:
            if sum(copy.execute(f"DELETE FROM {table.name}").rowcount for table in without):
                copy.execute("VACUUM")
            (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.Error as error:
        raise failures.explain(error, path) from error
    if verdict != "ok":
        raise StoreError(f"The store {path} is damaged ({verdict}), so it was not copied. Restore a backup.")


def _reader(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=30, isolation_level=None)
