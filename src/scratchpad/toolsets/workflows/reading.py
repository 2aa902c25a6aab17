"""The tools that read scratchpads."""

from collections.abc import Iterator
from typing import Annotated, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from scratchpad import Scratchpad
from scratchpad.core import checks, cursors
from scratchpad.core.pads.parts import Slice
from scratchpad.core.pads.reading import Part, check_lines
from scratchpad.errors import InvalidInputError
from scratchpad.model import Heading, Pad
from scratchpad.text.lines import count_lines
from scratchpad.toolsets.kit import Call, Effect, compact_json, tool
from scratchpad.toolsets.workflows.content import (
    CUT_SIGN,
    Controls,
    paged,
    paged_backwards,
    resumed,
    without_last_newline,
)
from scratchpad.toolsets.workflows.fitting import continuation, listing, position, room_beside, share
from scratchpad.toolsets.workflows.records import (
    ContentChars,
    Json,
    Natural,
    Positive,
    pad_json,
    pad_named,
    workflow_named,
)

_CONTEXT_LINES = 2
_TAIL_LINES = 50
_GET_PREVIEW_CHARS, _LIST_PREVIEW_CHARS, _LIST_CHARS = 500, 300, 800
_LISTED_BLOCKS = 50
_HEADING_CHARS = 500
_HEADING_PREVIEW_LINES, _HEADING_PREVIEW_CHARS = 3, 100


class LineRange(TypedDict):
    start: Positive
    end: NotRequired[Positive]


class LineContext(TypedDict, total=False):
    line: Positive
    before: Natural
    after: Natural
    include_block: bool


class TailSize(TypedDict, total=False):
    lines: Positive
    chars: Positive
    blocks: Positive


@tool(Effect.READS, "get-scratchpad")
def get_scratchpad(
    call: Call,
    id: str,
    line_range: LineRange | None = None,
    line_context: LineContext | None = None,
    include_block: bool = False,
    include_content: bool = True,
    preview_mode: bool = False,
    max_content_chars: ContentChars | None = None,
    cursor: str | None = None,
) -> str:
    """Read a scratchpad, a line_range, or the lines around line_context.line. include_block widens to whole
    blocks (appends).
    """
    budget = call.budget()
    whole_blocks = include_block or (line_context or LineContext()).get("include_block", False)
    most_chars = max_content_chars or (_GET_PREVIEW_CHARS if preview_mode else None)
    controls = Controls(include_content, preview_mode, most_chars or budget.chars)

    def select(pads: Scratchpad, pad: Pad) -> Slice:
        first, last = _lines(pad, line_range, line_context, whole_blocks)
        if first > pad.lines:
            return Slice("", pad.chars, pad.chars, first, pad.version)
        part = Part(start_line=first, end_line=last) if first > 1 or last else Part()
        piece = pads.parts.slice(
            pad.path, part, whole_blocks=whole_blocks, most_chars=controls.chars_to_read(budget)
        )
        is_by_number = last is not None and last <= pad.lines and not whole_blocks
        return without_last_newline(pads, pad, piece) if is_by_number else piece

    def read(pads: Scratchpad) -> Json:
        pad, space = pad_named(pads, id)
        piece = resumed(pads, pad, cursor, budget) if cursor else select(pads, pad)
        scratchpad: Json = pad_json(pad, space) | {"version": piece.version, "total_lines": pad.lines}
        if whole_blocks and not cursor and not line_range and not line_context:
            blocks = pads.blocks(pad.path)
            scratchpad["total_blocks"] = len(blocks)
            scratchpad["last_blocks"] = [
                {"start": block.first_line, "end": block.last_line} for block in blocks[-_LISTED_BLOCKS:]
            ]
        room = room_beside(budget, scratchpad)
        if include_content and not (most_chars and room.holds(compact_json(piece.text))):
            scratchpad |= paged(pad, piece, room)
        else:
            scratchpad |= controls.apply(
                piece.text, piece.end - piece.start, room, CUT_SIGN * (not line_range)
            )
        lines = count_lines(scratchpad["content"])
        shown = f"Lines {piece.first_line}-{piece.first_line + lines - 1}" if lines else "No lines"
        return _with_cursor_on_top({"scratchpad": scratchpad, "message": f"{shown} of {pad.lines}"})

    return compact_json(call.pads.snapshot(read))


def _lines(
    pad: Pad, line_range: LineRange | None, context: LineContext | None, whole_blocks: bool
) -> tuple[int, int | None]:
    """The first line and the last, unless that is the pad's own."""
    context = context or LineContext()
    if line_range and "line" in context:
        raise InvalidInputError("line_range and line_context.line cannot be combined. Give one of them.")
    if line_range:
        first, last, margin = line_range["start"], line_range.get("end"), 0
        check_lines(pad.path, first, last or first, total=first)
    elif "line" in context:
        first, last, margin = context["line"], context["line"], _CONTEXT_LINES
        check_lines(pad.path, first, first, pad.lines)
    elif context:
        raise InvalidInputError("line_context needs a line, or a line_range beside it. Give one of them.")
    else:
        return 1, None
    if whole_blocks:
        return first, last
    return max(first - context.get("before", margin), 1), last and last + context.get("after", margin)


@tool(Effect.READS, "tail-scratchpad")
def tail_scratchpad(
    call: Call,
    id: str,
    tail_size: TailSize | None = None,
    full_content: bool = False,
    include_content: bool = True,
    cursor: str | None = None,
) -> str:
    """Read the last lines (default 50), chars or blocks (appends). full_content reads everything, uncut."""
    budget, size = call.budget(), TailSize(lines=_TAIL_LINES) if tail_size is None else tail_size
    if not checks.at_most_one(size):
        raise InvalidInputError("tail_size is empty. Give it lines, chars or blocks, or leave it out.")
    part = Part(last_lines=size.get("lines"), last_chars=size.get("chars"), last_blocks=size.get("blocks"))

    def select(pads: Scratchpad, pad: Pad) -> Slice:
        if full_content:
            return pads.parts.slice(pad.path, most_chars=None if include_content else 0)
        if cursor:
            return resumed(pads, pad, cursor, budget)
        piece = pads.parts.slice(pad.path, part, most_chars=budget.chars if include_content else 0)
        is_by_number = part.last_lines and part.last_lines <= pad.lines
        return without_last_newline(pads, pad, piece) if is_by_number else piece

    def read(pads: Scratchpad) -> Json:
        pad, space = pad_named(pads, id)
        piece = select(pads, pad)
        lines = max(pad.lines - piece.first_line + 1, 0)
        scratchpad: Json = pad_json(pad, space) | {
            "version": piece.version,
            "is_tail_content": not full_content,
            "tail_lines": lines,
            "tail_chars": piece.end - piece.start,
            "total_lines": pad.lines,
            "content": piece.text if include_content else "",
        }
        if include_content and not full_content:
            scratchpad |= paged_backwards(pads, pad, piece, room_beside(budget, scratchpad | {"content": ""}))
        message = f"From line {piece.first_line}"
        if "cursor" in scratchpad:
            start = piece.end - scratchpad["tail_chars"]
            line = pads.parts.slice(pad.path, (start, start), version=piece.version).first_line
            message = f"From line {line}; the cursor gives the text before it"
        return _with_cursor_on_top({"scratchpad": scratchpad, "message": message})

    return compact_json(call.pads.snapshot(read))


@tool(Effect.READS, "get-scratchpad-outline")
def get_scratchpad_outline(
    call: Call,
    id: str,
    max_depth: Annotated[int, Field(ge=1, le=6)] = 6,
    include_line_numbers: bool = True,
    include_content_preview: bool = False,
    include_content: bool = False,
    cursor: str | None = None,
) -> str:
    """A scratchpad's Markdown headings with their line numbers, to read only the part you need."""
    budget = call.budget()

    def entries(pads: Scratchpad, path: str, version: int, headings: list[Heading]) -> Iterator[Json]:
        for heading in headings:
            entry: Json = {"level": heading.level, "title": _shortened(heading.text, _HEADING_CHARS)}
            if include_line_numbers:
                entry["line_number"] = heading.line
            if include_content_preview and (preview := _preview(pads, path, version, heading)):
                entry["content_preview"] = preview
            yield entry

    def read(pads: Scratchpad) -> str:
        pad, space = pad_named(pads, id)
        purpose = f"outline {pad.id} {max_depth}"
        version, start = cursors.unseal(purpose, cursor, 2) if cursor else (pad.version, 0)
        every = pads.outline(pad.path, version=version).headings
        headings = [heading for heading in every if heading.level <= max_depth]
        scratchpad = pad_json(pad, space) | {"version": version}
        if include_content and not cursor:
            scratchpad |= paged(pad, pads.parts.slice(pad.path, most_chars=budget.chars), share(budget, 2))
        fields = {
            "header_count": len(headings),
            "max_level": max((heading.level for heading in every), default=0),
            "scratchpad": scratchpad,
            "message": f"{len(headings)} headings",
        }
        return listing(
            "outline",
            entries(pads, pad.path, version, headings[start:]),
            budget,
            lambda count: (
                fields | continuation(purpose, start + count < len(headings), version, start + count)
            ),
        )

    return call.pads.snapshot(read)


def _preview(pads: Scratchpad, path: str, version: int, heading: Heading) -> str:
    part = Part(start_line=heading.line, end_line=heading.line + _HEADING_PREVIEW_LINES)
    _, *below = pads.parts.slice(path, part, version=version, most_chars=4 * _HEADING_CHARS).text.split("\n")
    prose = [line for line in map(str.strip, below) if line.strip("=-") and not line.startswith("#")]
    return _shortened(" ".join(prose), _HEADING_PREVIEW_CHARS)


def _shortened(text: str, most_chars: int) -> str:
    return text if len(text) <= most_chars else text[:most_chars].rstrip() + "..."


@tool(Effect.READS, "list-scratchpads")
def list_scratchpads(
    call: Call,
    workflow_id: str,
    limit: Annotated[int, Field(ge=1, le=50)] = 20,
    offset: Natural = 0,
    include_content: bool = True,
    preview_mode: bool = False,
    max_content_chars: ContentChars | None = None,
    cursor: str | None = None,
) -> str:
    """List a workflow's scratchpads, the latest first, each with its first 800 characters."""
    budget, purpose = call.budget(), f"scratchpads {workflow_id}"
    start, room = position(purpose, cursor, offset), share(budget, 2)
    most_chars = max_content_chars or (_LIST_PREVIEW_CHARS if preview_mode else _LIST_CHARS)
    controls = Controls(include_content, preview_mode, most_chars)

    def read(pads: Scratchpad) -> str:
        space = workflow_named(pads, workflow_id)
        found = pads.spaces.openings(space, controls.chars_to_read(room), offset=start, limit=limit)
        return listing(
            "scratchpads",
            (pad_json(pad, space) | controls.apply(opening, pad.chars, room) for pad, opening in found),
            budget,
            lambda count: {
                "count": count,
                "total": space.pads,
                **continuation(purpose, start + count < space.pads, start + count),
                "message": f"{count} of {space.pads} scratchpads",
            },
        )

    return call.pads.snapshot(read)


def _with_cursor_on_top(reply: Json) -> Json:
    """Where the cursor is this tool's own, it stands at the top of the reply, as a list's does."""
    scratchpad = reply["scratchpad"]
    return reply | {name: scratchpad.pop(name) for name in ("has_more", "cursor") if name in scratchpad}


TOOLS = [get_scratchpad, tail_scratchpad, get_scratchpad_outline, list_scratchpads]
