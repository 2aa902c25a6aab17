"""`watch` and `resume`."""

import click

from scratchpad.cli import output
from scratchpad.cli.kit import all_projects_option, json_option, with_pads
from scratchpad.core.coordination import briefing_text
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.model import Change
from scratchpad.text.lines import split_lines, without_line_end
from scratchpad.text.tokens import Budget

_LATEST_CHANGES = 10
# On Windows, Ctrl-C is noticed only between waits.
_WAIT_SECONDS = 1


@click.command()
@click.argument("path", default="")
@all_projects_option
@json_option
@with_pads(read_only=True)
def watch(pads: Scratchpad, path: str, all_projects: bool, as_json: bool) -> None:
    """Show the latest changes at or under PATH, then each new one as it happens, until Ctrl-C.

    With --json, each change is an object on a line of its own.

    \b
    Examples:
      scratchpad watch
      scratchpad watch auth --json
    """
    out, err = output.stdout(), output.stderr()
    changes = pads.feed.read(path, limit=_LATEST_CHANGES, all_projects=all_projects)
    if err.is_terminal:
        where = "every project" if all_projects else f"project {pads.caller.project}"
        err.line(err.text(f"Watching {path or where}. Ctrl-C stops.", dim=True))
    while True:
        if changes.missed:
            err.line("Some changes are no longer kept, and were left out.")
        for change in changes.items:
            if as_json:
                out.json(change)
            else:
                _print_change(out, change)
        changes = pads.feed.wait(path, changes.cursor, seconds=_WAIT_SECONDS, all_projects=all_projects)


def _print_change(out: output.Output, change: Change) -> None:
    about = "" if change.is_text else change.detail or ""
    parts = [
        out.text(out.time(change.at_ms), dim=True),
        out.text(change.path, bold=True),
        out.text(f"v{change.version}", fg="yellow") if change.version else "",
        change.action,
        out.text(f"from {about}" if change.action == "move" else about),
        output.line_counts(change.lines_added, change.lines_removed),
        "by " + out.text(change.author, fg="cyan") if change.author else "",
    ]
    out.line(*filter(None, parts))
    for line in split_lines(change.detail or "") if change.is_text else ():
        out.line("   ", out.text(without_line_end(line), fg="green"))


@click.command()
@click.argument("path", default="")
@click.option(
    "--max-tokens",
    metavar="N",
    type=click.IntRange(1),
    default=briefing_text.DEFAULT_TOKENS,
    show_default=True,
    help="The most that the text may take.",
)
@json_option
@with_pads(read_only=True)
def resume(pads: Scratchpad, path: str, max_tokens: int, as_json: bool) -> None:
    """Print the briefing that an agent gets: open checklist items, claims, recent pads and changes.

    \b
    Examples:
      scratchpad resume
      scratchpad resume auth --max-tokens 500
    """
    found, out = pads.briefing(path), output.stdout()
    if as_json:
        out.json(found)
        return
    for line in briefing_text.render(found, Budget(pads.caller.limits.reply_chars, max_tokens)).split("\n"):
        out.line(out.text(line))
