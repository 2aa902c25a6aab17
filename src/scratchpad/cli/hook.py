"""The command that Claude Code runs as a hook."""

import click


@click.command()
def hook() -> None:
    """Answer a Claude Code hook."""
