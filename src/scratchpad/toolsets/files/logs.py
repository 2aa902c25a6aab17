"""The tools that add to a log and read it."""

from typing import Any

from scratchpad import NotFoundError
from scratchpad.core import checks
from scratchpad.core.logs import Entry
from scratchpad.text.tokens import byte_size
from scratchpad.toolsets.files.areas import in_area
from scratchpad.toolsets.json_replies import largest_page, reply
from scratchpad.toolsets.kit import Call, Effect, tool

_PAGE_ENTRIES = 100
_LEAST_ENTRY_CHARS = 40


@tool(Effect.ADDS)
def append_log(call: Call, agent_id: str, path: str, entry: str) -> str:
    """Add an entry of up to 64 KiB to a log, creating it if missing. Logs are apart from files."""
    log = in_area(call, agent_id).logs.append(path, entry)
    return reply(path=log.path, entry_id=log.last_entry, bytes_written=byte_size(entry))


@tool(Effect.READS)
def read_log(
    call: Call,
    agent_id: str,
    path: str,
    since_entry: int = 0,
    limit: int | None = None,
    tail: int | None = None,
) -> str:
    """Read a log's entries after since_entry, oldest first: the first limit (default 100), or the last tail.

    If has_more, pass last_entry_id as since_entry.
    """
    checks.at_least(0, since_entry=since_entry)
    checks.at_least(1, limit=limit, tail=tail)
    checks.at_most_one({"limit": limit, "tail": tail})
    logs, budget = in_area(call, agent_id).logs, call.budget()
    most = min(tail or limit or _PAGE_ENTRIES, budget.chars // _LEAST_ENTRY_CHARS + 1)
    try:
        found = logs.read(
            path, since=since_entry, limit=None if tail else most, tail=tail and most, budget=budget
        )
    except NotFoundError:
        # No error, since a reader may well start polling before the first entry.
        note = "There is no log at this path. list_files with logs=true shows those that exist."
        return reply(entries=[], total=0, last_entry_id=since_entry, has_more=False, missing=True, note=note)
    entries = [_entry(entry) for entry in found.items]

    def page(count: int) -> str:
        shown = entries[-count:] if tail else entries[:count]
        last_id = shown[-1]["id"] if shown else since_entry
        more = found.more or last_id < found.last_entry
        return reply(entries=shown, total=found.total, last_entry_id=last_id, has_more=more)

    return largest_page(page, len(entries), budget)


def _entry(entry: Entry) -> dict[str, Any]:
    fields = {"id": entry.id, "entry": entry.text, "created_at": entry.created_ms}
    return fields | {"author": entry.author} if entry.author else fields
