"""`search`."""

import click

from scratchpad.cli import output
from scratchpad.cli.failures import ExitCode
from scratchpad.cli.kit import FreeTextCommand, all_projects_option, json_option, with_pads
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.model import Hit, SearchMode, Snippet


@click.command(cls=FreeTextCommand)
@click.argument("query")
@click.argument("path", default="")
@click.option(
    "--mode",
    type=click.Choice(["ranked", "literal", "regex"]),
    default="ranked",
    help="ranked (the default) takes a plain question; the others match exactly.",
)
@click.option(
    "--context", "context_lines", metavar="N", type=click.IntRange(0), default=0, help="Lines around a match."
)
@click.option("--limit", metavar="N", type=click.IntRange(1), default=10, help="Most pads; 10 by default.")
@click.option("--cursor", metavar="CURSOR", help="Go on from where an earlier search stopped.")
@all_projects_option
@json_option
@with_pads()
def search(
    pads: Scratchpad,
    query: str,
    path: str,
    mode: SearchMode,
    context_lines: int,
    limit: int,
    cursor: str | None,
    all_projects: bool,
    as_json: bool,
) -> None:
    """Search the pads at or under PATH, printing PATH:LINE:TEXT. Exits with 1 if nothing matches.

    \b
    Examples:
      scratchpad search "when do tokens expire"
      scratchpad search "refresh_token(" auth/ --mode literal --context 2
      scratchpad search "TODO|FIXME" --mode regex --all-projects
    """
    page = pads.search(
        query,
        path,
        mode=mode,
        context_lines=context_lines,
        limit=limit,
        all_projects=all_projects,
        cursor=cursor,
    )
    out = output.stdout()
    if as_json:
        out.json(page)
    else:
        for hit in page.items:
            out.write(_shown_hit(out, hit))
        if page.cursor:
            output.stderr().line(f"There is more. Raise --limit, or go on with --cursor={page.cursor}")
        elif not page.items and out.is_terminal:
            output.stderr().line("Nothing matches.")
    if not page.items and not page.cursor:
        click.get_current_context().exit(ExitCode.NOT_FOUND)


def _shown_hit(out: output.Output, hit: Hit) -> str:
    """As grep prints it, with `-` in the place of `:` on lines of context."""
    path = out.text(hit.path, fg="magenta")
    lines = [
        (":" if snippet.matches else "-").join(
            [path, out.text(str(snippet.line), fg="green"), _highlighted(out, snippet)]
        )
        for snippet in hit.snippets
    ]
    return "\n".join(lines or [path]) + "\n"


def _highlighted(out: output.Output, snippet: Snippet) -> str:
    parts, shown = [], 0
    for start, end in sorted(snippet.matches):
        if end > shown:
            parts.append(out.text(snippet.text[shown:start]))
            parts.append(out.text(snippet.text[max(start, shown) : end], fg="red", bold=True))
            shown = end
    return "".join(parts) + out.text(snippet.text[shown:])
