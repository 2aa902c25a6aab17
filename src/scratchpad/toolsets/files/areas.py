"""The way into an agent's private area, which every tool of this set takes, and the area's totals."""

from dataclasses import replace
from functools import lru_cache, wraps
from typing import Any

from scratchpad import Scratchpad
from scratchpad.core.paths import Caller
from scratchpad.core.upkeep import quotas
from scratchpad.core.users import operations
from scratchpad.errors import NotFoundError
from scratchpad.toolsets.json_replies import reply
from scratchpad.toolsets.kit import Call, Effect, Tool, tool


def in_area(call: Call, agent_id: str) -> Scratchpad:
    """The store as that agent sees it: its own files and logs, and nothing else."""
    return Scratchpad(call.pads.handle._replace(caller=_agent(call.pads.caller, agent_id)))


@lru_cache(maxsize=256)
def _agent(caller: Caller, agent_id: str) -> Caller:
    limits = caller.limits._replace(pad_bytes=min(caller.limits.pad_bytes, caller.limits.file_bytes))
    return caller.in_area(agent_id)._replace(limits=limits)


def file_not_found(area: Scratchpad, path: str) -> NotFoundError:
    path = area.caller.address(path).path
    return NotFoundError(f"File not found: {path}. list_files shows the files that exist.")


def area_tool(plain: Tool) -> Tool:
    """The tool with its successes counted for its `agent_id`, and its refusals marked `Error:`."""

    def counted(call: Call, arguments: dict[str, Any], result: Any) -> Any:
        operations.count(call.pads.handle, _agent(call.pads.caller, arguments["agent_id"]).project)
        return result

    @wraps(plain.function)
    def run(call: Call, **arguments: Any) -> Any:
        return counted(call, arguments, plain.function(call, **arguments))

    @wraps(plain.function)
    async def run_async(call: Call, **arguments: Any) -> Any:
        return counted(call, arguments, await plain.function(call, **arguments))

    return replace(plain, function=run_async if plain.is_async else run, error_prefix="Error: ")


@tool(Effect.READS)
def get_usage_stats(call: Call, agent_id: str) -> str:
    """Count an agent's bytes (history included), files, log entries and calls."""
    handle = in_area(call, agent_id).handle
    held = handle.read(quotas.usage, handle.caller.project)
    this_call = int(not handle.caller.read_only)
    return reply(
        agent_id=agent_id,
        total_bytes=held.total_bytes,
        file_count=held.pads,
        log_count=held.log_entries,
        total_operations=operations.total(handle) + this_call,
    )
