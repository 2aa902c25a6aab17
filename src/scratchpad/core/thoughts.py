"""A project's thoughts: one pad, in which each thought is a block."""

from typing import NamedTuple

from scratchpad.core import checks
from scratchpad.core.pads import lookup, managing, writing
from scratchpad.core.places import spaces
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.core.session import Session
from scratchpad.errors import LimitError
from scratchpad.model import Receipt
from scratchpad.store.tables import PadRow
from scratchpad.text.blocks import own_spans

PATH = spaces.THOUGHTS_PATH

_ENDING = "\n\n"
"""Follows every thought, so taking it off again leaves the thought's own newlines as they were."""


class Thought(NamedTuple):
    text: str
    created_ms: int


class Cleared(NamedTuple):
    thoughts: int
    version: int
    """The version to restore to get them back."""


def add(pads: Scratchpad, thought: str) -> Receipt:
    checks.pad_text(thought, "thought", pads.caller.limits)
    return pads.handle.write(_add, thought + _ENDING)


def read(pads: Scratchpad) -> list[Thought]:
    """Every thought since the last clearing, the oldest first."""
    return pads.handle.read(_read)


def clear(pads: Scratchpad, if_version: int | None = None) -> Cleared | None:
    """Delete the pad, if there is one."""
    return pads.handle.write(_clear, if_version)


def _row(session: Session) -> PadRow | None:
    return lookup.live(session, session.caller.address(PATH))


def _add(session: Session, block: str) -> Receipt:
    row = _row(session)
    if row and row.size_bytes + len(block.encode()) > session.limits.pad_bytes:
        raise LimitError(
            f"This thought would take {PATH} past the limit of {session.limits.pad_bytes:,} bytes, "
            "so it was not kept. Clear the thoughts, or move that pad elsewhere, then retry."
        )
    return writing.append(session, PATH, block, None, None)


def _read(session: Session) -> list[Thought]:
    row = _row(session)
    if not row or not row.chars:
        return []
    passage = lookup.rope(session, row).passage(0, row.chars)
    return [
        Thought(passage.text[start:end].removesuffix(_ENDING), mark.at_ms)
        for mark, start, end in own_spans(passage)
    ]


def _clear(session: Session, if_version: int | None) -> Cleared | None:
    row = _row(session)
    if not row:
        return None
    cleared = Cleared(lookup.rope(session, row).blocks, row.version)
    managing.delete(session, PATH, if_version)
    return cleared
