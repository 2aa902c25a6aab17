"""Checking a store's file, and emptying its WAL."""

import sqlite3
import time

from scratchpad.store.contract import Damage
from scratchpad.store.sqlite import terms

PAUSE_SECONDS = 0.05
"""Between two holds of the write lock, so that those who poll for it get their turn."""

_MOST_FINDINGS = 10
_CHECKPOINT_WAIT_MS = 200


def verify(db: sqlite3.Connection) -> list[Damage]:
    db.execute("BEGIN")
    findings = [text for (text,) in db.execute(f"PRAGMA integrity_check({_MOST_FINDINGS})") if text != "ok"]
    # From SQLite 3.44 on, that check takes in FTS5.
    if broken := [text for text in findings if "fts5" not in text.lower()]:
        return [Damage(f"SQLite reports: {' '.join(text.split())}", is_derived=False) for text in broken]
    if findings or not terms.is_sound(db):
        return [Damage("FTS5 does not hold the terms that it was given.", is_derived=True)]
    return []


def empty_wal(db: sqlite3.Connection, wait_seconds: float) -> bool:
    """A checkpoint keeps writers out while it waits for readers, so it waits in short spells."""
    deadline = time.monotonic() + wait_seconds
    db.execute(f"PRAGMA busy_timeout = {_CHECKPOINT_WAIT_MS}")
    try:
        while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() >= deadline:
                return False
            time.sleep(PAUSE_SECONDS)
        return True
    finally:
        db.execute("PRAGMA busy_timeout = 0")
