"""`sync`."""

import click

from scratchpad.cli import stores
from scratchpad.cli.kit import chosen_store, json_option, store_options
from scratchpad.cli.output import stderr, stdout
from scratchpad.cli.transferring import dry_run_option, open_destination, print_notes, print_report
from scratchpad.transfer import syncing


@click.command()
@click.option("--cloud-dir", metavar="DIR", required=True, help="A folder that your machines share.")
@click.option(
    "--keep",
    type=click.IntRange(1),
    default=5,
    metavar="N",
    help="Snapshots of this store to keep. Default: 5.",
)
@dry_run_option
@click.option("--verbose", is_flag=True, help="Report in full, even when not on a terminal.")
@json_option
@store_options
def sync(cloud_dir: str, keep: int, dry_run: bool, verbose: bool, as_json: bool) -> None:
    """Take in other machines' snapshots from DIR, and leave one of this store there if it has changed.

    Servers can keep running. Off a terminal, as under cron, it prints only what needs your attention.

    \b
    Examples:
      scratchpad sync --cloud-dir ~/Dropbox/scratchpad
      scratchpad sync --cloud-dir=~/Dropbox/scratchpad --keep 10 --dry-run
    """
    if stores.is_on_server(chosen_store().db_path):  # Opening it could make a store there.
        raise syncing.needs_a_file()
    done = syncing.sync(open_destination(dry_run=dry_run), cloud_dir, keep=keep, dry_run=dry_run)
    out = stdout()
    if as_json:
        facts = {name: value for name, value in done._asdict().items() if name != "report"}
        out.json({"dry_run": dry_run, **facts, "counts": done.report.table(), "notes": done.report.notes})
        return
    print_notes(stderr(), (note._replace(text=f"Skipped: {note.text}") for note in done.unusable))
    if not (verbose or dry_run or out.is_terminal):
        print_notes(out, done.report.notes)
        return
    if dry_run:
        out.line("Dry run, so nothing was changed. A sync would give:")
    for name in done.taken:
        out.line("Took in", name)
    print_report(out, done.report)
    out.line(f"Left {done.published}" if done.published else "This store's newest snapshot is up to date.")
    for name in done.removed:
        out.line("Removed", name)
