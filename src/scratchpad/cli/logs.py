"""`log`: list, print, add to, delete and restore logs."""

import click

from scratchpad.cli import output
from scratchpad.cli.kit import (
    FreeTextCommand,
    all_projects_option,
    author_option,
    json_option,
    store_options,
    with_pads,
)
from scratchpad.cli.text_input import text_to_add
from scratchpad.core.logs import Log
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.errors import NotFoundError
from scratchpad.text.lines import split_lines, without_line_end
from scratchpad.text.wording import counted


@click.group()
@store_options
def log() -> None:
    """Work with logs: entries that are only ever added. An agent's logs are under @~AGENT_ID/.

    \b
    Examples:
      scratchpad log ls --all-projects
      scratchpad log cat @~scout/actions --tail 20
      scratchpad log append deploys "Released 1.4"
    """


@log.command()
@click.argument("prefix", default="")
@all_projects_option
@json_option
@with_pads(read_only=True)
def ls(pads: Scratchpad, prefix: str, all_projects: bool, as_json: bool) -> None:
    """List the logs whose path starts with PREFIX: path, entries, bytes, last change and its author."""
    found, out = pads.logs.list(prefix, all_projects=all_projects), output.stdout()
    if prefix and not found:
        raise NotFoundError(f"No log's path starts with {prefix}. Use --all-projects alone to list them all.")
    if as_json:
        out.json(found)
    elif found:
        rows = (
            (
                log.path,
                counted(log.entries, "entry", "entries"),
                counted(log.size_bytes, "byte"),
                out.time(log.updated_ms),
                log.author or "",
            )
            for log in found
        )
        out.table(rows, [{"bold": True}, {"fg": "yellow"}, {}, {"dim": True}, {"fg": "cyan"}])
    elif out.is_terminal and not all_projects:
        out.line(out.text(f"The project {pads.caller.project} has no logs. Try --all-projects.", dim=True))


@log.command()
@click.argument("path")
@click.option("--since", type=click.IntRange(0), default=0, metavar="ID", help="Only entries after this one.")
@click.option("--tail", type=click.IntRange(1), metavar="N", help="Only the last N entries.")
@json_option
@with_pads(read_only=True)
def cat(pads: Scratchpad, path: str, since: int, tail: int | None, as_json: bool) -> None:
    """Print the log PATH, oldest first: id, time, author and text. Further lines of an entry are indented."""
    found, out = pads.logs.read(path, since=since, tail=tail), output.stdout()
    if as_json:
        out.json(found)
        return
    for entry in found.items:
        cells = (
            out.text(str(entry.id), fg="yellow"),
            out.text(out.time(entry.created_ms), dim=True),
            out.text(entry.author or "", fg="cyan"),
            "\n\t".join(out.text(without_line_end(line)) for line in split_lines(entry.text)),
        )
        out.line(("  " if out.is_terminal else "\t").join(cells))


@log.command(cls=FreeTextCommand)
@click.argument("path")
@click.argument("text", required=False)
@author_option
@json_option
@with_pads(creates=True)
def append(pads: Scratchpad, path: str, text: str | None, author: str | None, as_json: bool) -> None:
    """Add TEXT, or stdin, to the log PATH as one entry. A missing log is created."""
    entry = text_to_add(text, pads.caller.limits.pad_bytes)
    changed = pads.as_author(author).logs.append(path, entry)
    _report(changed, f"entry {changed.last_entry}", as_json)


@log.command()
@click.argument("path")
@author_option
@json_option
@with_pads()
def rm(pads: Scratchpad, path: str, author: str | None, as_json: bool) -> None:
    """Delete the log PATH. `scratchpad log restore` brings it back for as long as history is kept."""
    changed = pads.as_author(author).logs.delete(path)
    _report(changed, f"{counted(changed.entries, 'entry', 'entries')} (deleted)", as_json)


@log.command()
@click.argument("path")
@author_option
@json_option
@with_pads()
def restore(pads: Scratchpad, path: str, author: str | None, as_json: bool) -> None:
    """Bring back the log that was last deleted at PATH, ahead of any entries added since."""
    changed = pads.as_author(author).logs.restore(path)
    _report(changed, f"{counted(changed.entries, 'entry', 'entries')} (restored)", as_json)


def _report(changed: Log, outcome: str, as_json: bool) -> None:
    out = output.stdout()
    if as_json:
        out.json(changed)
    else:
        out.line(out.text(changed.path, bold=True), outcome)
