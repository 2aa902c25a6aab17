"""Workspaces as callers see them."""

from typing import Literal, NamedTuple

from scratchpad.core.places import spaces
from scratchpad.core.session import Session
from scratchpad.model import Pad, Space
from scratchpad.store.tables import WorkspaceRow

IDLE_MS = 30 * 60 * 1000

Status = Literal["active", "idle", "complete"]


class Workspace(NamedTuple):
    """A space with a task. It has the space's id, and its files are the space's pads."""

    id: str
    space: Space
    task: str
    conversation: str | None
    status: Status
    current_step: int
    total_steps: int
    """0 if it is not known."""
    working_on: str | None
    summary: str | None
    version: int
    """Counts changes of progress. Each file has a version of its own."""
    created_ms: int
    updated_ms: int
    used_ms: int

    def file_path(self, pad: Pad) -> str:
        """A pad's path within the workspace."""
        return pad.path.removeprefix(f"{self.space.path}/")


class Activity(NamedTuple):
    kind: str
    """`start`, `progress`, `complete`, `write`, `read` or `delete`."""
    text: str
    author: str | None
    at_ms: int


class Overview(NamedTuple):
    """A workspace at one moment, with its first files by path and its latest activity."""

    workspace: Workspace
    files: list[Pad]
    activity: list[Activity]


def describe(session: Session, row: WorkspaceRow) -> Workspace:
    is_idle = session.now_ms - row.used_ms >= IDLE_MS
    return Workspace(
        row.id,
        spaces.describe(session, spaces.with_id(session, row.id)),
        row.task,
        row.conversation or None,
        "complete" if row.complete else "idle" if is_idle else "active",
        row.current_step,
        row.total_steps,
        row.working_on,
        row.summary,
        row.version,
        row.created_ms,
        row.updated_ms,
        row.used_ms,
    )


def one_line(text: str, most_chars: int = 160) -> str:
    line = " ".join(text.split())
    return line[:most_chars].rstrip() + "…" * (len(line) > most_chars)
