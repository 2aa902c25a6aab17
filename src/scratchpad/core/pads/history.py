"""Earlier versions, rebuilt by undoing changes in memory."""

from collections.abc import Iterator
from typing import NamedTuple

from scratchpad.core import checks
from scratchpad.core.pads import lookup
from scratchpad.core.pads.versions import latest_first, with_undos
from scratchpad.core.paths import Address
from scratchpad.core.session import Session
from scratchpad.errors import NotFoundError, VersionGoneError
from scratchpad.model import Change, Diff
from scratchpad.store.tables import VERSIONS, ChangeRow, PadRow
from scratchpad.text.diff import common_ends, diff_lines
from scratchpad.text.passage import Passage, Splice, unpack_splices
from scratchpad.text.revision import compare
from scratchpad.text.rope import Rope


class Shift(NamedTuple):
    """A change put `length` characters in the place of those from `start` up to `end`."""

    start: int
    end: int
    length: int


def require_same_pad(session: Session, row: PadRow, version: int) -> None:
    """A caller who last read `version` at this path must have read this pad, not one that was here before."""
    if version <= row.shadowed_version:
        raise VersionGoneError(
            f"Another pad has moved to {lookup.shown(session, row)} since v{version}. Read it anew."
        )


def rope_at(session: Session, row: PadRow, version: int, current: Rope | None = None) -> Rope:
    rope = lookup.rope(session, row) if current is None else current.copy()
    for undo in _undos(session, row, version, rope):
        rope.apply(undo)
    return rope


def trace(session: Session, row: PadRow, version: int, current: Rope) -> tuple[Rope, list[list[Shift]]]:
    """An earlier version, and where each change since then fell, oldest first."""
    require_same_pad(session, row, version)
    rope = current.copy()
    steps = [
        [shift for pair in zip(undo, rope.apply(undo), strict=True) for shift in _shifts(*pair)]
        for undo in _undos(session, row, version, rope)
    ]
    return rope, steps[::-1]


def _shifts(undo: Splice, redo: Splice) -> Iterator[Shift]:
    # A splice can take in unchanged text: at its end to move a block's mark, and anywhere in a restore.
    old, new = undo.passage.text, redo.passage.text
    same, _ = common_ends(old[::-1], new[::-1])
    for hunk in diff_lines(old[: len(old) - same], new[: len(new) - same]):
        start = redo.start + hunk.old_offset
        yield Shift(start, start + len(hunk.removed), len(hunk.added))


def _undos(session: Session, row: PadRow, version: int, rope: Rope) -> Iterator[list[Splice]]:
    """The splices that lead back to `version`.

    The caller applies each list to `rope` before taking the next.
    """
    if version == row.version:
        return
    appended = 0
    for change, packed in with_undos(session, row, _changes_after(session, row, version)):
        if len(packed) != change.undo_bytes:
            raise lookup.damaged(session, row)
        if packed and appended:
            yield _cutting(rope, appended)
            appended = 0
        if packed:
            yield unpack_splices(packed)
        appended += change.appended_chars
    if appended:
        yield _cutting(rope, appended)


def _cutting(rope: Rope, chars: int) -> list[Splice]:
    """A run of appends is undone by one cut."""
    return [Splice(len(rope) - chars, len(rope), Passage())]


def _changes_after(session: Session, row: PadRow, version: int) -> Iterator[ChangeRow]:
    """The latest first."""
    path = lookup.shown(session, row)
    if version > row.version:
        raise NotFoundError(
            f"{path} has no v{version}; it is at v{row.version}. Ask for that or an earlier one."
        )
    for change in latest_first(session, row, version) if version >= row.first_version else ():
        if change.version == version:
            return
        yield change
    raise VersionGoneError(
        f"{path} has no v{version} in its history, which runs from v{row.first_version} to v{row.version}."
    )


def versions(session: Session, path: str, before: int | None, limit: int | None) -> list[Change]:
    checks.at_least(1, before=before, limit=limit)
    row = lookup.existing_or_deleted(session, session.caller.address(path))
    changes = session.tx.scan(
        VERSIONS, (row.number,), start=row.first_version, stop=before, reverse=True, limit=limit
    )
    return [describe(session, change) for change in changes]


def describe(session: Session, row: ChangeRow) -> Change:
    caller, detail = session.caller, row.detail
    if row.action == "move":
        project, path = moved_from(row)
        detail = caller.show(project, path) if caller.sees(project) else None
    return Change(
        caller.show(row.project, row.path) if caller.sees(row.project) else "",
        row.action,
        row.version if row.pad else None,
        row.author,
        row.at_ms,
        row.lines_added,
        row.lines_removed,
        detail,
        row.seq,
    )


def moved_from(row: ChangeRow) -> Address:
    project, _, path = (row.detail or "").partition("/")
    return Address(project, path)


def since(session: Session, path: str, seen: int, version: int | None) -> Diff:
    if version is None and seen:
        require_same_pad(session, lookup.existing(session, session.caller.address(path)), seen)
    return diff(session, path, seen, version)


def diff(session: Session, path: str, old_version: int | None, new_version: int | None) -> Diff:
    checks.at_least(0, old_version=old_version, new_version=new_version)
    find = lookup.existing if new_version is None else lookup.existing_or_deleted
    row = find(session, session.caller.address(path))
    new_version = row.version if new_version is None else new_version
    if old_version is None:
        earlier = session.tx.scan(VERSIONS, (row.number,), stop=new_version, reverse=True, limit=1)
        old_version = earlier[0].version if earlier else 0
    current = lookup.rope(session, row)
    old, new = (
        rope_at(session, row, version, current) if version else lookup.rope(session, row._replace(layout=b""))
        for version in (old_version, new_version)
    )
    return Diff(lookup.shown(session, row), old_version, new_version, compare(old, new), len(new))
