"""Reading the entries of a focus file, and finding the open one that a note names."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from scratchpad.errors import InvalidInputError
from scratchpad.text.focus.document import Document
from scratchpad.text.focus.layout import NO_INTERRUPTIONS, PRIORITIES, TYPES, Section, on_one_line, unescape

_BULLET = r"(?:[-*+]|\d{1,9}[.)])[ \t]++"
LIST_ITEM = re.compile(rf" ?{_BULLET}")
TABLE_HEAD = re.compile(r" {0,3}\| *+Time *+\| *+Type *+\| *+Note *+\| *+Priority *+(?:\||$)", re.IGNORECASE)
TABLE_ROW = re.compile(r" {0,3}\|")
EMPTY_ROW = re.compile(rf" {{0,3}}\| *+{NO_INTERRUPTIONS}[-| ]*+$")
_TABLE_RULE = re.compile(r"[-|: ]*+$")
_CELL_END = re.compile(r"(?<!\\)\|")
_TIME = re.compile(r"`?\d{1,2}:\d\d`?$")
_UNTICKED = re.compile(rf"[ \t]*+{_BULLET}\[ ?\][ \t]++(.+)")
_TICKED = re.compile(rf" ?{_BULLET}\[[xX]\][ \t]")
_STRUCK = re.compile(rf" ?{_BULLET}~~")
_LABELS = {"", *TYPES.values(), *PRIORITIES.values()}


class OpenItem(NamedTuple):
    section: Section
    line: int
    written: str
    """The note as it stands in the file, escapes included."""
    remarks: tuple[str, ...] = ()
    """What a person has put in the other cells of its row."""


class Totals(NamedTuple):
    interruptions: int
    completed: int
    archived: int


def totals(document: Document) -> Totals:
    return Totals(
        len(list(interruptions(document))),
        _count(document, Section.COMPLETED, _TICKED),
        _count(document, Section.ARCHIVE, _STRUCK),
    )


def interruptions(document: Document) -> Iterator[OpenItem]:
    """Rows that are under our table's head, or start with a time. Other tables are a person's own."""
    columns = 0
    for index in document.span(Section.INTERRUPTIONS):
        line = document[index]
        if not TABLE_ROW.match(line):
            columns = 0
        elif TABLE_HEAD.match(line):
            columns = len(_cells(line))
        elif not _TABLE_RULE.match(line) and not EMPTY_ROW.match(line):
            cells = _cells(document.exact(index).rstrip())
            if len(cells) >= 3 and (columns or _TIME.match(cells[0].strip())):
                yield _row_item(index, cells, columns or 4)


def reviews(document: Document) -> Iterator[OpenItem]:
    for index, match in document.find(_UNTICKED, document.span(Section.REVIEW)):
        yield OpenItem(Section.REVIEW, index, document.exact(index)[match.start(1) : match.end(1)])


def named_by(document: Document, note: str) -> list[OpenItem]:
    """The open items with this whole text. Case counts only where it tells items apart."""
    wanted = _comparable(note)
    texts = [(_comparable(unescape(i.written)), i) for i in [*interruptions(document), *reviews(document)]]
    near = [(text, item) for text, item in texts if text.casefold() == wanted.casefold()]
    exact = [item for text, item in near if text == wanted]
    if not exact and len(spellings := sorted({text for text, _ in near})) > 1:
        raise InvalidInputError(
            f"That note could mean {spellings[0]!r} or {spellings[1]!r}. "
            "Nothing was changed. Give the text of one exactly."
        )
    return exact or [item for _, item in near]


def _count(document: Document, section: Section, pattern: re.Pattern[str]) -> int:
    """Below the section's rule, an item is a person's own unless it ends in a time or date."""
    span = document.span(section)
    own = document.before_rule(span)
    return sum(index in own or document[index].endswith(")_") for index, _ in document.find(pattern, span))


def _comparable(note: str) -> str:
    return " ".join(unicodedata.normalize("NFC", on_one_line(note)).split())


def _cells(row: str) -> list[str]:
    cells = _CELL_END.split(row)[1:]
    return cells if cells[-1] else cells[:-1]


def _row_item(index: int, cells: list[str], columns: int) -> OpenItem:
    # Cells too many, ahead of the priority, come from pipes that a person typed in the note.
    note_end = len(cells) - 1 if len(cells) > columns and cells[-1].strip() in PRIORITIES.values() else 3
    others = [cell.strip() for cell in [*cells[:2], *cells[note_end:]]]
    remarks = tuple(cell for cell in others if cell not in _LABELS and not _TIME.match(cell))
    return OpenItem(Section.INTERRUPTIONS, index, "|".join(cells[2:note_end]).strip(), remarks)
