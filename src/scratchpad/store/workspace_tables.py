"""The stored form of workspaces and of their activity."""

from typing import NamedTuple

from scratchpad.store.contract import Table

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
