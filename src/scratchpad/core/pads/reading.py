"""Reading a pad, or the part of it that was asked for, a page at a time."""

from itertools import islice
from typing import NamedTuple

from scratchpad.core import checks, cursors
from scratchpad.core.coordination import claims
from scratchpad.core.pads import history, lookup
from scratchpad.core.session import Session
from scratchpad.errors import InvalidInputError
from scratchpad.model import Block, Excerpt, Heading, Outline, Pad
from scratchpad.store.tables import PadRow
from scratchpad.text import outline as markdown
from scratchpad.text.blocks import lead_length, own_spans, rule_length
from scratchpad.text.rope import Rope
from scratchpad.text.sections import find_section
from scratchpad.text.tokens import Budget
from scratchpad.text.wording import counted


class Part(NamedTuple):
    """Which part of a pad to read. With nothing set, all of it."""

    section: str | None = None
    start_line: int | None = None
    end_line: int | None = None
    last_lines: int | None = None
    last_blocks: int | None = None
    last_chars: int | None = None

    def check(self) -> None:
        given = {name: value for name, value in zip(self._fields, self, strict=True) if value is not None}
        checks.at_most_one(given | {"end_line": None} if "start_line" in given else given)
        if self.section is None:
            checks.at_least(1, **given)  # type: ignore[arg-type]
        else:
            checks.storable(self.section, "section")

    def locate(self, rope: Rope, path: str) -> tuple[int, int]:
        if self.section is not None:
            heading, end = find_section(rope.text(), self.section)
            return heading.start, end
        if self.last_lines:
            return rope.line_start(rope.lines - self.last_lines + 1), len(rope)
        if self.last_blocks and rope.blocks:
            return own_text(rope, max(rope.blocks - self.last_blocks, 0))[0], len(rope)
        if self.last_chars:
            return max(len(rope) - self.last_chars, 0), len(rope)
        if self.start_line or self.end_line:
            first = self.start_line or 1
            check_lines(path, first, self.end_line or first, max(rope.lines, 1))
            return rope.line_start(first), rope.line_start((self.end_line or rope.lines) + 1)
        return 0, len(rope)


def check_lines(path: str, first: int, last: int, total: int) -> None:
    if last < first:
        raise InvalidInputError(f"end_line {last} is before start_line {first}. Give the lower number first.")
    if first > total:
        raise InvalidInputError(
            f"{path} has {counted(total, 'line')}, so line {first} is past its end. Give lines it has."
        )


def own_text(rope: Rope, block: int) -> tuple[int, int]:
    """Where a block starts and ends, without the separators around it."""
    mark = rope.mark(block)
    end = len(rope)
    if block + 1 < rope.blocks:
        following = rope.mark(block + 1)
        above = rope.text(max(following.offset - len(following.separator), mark.offset), following.offset)
        end = following.offset - lead_length(above, following.separator)
    opening = rope.text(mark.offset, min(mark.offset + 2 * len(mark.separator), end))
    return mark.offset + rule_length(opening, mark.separator), end


def open_version(session: Session, path: str, version: int | None) -> tuple[PadRow, int, Rope]:
    """A deleted pad can be read at a named version."""
    checks.at_least(1, version=version)
    find = lookup.existing if version is None else lookup.existing_or_deleted
    row = find(session, session.caller.address(path))
    version = version or row.version
    return row, version, history.rope_at(session, row, version)


def read(
    session: Session, path: str, version: int | None, part: Part, cursor: str | None, budget: Budget | None
) -> Excerpt:
    part.check()
    purpose = "read {}/{}".format(*session.caller.address(path))
    if cursor:
        version, start, end = cursors.unseal(purpose, cursor, 3)
    row, version, rope = open_version(session, path, version)
    shown = lookup.shown(session, row)
    if not cursor:
        start, end = part.locate(rope, shown)
    text = rope.text(start, end if budget is None else min(end, start + max(budget.chars, 1) + 1))
    if budget is not None:
        text = budget.fit(text)
    stop = start + len(text)
    more = cursors.seal(purpose, version, stop, end) if stop < min(end, len(rope)) else None
    first = rope.line_at(start)
    last = rope.line_at(stop - 1) if text else first - 1
    return Excerpt(shown, version, text, first, last, rope.lines, more)


def stat(session: Session, path: str) -> Pad:
    address = session.caller.address(path)
    claim = claims.current(session, address)
    return lookup.describe(
        session, lookup.existing(session, address), claim and claims.describe(session, claim)
    )


def by_id(session: Session, pad_id: str) -> Pad:
    return lookup.describe(session, lookup.with_id(session, pad_id))


def outline(session: Session, path: str, version: int | None) -> Outline:
    row, version, rope = open_version(session, path, version)
    found = markdown.outline(rope.text())
    last_lines = [rope.lines] * len(found)
    unclosed: list[int] = []
    for index, heading in enumerate(found):
        while unclosed and found[unclosed[-1]].level >= heading.level:
            last_lines[unclosed.pop()] = heading.line - 1
        unclosed.append(index)
    headings = [Heading(h.level, h.text, h.line, last) for h, last in zip(found, last_lines, strict=True)]
    return Outline(lookup.shown(session, row), version, rope.lines, headings)


def blocks(
    session: Session, path: str, version: int | None, start_line: int, end_line: int | None
) -> list[Block]:
    checks.at_least(1, start_line=start_line, end_line=end_line)
    _, _, rope = open_version(session, path, version)
    start, end = rope.line_start(start_line), rope.line_start((end_line or rope.lines) + 1)
    if start >= end:
        return []
    first, last = rope.block_at(start), rope.block_at(end - 1)
    base = rope.mark(first).offset
    passage = rope.passage(base, rope.mark(last + 1).offset + 1 if last + 1 < rope.blocks else len(rope))
    found, line, counted = [], rope.line_at(base), 0
    for mark, own_start, own_end in islice(own_spans(passage), last - first + 1):
        line += passage.text.count("\n", counted, own_start)
        counted = own_start
        last_line = line + passage.text.count("\n", own_start, max(own_end - 1, 0))
        found.append(Block(line, last_line, mark.author, mark.at_ms))
    return found
