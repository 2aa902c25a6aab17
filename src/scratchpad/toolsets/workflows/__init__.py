"""Workflows and their scratchpads, which are the core's spaces and pads. Replies are compact JSON."""

from scratchpad.toolsets.kit import Toolset
from scratchpad.toolsets.workflows import changing, finding, organizing, reading
from scratchpad.toolsets.workflows.extracting import extract_workflow_info

INSTRUCTIONS = (
    "Notes shared between agents. A workflow is one task and holds scratchpads: create one, or find it with "
    "get-latest-active-workflow, then append as you go. When a reply has has_more, repeat the call with its "
    "cursor."
)


def toolset() -> Toolset:
    tools = [*organizing.TOOLS, *changing.TOOLS, *reading.TOOLS, *finding.TOOLS]
    return Toolset([*tools, extract_workflow_info], INSTRUCTIONS)
