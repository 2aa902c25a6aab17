"""Scratchpad's own tools, which answer in plain text."""

from scratchpad.toolsets import asking
from scratchpad.toolsets.core.changing import pad_append, pad_edit, pad_manage, pad_write
from scratchpad.toolsets.core.finding import pad_history, pad_list, pad_search
from scratchpad.toolsets.core.reading import pad_read
from scratchpad.toolsets.kit import Toolset

# Codex shows a model only about the first 250 characters.
INSTRUCTIONS = (
    "Working memory shared with other agents, which outlives your context. Keep plans and findings in pads "
    "such as auth/findings.md: append as you go, search before redoing work, and sign writes with author. "
    "@NAME/path is in another project."
)


def toolset() -> Toolset:
    tools = [pad_write, pad_append, pad_edit, pad_read, pad_search, pad_list, pad_history, pad_manage]
    return Toolset([*tools, *asking.for_toolset("core")], INSTRUCTIONS)
