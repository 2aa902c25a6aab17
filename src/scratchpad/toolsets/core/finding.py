"""The tools that search, list and look back."""

from scratchpad.core import cursors
from scratchpad.model import Pad, SearchMode
from scratchpad.text.wording import change_line, signature
from scratchpad.toolsets.core.replies import more, room
from scratchpad.toolsets.kit import Call, Effect, tool

_PAGE_PADS = 200
_PAGE_VERSIONS = 50


@tool(Effect.READS, lengthy=True)
def pad_search(
    call: Call,
    query: str,
    path: str = "",
    mode: SearchMode = "ranked",
    context_lines: int = 0,
    limit: int = 10,
    all_projects: bool = False,
    cursor: str | None = None,
) -> str:
    """Search pads under path.

    Ranked (default) takes plain words or a question; literal and regex are exact.
    """
    hits, cursor = call.pads.search(
        query,
        path,
        mode=mode,
        context_lines=context_lines,
        limit=limit,
        all_projects=all_projects,
        budget=room(call.budget(), ""),
        cursor=cursor,
    )
    if not (hits or cursor) and path and not call.pads.list(path, limit=1, all_projects=all_projects):
        return _nothing_under(call, path)
    lines = []
    for hit in hits:
        lines += [
            f"{hit.path} v{hit.version}",
            *(f"{snippet.line}: {snippet.text}" for snippet in hit.snippets),
        ]
    return ("\n".join(lines) or ("No matches yet." if cursor else "No matches.")) + more(cursor)


@tool(Effect.READS)
def pad_list(call: Call, path: str = "", cursor: str | None = None) -> str:
    """List pads under path."""
    after = cursors.unseal_text(f"list {path}", cursor) if cursor else None
    found = call.pads.list(path, after=after, limit=_PAGE_PADS + 1)
    if not found:
        return _nothing_under(call, path)
    now_ms = call.pads.now_ms()
    # The cursor spells out a path, at two characters a byte.
    budget = room(call.budget(), 2 * "x" * max(len(pad.path.encode()) for pad in found))
    lines = budget.take(_pad_line(pad, now_ms) for pad in found[:_PAGE_PADS])
    cursor = (
        cursors.seal_text(f"list {path}", found[len(lines) - 1].path) if len(lines) < len(found) else None
    )
    return "\n".join(lines) + more(cursor)


def _nothing_under(call: Call, path: str) -> str:
    project, prefix = call.pads.caller.prefix(path)
    return f"No pads {f'under {prefix} ' if prefix else ''}in project {project}."


def _pad_line(pad: Pad, now_ms: int) -> str:
    claim = f", claimed by {pad.claim.holder}" if pad.claim else ""
    last_change = signature(pad.author, pad.updated_ms, now_ms)
    return f"{pad.path} v{pad.version} ~{pad.tokens} tokens {last_change}{claim}"


@tool(Effect.READS)
def pad_history(call: Call, path: str, cursor: str | None = None) -> str:
    """List a pad's versions."""
    address = call.pads.caller.address(path)
    purpose, shown = "history {}/{}".format(*address), call.pads.caller.show(*address)
    before = cursors.unseal(purpose, cursor, 1)[0] if cursor else None
    found = call.pads.history(path, before=before, limit=_PAGE_VERSIONS + 1)
    now_ms = call.pads.now_ms()
    lines = room(call.budget(), shown).take(change_line(change, now_ms) for change in found[:_PAGE_VERSIONS])
    cursor = cursors.seal(purpose, found[len(lines) - 1].version or 0) if len(lines) < len(found) else None
    header = f"{shown} v{found[0].version} and earlier" if found else f"{shown} has no earlier versions"
    return "\n".join([header, *lines]) + more(cursor)
