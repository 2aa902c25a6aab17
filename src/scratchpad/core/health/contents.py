"""Whether each pad, its history and each log are whole. Each is checked in a snapshot of its own."""

from collections.abc import Iterator
from typing import Any

from scratchpad.core.handle import Handle
from scratchpad.core.health.findings import Problem, place
from scratchpad.core.pads import layouts, lookup, versions
from scratchpad.core.session import Session
from scratchpad.store.contract import Table
from scratchpad.store.tables import (
    CHUNKS,
    DELETED_LOGS,
    ENTRIES,
    LAYOUTS,
    LOGS,
    PADS,
    PADS_BY_PATH,
    UNDOS,
    ChangeRow,
    LogRow,
    PadRow,
    tables_of,
)
from scratchpad.store.walking import walk, walk_within
from scratchpad.text.lines import count_lines
from scratchpad.text.passage import pack_splices, unpack_marks, unpack_splices
from scratchpad.text.tokens import byte_size

_UNREADABLE = (ValueError, TypeError, IndexError)
"""What unpacking a damaged layout, mark or undo record raises."""


def problems(handle: Handle) -> Iterator[Problem]:
    store, tenant = handle.store, handle.caller.tenant
    for pad in walk(store, tenant, PADS):
        yield from handle.read(_pad_problems, pad.number)
    for table in [each for each in tables_of(store) if each in (LAYOUTS, CHUNKS, UNDOS)]:
        start = 0
        while owner := handle.read(_next_owner, table, start):
            number, exists = owner
            if not exists:
                yield Problem("text", f"Pad number {number} is gone, but left rows in {table.name}.")
            start = number + 1
    for logs in (LOGS, DELETED_LOGS):
        for log in walk(store, tenant, logs):
            if not handle.read(_is_log_whole, logs, log):
                yield Problem("log", f"The log {place(log.project, log.path)} lacks entries, or has others.")


def _pad_problems(session: Session, number: int) -> list[Problem]:
    if not (row := session.tx.get(PADS, number)):
        return []
    found, name = [], place(row.project, row.path)
    if fault := _text_fault(session, row):
        found.append(Problem("text", f"{name}: {fault}."))
    if fault := _history_fault(session, row):
        found.append(Problem("history", f"{name}: {fault}."))
    return found


def _text_fault(session: Session, row: PadRow) -> str | None:
    if row.live and len(session.tx.scan(PADS_BY_PATH, (1, row.project, row.path), limit=2)) != 1:
        return "its path leads to several pads, or to none"
    if layouts.load(session, row) is None:
        return "part of its layout is missing"
    chunks = {chunk.number: chunk for chunk in session.tx.scan(CHUNKS, (row.number,))}
    try:
        rope = lookup.rope(session, row)
        spans = rope.chunk_spans()
        if spans.keys() != chunks.keys():
            return "part of its text is missing" if spans.keys() - chunks.keys() else "it has stray chunks"
        line, blocks = 1, 0
        for number, (start, end) in spans.items():
            text, marks = chunks[number].text, unpack_marks(chunks[number].marks)
            is_marked_within = all(0 <= mark.offset < len(text) for mark in marks)
            if len(text) != end - start or rope.line_at(start) != line or not is_marked_within:
                return f"its chunk {number} does not match its layout"
            line, blocks = line + text.count("\n"), blocks + len(marks)
        text = "".join(chunks[number].text for number in spans)
        if (rope.lines, rope.blocks) != (count_lines(text), blocks):
            return "its lines or blocks do not match its layout"
    except _UNREADABLE:
        return "its layout or its blocks cannot be read"
    if (row.chars, row.lines, row.size_bytes) != (len(text), rope.lines, byte_size(text)):
        return "its recorded size is not that of its text"
    return None


def _history_fault(session: Session, row: PadRow) -> str | None:
    """Whether an undo record applies depends only on the text's length, so no version is built."""
    if session.tx.scan(UNDOS, (row.number,), stop=row.first_version + 1, limit=1):
        return "it holds text of versions that were forgotten"
    chars, last = row.chars, None
    kept = versions.latest_first(session, row, row.first_version)
    for change, packed in versions.with_undos(session, row, kept):
        if not last and change.version != row.version:
            return f"v{row.version} is missing"
        last = change
        if change.version > row.first_version:
            if (earlier := _chars_before(change, packed, chars)) is None:
                return f"v{change.version} cannot be undone"
            chars = earlier
    if lookup.has_history(row) and (not last or last.version != row.first_version):
        return f"v{row.first_version} is missing"
    if last and last.version == 1 and last.appended_chars not in (0, chars):
        return "undoing its changes does not lead back to v1"
    return None


def _chars_before(change: ChangeRow, packed: bytes, chars: int) -> int | None:
    """The length of the text before the change, if it can be undone."""
    if len(packed) != change.undo_bytes or change.appended_chars > chars:
        return None
    chars -= change.appended_chars
    if not packed:
        return chars
    try:
        splices = unpack_splices(packed)
        bounds = [0, *(offset for splice in splices for offset in splice[:2]), chars]
        if bounds != sorted(bounds) or pack_splices(splices) != packed:
            return None
    except _UNREADABLE:
        return None
    return chars + sum(len(passage.text) - (end - start) for start, end, passage in splices)


def _next_owner(session: Session, table: Table[Any], start: int) -> tuple[int, bool] | None:
    """The next pad that has rows in the table, and whether it exists."""
    found = session.tx.scan(table, start=start, limit=1)
    return (found[0].pad, session.tx.get(PADS, found[0].pad) is not None) if found else None


def _is_log_whole(session: Session, table: Table[LogRow], seen: LogRow) -> bool:
    if not (log := session.tx.get(table, *(getattr(seen, column) for column in table.key))):
        return True
    entries = size_bytes = 0
    for entry in walk_within(session.tx, ENTRIES, (log.number,), log.first_entry):
        if entry.id > log.last_entry:
            break
        entries, size_bytes = entries + 1, size_bytes + byte_size(entry.text)
    return (entries, size_bytes) == (log.entries, log.size_bytes)
