"""One version of a pad, read by offset, for those who show a large text a piece at a time."""

from collections.abc import Callable
from typing import TypeVar

from scratchpad.core import checks
from scratchpad.core.coordination import claims
from scratchpad.core.pads import history, lookup
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.core.session import Session
from scratchpad.errors import NotFoundError
from scratchpad.model import Block
from scratchpad.store.tables import PADS
from scratchpad.text.blocks import own_spans

Result = TypeVar("Result")


class Source:
    """Its text can be read only inside `reading`. `pad` is the pad as it is now, in any version."""

    def __init__(self, session: Session, path: str, version: int | None) -> None:
        checks.at_least(1, version=version)
        address = session.caller.address(path)
        self._session = session
        self._row = row = lookup.existing_or_deleted(session, address)
        claim = claims.current(session, address)
        self.pad = lookup.describe(session, row, claim and claims.describe(session, claim))
        self.deleted = not row.live
        self.mirror_of = row.mirror_of
        self.version = version or row.version
        self._current = lookup.rope(session, row)
        self.rope = history.rope_at(session, row, self.version, self._current)

    def text_as_read(self) -> str:
        """For a caller who read this version at this path, where another pad may have moved since."""
        history.require_same_pad(self._session, self._row, self.version)
        return self.rope.text()

    def same_until(self, version: int) -> int:
        """An offset before which this text is sure to be the same as in that version."""
        try:
            other = history.rope_at(self._session, self._row, version, self._current)
        except NotFoundError:
            return 0
        return next((start for start, *_ in self.rope.differences(other)), len(self.rope))

    def piece(self, start: int, end: int) -> tuple[str, list[Block]]:
        """The text, and the blocks that begin in it, with lines counted from 0 at `start`."""
        passage = self.rope.passage(start, end)
        text, blocks, line, counted = passage.text, [], 0, 0
        for mark, own, stop in own_spans(passage):
            line += text.count("\n", counted, own)
            counted = own
            blocks.append(
                Block(line, line + text.count("\n", own, max(stop - 1, 0)), mark.author, mark.at_ms)
            )
        return text, blocks


def moved_to(session: Session, path: str) -> str | None:
    """Where the pad that last stood at `path` is now, if it was moved and none has taken its place."""
    address = session.caller.address(path)
    former = [] if lookup.live(session, address) else lookup.former(session, address)
    row = session.tx.get(PADS, former[0].moved_to) if former and former[0].moved_to else None
    return lookup.shown(session, row) if row and row.live and session.caller.sees(row.project) else None


def reading(pads: Scratchpad, path: str, version: int | None, body: Callable[[Source], Result]) -> Result:
    """Run `body` on a pad, deleted or not, in one snapshot."""
    return pads.handle.read(lambda session: body(Source(session, path, version)))
