"""`scratchpad install`."""

from contextlib import suppress

import click

from scratchpad import settings
from scratchpad.cli import output, stores
from scratchpad.cli.clients import setup
from scratchpad.cli.clients.catalog import CLIENTS
from scratchpad.cli.clients.entries import Choices
from scratchpad.cli.kit import chosen_store, store_options
from scratchpad.core.paths import project_name
from scratchpad.errors import NotFoundError
from scratchpad.model import Limits


@click.command()
@click.argument("client", type=click.Choice(list(CLIENTS)), metavar="CLIENT")
@click.option("--toolsets", metavar="NAMES", help="Comma-separated, or all. Default: core.")
@click.option("--read-only", is_flag=True, help="Offer only the tools that change nothing.")
@click.option("--print", "only_print", is_flag=True, help="Show the configuration, and change nothing.")
@click.option("--uninstall", is_flag=True, help="Remove the server and its hooks. Pads are kept.")
@click.option("--force", is_flag=True, help="Replace another server that is named scratchpad.")
@store_options
def install(
    client: str, toolsets: str | None, read_only: bool, only_print: bool, uninstall: bool, force: bool
) -> None:
    """Set up an MCP client to use Scratchpad, in all your projects.

    CLIENT is claude-code, claude-desktop, codex, gemini, cursor or vscode. Claude Code also gets hooks.
    Scratchpad's settings in this shell are saved in the entry, but no password or key.

    \b
    Examples:
      scratchpad install claude-code
      scratchpad install codex --toolsets core,think
      scratchpad install cursor --uninstall
    """
    if only_print and uninstall:
        raise click.UsageError("Give --print or --uninstall, not both.")
    out, err = output.stdout(), output.stderr()
    if uninstall:
        report = setup.uninstall(client)
    elif only_print:
        files, advice = setup.preview(client, _checked_choices(toolsets, read_only))
        for file in files:
            err.line(err.text(f"In {file.path}:", dim=True))
            out.write(file.text)
        out, report = err, advice
    else:
        report = setup.install(client, _checked_choices(toolsets, read_only), force=force)
    for line in report:
        out.line(out.text(line))


def _checked_choices(toolsets: str | None, read_only: bool) -> Choices:
    """A mistake is refused now, since a client would only say that the server failed to start."""
    from scratchpad.toolsets import select

    db_path, project = chosen_store()
    names = settings.comma_list(toolsets)
    select(names or settings.toolsets())
    if project:
        project_name(project, Limits())
    if not stores.is_on_server(db_path):  # A server may well be out of reach from here.
        with suppress(NotFoundError):
            stores.require(db_path)
    return Choices(",".join(names) or None, db_path, project, read_only)
