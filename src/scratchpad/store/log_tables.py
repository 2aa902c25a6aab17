"""The stored form of logs, and of the count of each agent's calls."""

from typing import NamedTuple

from scratchpad.store.contract import Table


class LogRow(NamedTuple):
    """The entries of log `number` with ids from `first_entry` to `last_entry`.

    A log begun where one was deleted goes on with its number and positions, so that the two can be joined.
    """

    project: str
    path: str
    number: int
    first_entry: int
    last_entry: int
    last_position: int
    entries: int
    size_bytes: int
    author: str | None
    created_ms: int
    updated_ms: int
    """For a deleted log, when it was deleted."""


class EntryRow(NamedTuple):
    log: int
    id: int
    position: int
    """Ids have gaps and positions have none, so entries are counted by subtraction."""
    text: str
    author: str | None
    created_ms: int


class OperationsRow(NamedTuple):
    project: str
    operations: int


LOGS = Table("logs", LogRow, "project", "path")
DELETED_LOGS = Table("deleted_logs", LogRow, "project", "path", "last_entry")
DELETED_LOGS_BY_AGE = DELETED_LOGS.index("by_age", "updated_ms")
ENTRIES = Table("entries", EntryRow, "log", "id", bulky=True)
OPERATIONS = Table("operations", OperationsRow, "project")
