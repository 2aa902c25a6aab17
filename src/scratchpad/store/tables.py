"""The stored format, the same on every database. Changing it after a release takes a migration."""

from typing import Any, NamedTuple

from scratchpad.store.contract import Store, Table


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
    """The pad's chunks in order, as `Rope` packs them. Of a long pad, only those after its `LayoutRow`s."""
    mirror_of: str | None = None
    moved_to: int | None = None
    shadowed_version: int = 0
    """Up to here, a version number may mean a pad that had this path before this one moved in."""


class LayoutRow(NamedTuple):
    pad: int
    number: int
    columns: bytes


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
LAYOUTS = Table("layouts", LayoutRow, "pad", "number", bulky=True, since_format=2)
CHUNKS = Table("chunks", ChunkRow, "pad", "number", bulky=True)

CHANGES = Table("changes", ChangeRow, "seq")
VERSIONS = CHANGES.index("by_version", "pad", "version")
UNDOS = Table("undos", UndoRow, "pad", "version", bulky=True)

UNINDEXED = Table("unindexed", UnindexedRow, "chunk")
CLAIMS = Table("claims", ClaimRow, "project", "path")
CLAIMS_BY_EXPIRY = CLAIMS.index("by_expiry", "expires_ms")


# The stored form of logs, and of the count of each agent's calls.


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

# The stored form of cached answers.


class AnswerRow(NamedTuple):
    key: str
    position: int
    """The bytes cached up to and with this answer, as if all lay in one file, the oldest first."""
    text: str


class AnswerSourceRow(NamedTuple):
    """A version of a pad that an answer was drawn from."""

    key: str
    pad: int
    version: int


ANSWERS = Table("answers", AnswerRow, "key", bulky=True)
ANSWERS_BY_POSITION = ANSWERS.index("by_position", "position")
ANSWER_SOURCES = Table("answer_sources", AnswerSourceRow, "key", "pad")
ANSWER_SOURCES_BY_PAD = ANSWER_SOURCES.index("by_pad", "pad", "version")

# The stored form of workspaces and of their activity.


KEPT_ACTIVITY = 1000
"""How many of its latest records a workspace keeps."""


class WorkspaceRow(NamedTuple):
    """What makes the space with this id a workspace."""

    id: str
    task: str
    conversation: str
    """Empty for none."""
    complete: int
    current_step: int
    total_steps: int
    working_on: str | None
    summary: str | None
    version: int
    created_ms: int
    updated_ms: int
    used_ms: int
    """The time of the last call, reads included."""
    seq: int
    """Where the feed stood then, which orders calls made in one millisecond."""
    last_activity: int


class ActivityRow(NamedTuple):
    workspace: str
    number: int
    kind: str
    text: str
    author: str | None
    at_ms: int


WORKSPACES = Table("workspaces", WorkspaceRow, "id")
WORKSPACES_BY_USE = WORKSPACES.index("by_use", "complete", "used_ms", "seq")
WORKSPACES_BY_CONVERSATION = WORKSPACES.index("by_conversation", "conversation", "complete", "used_ms", "seq")
ACTIVITY = Table("activity", ActivityRow, "workspace", "number")

# The stored form of users' keys, and of the writes that a client might send again.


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

# The stored form of what import and sync remember.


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

TABLES: tuple[Table[Any], ...] = tuple(table for table in globals().values() if isinstance(table, Table))


def tables_of(store: Store) -> list[Table[Any]]:
    stored_format = store.describe().format
    return [table for table in TABLES if table.since_format <= stored_format]
