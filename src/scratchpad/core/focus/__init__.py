"""The focus file: one task in hand, and lists for everything that would interrupt it."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Self

from scratchpad.core import checks
from scratchpad.core.focus import disk
from scratchpad.core.focus.homes import PAD, FileHome, PadHome, Saved
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.errors import ConflictError, InvalidInputError, LimitError, NotFoundError
from scratchpad.text.focus import edits, layout
from scratchpad.text.focus.document import Document

__all__ = ["DEFAULT_PRIORITY", "DEFAULT_TYPE", "PAD", "Entered", "Focus", "Saved"]

DEFAULT_TYPE = "idea"
DEFAULT_PRIORITY = "medium"


class Entered(NamedTuple):
    """An entry as it was made."""

    text: str
    at: datetime
    saved: Saved
    closed: edits.Closed | None


class Focus:
    """One tenant's focus file. With `if_version`, a change is refused unless its pad is at that version."""

    def __init__(self, home: FileHome | PadHome, pads: Scratchpad) -> None:
        self._home = home
        self._clock = pads.now_ms
        self._limits = pads.caller.limits

    @classmethod
    def on_disk(cls, pads: Scratchpad, path: Path | None = None) -> Self:
        return cls(FileHome(pads, path or disk.usual_path()), pads)

    @classmethod
    def in_pad(cls, pads: Scratchpad) -> Self:
        """For a caller who has no business with this machine's files."""
        return cls(PadHome(pads), pads)

    @property
    def place(self) -> str:
        return self._home.place

    def exists(self) -> bool:
        return self._home.exists()

    def create(self) -> Saved:
        def change(text: str | None) -> str:
            if text is not None:
                raise ConflictError(f"{self.place} already exists. It was left alone. Read it or add to it.")
            return layout.template(self._now())

        return self._home.save(change, None)

    def read(self) -> str:
        return self._required(self._home.read())

    def set_task(self, task: str, if_version: int | None = None) -> Entered:
        return self._enter(edits.set_focus, _checked(task, "task", self._limits.focus_task_chars), if_version)

    def log(
        self,
        note: str,
        kind: str = DEFAULT_TYPE,
        priority: str = DEFAULT_PRIORITY,
        if_version: int | None = None,
    ) -> Entered:
        """`kind` and `priority` are keys of the layout's `TYPES` and `PRIORITIES`."""
        return self._enter(
            lambda document, text, now: edits.log_interruption(document, text, kind, priority, now),
            self._note(note),
            if_version,
        )

    def review_later(self, note: str, if_version: int | None = None) -> Entered:
        return self._enter(
            lambda document, text, _: edits.add_review(document, text),
            self._note(note),
            if_version,
        )

    def complete(self, note: str, if_version: int | None = None) -> Entered:
        return self._enter(edits.complete, self._note(note), if_version)

    def archive(self, note: str, if_version: int | None = None) -> Entered:
        return self._enter(edits.archive, self._note(note), if_version)

    def _enter(
        self,
        edit: Callable[[Document, str, datetime], edits.Closed | None],
        text: str,
        if_version: int | None,
    ) -> Entered:
        now, closed = self._now(), None

        def change(old: str | None) -> str:
            nonlocal closed
            document = Document(self._required(old))
            closed = edit(document, text, now)
            edits.update_statistics(document, now)
            new = str(document)
            if len(new.encode()) > self._limits.focus_bytes:
                raise LimitError(
                    f"{self.place} would pass the limit of {self._limits.focus_bytes:,} bytes. "
                    "Nothing was changed. Move old entries elsewhere."
                )
            return new

        saved = self._home.save(change, if_version)
        return Entered(text, now, saved, closed)

    def _note(self, text: str) -> str:
        return _checked(text, "note", self._limits.focus_note_chars)

    def _required(self, text: str | None) -> str:
        if text is None:
            raise NotFoundError(f"{self.place} was not found. Create it first.")
        return text

    def _now(self) -> datetime:
        """Local time: the file is for the person at this machine."""
        return datetime.fromtimestamp(self._clock() / 1000)


def _checked(text: str, name: str, most_chars: int) -> str:
    checks.storable(text, name)
    checks.length(text := text.strip(), name, most_chars, "Nothing was changed. Shorten it.")
    if not (line := layout.on_one_line(text)):
        raise InvalidInputError(f"{name} is empty. Give some text.")
    return line
