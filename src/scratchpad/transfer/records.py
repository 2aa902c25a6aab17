"""What a source yields and the merge takes in."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from scratchpad.core.logs import Entry
from scratchpad.core.pads.grafting import Step
from scratchpad.core.paths import Address
from scratchpad.store.tables import ActivityRow, KeyRow, SpaceRow, WorkspaceRow
from scratchpad.text.lines import count_lines
from scratchpad.text.passage import SEPARATOR, Mark, Passage
from scratchpad.text.revision import split_blocks
from scratchpad.transfer import lineage
from scratchpad.transfer.lineage import Head

Kind = Literal["pad", "space", "log", "entry", "key"]


class Tenant(NamedTuple):
    """The records that follow are this tenant's."""

    name: str


class Project(NamedTuple):
    """Comes before anything in the project."""

    name: str
    facts: list[str]


class Space(NamedTuple):
    """Comes before its pads."""

    row: SpaceRow
    head: Head
    workspace: WorkspaceRow | None = None
    activity: Sequence[ActivityRow] = ()
    by_title: bool = False
    """The source has no paths, so the space takes a free name made from its title."""


class Pad(NamedTuple):
    id: str
    address: Address
    title: str | None
    created_ms: int
    version: int
    passage: Passage | None
    """None if it was deleted."""
    steps: list[Step]
    text: Head
    place: Head | None = None
    """None if the source cannot move a pad."""
    space_id: str | None = None
    found_by: Literal["id", "path", "title"] = "id"
    """If no pad has its id: by `path` it is the pad at its address, and by `title` it takes a free name."""
    has_blocks: bool = True
    """False if the source holds only text, so that its blocks are a guess."""
    summary: str | None = None


class Log(NamedTuple):
    address: Address
    head: Head
    entries: Callable[[], Iterator[Entry]]
    only_grows: bool = False


class Operations(NamedTuple):
    project: str
    calls: int


class Purged(NamedTuple):
    id: str


class Skipped(NamedTuple):
    kind: Kind
    name: str
    cause: str


class Remark(NamedTuple):
    name: str
    text: str


Record = Tenant | Project | Space | Pad | Log | Operations | Purged | KeyRow | Skipped | Remark


class Source(NamedTuple):
    description: str
    origin: str
    """Names the source from one import to the next. Empty for a snapshot, which keeps its own lineage."""
    size: int
    """About how many pads, spaces and logs it holds."""
    records: Iterator[Record]


def derived_id(*parts: str | int) -> str:
    """An id that comes out the same on every run and every machine."""
    return str(uuid.UUID(lineage.digest_of(*parts), version=5))


def simplest(path: str) -> str:
    """Without `.` segments and spare slashes. Any other flaw is left for the merge to name."""
    return "/".join(segment for segment in path.split("/") if segment not in ("", "."))


def plain_pad(
    pad_id: str,
    address: Address,
    text: str,
    *,
    created_ms: int,
    updated_ms: int,
    version: int = 1,
    author: str | None = None,
) -> Pad:
    """A pad of which only the text is known."""
    passage = split_blocks(text, Mark(0, SEPARATOR, author, updated_ms))
    step = Step(version, "write", address, author, updated_ms, count_lines(text))
    head = lineage.after(None, lineage.text_digest(text), updated_ms)
    return Pad(pad_id, address, None, created_ms, version, passage, [step], head, has_blocks=False)
