"""The tools for files. An agent's file is a pad in its area."""

from typing import Any

from scratchpad import NotFoundError, Scratchpad, VersionGoneError
from scratchpad.core import checks, cursors
from scratchpad.core.logs import Log
from scratchpad.core.pads import context
from scratchpad.core.places import areas
from scratchpad.model import Pad
from scratchpad.toolsets.files.areas import file_not_found, in_area
from scratchpad.toolsets.json_replies import largest_page, reply
from scratchpad.toolsets.kit import Call, Effect, tool

_CONTEXT_LINES = 2
_LEAST_ITEM_CHARS = 96


@tool(Effect.REPLACES, idempotent=True)
def write_file(call: Call, agent_id: str, path: str, content: str, if_version: int | None = None) -> str:
    """Create or replace a file of up to 1 MiB in agent_id's private area. Earlier versions are kept.

    With if_version, refuses if the file has changed since.
    """
    pad = in_area(call, agent_id).write(path, content, if_version=if_version, overwrite=True).pad
    return reply(path=pad.path, version=pad.version, bytes_written=pad.size_bytes)


@tool(Effect.READS)
def read_file(
    call: Call, agent_id: str, path: str, since_version: int | None = None, version: int | None = None
) -> str:
    """Read a file, or an earlier version of it (even if deleted).

    With since_version, gives a diff of the changed lines; or content, if that is shorter or version_too_old.
    """
    checks.at_most_one({"since_version": since_version, "version": version})
    pads = in_area(call, agent_id)
    if version is not None:
        return pads.snapshot(lambda pads: _earlier(pads, path, version))
    if since_version is None:
        return _whole(pads, path)
    try:
        found = pads.handle.read(context.since, path, since_version, _CONTEXT_LINES)
    except VersionGoneError:
        return _whole(pads, path, version_too_old=True)
    except NotFoundError:
        _whole(pads, path)  # Tells a missing file from a version that is yet to come.
        raise
    body: dict[str, object]
    if found.text is not None:
        body = {"diff_too_large": True, "content": found.text}
    elif found.runs:
        body = {"diff": [_chunk(run) for run in found.runs]}
    else:
        body = {"unchanged": True, "diff": []}
    return reply(
        path=found.path,
        current_version=found.version,
        since_version=since_version,
        version_too_old=False,
        **body,
    )


def _whole(pads: Scratchpad, path: str, **remarks: bool) -> str:
    try:
        excerpt = pads.read(path)
    except NotFoundError:
        raise file_not_found(pads, path) from None
    return reply(path=excerpt.path, current_version=excerpt.version, content=excerpt.text, **remarks)


def _earlier(pads: Scratchpad, path: str, version: int) -> str:
    excerpt, (latest,) = pads.read(path, version=version), pads.history(path, limit=1)
    return reply(path=excerpt.path, current_version=latest.version, version=version, content=excerpt.text)


def _chunk(run: context.Run) -> dict[str, Any]:
    chunk = {
        "op": run.kind,
        "lines": run.text.removesuffix("\n").split("\n"),
        "old_line": run.old_line,
        "new_line": run.new_line,
        "no_final_newline": run.kind != "equal" and not run.text.endswith("\n"),
    }
    return {name: value for name, value in chunk.items() if value}


@tool(Effect.READS)
def list_files(
    call: Call, agent_id: str, prefix: str = "", logs: bool = False, cursor: str | None = None
) -> str:
    """List the files, or with logs=true the logs, whose path starts with prefix. If has_more, pass cursor."""
    pads, budget = in_area(call, agent_id), call.budget()
    kind = "logs" if logs else "files"
    purpose = f"{kind} {agent_id} {prefix}"
    after = cursors.unseal_text(purpose, cursor) if cursor else None
    most = budget.chars // _LEAST_ITEM_CHARS + 1
    if logs:
        items = [_log(log) for log in pads.logs.list(prefix, after=after, limit=most + 1)]
    else:
        items = [_file(pad) for pad in pads.handle.read(areas.listing, prefix, after, most + 1)]

    def page(count: int) -> str:
        if count == len(items):
            return reply(**{kind: items}, count=count)
        following = cursors.seal_text(purpose, items[count - 1]["path"])
        return reply(**{kind: items[:count]}, count=count, has_more=True, cursor=following)

    return largest_page(page, min(len(items), most), budget)


def _file(pad: Pad) -> dict[str, Any]:
    return {
        "path": pad.path,
        "current_version": pad.version,
        "bytes": pad.size_bytes,
        "created_at": pad.created_ms,
        "updated_at": pad.updated_ms,
    }


def _log(log: Log) -> dict[str, Any]:
    return {
        "path": log.path,
        "entries": log.entries,
        "last_entry_id": log.last_entry,
        "bytes": log.size_bytes,
        "created_at": log.created_ms,
        "updated_at": log.updated_ms,
    }


@tool(Effect.REPLACES, idempotent=True)
def delete_file(
    call: Call, agent_id: str, path: str, log: bool = False, if_version: int | None = None
) -> str:
    """Delete a file, or with log=true the log at that path."""
    checks.at_most_one({"log": log or None, "if_version": if_version})
    pads = in_area(call, agent_id)
    path = pads.caller.address(path).path
    if not log:
        versions = pads.handle.write(areas.discard, path, if_version)
        return reply(path=path, deleted=versions > 0, versions_removed=versions)
    try:
        entries = pads.logs.delete(path).entries
    except NotFoundError:
        entries = 0
    return reply(path=path, deleted=entries > 0, entries_removed=entries)
