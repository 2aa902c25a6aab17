"""Parts of a pad by position: cutting them out, finding them, and editing where the last writer wins."""

from typing import NamedTuple

from scratchpad.core import checks
from scratchpad.core.handle import Handle
from scratchpad.core.pads import lookup
from scratchpad.core.pads.commit import Draft
from scratchpad.core.pads.editing import replacing_lines
from scratchpad.core.pads.finding import Found, find
from scratchpad.core.pads.reading import Part, check_lines, open_version, own_text
from scratchpad.core.pads.writing import append, require_version
from scratchpad.core.session import Session
from scratchpad.model import Receipt
from scratchpad.text.lines import Replacement, with_line_ends
from scratchpad.text.passage import Passage, Splice
from scratchpad.text.revision import Revision, line_end_near, replacing
from scratchpad.text.rope import Rope


class Slice(NamedTuple):
    """The characters from `start` up to `end` of one version. `text` may be only the first of them."""

    text: str
    start: int
    end: int
    first_line: int
    version: int


class Parts:
    """Edits apply to the pad as it is now. With `if_version`, they are refused if it has changed at all."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def slice(
        self,
        path: str,
        part: Part | tuple[int, int] = Part(),  # noqa: B008 - frozen
        *,
        whole_blocks: bool = False,
        version: int | None = None,
        most_chars: int | None = None,
    ) -> Slice:
        """A part, or the text between two offsets. `whole_blocks` widens it to the blocks that it touches."""
        return self._handle.read(cut, path, part, whole_blocks, version, most_chars)

    def find(
        self,
        path: str,
        query: str,
        *,
        regex: bool = False,
        version: int | None = None,
        offset: int = 0,
        limit: int = 100,
    ) -> Found:
        """Some of the places where a string or regex matches, and how many there are in all."""
        return self._handle.read(find, path, query, regex, version, offset, limit)

    def insert(self, path: str, line: int, text: str, *, if_version: int | None = None) -> Receipt:
        """Put lines before `line`, or after the last if there is no such line."""
        return self._handle.write(insert, path, line, text, if_version)

    def replace_lines(
        self, path: str, first: int, last: int, text: str, *, if_version: int | None = None
    ) -> Receipt:
        """`last` may lie past the end."""
        return self._handle.write(replace_lines, path, first, last, text, if_version)

    def append_near(
        self, path: str, marker: str, text: str, *, separator: str = "", if_version: int | None = None
    ) -> Receipt:
        """Append to the section named `marker`, or else to the only one whose heading contains it."""
        return self._handle.write(append, path, text, marker, if_version, separator, loosely=True)

    def chop(
        self, path: str, *, lines: int | None = None, blocks: int | None = None, if_version: int | None = None
    ) -> Receipt:
        """Remove the last lines, by default one, or the last blocks with the separator before them."""
        return self._handle.write(chop, path, lines, blocks, if_version)


def cut(
    session: Session,
    path: str,
    part: Part | tuple[int, int],
    whole_blocks: bool,
    version: int | None,
    most_chars: int | None,
) -> Slice:
    row, version, rope = open_version(session, path, version)
    if isinstance(part, Part):
        part.check()
        part = part.locate(rope, lookup.shown(session, row))
    start, end = (min(max(offset, 0), len(rope)) for offset in part)
    if whole_blocks and start < end:
        last_line_start = max(rope.line_start(rope.line_at(end - 1)), start)
        start, end = (
            own_text(rope, rope.block_at(start))[0],
            own_text(rope, rope.block_at(last_line_start))[1],
        )
    text = rope.text(start, end if most_chars is None else min(end, start + most_chars))
    return Slice(text, start, end, rope.line_at(start) if start else 1, version)


def insert(session: Session, path: str, line: int, text: str, if_version: int | None) -> Receipt:
    checks.pad_text(text, "content", session.limits)
    checks.at_least(1, line_number=line)
    draft = _draft(session, path, if_version)
    if not text:
        return draft.unchanged()
    rope = draft.rope
    start = rope.line_start(line)
    if start == len(rope) and rope.text(start - 1) not in ("", "\n"):
        text = "\n" + text
    elif len(rope) and not text.endswith("\n"):
        text += "\n"
    replacement = Replacement(start, start, with_line_ends(text, line_end_near(rope, start)))
    return draft.commit("edit", replacing(rope, replacement, draft.mark()))


def replace_lines(
    session: Session, path: str, first: int, last: int, text: str, if_version: int | None
) -> Receipt:
    checks.pad_text(text, "content", session.limits)
    checks.at_least(1, start_line=first, end_line=last)
    draft = _draft(session, path, if_version)
    rope = draft.rope
    check_lines(draft.path, first, last, max(rope.lines, 1))
    if not text and last >= rope.lines:
        return draft.commit(
            "edit", _without_end(rope, _last_lines_start(rope, first), rope.lines - first + 1)
        )
    return draft.commit("edit", replacing(rope, replacing_lines(rope, first, last, text), draft.mark()))


def chop(
    session: Session, path: str, lines: int | None, blocks: int | None, if_version: int | None
) -> Receipt:
    checks.at_least(1, lines=lines, blocks=blocks)
    checks.at_most_one({"lines": lines, "blocks": blocks})
    draft = _draft(session, path, if_version)
    rope = draft.rope
    if blocks:
        start = own_text(rope, rope.blocks - blocks - 1)[1] if blocks < rope.blocks else 0
        removed = rope.lines - (rope.line_at(start - 1) if start else 0)
    else:
        removed = min(lines or 1, rope.lines)
        start = _last_lines_start(rope, rope.lines - removed + 1)
    return draft.commit("chop", _without_end(rope, start, removed))


def _draft(session: Session, path: str, if_version: int | None) -> Draft:
    draft = Draft(session, lookup.existing(session, session.caller.address(path)))
    require_version(draft, if_version)
    return draft


def _last_lines_start(rope: Rope, first: int) -> int:
    """Where to cut off the lines from `first` on. A pad without a final line end stays without one."""
    start = rope.line_start(first)
    if not start or rope.text(len(rope) - 1) == "\n":
        return start
    return start - (2 if rope.text(start - 2, start) == "\r\n" else 1)


def _without_end(rope: Rope, start: int, lines: int) -> Revision:
    return Revision([Splice(start, len(rope), Passage())] if start < len(rope) else [], 0, lines)
