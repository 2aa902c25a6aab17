"""The public face of the core."""

import builtins
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, TypeVar

from scratchpad import settings
from scratchpad.core import checks
from scratchpad.core.coordination import briefing
from scratchpad.core.coordination.feed import Feed
from scratchpad.core.coordination.leases import Claims
from scratchpad.core.coordination.watcher import Watcher
from scratchpad.core.handle import Handle
from scratchpad.core.logs import Logs
from scratchpad.core.pads import editing, history, managing, reading, scopes, writing
from scratchpad.core.pads.parts import Parts
from scratchpad.core.paths import AREA_SIGN, Caller, project_name
from scratchpad.core.places.organizing import Spaces
from scratchpad.core.places.projects import project_of_folder
from scratchpad.core.search import search
from scratchpad.core.upkeep import indexing, retention
from scratchpad.core.users import operations
from scratchpad.errors import InvalidInputError
from scratchpad.model import (
    Block,
    Change,
    Diff,
    Excerpt,
    Hit,
    Limits,
    Outline,
    Pad,
    Page,
    Receipt,
    SearchMode,
    Usage,
)
from scratchpad.store import open_store
from scratchpad.text.tokens import Budget

Result = TypeVar("Result")


def _wall_clock() -> int:
    return time.time_ns() // 1_000_000


class Scratchpad:
    """Pads in one store, as one caller sees them. Safe to share between threads.

    Each method is one transaction, durable when it returns. Failures are `ScratchpadError`s.
    """

    def __init__(self, handle: Handle) -> None:
        self.handle = handle

    @classmethod
    def open(
        cls,
        location: str | Path | None = None,
        *,
        project: str | None = None,
        author: str | None = None,
        read_only: bool = False,
        limits: Limits | None = None,
        clock: Callable[[], int] = _wall_clock,
    ) -> Self:
        """Open a file or database URL, by default the store that the CLI and servers use.

        Without `project`, it is `SCRATCHPAD_PROJECT`, else the git repository of the working folder.
        `clock` gives the time in Unix milliseconds.
        """
        limits = limits or settings.limits()
        store = open_store(
            location or settings.store_location(),
            lock_wait_seconds=limits.lock_wait_seconds,
            read_only=read_only,
        )
        try:
            caller = Caller(limits=limits, read_only=read_only, sees_all_areas=True)
            pads = cls(Handle(store, clock, Watcher(store), caller))
            project = project or settings.project()
            project = project or project_of_folder(pads.handle, settings.working_folder())
            return pads.in_project(project).as_author(author or settings.author())
        except BaseException:
            store.close()
            raise

    def close(self) -> None:
        operations.save(self.handle)
        self.handle.watcher.close()
        self.handle.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    # Views of the same open store.

    @property
    def caller(self) -> Caller:
        return self.handle.caller

    def now_ms(self) -> int:
        return self.handle.clock()

    def view(self, **changes: Any) -> Self:
        """The same store for a `Caller` with these fields changed."""
        return type(self)(self.handle._replace(caller=self.caller._replace(**changes)))

    def in_project(self, project: str) -> Self:
        if not self.caller.sees(name := project_name(project, self.caller.limits)):
            raise InvalidInputError(f"A project's name cannot start with {AREA_SIGN}. Choose another.")
        return self.view(project=name)

    def as_author(self, author: str | None) -> Self:
        """Sign changes with this name. None leaves the name as it is."""
        if author is None or not (author := author.strip()):
            return self
        return self.view(author=checks.label(author, "author", self.caller.limits.name_chars))

    def transaction(self, body: Callable[[Self], Result]) -> Result:
        """Run several calls as one change: all of them land, or none.

        `body` may be run again, so it must have no outside effects, and it must let a failed write raise.
        """
        return self.handle.write(lambda session: body(type(self)(self.handle._replace(session=session))))

    def snapshot(self, body: Callable[[Self], Result]) -> Result:
        """Run several reads on the store as it is at one moment."""
        frozen = self.view(read_only=True).handle
        return frozen.read(lambda session: body(type(self)(frozen._replace(session=session))))

    # Changing pads. With `if_version`, a call is refused if it would overwrite a change made since.

    def write(
        self,
        path: str,
        content: str,
        *,
        if_version: int | None = None,
        overwrite: bool = False,
        separator: str = "",
        author: str | None = None,
    ) -> Receipt:
        """Create a pad. Replacing different text takes `if_version` or `overwrite`.

        With `separator`, a block starts wherever the content holds it, and nowhere else.
        """
        handle = self.as_author(author).handle
        return handle.write(writing.write, path, content, if_version, overwrite, separator)

    def append(
        self,
        path: str,
        content: str,
        *,
        section: str | None = None,
        separator: str = "",
        if_version: int | None = None,
        author: str | None = None,
    ) -> Receipt:
        """Add text on a new line at the end of the pad or of a section, making either if it is missing.

        With `separator`, each block follows one, so text added to a section joins the block that it lands in.
        """
        handle = self.as_author(author).handle
        return handle.write(writing.append, path, content, section, if_version, separator)

    def edit(
        self,
        path: str,
        new_text: str,
        *,
        old_text: str | None = None,
        replace_all: bool = False,
        section: str | None = None,
        start_line: int | None = None,
        end_line: int | None = None,
        if_version: int | None = None,
        author: str | None = None,
    ) -> Receipt:
        """Replace `old_text`, a section's body, or a range of lines.

        Sections and lines are those of `if_version`; the edit follows them if they have only moved since.
        """
        return self.as_author(author).handle.write(
            editing.edit,
            path,
            new_text,
            old_text=old_text,
            replace_all=replace_all,
            section=section,
            start_line=start_line,
            end_line=end_line,
            if_version=if_version,
        )

    def move(
        self, path: str, to: str, *, if_version: int | None = None, author: str | None = None
    ) -> Receipt:
        """Give a pad another path, with its history. Never overwrites."""
        return self.as_author(author).handle.write(managing.move, path, to, if_version)

    def delete(self, path: str, *, if_version: int | None = None, author: str | None = None) -> Receipt:
        """Delete a pad. It can be restored for as long as history is kept."""
        return self.as_author(author).handle.write(managing.delete, path, if_version)

    def restore(
        self,
        path: str,
        version: int | None = None,
        *,
        if_version: int | None = None,
        author: str | None = None,
    ) -> Receipt:
        """Bring back an earlier version, or a deleted pad, as a new version."""
        return self.as_author(author).handle.write(managing.restore, path, version, if_version)

    # Reading.

    def read(
        self,
        path: str,
        *,
        version: int | None = None,
        section: str | None = None,
        start_line: int | None = None,
        end_line: int | None = None,
        last_lines: int | None = None,
        last_blocks: int | None = None,
        budget: Budget | None = None,
        cursor: str | None = None,
    ) -> Excerpt:
        """A pad or one part of it. With a `budget` it comes in pages, all from one version."""
        part = reading.Part(section, start_line, end_line, last_lines, last_blocks)
        return self.handle.read(reading.read, path, version, part, cursor, budget)

    def stat(self, path: str) -> Pad:
        return self.handle.read(reading.stat, path)

    def by_id(self, pad_id: str) -> Pad:
        """A pad keeps its id wherever it is moved, in any project."""
        return self.handle.read(reading.by_id, pad_id)

    def outline(self, path: str, *, version: int | None = None) -> Outline:
        return self.handle.read(reading.outline, path, version)

    def blocks(
        self, path: str, *, version: int | None = None, start_line: int = 1, end_line: int | None = None
    ) -> builtins.list[Block]:
        """The appends that make up those lines."""
        return self.handle.read(reading.blocks, path, version, start_line, end_line)

    def diff(self, path: str, old_version: int | None = None, new_version: int | None = None) -> Diff:
        """What changed between two versions; by default, in the last change. Version 0 is no text."""
        return self.handle.read(history.diff, path, old_version, new_version)

    def since(self, path: str, seen: int, *, version: int | None = None) -> Diff:
        """What changed at `path` after the version that was `seen`. On `VersionGoneError`, read it anew."""
        return self.handle.read(history.since, path, seen, version)

    def history(
        self, path: str, *, before: int | None = None, limit: int | None = None
    ) -> builtins.list[Change]:
        """A pad's kept versions, the latest first."""
        return self.handle.read(history.versions, path, before, limit)

    def list(
        self,
        path: str = "",
        *,
        after: str | None = None,
        limit: int | None = None,
        all_projects: bool = False,
    ) -> builtins.list[Pad]:
        """The pads at or under `path`, in order of path. To go on, pass the last one's path as `after`."""
        return self.handle.read(scopes.listing, path, after, limit, all_projects)

    def projects(self) -> dict[str, Usage]:
        return self.handle.read(scopes.projects)

    def search(
        self,
        query: str,
        path: str = "",
        *,
        mode: SearchMode = "ranked",
        context_lines: int = 0,
        limit: int = 10,
        all_projects: bool = False,
        budget: Budget | None = None,
        cursor: str | None = None,
    ) -> Page[Hit]:
        """Find pads under `path`: the best for a question, or all that hold a string or match a regex."""
        return search(
            self.handle,
            query,
            path,
            mode=mode,
            context_lines=context_lines,
            limit=limit,
            all_projects=all_projects,
            budget=budget,
            cursor=cursor,
        )

    @property
    def parts(self) -> Parts:
        return Parts(self.handle)

    @property
    def spaces(self) -> Spaces:
        return Spaces(self.handle)

    @property
    def feed(self) -> Feed:
        return Feed(self.handle)

    @property
    def claims(self) -> Claims:
        return Claims(self.handle)

    @property
    def logs(self) -> Logs:
        return Logs(self.handle)

    def briefing(self, path: str = "") -> briefing.Briefing:
        """Open checklist items, claims and recent work under `path`, for an agent that has lost its place."""
        return briefing.gather(self.handle, path)

    def maintain(self) -> bool:
        """Do a little of the indexing and forgetting that calls would otherwise pay for.

        True if more is left.
        """
        if self.handle.read(retention.is_due):
            return bool(self.handle.housekeep(retention.sweep))
        return indexing.index_some(self.handle)
