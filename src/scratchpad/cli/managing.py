"""`mv`, `rm` and `restore`."""

import click

from scratchpad.cli.kit import Version, author_option, if_version_option, json_option, with_pads
from scratchpad.cli.output import print_receipt
from scratchpad.core.scratchpad import Scratchpad


@click.command()
@click.argument("path")
@click.argument("to")
@if_version_option
@author_option
@json_option
@with_pads()
def mv(
    pads: Scratchpad, path: str, to: str, if_version: int | None, author: str | None, as_json: bool
) -> None:
    """Move the pad PATH to TO, with its history. It keeps its name if TO ends in a slash. Never overwrites.

    \b
    Examples:
      scratchpad mv notes.md auth/findings.md
      scratchpad mv auth/plan.md @other-project/auth/
    """
    if to.startswith("@") and "/" not in to:
        to += "/"
    if to.endswith("/"):
        to += path.rpartition("/")[2]
    print_receipt(pads.move(path, to, if_version=if_version, author=author), as_json)


@click.command()
@click.argument("path")
@if_version_option
@author_option
@json_option
@with_pads()
def rm(pads: Scratchpad, path: str, if_version: int | None, author: str | None, as_json: bool) -> None:
    """Delete the pad PATH. `scratchpad restore` brings it back for as long as history is kept.

    \b
    Examples:
      scratchpad rm auth/draft.md
      scratchpad rm auth/draft.md --if-version 4
    """
    print_receipt(pads.delete(path, if_version=if_version, author=author), as_json)


@click.command()
@click.argument("path")
@click.argument("version", type=Version(), required=False)
@if_version_option
@author_option
@json_option
@with_pads()
def restore(
    pads: Scratchpad,
    path: str,
    version: int | None,
    if_version: int | None,
    author: str | None,
    as_json: bool,
) -> None:
    """Bring back VERSION of the pad PATH, or a deleted pad, as a new version.

    \b
    Examples:
      scratchpad restore auth/draft.md
      scratchpad restore auth/plan.md 3
    """
    print_receipt(pads.restore(path, version, if_version=if_version, author=author), as_json)
