"""Writing a whole pad, and appending to one."""

from scratchpad.core import checks
from scratchpad.core.pads import lookup
from scratchpad.core.pads.commit import Draft
from scratchpad.core.session import Session
from scratchpad.errors import ConflictError
from scratchpad.model import Receipt
from scratchpad.text.lines import Replacement, count_lines
from scratchpad.text.passage import Passage, Splice
from scratchpad.text.revision import Revision, appending, replacing, split_blocks, with_blocks
from scratchpad.text.rope import Rope
from scratchpad.text.sections import append_to_section

_GLANCE_CHARS = 64
_SHOWN_WHOLE_CHARS = 1000
"""An append up to this size travels in the feed, which saves its readers a call."""


def require_version(draft: Draft, if_version: int | None) -> None:
    """0 stands for a pad that does not exist."""
    checks.at_least(0, if_version=if_version)
    if if_version is not None and if_version != (draft.row.version if draft.row.live else 0):
        raise stale(draft, if_version)


def stale(draft: Draft, if_version: int, reason: str = "") -> ConflictError:
    row = draft.row
    if not row.live:
        gone = lookup.missing(draft.session, draft.address)
        return ConflictError(f"Conflict: if_version is {if_version}, but the pad is not there. {gone}", 0)
    by = f" (by {row.author})" if row.author else ""
    return ConflictError(
        f"Conflict: {draft.path} is at v{row.version}{by}, not v{if_version}{reason}. Nothing was changed. "
        f"Read what changed, then retry with if_version={row.version}.",
        row.version,
    )


def write(
    session: Session, path: str, content: str, if_version: int | None, overwrite: bool, separator: str = ""
) -> Receipt:
    checks.pad_text(content, "content", session.limits)
    checks.storable(separator, "separator")
    draft = Draft.at(session, session.caller.address(path))
    row = draft.row
    if row.live and row.chars == len(content) and draft.rope.text() == content:
        return draft.unchanged()
    if row.live and if_version is None and not overwrite:
        raise ConflictError(
            f"{draft.path} already exists, at v{row.version}. Nothing was changed. "
            f"Append or edit, or read it and replace it with if_version={row.version}.",
            row.version,
        )
    require_version(draft, if_version)
    revision = replacing(draft.rope, Replacement(0, row.chars, content), draft.mark())
    if separator:
        revision = with_blocks(draft.rope, revision, split_blocks(content, draft.mark(separator)))
    return draft.commit("write", revision)


def append(
    session: Session,
    path: str,
    content: str,
    section: str | None,
    if_version: int | None,
    separator: str = "",
    *,
    loosely: bool = False,
) -> Receipt:
    checks.pad_text(content, "content", session.limits)
    checks.storable(separator, "separator")
    draft = Draft.at(session, session.caller.address(path))
    require_version(draft, if_version)
    note = None
    if section is not None:
        checks.pad_text(section, "section", session.limits)
        replacement, note = _in_section(draft.rope, section, content, loosely)
        revision = (
            replacing(draft.rope, replacement, draft.mark()) if separator else _inserting(draft, replacement)
        )
    elif separator:
        revision = _after_separator(draft, content, separator)
    else:
        revision = appending(draft.rope, content, draft.mark()) if content else Revision([])
    return draft.commit("append", revision, detail=feed_detail(content), note=note)


def feed_detail(content: str) -> str | None:
    return content if len(content) <= _SHOWN_WHOLE_CHARS else None


def _after_separator(draft: Draft, content: str, separator: str) -> Revision:
    """A separator needs something to separate, so the text takes the place of a blank pad."""
    rope = draft.rope
    if rope.text(len(rope) - _GLANCE_CHARS).strip() or rope.text().strip():
        return appending(rope, content, draft.mark(separator))
    if not content and not len(rope):
        return Revision([])
    block = split_blocks(content, draft.mark())
    return Revision([Splice(0, len(rope), block)], count_lines(content), rope.lines)


def _in_section(rope: Rope, name: str, content: str, loosely: bool) -> tuple[Replacement, str | None]:
    def next_separator(body_start: int) -> int:
        marks = map(rope.mark, range(rope.block_at(body_start - 1) + 1, rope.blocks))
        return next((mark.offset for mark in marks if mark.separator), len(rope))

    return append_to_section(rope.text(), name, content, next_separator, loosely=loosely)


def _inserting(draft: Draft, replacement: Replacement) -> Revision:
    """At the pad's end the text is a block of its own. Higher up, it joins the block that it lands in."""
    start, end, text = replacement
    own = text.lstrip("\r\n")
    if start < len(draft.rope) or not own or not start:
        return replacing(draft.rope, replacement, draft.mark())
    block = Passage(text, [draft.mark().shifted(len(text) - len(own))])
    return Revision([Splice(start, end, block)], count_lines(own))
