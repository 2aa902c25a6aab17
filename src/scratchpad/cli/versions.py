"""`history` and `diff`."""

from typing import Any

import click

from scratchpad.cli import output
from scratchpad.cli.kit import Version, json_option, with_pads
from scratchpad.cli.unified import unified_diff
from scratchpad.core import checks
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.text.lines import without_line_end

_DETAIL_CHARS = 50
_DIFF_STYLES: dict[str, dict[str, Any]] = {"+": {"fg": "green"}, "-": {"fg": "red"}, "@": {"fg": "cyan"}}


@click.command()
@click.argument("path")
@click.option("--limit", metavar="N", type=click.IntRange(1), help="Only the latest N versions.")
@json_option
@with_pads(read_only=True)
def history(pads: Scratchpad, path: str, limit: int | None, as_json: bool) -> None:
    """List the kept versions of the pad PATH, the latest first: time, author, action and lines changed.

    \b
    Examples:
      scratchpad history auth/plan.md
      scratchpad history auth/plan.md --limit 5 --json
    """
    changes = pads.history(path, limit=limit)
    out = output.stdout()
    if as_json:
        out.json(changes)
        return
    rows = (
        (
            f"v{change.version}",
            out.time(change.at_ms),
            change.author or "",
            change.action,
            output.line_counts(change.lines_added, change.lines_removed),
            checks.quoted(change.detail.strip(), _DETAIL_CHARS) if change.detail else "",
        )
        for change in changes
    )
    out.table(rows, [{"fg": "yellow"}, {"dim": True}, {"fg": "cyan"}, {}, {}, {"dim": True}])


@click.command()
@click.argument("path")
@click.argument("old_version", type=Version(), required=False)
@click.argument("new_version", type=Version(), required=False)
@click.option(
    "--context",
    "context_lines",
    metavar="N",
    type=click.IntRange(0),
    default=3,
    help="Lines around a change.",
)
@json_option
@with_pads(read_only=True)
def diff(
    pads: Scratchpad,
    path: str,
    old_version: int | None,
    new_version: int | None,
    context_lines: int,
    as_json: bool,
) -> None:
    """Print a unified diff of the pad PATH: its last change, all since OLD_VERSION, or up to NEW_VERSION.

    \b
    Examples:
      scratchpad diff auth/plan.md
      scratchpad diff auth/plan.md 3
      scratchpad diff auth/plan.md 3 5 | patch plan.md
    """
    changes = pads.diff(path, old_version, new_version)
    out = output.stdout()
    if as_json:
        out.json(changes)
    elif changes.hunks:
        old_text = pads.read(path, version=changes.old_version).text if changes.old_version else ""
        lines = unified_diff(changes, old_text, context_lines)
        out.write("".join(_for_terminal(out, line) if out.is_terminal else line for line in lines))


def _for_terminal(out: output.Output, line: str) -> str:
    return out.text(without_line_end(line), **_DIFF_STYLES.get(line[0], {})) + "\n"
