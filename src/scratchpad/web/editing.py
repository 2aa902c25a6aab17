"""The editor: opening a pad in it, saving, and what happens when an agent has saved first."""

from typing import NamedTuple

from starlette.responses import JSONResponse, Response

from scratchpad.core import checks
from scratchpad.core.pads import sources
from scratchpad.core.pads.sources import Source
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.errors import ConflictError, InvalidInputError
from scratchpad.text.diff import common_ends
from scratchpad.web import diffs, drafts, templating
from scratchpad.web.visit import Visit, follows_moves

_MOST_EDITED_CHARS = 500_000
"""Typing lags in a text box that holds more, so a longer pad is edited a part at a time."""
_PART_CHARS = 100_000
_LINES_ABOVE = 20
_CONTEXT_CHARS = 2000


class Part(NamedTuple):
    text: str
    start: int
    end: int
    first_line: int


class Draft(NamedTuple):
    """A pad's whole text: `base` as it was in `version`, and `mine` as the person has made it."""

    path: str
    version: int
    base: str
    mine: str
    first_line: int
    """Of the part that was open."""


def _part(source: Source, line: int) -> Part:
    rope, start, end = source.rope, 0, len(source.rope)
    if end > _MOST_EDITED_CHARS:
        start = rope.line_start(max(min(line, rope.lines) - _LINES_ABOVE, 1))
        end = rope.line_start(rope.line_at(min(rope.line_start(line) + _PART_CHARS, end - 1)) + 1)
    return Part(drafts.for_editing(rope.text(start, end)), start, end, rope.line_at(start))


@follows_moves
def editor(visit: Visit) -> Response:
    visit.pads.stat(visit.path)  # A deleted pad is restored, not edited.
    # A live refresh is for the notices above the text box, whose text it must not touch.
    line = None if visit.number("since") else visit.number("line", 1) or 1
    source, part = sources.reading(
        visit.pads, visit.path, None, lambda source: (source, line and _part(source, line))
    )
    return visit.page("edit.html", source=source, part=part or Part("", 0, source.pad.chars, 1))


def blank(visit: Visit) -> Response:
    return visit.page("new.html")


def create(visit: Visit) -> Response:
    path = visit.typed_path("path", visit.project or visit.pads.caller.project)
    try:
        receipt = visit.pads.write(path, visit.text("text"), if_version=0)
    except ConflictError as conflict:
        if not conflict.current_version:
            raise
        raise ConflictError(visit.wording("A pad with this path exists. Choose another path.")) from None
    return JSONResponse({"location": visit.url("pads", receipt.path)})


def save(visit: Visit) -> Response:
    """`over` is a later version that the person has seen, and chosen to replace."""
    draft, over, combining = _draft(visit), visit.number("over"), bool(visit.text("combining"))
    try:
        visit.pads.write(draft.path, draft.mine, if_version=draft.version if over is None else over)
    except ConflictError as conflict:
        if (current := conflict.current_version) is None:
            raise
        may_add = current and over is None
        if not (may_add and visit.pads.transaction(lambda pads: _save_combined(pads, draft, combining))):
            return _conflict(visit, draft, current)
    place = f"#L{draft.first_line + _LINES_ABOVE}" if draft.first_line > 1 else ""
    return JSONResponse({"location": visit.url("pads", draft.path) + place})


def _draft(visit: Visit) -> Draft:
    """The form's text replaces `start` to `end` of `version`."""
    version, start, end = map(visit.required_number, ("version", "start", "end"))
    checks.pad_text(edited := visit.text("text"), "The text", visit.pads.caller.limits)
    path = visit.moved_to() or visit.path
    base = sources.reading(visit.pads, path, version, Source.text_as_read)
    if not start <= end <= len(base):
        raise InvalidInputError(f"v{version} has no such part. Copy your text, and reload the page.")
    if end < len(base) and edited[-1:] not in ("", "\n"):
        edited += "\n"
    mine = base[:start] + drafts.as_saved(base[start:end], edited) + base[end:]
    return Draft(path, version, base, mine, base.count("\n", 0, start) + 1)


def _save_combined(pads: Scratchpad, draft: Draft, combining: bool) -> bool:
    """Add the draft's changes to the latest version, unless the person has something to decide.

    One who has chosen to combine is asked again only about a clash, or a busy pad could never be saved.
    """
    theirs = pads.read(draft.path).text
    if not combining and theirs != draft.base:
        return False
    text, clashes = drafts.combine(draft.base, draft.mine, theirs, "")
    if not clashes:
        pads.write(draft.path, text, if_version=pads.stat(draft.path).version)
    return not clashes


def _conflict(visit: Visit, draft: Draft, current: int) -> Response:
    """`current` is 0 if the pad has been deleted."""
    latest = visit.pads.history(draft.path, before=current + 1 if current else None, limit=1)[0]
    theirs = visit.pads.read(draft.path, version=current).text if current else ""
    html = templating.fill(
        visit.request,
        "conflict.html",
        visit=visit,
        latest=latest,
        current=current,
        is_long=len(theirs) > _MOST_EDITED_CHARS,
        comparison=diffs.compare(visit.pads, draft.path, draft.version, current) if current else None,
    )
    if not current:
        return JSONResponse({"conflict": html})
    return JSONResponse({"conflict": html, "combined": _combined_form(draft, theirs, current, latest.author)})


def _combined_form(draft: Draft, theirs: str, version: int, author: str | None) -> dict[str, object]:
    """The editor's fields once both are combined. Of a long pad, only the part that differs from theirs."""
    combined, _ = drafts.combine(draft.base, draft.mine, theirs, f"{author or ''} v{version}".strip())
    start, tail = 0, 0
    if len(theirs) > _MOST_EDITED_CHARS:
        start, tail = (max(same - _CONTEXT_CHARS, 0) for same in common_ends(theirs, combined))
        start = theirs.rfind("\n", 0, start) + 1
        tail = len(theirs[len(theirs) - tail :].partition("\n")[2])
    text = drafts.for_editing(combined[start : len(combined) - tail])
    return {"text": text, "version": version, "start": start, "end": len(theirs) - tail, "combining": 1}
