"""The records that the core returns, and the limits that it enforces."""

from typing import Generic, Literal, NamedTuple, TypeVar

KIB = 1024
MIB = 1024 * KIB
DAY_MS = 24 * 60 * 60 * 1000

OWNER = "local"
"""The tenant of whoever runs the process: stdio servers, the CLI and the Python API."""

DEFAULT_PROJECT = "default"

SearchMode = Literal["ranked", "literal", "regex"]

Item = TypeVar("Item")


class Limits(NamedTuple):
    """Every limit with its default. Pass a changed copy to `Scratchpad.open`."""

    pad_bytes: int = 10 * MIB
    request_bytes: int = 16 * MIB
    path_chars: int = 512
    name_chars: int = 128
    query_chars: int = 2000
    reply_chars: int = 24_000
    reply_tokens: int = 8000
    history_days: int = 30
    history_versions: int = 10
    lock_wait_seconds: float = 10
    wait_seconds: int = 600
    claim_seconds: int = 24 * 60 * 60
    entry_bytes: int = 64 * KIB
    area_pads: int = 1000
    area_entries: int = 100_000
    area_bytes: int = 100 * MIB
    file_bytes: int = MIB
    workflow_pad_bytes: int = MIB
    workflow_pads: int = 50
    focus_note_chars: int = 500
    focus_task_chars: int = 200
    focus_bytes: int = MIB
    focus_calls_per_minute: int = 60
    space_pads: int | None = None
    tenant_bytes: int | None = None


class Page(NamedTuple, Generic[Item]):
    """Part of a list. `cursor` asks for the rest, and is None on the last page."""

    items: list[Item]
    cursor: str | None


class Claim(NamedTuple):
    path: str
    holder: str
    expires_ms: int


class Pad(NamedTuple):
    """A pad without its text. `path` can be passed back to any call."""

    path: str
    version: int
    lines: int
    chars: int
    size_bytes: int
    tokens: int
    author: str | None
    created_ms: int
    updated_ms: int
    id: str
    project: str
    title: str | None
    claim: Claim | None = None


class Receipt(NamedTuple):
    """What a write did. `changed` is False if the text was already as asked."""

    pad: Pad
    changed: bool
    lines_added: int = 0
    lines_removed: int = 0
    note: str | None = None

    @property
    def path(self) -> str:
        return self.pad.path

    @property
    def version(self) -> int:
        return self.pad.version


class Excerpt(NamedTuple):
    """Exact text from one version. If `cursor` is set, more of what was asked for follows."""

    path: str
    version: int
    text: str
    first_line: int
    last_line: int
    total_lines: int
    cursor: str | None = None


class Block(NamedTuple):
    """One append: where its text lies, and who added it when."""

    first_line: int
    last_line: int
    author: str | None
    created_ms: int


class Heading(NamedTuple):
    level: int
    text: str
    line: int
    last_line: int
    """Where its section ends."""


class Outline(NamedTuple):
    path: str
    version: int
    total_lines: int
    headings: list[Heading]


class Hunk(NamedTuple):
    """Whole lines that gave way to others. An empty side is numbered by the line that follows it."""

    old_line: int
    new_line: int
    old_offset: int
    removed: str
    added: str


class Diff(NamedTuple):
    path: str
    old_version: int
    new_version: int
    hunks: list[Hunk]
    new_chars: int
    """The length of the whole new text, to judge whether the hunks are the shorter read."""


class Change(NamedTuple):
    """An item of a pad's history or of the tenant's feed. `version` is None if it made none."""

    path: str
    action: str
    version: int | None
    author: str | None
    at_ms: int
    lines_added: int
    lines_removed: int
    detail: str | None
    """A small append's text, a move's former path, or a few words on any other action."""
    seq: int
    """Its place in the feed."""

    @property
    def is_text(self) -> bool:
        """Whether `detail` is the text that was added."""
        return self.action in ("append", "log")


class Space(NamedTuple):
    """One piece of work. `path` is the prefix of its pads' paths, without the slash."""

    path: str
    id: str
    project: str
    title: str
    description: str | None
    scope: str | None
    """The project as its maker named it, which may be any string."""
    active: bool
    pads: int
    created_ms: int
    updated_ms: int

    @property
    def name(self) -> str:
        """The path without its project."""
        return self.path.rpartition("/")[2]


class SpaceHit(NamedTuple):
    space: Space
    score: int
    matching_pads: int


class Usage(NamedTuple):
    """What a project or a whole tenant holds."""

    pads: int
    text_bytes: int
    history_bytes: int
    log_entries: int
    log_bytes: int

    @property
    def total_bytes(self) -> int:
        return self.text_bytes + self.history_bytes + self.log_bytes


class Snippet(NamedTuple):
    """A line that matched, or one shown around it. A long line is cut to the part that matters."""

    line: int
    text: str
    matches: list[tuple[int, int]]
    """Start and end, within `text`, of each match. Empty on a line of context."""


class Hit(NamedTuple):
    path: str
    version: int
    snippets: list[Snippet]
    score: float | None = None
