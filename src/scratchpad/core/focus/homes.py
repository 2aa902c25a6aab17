"""The two places where a focus file can live: on disk with a pad that mirrors it, or in that pad alone."""

import logging
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import NamedTuple

from scratchpad.core.focus import disk
from scratchpad.core.pads import lookup, managing, writing
from scratchpad.core.pads.commit import Draft
from scratchpad.core.places import spaces
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.core.session import Session
from scratchpad.errors import ConflictError, ForbiddenError, ScratchpadError
from scratchpad.store.tables import PADS, PadRow

logger = logging.getLogger(__name__)

PAD = f"@{spaces.FOCUS.project}/{spaces.FOCUS.path}"
"""The same pad whatever the caller's project: a person has one focus."""

_BY_HAND = "edited by hand"
_ATTEMPTS = 3

Change = Callable[[str | None], str]
"""Gives the new text for the old, which is None if there is none yet. It may be run again."""


class Saved(NamedTuple):
    version: int | None
    """The pad's version, or None if the pad could not be written."""
    notes: list[str]


class PadHome:
    def __init__(self, pads: Scratchpad) -> None:
        self._pads = pads
        self.place = PAD

    def exists(self) -> bool:
        return self._pads.handle.read(_row) is not None

    def read(self) -> str | None:
        return self._pads.handle.read(_text)

    def save(self, change: Change, if_version: int | None) -> Saved:
        receipt = self._pads.handle.write(
            lambda session: writing.write(session, PAD, change(_text(session)), if_version, overwrite=True)
        )
        return Saved(receipt.version, [])


class FileHome:
    """The file is the truth. The pad follows it, and trouble with the pad never undoes a change to it."""

    def __init__(self, pads: Scratchpad, path: Path) -> None:
        self._pads = pads.view(mirror_of=str(path))
        self._path = path
        self._most_bytes = pads.caller.limits.focus_bytes
        self.place = str(path)

    def exists(self) -> bool:
        return disk.exists(self._path)

    def read(self) -> str | None:
        text = disk.read(self._path, self._most_bytes)
        if text is not None and not self._pads.caller.read_only:
            try:
                if not self._pads.handle.read(_is_mirrored, text):
                    with disk.locked(self._path, self._pads.caller.limits.lock_wait_seconds):
                        self._mirror_hand_edits(disk.read(self._path, self._most_bytes))
            except ScratchpadError as error:
                logger.warning("%s was not mirrored: %s", self._path, error)
        return text

    def save(self, change: Change, if_version: int | None) -> Saved:
        if self._pads.caller.read_only:
            raise ForbiddenError(f"This connection is read-only, so it cannot change {self._path}.")
        if not self.exists():
            change(None)  # If it needs a file, it fails before a folder is made for the lock.
        notes: list[str] = []
        with disk.locked(self._path, self._pads.caller.limits.lock_wait_seconds):
            for _ in range(_ATTEMPTS):
                old = disk.read(self._path, self._most_bytes)
                new = change(old)
                trouble = None
                try:
                    notes += self._mirror_hand_edits(old)
                except ScratchpadError as error:
                    if if_version is not None:
                        raise
                    trouble = error
                if if_version is not None:
                    self._pads.handle.read(_require_version, if_version)
                if disk.replace(self._path, old, new, self._most_bytes):
                    return self._unmirrored(trouble, notes) if trouble else self._mirror(new, notes)
        raise ConflictError(f"Another program keeps changing {self._path}. Nothing was changed. Retry.")

    def _mirror_hand_edits(self, text: str | None) -> list[str]:
        if text is None or self._pads.handle.read(_is_mirrored, text):
            return []
        return self._pads.as_author(_BY_HAND).handle.write(_mirror, text).notes

    def _mirror(self, text: str, notes: list[str]) -> Saved:
        try:
            saved = self._pads.handle.write(_mirror, text)
        except ScratchpadError as error:
            return self._unmirrored(error, notes)
        return Saved(saved.version, notes + saved.notes)

    def _unmirrored(self, error: ScratchpadError, notes: list[str]) -> Saved:
        cause = str(error).replace(" Nothing was changed.", "")  # True of the pad only.
        note = f"The file is saved, so do not repeat this call. Its copy in {PAD} is behind: {cause}"
        return Saved(None, [*notes, note])


def _row(session: Session, path: str = PAD) -> PadRow | None:
    return lookup.live(session, session.caller.address(path))


def _text(session: Session) -> str | None:
    row = _row(session)
    return lookup.rope(session, row).text() if row else None


def _is_mirrored(session: Session, text: str) -> bool:
    row = _row(session)
    return bool(
        row and row.mirror_of == session.caller.mirror_of and lookup.rope(session, row).text() == text
    )


def _require_version(session: Session, if_version: int) -> None:
    writing.require_version(Draft.at(session, session.caller.address(PAD)), if_version)


def _mirror(session: Session, text: str) -> Saved:
    row = _row(session)
    notes = []
    if row and row.mirror_of is None:
        spare = (PAD.replace(".md", f"-{number}.md") for number in count(1))
        aside = next(path for path in spare if not _row(session, path))
        managing.move(session, PAD, aside, None)
        notes.append(f"The pad that stood at {PAD} is now {aside}.")
    elif row and row.mirror_of != session.caller.mirror_of:  # The file has moved, and its history follows.
        session.tx.put(PADS, row._replace(mirror_of=session.caller.mirror_of))
    return Saved(writing.write(session, PAD, text, None, overwrite=True).version, notes)
