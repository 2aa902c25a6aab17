"""`claims`."""

import click

from scratchpad.cli import output
from scratchpad.cli.kit import all_projects_option, author_option, json_option, open_pads, store_options


@click.command()
@click.argument("path", default="")
@click.option("--break", "broken", metavar="PATH", help="End the claim on this path, whoever holds it.")
@all_projects_option
@author_option
@json_option
@store_options
def claims(path: str, broken: str | None, all_projects: bool, author: str | None, as_json: bool) -> None:
    """List the claims at or under PATH: the path, its holder, and when the claim lapses.

    \b
    Examples:
      scratchpad claims
      scratchpad claims --break auth/tasks/tokens
    """
    if broken is not None and (path or all_projects):
        raise click.UsageError("--break takes one path, and cannot be combined with a listing.")
    pads, out = open_pads(read_only=broken is None).as_author(author), output.stdout()
    if broken is not None:
        claim = pads.claims.revoke(broken)
        if as_json:
            out.json(claim)
        else:
            out.line(out.text(claim.path, bold=True), "is no longer claimed by", out.text(claim.holder))
        return
    held = pads.claims.list(path, all_projects=all_projects)
    if as_json:
        out.json(held)
    else:
        rows = ((claim.path, claim.holder, out.time(claim.expires_ms)) for claim in held)
        out.table(rows, [{"bold": True}, {"fg": "cyan"}, {"dim": True}])
