"""`scratchpad serve`."""

import gc
import os
import sys
from typing import TYPE_CHECKING

import click

from scratchpad import settings
from scratchpad.cli import output
from scratchpad.cli.kit import chosen_store, open_pads, store_options
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.model import DEFAULT_PROJECT

if TYPE_CHECKING:
    from scratchpad.toolsets.kit import Toolset


@click.command()
@click.option(
    "--toolsets", metavar="NAMES", help="Comma-separated, or all. Default: SCRATCHPAD_TOOLSETS, else core."
)
@click.option("--read-only", is_flag=True, help="Offer only the tools that change nothing.")
@click.option("--http", is_flag=True, help="Serve Streamable HTTP at /mcp, as MCP_TRANSPORT=http does.")
@click.option("--host", metavar="ADDRESS", help="Where to listen for HTTP. Default: 127.0.0.1.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Default: PORT, else 8001.")
@click.option("--no-auth", is_flag=True, help="Serve HTTP without keys, on loopback only.")
@store_options
def serve(
    toolsets: str | None, read_only: bool, http: bool, host: str | None, port: int | None, no_auth: bool
) -> None:
    """Serve MCP: to one client on stdin and stdout, or to many users over HTTP.

    An MCP client starts the first kind itself. The second needs a key, from `scratchpad keys add` or in
    MCP_API_KEYS. SCRATCHPAD_DISABLED_TOOLS removes tools by name.

    \b
    Examples:
      claude mcp add scratchpad -- scratchpad serve
      scratchpad serve --read-only --project docs
      scratchpad serve --http --toolsets core,workspace
    """
    # Nearly all that start-up allocates stays for good, so collecting it now or later is wasted time.
    gc.disable()
    from scratchpad.toolsets import select

    http = http or settings.serves_http()
    if not http and (host is not None or port is not None or no_auth):
        raise click.UsageError("--host, --port and --no-auth go with --http.")
    if http and chosen_store().project:
        raise click.UsageError("Over HTTP each request names its project in X-Project. Leave out --project.")
    names = settings.comma_list(toolsets) or settings.toolsets()
    toolset = select(names, disabled=settings.disabled_tools(), read_only=read_only)
    if http:
        _serve_http(toolset, read_only, host, port, no_auth)
    else:
        _serve_stdio(toolset, read_only)


def _start_collecting() -> None:
    gc.freeze()
    gc.enable()


def _serve_stdio(toolset: "Toolset", read_only: bool) -> None:
    import asyncio

    from scratchpad.server.stdio import serve_stdio

    output.log_to_stderr(settings.log_level())
    pads = open_pads(read_only=read_only, creates=True)  # It may start before any writer has.
    _start_collecting()
    asyncio.new_event_loop().run_until_complete(serve_stdio(pads, toolset))
    # An ordinary exit would wait for any thread that still waits for the store's lock, with no one to answer.
    pads.close()
    sys.stderr.flush()
    os._exit(0)


def _serve_http(
    toolset: "Toolset", read_only: bool, host: str | None, port: int | None, no_auth: bool
) -> None:
    import asyncio

    from scratchpad.server.http import HttpOptions, serve_http
    from scratchpad.server.logs import log_discreetly

    log_discreetly(settings.log_level())
    options = HttpOptions(
        host=host or "127.0.0.1",
        port=settings.port() if port is None else port,
        gateway_keys=settings.gateway_keys(),
        allowed_hosts=settings.allowed_hosts(),
        calls_per_minute=settings.calls_per_minute(),
        no_auth=no_auth,
    )

    def announce(url: str) -> None:
        output.stderr().line(f"Serving MCP at {url}" + " without keys" * no_auth)

    location = settings.http_store(chosen_store().db_path)
    with Scratchpad.open(location, project=DEFAULT_PROJECT, read_only=read_only) as pads:
        _start_collecting()
        asyncio.run(serve_http(pads, toolset, options, announce))
