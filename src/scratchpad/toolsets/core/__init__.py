"""Scratchpad's own tools, which answer in plain text."""

from scratchpad import settings
from scratchpad.toolsets.core.asking import pad_ask
from scratchpad.toolsets.core.changing import pad_append, pad_edit, pad_manage, pad_write
from scratchpad.toolsets.core.coordinating import pad_changes, pad_claim, pad_resume
from scratchpad.toolsets.core.finding import pad_history, pad_list, pad_search
from scratchpad.toolsets.core.reading import pad_read
from scratchpad.toolsets.kit import Toolset

# Codex shows a model only about the first 250 characters.
INSTRUCTIONS = (
    "Working memory shared with other agents, which outlives your context. To start or resume, call "
    "pad_resume. Keep plans and findings in pads such as auth/findings.md: append as you go, search before "
    "redoing work, and sign writes with author. @NAME/path is in another project."
)


def toolset() -> Toolset:
    changing = [pad_write, pad_append, pad_edit]
    finding = [pad_read, pad_search, pad_list, pad_history]
    coordinating = [pad_changes, pad_claim, pad_resume]
    asking = [pad_ask] if settings.model() else []
    return Toolset([*changing, *finding, pad_manage, *coordinating, *asking], INSTRUCTIONS)
