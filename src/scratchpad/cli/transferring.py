"""What `import`, `export` and `sync` share: the dry run, the progress bar and the report."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from scratchpad.cli import stores
from scratchpad.cli.kit import chosen_store
from scratchpad.cli.output import Output
from scratchpad.core.handle import Handle
from scratchpad.transfer.report import RESULTS, Note, Report

dry_run_option = click.option("--dry-run", is_flag=True, help="Report what would happen, and change nothing.")

_PLURALS = {"entry": "log entries"}


def open_destination(*, dry_run: bool) -> Handle:
    """If there is no store yet, a dry run gets an empty one that is thrown away."""
    db_path, project = chosen_store()
    location: stores.Location = db_path
    if dry_run and not stores.exists(location):
        scratch = click.get_current_context().with_resource(TemporaryDirectory(prefix="scratchpad-dry-run-"))
        location = Path(scratch, "store.db")
    return stores.open_or_create(location, project=project, read_only=dry_run).handle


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
