"""The way into an agent's private area, which every tool of this set takes."""

from scratchpad import Scratchpad
from scratchpad.model import MIB
from scratchpad.toolsets.kit import Call

FILE_BYTES = MIB


def in_area(call: Call, agent_id: str) -> Scratchpad:
    """The store as that agent sees it: its own files and logs, and nothing else."""
    caller = call.pads.caller.in_area(agent_id)
    limits = caller.limits._replace(pad_bytes=min(caller.limits.pad_bytes, FILE_BYTES))
    return Scratchpad(call.pads.handle._replace(caller=caller._replace(limits=limits)))
