"""Setting up an MCP client."""

import click


@click.command()
def install() -> None:
    """Set up an MCP client to use Scratchpad."""
