"""`cat` and `ls`."""

import re

import click

from scratchpad.cli import output
from scratchpad.cli.kit import Version, all_projects_option, json_option, with_pads
from scratchpad.core import checks
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.errors import NotFoundError
from scratchpad.text.wording import counted


def _line_range(
    ctx: click.Context, param: click.Parameter, value: str | None
) -> tuple[int, int | None] | None:
    if value is None:
        return None
    if match := re.fullmatch(r"([0-9]{1,15})(?:[-:]([0-9]{0,15}))?", value):
        first = int(match[1])
        last = None if match[2] == "" else int(match[2] or first)
        if first >= 1 and (last is None or last >= first):
            return first, last
    raise click.BadParameter(f"{value!r} is not a range of lines. Give one such as 10-20, 10- or 10.")


@click.command()
@click.argument("path")
@click.option("--version", type=Version(), help="Read this version, even of a deleted pad.")
@click.option("--section", metavar="HEADING", help="Only this section.")
@click.option("--lines", metavar="FIRST-LAST", callback=_line_range, help="Only these lines, counted from 1.")
@click.option("--tail", "last_lines", metavar="N", type=click.IntRange(1), help="Only the last N lines.")
@json_option
@with_pads(read_only=True)
def cat(
    pads: Scratchpad,
    path: str,
    version: int | None,
    section: str | None,
    lines: tuple[int, int | None] | None,
    last_lines: int | None,
    as_json: bool,
) -> None:
    """Print the pad PATH, byte for byte.

    \b
    Examples:
      scratchpad cat auth/findings.md
      scratchpad cat auth/plan.md --section Tasks
      scratchpad cat auth/plan.md --version 3 --lines 10-20
      scratchpad cat @other-project/notes.md --tail 5
    """
    checks.at_most_one({"--section": section, "--lines": lines, "--tail": last_lines})
    first, last = lines or (None, None)
    excerpt = pads.read(
        path, version=version, section=section, start_line=first, end_line=last, last_lines=last_lines
    )
    if as_json:
        output.stdout().json(excerpt)
    else:
        output.stdout().write(excerpt.text)


@click.command()
@click.argument("path", default="")
@all_projects_option
@json_option
@with_pads(read_only=True)
def ls(pads: Scratchpad, path: str, all_projects: bool, as_json: bool) -> None:
    """List the pads at or under PATH: path, version, estimated tokens, last change, its author, and claim.

    \b
    Examples:
      scratchpad ls
      scratchpad ls auth/
      scratchpad ls --all-projects | cut -f1
    """
    found = pads.list(path, all_projects=all_projects)
    if path and not found:
        raise NotFoundError(f"There is no pad at or under {path}. Leave the path out to list them all.")
    out = output.stdout()
    if as_json:
        out.json(found)
    elif found:
        rows = (
            (
                pad.path,
                f"v{pad.version}",
                counted(pad.tokens, "token"),
                out.time(pad.updated_ms),
                pad.author or "",
                f"claimed by {pad.claim.holder}" if pad.claim else "",
            )
            for pad in found
        )
        out.table(rows, [{"bold": True}, {"fg": "yellow"}, {}, {"dim": True}, {"fg": "cyan"}, {"fg": "red"}])
    elif out.is_terminal and not all_projects:
        out.line(out.text(f"The project {pads.caller.project} has no pads. Try --all-projects.", dim=True))
