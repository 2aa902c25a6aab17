"""The stored form of what import and sync remember."""

from typing import NamedTuple

from scratchpad.store.contract import Table


class HeadRow(NamedTuple):
    """Where one thing, such as a pad's text, stood when it last came in or went out."""

    item: str
    aspect: str
    origin: str
    """Empty for this store's own. Otherwise the source that this is remembered for."""
    state: str
    digest: str
    at_ms: int
    known: str
    """Every state that has been taken into account, parted by spaces."""
    stamp: str
    """While the item's row still gives this, `digest` holds and the text need not be read."""


class ParkedRow(NamedTuple):
    """A pad that came in while another stood at its path."""

    id: str
    project: str
    path: str


class PurgedRow(NamedTuple):
    """A pad, a log entry or a tenant that must not come back."""

    id: str
    at_ms: int


class MemoRow(NamedTuple):
    name: str
    value: str


HEADS = Table("heads", HeadRow, "item", "aspect", "origin")
PARKED = Table("parked", ParkedRow, "id")
PURGED = Table("purged", PurgedRow, "id")
PURGED_TENANTS = Table("purged_tenants", PurgedRow, "id")
MEMOS = Table("memos", MemoRow, "name")
