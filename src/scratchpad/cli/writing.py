"""`write` and `append`."""

from pathlib import Path

import click

from scratchpad.cli.kit import FreeTextCommand, author_option, if_version_option, json_option, with_pads
from scratchpad.cli.output import print_receipt
from scratchpad.cli.text_input import read_file, read_stdin, text_to_add
from scratchpad.core import checks
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.errors import ConflictError


@click.command()
@click.argument("path")
@click.argument("file", type=click.Path(readable=False, allow_dash=True), default="-")
@if_version_option
@click.option("--force", is_flag=True, help="Replace whatever is there. History keeps it.")
@author_option
@json_option
@with_pads(creates=True)
def write(
    pads: Scratchpad,
    path: str,
    file: str,
    if_version: int | None,
    force: bool,
    author: str | None,
    as_json: bool,
) -> None:
    """Create the pad PATH from FILE, or from stdin. Replacing a pad takes --if-version or --force.

    \b
    Examples:
      scratchpad write auth/plan.md plan.md
      git log --oneline | scratchpad write release/commits.txt --force
      scratchpad write auth/plan.md plan.md --if-version 3
    """
    checks.at_most_one({"--if-version": if_version, "--force": force or None})
    most_bytes = pads.caller.limits.pad_bytes
    content = read_stdin(most_bytes) if file == "-" else read_file(Path(file), most_bytes)
    try:
        receipt = pads.write(path, content, if_version=if_version, overwrite=force, author=author)
    except ConflictError as error:
        if error.current_version and not force:
            error.add_note("To replace it whatever it holds, use --force.")
        raise
    print_receipt(receipt, as_json)


@click.command(cls=FreeTextCommand)
@click.argument("path")
@click.argument("text", required=False)
@click.option("--section", metavar="HEADING", help="Add at the end of this section, making it if need be.")
@author_option
@json_option
@with_pads(creates=True)
def append(
    pads: Scratchpad, path: str, text: str | None, section: str | None, author: str | None, as_json: bool
) -> None:
    """Add TEXT, or stdin, on a new line at the end of the pad PATH. A missing pad is created.

    \b
    Examples:
      scratchpad append auth/findings.md "Tokens expire after an hour."
      scratchpad append auth/plan.md "- [ ] Rotate the keys" --section Tasks
      pytest 2>&1 | scratchpad append auth/test-runs.txt --author ci
    """
    content = text_to_add(text, pads.caller.limits.pad_bytes)
    print_receipt(pads.append(path, content, section=section, author=author), as_json)
