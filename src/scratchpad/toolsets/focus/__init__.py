"""A Markdown file that keeps a person on one task, shared between them and their assistant."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, wraps
from typing import Any

from scratchpad.core.users.rates import RateLimiter
from scratchpad.toolsets.focus import tools
from scratchpad.toolsets.kit import Call, Tool, Toolset


def toolset() -> Toolset:
    limiter = cache(RateLimiter)
    every = [
        tools.scratchpad_create,
        tools.scratchpad_get_path,
        tools.scratchpad_read,
        tools.scratchpad_log_interruption,
        tools.scratchpad_update_focus,
        tools.scratchpad_add_to_review_later,
        tools.scratchpad_mark_completed,
        tools.scratchpad_archive_item,
    ]
    return Toolset([_guarded(tool, limiter) for tool in every])


def _guarded(tool: Tool, limiter: Callable[[int], RateLimiter]) -> Tool:
    """Count the call, and give a refusal the prefix that this toolset's callers look for."""

    @wraps(tool.function)
    def function(call: Call, **arguments: Any) -> Any:
        caller = call.pads.caller
        limiter(caller.limits.focus_calls_per_minute).admit(caller.tenant, call.pads.now_ms())
        return tool.function(call, **arguments)

    return replace(tool, function=function, error_prefix="❌ Error: ")
