"""`import`, and the progress bar and report that `export` and `sync` share with it."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click

from scratchpad.cli.kit import json_option, open_pads, store_options
from scratchpad.cli.output import Output, stdout
from scratchpad.transfer.importing import import_from
from scratchpad.transfer.report import RESULTS, Note, Report

dry_run_option = click.option("--dry-run", is_flag=True, help="Report what would happen, and change nothing.")

_PLURALS = {"entry": "log entries"}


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
    handle = open_pads(read_only=dry_run).handle
    kind, report = import_from(handle, source, with_keys=with_keys, dry_run=dry_run, progress=progress_bar)
    out = stdout()
    if as_json:
        out.json({"source": kind, "dry_run": dry_run, "counts": report.table(), "notes": report.notes})
        return
    out.line(
        f"Dry run, so nothing was changed. Importing {kind} would give:" if dry_run else f"Imported {kind}."
    )
    print_report(out, report)


@contextmanager
def progress_bar(size: int) -> Iterator[Callable[[], None]]:
    steps = max(size // 200, 1)
    with click.progressbar(
        length=size, file=sys.stderr, hidden=not sys.stderr.isatty(), update_min_steps=steps
    ) as bar:
        yield lambda: bar.update(1)


def print_report(out: Output, report: Report) -> None:
    for kind, counts in report.table().items():
        parts = [
            f"{counts[result]:,} {result.replace('conflict', 'in conflict')}"
            for result in RESULTS
            if counts[result]
        ]
        out.line(f"  {_PLURALS.get(kind, kind + 's')}: {sum(counts.values()):,} ({', '.join(parts)})")
    print_notes(out, report.notes)


def print_notes(out: Output, notes: Iterable[Note]) -> None:
    for name, text in notes:
        out.line(out.text(f"{name}:", bold=True), out.text(text))
