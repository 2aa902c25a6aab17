"""The tools with which agents wait for each other, take turns, and find their place again."""

import asyncio
from collections.abc import Iterator

from scratchpad.core.coordination import briefing_text, leases
from scratchpad.model import Change
from scratchpad.text.lines import count_lines
from scratchpad.text.times import age
from scratchpad.text.wording import change_line, place_of
from scratchpad.toolsets.core.replies import room
from scratchpad.toolsets.kit import Call, Effect, tool

_LATEST_CHANGES = 10
_PAGE_CHANGES = 200
_PROGRESS_SECONDS = 5
_JUST_NOW_MS = 60_000
_MISSED = "Some changes after that cursor are no longer kept. Read the pads that you rely on again."
_MORE = "More changes follow this cursor."


@tool(Effect.READS)
async def pad_changes(call: Call, path: str = "", cursor: str | None = None, wait_seconds: int = 0) -> str:
    """What changed under path after cursor (else lately), with appended text and the next cursor.
    wait_seconds (max 600) waits for a change.
    """
    feed = call.pads.feed
    progress = asyncio.create_task(_report_waiting(call, wait_seconds))
    try:
        changes = await feed.wait_async(
            path, cursor, seconds=wait_seconds, limit=_PAGE_CHANGES if cursor else _LATEST_CHANGES
        )
    finally:
        progress.cancel()
    entries = room(call.budget(), _MISSED + _MORE).take(_entries(changes.items, call.pads.now_ms()))
    cut = len(entries) < len(changes.items)
    cursor = feed.cursor_after(changes.items[len(entries) - 1]) if cut else changes.cursor
    lines = [_MISSED] * changes.missed + (entries or ["No changes."]) + [_MORE] * (cut or changes.more)
    return "\n".join([*lines, f"[cursor={cursor}]"])


async def _report_waiting(call: Call, seconds: int) -> None:
    """Progress keeps a client from giving up on the call."""
    for waited in range(0, seconds, _PROGRESS_SECONDS):
        await call.report_progress(waited, seconds, "Waiting for a change")
        await asyncio.sleep(_PROGRESS_SECONDS)


def _entries(changes: list[Change], now_ms: int) -> Iterator[str]:
    """A path is named only when it is not that of the entry above."""
    above = None
    for change in changes:
        place = "" if change.path == above else place_of(change) + " "
        above = change.path
        if change.action == "append" and change.detail:
            # The count of lines shows where the text ends, whatever it holds.
            by = f" by {change.author}" if change.author else ""
            when = f" {age(change.at_ms, now_ms)}" if now_ms - change.at_ms >= _JUST_NOW_MS else ""
            text = change.detail.removesuffix("\n")
            yield f"{place}v{change.version} +{count_lines(change.detail)}{by}{when}:\n{text}"
        else:
            text = f":\n{change.detail}" if change.is_text and change.detail else ""
            yield place + change_line(change, now_ms) + text


@tool(Effect.ADDS, idempotent=True)
def pad_claim(call: Call, path: str, ttl_seconds: int = leases.DEFAULT_SECONDS, release: bool = False) -> str:
    """Take a task or pad (need not exist) for author alone; others can only read and append. Lapses after
    ttl_seconds (600) unless you write or claim again; release when done.
    """
    if release:
        shown = call.pads.caller.show(*call.pads.caller.address(path))
        return f"{shown} {'released' if call.pads.claims.release(path) else 'was not claimed'}"
    claim = call.pads.claims.take(path, ttl_seconds=ttl_seconds)
    return f"{claim.path} claimed by {claim.holder} for {ttl_seconds}s"


@tool(Effect.READS)
def pad_resume(call: Call, path: str = "", max_tokens: int = briefing_text.DEFAULT_TOKENS) -> str:
    """Get your bearings: open checklist items, claims, recent pads and a pad_changes cursor."""
    return briefing_text.render(call.pads.briefing(path), call.budget(max_tokens))
