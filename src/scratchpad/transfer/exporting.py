"""Writing a store to a folder: each pad as a file of its exact text, and the rest in a manifest."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import partial
from hashlib import file_digest
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from scratchpad.core.handle import Handle
from scratchpad.core.paths import Address
from scratchpad.core.session import Session
from scratchpad.core.upkeep import tombstones
from scratchpad.errors import ConflictError, InvalidInputError, ScratchpadError, StoreError
from scratchpad.model import OWNER
from scratchpad.store import drafts
from scratchpad.transfer import disk, heads, lineage, manifest, records
from scratchpad.transfer.file_names import FileNames, file_in
from scratchpad.transfer.lineage import Thing
from scratchpad.transfer.merge import places
from scratchpad.transfer.report import Note
from scratchpad.transfer.sources import store

_MODE = 0o666
"""Ordinary files. It is a folder made for them that keeps others out."""


class Exported(NamedTuple):
    folder: str
    pads: int
    logs: int
    written: int
    """Files that were made or replaced. The other pads' files were up to date."""
    removed: int
    notes: list[Note]


def export(handle: Handle, folder: str | Path, advance: Callable[[], None] = lambda: None) -> Exported:
    root = disk.local_path(folder)
    try:
        if not str(folder) or (root.exists() and not root.is_dir()):
            raise InvalidInputError(f"{folder} is not a folder. Name a folder, or one that can be made.")
        root.mkdir(0o700, parents=True, exist_ok=True)
        with disk.locked(root / f"{manifest.NAME}.lock", f"export to {root}"):
            return _Export(handle, root, advance).run()
    except OSError as error:
        raise ScratchpadError(
            f"The export to {root} stopped: {disk.cause_of(error)}. "
            "Fix that and export again, or name another folder."
        ) from error


class _Export:
    """A file is its own while the last manifest lists it and nobody has edited it."""

    def __init__(self, handle: Handle, root: Path, advance: Callable[[], None]) -> None:
        self._handle = handle
        self._root = root
        self._advance = advance
        self._names = FileNames(self._fits_folder)
        self._counts = Counter[str]()
        self._notes: list[Note] = []
        self._has_run_here = (root / manifest.NAME).exists()
        self._own: dict[str, tuple[str, str]] = {}
        """Each listed file's pad, and the digest of what was written."""
        self._listed: set[tuple[str, Address]] = set()

    def run(self) -> Exported:
        if self._has_run_here:
            self._read_last_manifest()
        else:  # So that the next run knows of this one, even if it is cut short.
            with self._drafted_manifest(()) as draft:
                drafts.publish(draft, self._root / manifest.NAME)
        tenants = (self._handle.for_tenant(tenant) for tenant in store.tenants(self._handle))
        with self._drafted_manifest(chain.from_iterable(map(self._lines, tenants))) as draft:
            self._remove_stale_files()
            drafts.publish(draft, self._root / manifest.NAME)
        pads, logs, written, removed = (self._counts[name] for name in ("pads", "logs", "written", "removed"))
        return Exported(str(self._root), pads, logs, written, removed, self._notes)

    def _read_last_manifest(self) -> None:
        """If it is another store's, or newer than a restored one, it may be the only copy of its text."""
        handle = self._handle.for_tenant(OWNER)
        for line, _ in manifest.read(self._root):
            match line:
                case records.Tenant():
                    handle = handle.for_tenant(line.name)
                case manifest.PadLine(file=str(name)):
                    self._own[name] = line.id, line.text.digest
                    self._listed.add((line.id, line.address))
                    if not handle.read(_has_had_pad, line) and self._digest(name) == line.text.digest:
                        self._refuse_unless_purged(handle, name)
                case manifest.LogLine() if not handle.read(_has_had_log, line):
                    self._refuse_unless_purged(handle, f"the log {line.address.path}")

    def _refuse_unless_purged(self, handle: Handle, name: str) -> None:
        if not tombstones.is_tenant_buried(handle, handle.caller.tenant):
            raise ConflictError(
                f"The export in {self._root} holds text that this store has never had, such as {name}. "
                "Nothing was changed. Import that folder first, or export to another."
            )

    def _drafted_manifest(self, lines: Iterable[manifest.Line]) -> AbstractContextManager[Path]:
        data = map(manifest.encoded, chain([manifest.Header()], lines))
        return drafts.drafted(self._root / f"{manifest.NAME}.partial", data, mode=_MODE)

    def _lines(self, handle: Handle) -> Iterator[manifest.Line]:
        shown: store.Heads = []
        for record in store.TenantReader(handle).records(with_history=False):
            match record:
                case records.Pad():
                    yield self._pad(record, handle.caller.tenant)
                    shown.append((Thing(record.id, heads.TEXT), record.text))
                    shown += [(Thing(record.id, heads.PLACE), record.place)] if record.place else []
                case records.Log():
                    self._counts["logs"] += record.head.stamp != heads.DELETED
                    yield manifest.LogLine(record.address, record.head)
                    yield from record.entries()
                    shown.append((heads.log_thing(record.address), record.head))
                case records.Space():
                    yield record
                    shown.append((Thing(record.row.id, heads.SPACE), record.head))
                case records.Tenant() | records.Project() | records.Operations() | records.Purged():
                    yield record
            if len(shown) >= lineage.HEADS_AT_ONCE:
                self._remember(handle, shown)
        self._remember(handle, shown)

    def _remember(self, handle: Handle, shown: store.Heads) -> None:
        """So that this export, imported any time later, is known for what it is."""
        if not self._handle.caller.read_only:
            with suppress(StoreError):  # Data must be able to leave a store whose disk is full.
                handle.write(lineage.remember, shown)
        shown.clear()

    def _pad(self, pad: records.Pad, tenant: str) -> manifest.PadLine:
        name = None
        if pad.passage is not None:
            user = [] if tenant == OWNER else [f"@{tenant}"]
            segments = [*user, pad.address.project, *pad.address.path.split("/")]
            name = self._names.take(segments, partial(self._fits_file, pad))
            if self._digest(name) != pad.text.digest:
                self._write(name, pad.passage.text)
            self._counts["pads"] += 1
            self._advance()
        last = pad.steps[-1] if pad.steps else None
        author, updated_ms = (last.author, last.at_ms) if last else (None, pad.text.at_ms)
        marks = list(pad.passage.marks) if pad.passage else []
        described = pad.id, pad.address, pad.title, pad.version, author, pad.created_ms, updated_ms
        return manifest.PadLine(name, *described, marks, pad.space_id, pad.summary, pad.text, pad.place)

    def _fits_folder(self, name: str) -> bool:
        path = self._root / name
        return not path.is_symlink() and (path.is_dir() or not path.exists())

    def _fits_file(self, pad: records.Pad, name: str) -> bool:
        if not os.path.lexists(self._root / name):
            return True
        found, (owner, written) = self._digest(name), self._own.get(name, (None, None))
        # An interrupted run, or an edit that has been imported, leaves a file that is already right.
        # But a pad that has a file of its own does not take over a person's copy of it.
        is_placed = (pad.id, pad.address) in self._listed and not owner
        if found == pad.text.digest and self._has_run_here and not is_placed:
            return True
        if found and found != written:
            self._notes.append(Note(name, "It was edited or is not ours, so it was left as it is."))
        # After an interruption, another pad's text in this file would pass for an edit by hand.
        return (owner, written) == (pad.id, found)

    def _digest(self, name: str) -> str | None:
        path = file_in(self._root, name)
        if not path or not os.path.lexists(path) or not path.is_file():
            return None
        with path.open("rb") as file:
            return file_digest(file, "sha256").hexdigest()

    def _write(self, name: str, text: str) -> None:
        path = self._root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with drafts.drafted(self._root / f"{manifest.NAME}.pad", [text.encode()], mode=_MODE) as draft:
            drafts.publish(draft, path)
        self._counts["written"] += 1

    def _remove_stale_files(self) -> None:
        for name, (_, digest) in self._own.items():
            path, given = self._root / name, self._names.given_as(name)
            if given == name or self._digest(name) != digest or (given and path.samefile(self._root / given)):
                continue
            path.unlink()
            self._counts["removed"] += 1
            with suppress(OSError):  # It stops at the first folder that is not empty.
                os.removedirs(path.parent)


def _has_had_pad(session: Session, line: manifest.PadLine) -> bool:
    if lineage.has_seen(session, Thing(line.id, heads.TEXT), line.text):
        return True
    row = places.with_id(session, line.id)
    is_same = row is not None and heads.text_head(session, row).digest == line.text.digest
    return is_same or tombstones.is_pad_buried(session, line.id)


def _has_had_log(session: Session, line: manifest.LogLine) -> bool:
    return (
        line.head.stamp == heads.DELETED
        or lineage.has_seen(session, heads.log_thing(line.address), line.head)
        or heads.log_head(session, line.address).digest == line.head.digest
    )
