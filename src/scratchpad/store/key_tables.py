"""The stored form of users' keys, and of the writes that a client might send again."""

from typing import NamedTuple

from scratchpad.store.contract import Table


class KeyRow(NamedTuple):
    id: str
    user: str
    agent: str | None
    read_only: int
    created_ms: int
    digest: bytes


class CallRow(NamedTuple):
    digest: str
    """Of the call's id and of everything that it asked for."""
    created_ms: int
    reply: str


KEYS = Table("keys", KeyRow, "id")
CALLS = Table("calls", CallRow, "digest", bulky=True)
CALLS_BY_AGE = CALLS.index("by_age", "created_ms")
