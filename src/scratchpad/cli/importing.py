"""`import`."""

import click

from scratchpad.cli.kit import json_option, store_options
from scratchpad.cli.output import stdout
from scratchpad.cli.transferring import dry_run_option, open_destination, print_report, progress_bar
from scratchpad.transfer.importing import import_from


@click.command("import")
@click.argument("source")
@dry_run_option
@click.option("--with-keys", is_flag=True, help="From a Scratchpad store, bring its users' keys too.")
@json_option
@store_options
def import_(source: str, dry_run: bool, with_keys: bool, as_json: bool) -> None:
    """Bring SOURCE into the store. SOURCE is never changed, and importing it again adds nothing.

    SOURCE is a database of the workflows or files server, a focus file, the MongoDB URL of the workspace
    server, a folder of text files, or a Scratchpad export, snapshot, store or database URL.

    \b
    Examples:
      scratchpad import ~/scratchpad-mcp/scratchpad.db --dry-run
      scratchpad import ~/notes --project shop
      scratchpad import mongodb://localhost/workspace
    """
    handle = open_destination(dry_run=dry_run)
    kind, report = import_from(handle, source, with_keys=with_keys, dry_run=dry_run, progress=progress_bar)
    out = stdout()
    if as_json:
        out.json({"source": kind, "dry_run": dry_run, "counts": report.table(), "notes": report.notes})
        return
    out.line(
        f"Dry run, so nothing was changed. Importing {kind} would give:" if dry_run else f"Imported {kind}."
    )
    print_report(out, report)
