"""The stored form of cached answers."""

from typing import NamedTuple

from scratchpad.store.contract import Table


class AnswerRow(NamedTuple):
    key: str
    position: int
    """The bytes cached up to and with this answer, as if all lay in one file, the oldest first."""
    text: str


class AnswerSourceRow(NamedTuple):
    """A version of a pad that an answer was drawn from."""

    key: str
    pad: int
    version: int


ANSWERS = Table("answers", AnswerRow, "key", bulky=True)
ANSWERS_BY_POSITION = ANSWERS.index("by_position", "position")
ANSWER_SOURCES = Table("answer_sources", AnswerSourceRow, "key", "pad")
ANSWER_SOURCES_BY_PAD = ANSWER_SOURCES.index("by_pad", "pad", "version")
