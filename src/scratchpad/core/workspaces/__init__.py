"""Workspaces: spaces that track a task's progress, and log what is done to their files."""

import builtins
import time
from collections.abc import Sequence

from scratchpad.core import checks
from scratchpad.core.handle import Handle
from scratchpad.core.session import Session
from scratchpad.core.workspaces import activity, choosing, files, progress
from scratchpad.core.workspaces.choosing import Which
from scratchpad.core.workspaces.records import Activity, Overview, Workspace, describe
from scratchpad.model import Pad, Receipt, Space
from scratchpad.store.tables import WORKSPACES

__all__ = ["Activity", "Overview", "Which", "Workspace", "Workspaces"]

_LATEST = Which()
_NOTE_SECONDS, _NOTE_POLL_SECONDS = 0.25, 0.002


class Workspaces:
    """The tenant's workspaces, in every project."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    # Working. Each of these calls is logged, and keeps the workspace active.

    def start(self, task: str, total_steps: int = 0, conversation: str | None = None) -> Workspace:
        """Always a new workspace, in a space of this project that is named after the task."""
        return self._handle.write(progress.start, task, total_steps, conversation)

    def update(
        self,
        which: Which = _LATEST,
        *,
        working_on: str | None = None,
        current: int | None = None,
        total: int | None = None,
        if_version: int | None = None,
    ) -> Workspace:
        """What is left out stays as it is. Named by its id, a complete workspace is reopened."""
        return self._handle.write(progress.update, which, working_on, current, total, if_version)

    def complete(
        self, which: Which = _LATEST, *, summary: str | None = None, if_version: int | None = None
    ) -> Workspace:
        return self._handle.write(progress.complete, which, summary, if_version)

    def write_file(
        self, which: Which, path: str, content: str, *, if_version: int | None = None
    ) -> tuple[Workspace, Receipt]:
        return self._handle.write(files.write, which, path, content, if_version)

    def delete_file(
        self, which: Which, path: str, *, if_version: int | None = None
    ) -> tuple[Workspace, Receipt]:
        return self._handle.write(files.delete, which, path, if_version)

    def read_file(self, which: Which, path: str) -> tuple[Workspace, Pad, str]:
        workspace, pad, text = self._handle.read(files.read, which, path)
        self._note_read(workspace, f"Read {workspace.file_path(pad)}")
        return workspace, pad, text

    def list_files(
        self, which: Which = _LATEST, *, after: str | None = None, limit: int | None = None
    ) -> tuple[Workspace, builtins.list[Pad]]:
        """In order of path. To go on, pass the last one's `file_path` as `after`."""
        workspace, pads = self._handle.read(files.listing, which, after, limit)
        self._note_read(workspace, "Listed the files")
        return workspace, pads

    def _note_read(self, workspace: Workspace, text: str) -> None:
        """Worth a short wait for another writer, but not a failed read."""

        def note(session: Session) -> object:
            return activity.record(session, choosing.with_id(session, workspace.id), "read", text)

        if self._handle.caller.read_only or self._handle.session:
            return
        deadline = time.monotonic() + _NOTE_SECONDS
        while not self._handle.housekeep(note) and time.monotonic() < deadline:
            time.sleep(_NOTE_POLL_SECONDS)

    # Watching, which leaves no trace.

    def overview(self, workspace_id: str, *, most_files: int = 100, most_activity: int = 20) -> Overview:
        def look(session: Session) -> Overview:
            workspace = describe(session, choosing.with_id(session, workspace_id))
            pads = files.pads_of(session, workspace, None, most_files)
            return Overview(workspace, pads, activity.recent(session, workspace.id, most_activity))

        return self._handle.read(look)

    def list(self, *, offset: int = 0, limit: int | None = None) -> builtins.list[Workspace]:
        """The last to be used comes first."""
        checks.at_least(0, offset=offset)
        checks.at_least(1, limit=limit)
        stop = limit and offset + limit
        return self._handle.read(
            lambda session: [describe(session, row) for row in choosing.latest(session, stop)[offset:]]
        )

    def among(self, spaces: Sequence[Space]) -> dict[str, Workspace]:
        """Those of the spaces that are workspaces, by id."""
        ids = [space.id for space in spaces]
        return self._handle.read(
            lambda session: {
                row.id: describe(session, row) for row in session.tx.get_many(WORKSPACES, (), ids)
            }
        )
