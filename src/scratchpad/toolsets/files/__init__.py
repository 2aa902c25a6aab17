"""Versioned files and logs, in a private area for each `agent_id`."""

from scratchpad.toolsets.files.areas import area_tool, get_usage_stats
from scratchpad.toolsets.files.files import delete_file, list_files, read_file, write_file
from scratchpad.toolsets.files.logs import append_log, read_log
from scratchpad.toolsets.files.summaries import summarize_file
from scratchpad.toolsets.kit import Toolset


def toolset() -> Toolset:
    tools = [write_file, read_file, list_files, delete_file, append_log, read_log, get_usage_stats]
    return Toolset([area_tool(tool) for tool in [*tools, summarize_file]])
