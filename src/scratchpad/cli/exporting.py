"""`export`."""

import click

from scratchpad.cli.kit import json_option, with_pads
from scratchpad.cli.output import stdout
from scratchpad.cli.transferring import print_notes, progress_bar
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.transfer import exporting
from scratchpad.transfer.sources import store


@click.command()
@click.argument("folder", metavar="DIR")
@json_option
@with_pads()
def export(pads: Scratchpad, folder: str, as_json: bool) -> None:
    """Write every pad of every project to DIR as a file of its exact text, with a manifest for the rest.

    Exporting again brings DIR up to date. A file that you made or edited there is never overwritten, and
    `scratchpad import DIR` takes it in.

    \b
    Examples:
      scratchpad export ~/scratchpad-export
    """
    with progress_bar(store.size(pads.handle)) as advance:
        done = exporting.export(pads.handle, folder, advance)
    out = stdout()
    if as_json:
        out.json(done)
        return
    out.line(f"Exported to {out.text(done.folder, bold=True)}")
    out.line(f"  pads: {done.pads:,} ({done.written:,} written, {done.pads - done.written:,} unchanged)")
    for label, number in (("logs, in the manifest", done.logs), ("old files removed", done.removed)):
        if number:
            out.line(f"  {label}: {number:,}")
    print_notes(out, done.notes)
