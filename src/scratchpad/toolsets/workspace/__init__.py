"""A workspace for each task, with files and a progress widget."""

from scratchpad.toolsets.kit import Toolset
from scratchpad.toolsets.workspace import files, progress, widget

_INSTRUCTIONS = (
    "For a task of several steps: scratchpad_start, then scratchpad_update as each step begins, and "
    "scratchpad_complete at the end; the user watches the progress. Keep notes and drafts with "
    "scratchpad_write_file. With several tasks under way, pass workspace_id."
)


def toolset() -> Toolset:
    tools = [
        progress.scratchpad_start,
        progress.scratchpad_update,
        progress.scratchpad_complete,
        progress.scratchpad_demo,
        files.scratchpad_write_file,
        files.scratchpad_read_file,
        files.scratchpad_delete_file,
        files.scratchpad_list_files,
        progress.scratchpad_widget,
    ]
    return Toolset(tools, _INSTRUCTIONS, [widget.RESOURCE])
