"""`scratchpad serve`."""

import logging
import os
import sys

import click

from scratchpad import settings
from scratchpad.cli.kit import open_pads, store_options


@click.command()
@click.option(
    "--toolsets", metavar="NAMES", help="Comma-separated, or all. Default: SCRATCHPAD_TOOLSETS, else core."
)
@click.option("--read-only", is_flag=True, help="Offer only the tools that change nothing.")
@store_options
def serve(toolsets: str | None, read_only: bool) -> None:
    """Serve MCP on stdin and stdout.

    An MCP client starts this command itself. SCRATCHPAD_DISABLED_TOOLS removes tools by name.

    \b
    Examples:
      claude mcp add scratchpad -- scratchpad serve
      scratchpad serve --read-only --project docs
    """
    import asyncio

    from scratchpad.server.stdio import serve_stdio
    from scratchpad.toolsets import select

    logging.basicConfig(level=settings.log_level(), format="scratchpad: %(levelname)s %(name)s: %(message)s")
    names = settings.comma_list(toolsets) or settings.toolsets()
    toolset = select(names, disabled=settings.disabled_tools(), read_only=read_only)
    pads = open_pads(read_only=read_only)
    asyncio.new_event_loop().run_until_complete(serve_stdio(pads, toolset))
    # An ordinary exit would wait for any thread that still waits for the store's lock, with no one to answer.
    pads.close()
    sys.stderr.flush()
    os._exit(0)
