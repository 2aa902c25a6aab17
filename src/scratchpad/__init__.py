"""Shared working memory for AI agents.

with Scratchpad.open() as pads:
    pads.append("auth/findings.md", "Tokens expire after an hour.")
"""

from scratchpad.core.scratchpad import Scratchpad
from scratchpad.errors import (
    ConflictError,
    ForbiddenError,
    InvalidInputError,
    LimitError,
    NotFoundError,
    ScratchpadError,
    StoreBusyError,
    StoreError,
    UnknownOutcomeError,
    VersionGoneError,
)
from scratchpad.model import Limits
from scratchpad.text.tokens import Budget

__all__ = [
    "Budget",
    "ConflictError",
    "ForbiddenError",
    "InvalidInputError",
    "LimitError",
    "Limits",
    "NotFoundError",
    "Scratchpad",
    "ScratchpadError",
    "StoreBusyError",
    "StoreError",
    "UnknownOutcomeError",
    "VersionGoneError",
]
