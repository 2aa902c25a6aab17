"""The pages of one pad: its text a window at a time, and its history."""

import zlib
from contextlib import suppress
from functools import partial
from html import escape
from itertools import accumulate, takewhile
from typing import NamedTuple

from markupsafe import Markup
from starlette.responses import Response

from scratchpad.core.pads import sources
from scratchpad.core.pads.sources import Source
from scratchpad.errors import NotFoundError, VersionGoneError
from scratchpad.model import Block, Pad
from scratchpad.text.lines import split_lines, without_line_end
from scratchpad.text.times import iso_time
from scratchpad.web import colouring, diffs, markdown, windows
from scratchpad.web.templating import hue, render
from scratchpad.web.visit import Visit, follows_moves
from scratchpad.web.windows import Plans, Window

_FIRST_WINDOWS = 2
_MOST_CHARS_CUT_AT_ONCE = 300_000
"""Cutting a longer pad into windows would hold up its first screen, so a second request does that."""
_MOST_HEADINGS = 120
_VERSIONS_A_PAGE = 50
_MARKDOWN_SUFFIXES = ("md", "markdown", "mdx", "txt")
_UNSETTLED_BLOCKS = 3
"""An append can change the last blocks, as it does a list that it adds to."""


class Content(NamedTuple):
    """A window's HTML, less the first `kept` blocks, which the page has already."""

    html: Markup
    kept: int
    prints: str
    """Fingerprints of the window up to each of its last blocks, for the page to send back."""


class Opening(NamedTuple):
    pad: Pad
    html: Markup
    more: bool


def _plans(visit: Visit) -> Plans:
    plans: Plans = visit.request.app.state.plans
    return plans


def _is_raw(visit: Visit, pad: Pad) -> bool:
    """Unless the page asks, a file of code or data is not taken for Markdown."""
    if visit.text("view") in ("raw", "rendered"):
        return visit.text("view") == "raw"
    _, dot, suffix = pad.path.rpartition("/")[2].lower().rpartition(".")
    return bool(dot and not pad.title and suffix not in _MARKDOWN_SUFFIXES and colouring.is_language(suffix))


def _byline(block: Block) -> str:
    author, at = escape(block.author or ""), iso_time(block.created_ms)
    name = f'<span class="author {hue(block.author)}" title="{author}">{author}</span>'
    return f'<span class="byline">{name} <time class="clock" datetime="{at}">{at[11:16]}</time></span>'


def _blocks(source: Source, plan: list[Window], window: Window, raw: bool) -> list[str]:
    text, begun = source.piece(window.start, window.end)
    bylines = {block.first_line: _byline(block) for block in begun}
    if raw:
        blocks = [
            (at, f'{bylines.get(at, "")}<a class="number"></a><code>{escape(without_line_end(line))}</code>')
            for at, line in enumerate(split_lines(text))
        ]
    else:
        blocks = markdown.render(text, window.opening, not window.start, windows.links(plan), bylines)
    return [
        f'<div data-key="{zlib.crc32(html.encode()):x}" data-at="{at}">{html}</div>' for at, html in blocks
    ]


def _content(blocks: list[str], known: str = "") -> Content:
    sums = accumulate(blocks, lambda so_far, block: zlib.crc32(block.encode(), so_far), initial=0)
    prints = [f"{count}-{checksum:x}" for count, checksum in enumerate(sums)]
    had = known.split(".")
    kept = max((count for count, each in enumerate(prints) if each in had), default=0)
    return Content(Markup("".join(blocks[kept:])), kept, ".".join(prints[-_UNSETTLED_BLOCKS:]))


def _document(visit: Visit, source: Source) -> dict[str, object]:
    plans, tenant, since = _plans(visit), visit.pads.caller.tenant, visit.number("since")
    is_long = len(source.rope) > _MOST_CHARS_CUT_AT_ONCE
    pending = since is None and is_long and not plans.known(tenant, source.pad.id, source.version)
    plan = windows.first(source, _FIRST_WINDOWS) if pending else plans.of(tenant, source)
    shown = (since and plans.known(tenant, source.pad.id, since)) or []
    raw, outline = _is_raw(visit, source.pad), windows.outline(plan, _MOST_HEADINGS)
    # A link may be defined in any window, so a change in the definitions may show in all of them.
    links = windows.links(plan)
    pairs = zip(shown if windows.links(shown) == links else [], plan, strict=False)
    kept = sum(takewhile(bool, (old == new for old, new in pairs)))
    first = plan[:_FIRST_WINDOWS] if since is None else []
    return {
        "source": source,
        "raw": raw,
        "pending": pending,
        "kept": kept,
        "windows": plan[kept:],
        "links_key": f"-{zlib.crc32(repr(links).encode()):x}" if links else "",
        "contents": [_content(_blocks(source, plan, window, raw)) for window in first],
        "outline": None if shown and windows.outline(shown, _MOST_HEADINGS) == outline else outline,
        "lines": source.rope.lines,
    }


@follows_moves
def pad(visit: Visit) -> Response:
    """With `since`, the version that a page shows or 0, only the windows that it lacks are listed."""
    values = sources.reading(visit.pads, visit.path, visit.number("version", 1), partial(_document, visit))
    space = None
    with suppress(NotFoundError):  # A pad may be in no space, and a deleted one's may have moved.
        space = visit.pads.spaces.get(visit.path) if "/" in visit.address(visit.path).path else None
    return visit.page("pad.html", **values, space=space, slug=markdown.slug)


@follows_moves
def window(visit: Visit) -> Response:

    def show(source: Source) -> Content:
        plan, index = _plans(visit).of(visit.pads.caller.tenant, source), visit.required_number("index")
        if index >= len(plan):
            raise NotFoundError(f"{source.pad.path} has no such part. Reload the page.")
        return _content(_blocks(source, plan, plan[index], _is_raw(visit, source.pad)), visit.text("have"))

    content = sources.reading(visit.pads, visit.path, visit.number("version", 1), show)
    return render(visit.request, "window.html", content=content)


def opening(visit: Visit, listed: Pad) -> Opening:
    """The first window, for a page of many pads."""

    def show(source: Source) -> Opening:
        plan = windows.first(source, 1)
        blocks = _blocks(source, plan, plan[0], _is_raw(visit, listed)) if plan else []
        return Opening(listed, _content(blocks).html, bool(plan and plan[0].end < len(source.rope)))

    return sources.reading(visit.pads, listed.path, None, show)


@follows_moves
def history(visit: Visit) -> Response:
    source = sources.reading(visit.pads, visit.path, None, lambda source: source)
    changes = visit.pads.history(visit.path, before=visit.number("before", 1), limit=_VERSIONS_A_PAGE + 1)
    new, page = visit.number("to", 1) or source.version, visit.number("page", 1) or 1
    comparison = None
    with suppress(VersionGoneError):
        comparison = diffs.compare(visit.pads, visit.path, visit.number("from"), new, page)
    return visit.page(
        "history.html",
        source=source,
        changes=changes[:_VERSIONS_A_PAGE],
        earlier=changes[-2].version if len(changes) > _VERSIONS_A_PAGE else None,
        comparison=comparison,
        page=page,
    )
