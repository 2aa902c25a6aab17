"""SQLite's failures, in words that name the cause and the next step."""

import sqlite3
from pathlib import Path

from scratchpad.errors import StoreError, UnknownOutcomeError
from scratchpad.store.failures import busy

NOT_A_DATABASE = "is not an SQLite database, or its header is damaged. Set another --db-path."
_DAMAGED = "is damaged. Keep the file, and restore a backup or try `sqlite3 FILE .recover`."
_UNWRITABLE = "cannot be written. Check the permissions of the file and its folder, or set another --db-path."
_CAUSES = {
    sqlite3.SQLITE_FULL: "cannot grow: the disk is full. Nothing was changed. Free some space and retry.",
    sqlite3.SQLITE_IOERR: "met a disk error, which a full disk or quota can cause. Check the disk and retry.",
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
    sqlite3.SQLITE_PERM: _UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check the permissions of the file and its folder.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: NOT_A_DATABASE,
}


def _primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_busy(error: sqlite3.Error) -> bool:
    return _primary_code(error) == sqlite3.SQLITE_BUSY


def explain(error: sqlite3.Error, path: Path) -> StoreError:
    if is_busy(error):
        return busy(path)
    cause = _CAUSES.get(_primary_code(error), f"failed ({error}). It may be damaged: restore a backup.")
    # A commit that fails this way may have reached the disk all the same.
    is_certain = _primary_code(error) in _CAUSES.keys() - {sqlite3.SQLITE_IOERR}
    return (StoreError if is_certain else UnknownOutcomeError)(f"The store {path} {cause}")
