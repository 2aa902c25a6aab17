"""The default store: one SQLite file, shared by any number of processes."""

from scratchpad.store.sqlite.store import SqliteStore

__all__ = ["SqliteStore"]
