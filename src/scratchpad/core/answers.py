"""Models' answers, kept so that the same question about the same text is paid for once."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from scratchpad.core import checks
from scratchpad.core.handle import Handle
from scratchpad.core.session import Session
from scratchpad.errors import ForbiddenError, StoreError
from scratchpad.model import MIB, Pad
from scratchpad.store.tables import (
    ANSWER_SOURCES,
    ANSWER_SOURCES_BY_PAD,
    ANSWERS,
    ANSWERS_BY_POSITION,
    PADS_BY_ID,
    AnswerRow,
    AnswerSourceRow,
)
from scratchpad.text.tokens import byte_size

SUMMARY_MODEL = "anthropic:claude-haiku-4-5"

MOST_BYTES = 32 * MIB
"""What a tenant's answers may take. The oldest make room."""

_ROW_BYTES = 200


class Inquiry(NamedTuple):
    """All that an answer depends on. No question asks for a summary."""

    pads: Sequence[Pad]
    model: str
    question: str = ""
    effort: str | None = None

    @property
    def key(self) -> str:
        versions = sorted((pad.id, pad.version) for pad in self.pads)
        facts = json.dumps([versions, self.model, self.effort, self.question])
        return hashlib.sha256(facts.encode()).hexdigest()


class Answers:
    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def find(self, inquiry: Inquiry) -> str | None:
        row = self._handle.read(lambda session: session.tx.get(ANSWERS, inquiry.key))
        return row.text if row else None

    def keep(self, inquiry: Inquiry, text: str) -> None:
        """Does nothing if the store is read-only, busy or full: the answer is good without being cached."""
        with suppress(ForbiddenError, StoreError):
            self._handle.write(_keep, inquiry, text)

    def seed_summary(self, pad: Pad, text: str) -> bool:
        """Take in a summary made elsewhere. False if `pad` is no longer at that version."""
        checks.pad_text(text, "The summary", self._handle.caller.limits)
        return self._handle.write(_keep, Inquiry([pad], SUMMARY_MODEL), text)


def forget(session: Session, pad: int, before_version: int | None = None) -> None:
    """Drop every answer that was drawn from the pad with this number, or from its earlier versions."""
    sources = session.tx.scan(ANSWER_SOURCES_BY_PAD, (pad,), stop=before_version)
    _drop(session, (source.key for source in sources))


def _keep(session: Session, inquiry: Inquiry, text: str) -> bool:
    key, sources = inquiry.key, []
    for pad in inquiry.pads:
        row = next((row for row in session.tx.scan(PADS_BY_ID, (pad.id,)) if row.live), None)
        # Changed or removed while the model worked: nobody could ask for this answer again.
        if row is None or row.version != pad.version:
            return False
        sources.append(AnswerSourceRow(key, row.number, row.version))
    for source in sources:
        forget(session, source.pad, source.version)
    latest = session.tx.scan(ANSWERS_BY_POSITION, reverse=True, limit=1)
    position = (latest[0].position if latest else 0) + byte_size(text) + _ROW_BYTES * (1 + len(sources))
    _drop(session, (row.key for row in session.tx.scan(ANSWERS_BY_POSITION, stop=position - MOST_BYTES)))
    session.tx.put(ANSWERS, AnswerRow(key, position, text))
    session.tx.put(ANSWER_SOURCES, *sources)
    return True


def _drop(session: Session, keys: Iterable[str]) -> None:
    for key in keys:
        session.tx.delete(ANSWERS, (key,))
        session.tx.delete(ANSWER_SOURCES, (key,))
