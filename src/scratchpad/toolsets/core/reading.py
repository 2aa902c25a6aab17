"""`pad_read`: a pad's text, its outline, or what changed in it."""

from scratchpad import Scratchpad
from scratchpad.core import checks, cursors
from scratchpad.errors import InvalidInputError, VersionGoneError
from scratchpad.model import Excerpt
from scratchpad.text.diff import format_hunks
from scratchpad.text.revision import without_ended_line
from scratchpad.text.tokens import Budget
from scratchpad.text.wording import counted
from scratchpad.toolsets.core.replies import more, room
from scratchpad.toolsets.kit import Call, Effect, tool

# Cursors into an outline or a diff start with these letters, which no cursor into text does.
_OUTLINE, _CHANGES = "o", "s"
_LEAST_TOKENS = 5


@tool(Effect.READS)
def pad_read(
    call: Call,
    path: str,
    section: str | None = None,
    start_line: int | None = None,
    end_line: int | None = None,
    last_lines: int | None = None,
    last_blocks: int | None = None,
    outline: bool = False,
    since_version: int | None = None,
    version: int | None = None,
    max_tokens: int | None = None,
    cursor: str | None = None,
) -> str:
    """Read a pad, or just one of: section, line range, last_lines, last_blocks (appends), outline, changes
    since_version.
    """
    checks.at_most_one(
        {
            "section": section,
            "a line range": end_line if start_line is None else start_line,
            "last_lines": last_lines,
            "last_blocks": last_blocks,
            "outline": outline or None,
            "since_version": since_version,
        }
    )
    checks.at_least(0, since_version=since_version)
    pads, budget = (
        call.pads,
        room(call.budget(max_tokens), call.pads.caller.show(*call.pads.caller.address(path))),
    )
    if max_tokens and budget.tokens < _LEAST_TOKENS:
        least = max_tokens + _LEAST_TOKENS - budget.tokens
        raise InvalidInputError(f"max_tokens leaves no room for text after the header. Give {least} or more.")
    if cursor and cursor.startswith(_OUTLINE):
        return _outline(pads, path, budget, *cursors.unseal(_purpose(pads, path), cursor[1:], 2))
    if cursor and cursor.startswith(_CHANGES):
        return _changes(pads, path, budget, *cursors.unseal(_purpose(pads, path), cursor[1:], 3))
    if outline and not cursor:
        return _outline(pads, path, budget, version)
    if since_version and not cursor:
        return _changes(pads, path, budget, since_version, version)
    excerpt = pads.read(
        path,
        version=version,
        section=section,
        start_line=start_line,
        end_line=end_line,
        last_lines=last_lines,
        last_blocks=last_blocks,
        budget=budget,
        cursor=cursor,
    )
    return _text(excerpt)


def _text(excerpt: Excerpt, remark: str = "") -> str:
    path, version, text, first, last, total, cursor = excerpt
    extent = f"lines {first}-{last} of {total}" if text else "empty"
    return f"{path} v{version} {extent}{remark}\n{text}{more(cursor)}"


def _outline(pads: Scratchpad, path: str, budget: Budget, version: int | None, offset: int = 0) -> str:
    found = pads.outline(path, version=version)
    header = f"{found.path} v{found.version} outline of {counted(found.total_lines, 'line')}"
    body = "".join(f"{h.line}-{h.last_line} {'#' * h.level} {h.text}\n" for h in found.headings)
    page = budget.fit(body[offset:])
    if (offset := offset + len(page)) < len(body):
        page += more(_OUTLINE + cursors.seal(_purpose(pads, path), found.version, offset))
    return f"{header}\n{page}" if body else f"{header}: no headings"


def _changes(
    pads: Scratchpad, path: str, budget: Budget, since: int, version: int | None, offset: int = 0
) -> str:
    try:
        diff = pads.since(path, since, version=version)
    except VersionGoneError:
        remark = f" (v{since} is no longer kept)"
        return _text(pads.read(path, version=version, budget=budget.less(remark)), remark)
    if not diff.hunks:
        return f"{diff.path} v{diff.new_version} unchanged since v{since}"
    body = format_hunks(map(without_ended_line, diff.hunks))
    if len(body) > diff.new_chars:
        return _text(pads.read(path, version=diff.new_version, budget=budget))
    page = budget.fit(body[offset:])
    if (offset := offset + len(page)) < len(body):
        page += more(_CHANGES + cursors.seal(_purpose(pads, path), since, diff.new_version, offset))
    return f"{diff.path} v{diff.new_version} changes since v{since}\n{page}"


def _purpose(pads: Scratchpad, path: str) -> str:
    return "view {}/{}".format(*pads.caller.address(path))
