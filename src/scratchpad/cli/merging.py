"""Saving a whole edited text over a pad that others may have changed meanwhile."""

from contextlib import suppress
from typing import NamedTuple

from scratchpad.core.scratchpad import Scratchpad
from scratchpad.errors import ConflictError
from scratchpad.model import Receipt
from scratchpad.text.diff import diff_lines
from scratchpad.text.lines import count_lines, split_lines

_MOST_MERGED_EDITS = 200
"""Each is a version, and all are made while other writers wait."""


class _LineEdit(NamedTuple):
    first: int
    last: int
    text: str


def save(pads: Scratchpad, path: str, version: int, original: str, edited: str) -> Receipt:
    """Land all that turned `original`, the text of `version`, into `edited`, or raise and land none of it."""
    try:
        return pads.write(path, edited, if_version=version)
    except ConflictError as conflict:
        edits = _line_edits(original, edited) if original and conflict.current_version else []
        if 0 < len(edits) <= _MOST_MERGED_EDITS:
            # A refusal from inside the merge would name a version that is rolled back with it.
            with suppress(ConflictError):
                return _merge(pads, path, version, edits)
        raise


def _merge(pads: Scratchpad, path: str, version: int, edits: list[_LineEdit]) -> Receipt:
    def apply(pads: Scratchpad) -> list[Receipt]:
        return [
            pads.edit(path, edit.text, start_line=edit.first, end_line=edit.last, if_version=version)
            for edit in reversed(edits)
        ]

    receipts = pads.transaction(apply)
    return Receipt(
        receipts[-1].pad,
        any(receipt.changed for receipt in receipts),
        sum(receipt.lines_added for receipt in receipts),
        sum(receipt.lines_removed for receipt in receipts),
        f"merged with the changes made since v{version}",
    )


def _line_edits(original: str, edited: str) -> list[_LineEdit]:
    """An edit replaces at least one line, so an insertion takes in a line beside it."""
    lines = split_lines(original)
    edits: list[_LineEdit] = []
    for hunk in diff_lines(original, edited):
        above = hunk.old_line - 1
        if hunk.removed:
            edits.append(_LineEdit(above + 1, above + count_lines(hunk.removed), hunk.added))
        elif not above:
            edits.append(_LineEdit(1, 1, hunk.added + lines[0]))
        elif edits and edits[-1].last == above:
            edits[-1] = edits[-1]._replace(text=edits[-1].text + hunk.added)
        else:
            edits.append(_LineEdit(above, above, lines[above - 1] + hunk.added))
    return edits
