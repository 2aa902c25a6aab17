"""The editor: opening a pad in it, saving, and what happens when an agent has saved first."""

from typing import NamedTuple

from starlette.responses import JSONResponse, Response

from scratchpad.core import checks, sources
from scratchpad.core.sources import Source
from scratchpad.errors import ConflictError, InvalidInputError
from scratchpad.text.diff import common_ends
from scratchpad.web import diffs, drafts
from scratchpad.web.visit import TEMPLATES, Visit

_MOST_EDITED_CHARS = 500_000
"""Typing lags in a text box that holds more, so a longer pad is edited a part at a time."""
_PART_CHARS = 100_000
_LINES_ABOVE = 20


class Part(NamedTuple):
    text: str
    start: int
    end: int
    first_line: int


def _part(source: Source, line: int) -> Part:
    rope, start, end = source.rope, 0, len(source.rope)
    if end > _MOST_EDITED_CHARS:
        start = rope.line_start(max(min(line, rope.lines) - _LINES_ABOVE, 1))
        end = rope.line_start(rope.line_at(min(rope.line_start(line) + _PART_CHARS, end - 1)) + 1)
    return Part(drafts.for_editing(rope.text(start, end)), start, end, rope.line_at(start))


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
    path = visit.text("path").strip()
    project = visit.project or visit.pads.caller.project
    full_path = path if path.startswith("@") else f"@{project}/{path}"
    try:
        receipt = visit.pads.write(full_path, visit.text("text"), if_version=0)
    except ConflictError as conflict:
        if not conflict.current_version:
            raise
        raise ConflictError(visit.wording("A pad with this path exists. Choose another path.")) from None
    return JSONResponse({"location": visit.url("pads", receipt.path)})


def save(visit: Visit) -> Response:
    """The text replaces `start` to `end` of `version`. `over` is a later version that the person has seen."""
    version, start, end = map(visit.required_number, ("version", "start", "end"))
    checks.pad_text(visit.text("text"), "The text", visit.pads.caller.limits)
    base = sources.reading(visit.pads, visit.path, version, Source.text_as_read)
    if not start <= end <= len(base):
        raise InvalidInputError(f"v{version} has no such part. Copy your text, and reload the page.")
    edited = visit.text("text")
    if end < len(base) and edited[-1:] not in ("", "\n"):
        edited += "\n"
    mine = base[:start] + drafts.as_saved(base[start:end], edited) + base[end:]
    over = visit.number("over")
    try:
        visit.pads.write(visit.path, mine, if_version=version if over is None else over)
    except ConflictError as conflict:
        if conflict.current_version is None:
            raise
        return _conflict(visit, version, base, mine, conflict.current_version)
    return JSONResponse({"location": visit.url("pads", visit.path)})


def _conflict(visit: Visit, version: int, base: str, mine: str, current: int) -> Response:
    """`current` is 0 if the pad has been deleted."""
    latest = visit.pads.history(visit.path, before=current + 1 if current else None, limit=1)[0]
    html = TEMPLATES.get_template("conflict.html").render(
        _=visit.wording,
        visit=visit,
        latest=latest,
        current=current,
        comparison=diffs.compare(visit.pads, visit.path, version, current) if current else None,
    )
    if not current:
        return JSONResponse({"conflict": html})
    theirs = visit.pads.read(visit.path, version=current).text
    combined = drafts.combine(base, mine, theirs, f"{latest.author or ''} v{current}".strip())
    start, tail = 0, 0
    if len(theirs) > _MOST_EDITED_CHARS:
        start, tail = common_ends(theirs, combined)
        start = theirs.rfind("\n", 0, start) + 1
        tail = len(theirs[len(theirs) - tail :].partition("\n")[2])
    text = drafts.for_editing(combined[start : len(combined) - tail])
    fields = {"text": text, "version": current, "start": start, "end": len(theirs) - tail}
    return JSONResponse({"conflict": html, "combined": fields})
