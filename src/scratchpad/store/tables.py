"""The stored format, the same on every database. Changing it after a release takes a migration."""

from typing import Any, NamedTuple

from scratchpad.store import answer_tables, key_tables, log_tables, sync_tables, workspace_tables
from scratchpad.store.contract import Table


class LedgerRow(NamedTuple):
    """Running totals, so that no quota or count needs a scan. Project "" is the whole tenant."""

    project: str
    pads: int = 0
    text_bytes: int = 0
    history_bytes: int = 0
    log_entries: int = 0
    log_bytes: int = 0
    # The rest is kept for the whole tenant only.
    last_seq: int = 0
    last_number: int = 0
    last_entry: int = 0
    unindexed_bytes: int = 0
    swept_seq: int = 0
    """The feed is whole after this change."""
    space_bytes: int = 0
    """What spaces and workspaces take up, without their pads."""


class ProjectKeyRow(NamedTuple):
    """A fact by which a repository is recognised, such as its root commit."""

    fact: str
    project: str


class SpaceRow(NamedTuple):
    project: str
    name: str
    id: str
    title: str
    description: str | None
    scope: str | None
    active: int
    pads: int
    created_ms: int
    updated_ms: int
    seq: int


class PadRow(NamedTuple):
    """A pad, or what is left at a path that one was deleted or moved from."""

    number: int
    id: str
    live: int
    project: str
    path: str
    title: str | None
    version: int
    first_version: int
    """The oldest that can still be read. Above `version` once no text is left."""
    author: str | None
    created_ms: int
    updated_ms: int
    seq: int
    chars: int
    lines: int
    size_bytes: int
    layout: bytes
    """The pad's chunks in order, as `Rope` packs them."""
    mirror_of: str | None = None
    moved_to: int | None = None
    shadowed_version: int = 0
    """Up to here, a version number may mean a pad that had this path before this one moved in."""


class ChunkRow(NamedTuple):
    pad: int
    number: int
    text: str
    marks: str


class ChangeRow(NamedTuple):
    """An item of the feed. If `pad` is not 0, it is also a version in that pad's history."""

    seq: int
    pad: int
    version: int
    action: str
    project: str
    path: str
    author: str | None
    at_ms: int
    lines_added: int = 0
    lines_removed: int = 0
    detail: str | None = None
    appended_chars: int = 0
    """If the change has no `UndoRow`, cutting this much off the end undoes it."""
    undo_bytes: int = 0


class UndoRow(NamedTuple):
    """The splices that turn a version back into the one before it."""

    pad: int
    version: int
    splices: bytes


class UnindexedRow(NamedTuple):
    """A chunk that changed or went since the term index last saw it."""

    chunk: int


class ClaimRow(NamedTuple):
    project: str
    path: str
    holder: str
    expires_ms: int
    ttl_ms: int


LEDGERS = Table("ledgers", LedgerRow, "project")
PROJECT_KEYS = Table("project_keys", ProjectKeyRow, "fact")

SPACES = Table("spaces", SpaceRow, "project", "name")
SPACES_BY_ID = SPACES.index("by_id", "id")
SPACES_BY_SEQ = SPACES.index("by_seq", "seq")

PADS = Table("pads", PadRow, "number", bulky=True)
PADS_BY_ID = PADS.index("by_id", "id")
PADS_BY_PATH = PADS.index("by_path", "live", "project", "path")
CHUNKS = Table("chunks", ChunkRow, "pad", "number", bulky=True)

CHANGES = Table("changes", ChangeRow, "seq")
VERSIONS = CHANGES.index("by_version", "pad", "version")
UNDOS = Table("undos", UndoRow, "pad", "version", bulky=True)

UNINDEXED = Table("unindexed", UnindexedRow, "chunk")
CLAIMS = Table("claims", ClaimRow, "project", "path")
CLAIMS_BY_EXPIRY = CLAIMS.index("by_expiry", "expires_ms")

TABLES: tuple[Table[Any], ...] = tuple(
    table
    for names in (
        globals(),
        vars(log_tables),
        *map(vars, (answer_tables, key_tables, sync_tables, workspace_tables)),
    )
    for table in names.values()
    if isinstance(table, Table)
)
