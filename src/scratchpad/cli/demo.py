"""`scratchpad demo`."""

import shlex
import tempfile
from pathlib import Path

import click

from scratchpad.cli import output
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.errors import InvalidInputError, ScratchpadError


@click.command()
@click.option(
    "--keep", metavar="FILE", type=click.Path(path_type=Path), help="Leave the store in this new file."
)
def demo(keep: Path | None) -> None:
    """Watch a lead and three sub-agents work together, through real servers on a temporary store.

    The agents follow a script, so no model, key or network is needed. Your own store is not touched.

    \b
    Examples:
      scratchpad demo
      scratchpad demo --keep demo.db
    """
    import asyncio

    from scratchpad.cli.demo_story import Story
    from scratchpad.cli.demo_team import PROJECT, count

    if keep and keep.exists():
        raise InvalidInputError(f"{keep} exists, and the demo only writes to a new store. Name another file.")
    out = output.stdout()
    with tempfile.TemporaryDirectory(prefix="scratchpad-demo-") as folder:
        store = keep.absolute() if keep else Path(folder) / "demo.db"
        # A file that cannot be made is reported once, here, and not by every server.
        Scratchpad.open(store, project=PROJECT).close()
        out.line(out.text("Scripted agents, real MCP servers, and a store of their own.", dim=True))
        story = Story(out, store)
        asyncio.run(story.tell())
        story.scene("Every write is counted against the store")
        stored, lost = count(store, story.writes)
    sound = not lost and stored == len(story.writes)
    tally = f"{len(story.writes)} writes acknowledged, {stored} stored, {len(lost)} lost."
    out.line("  ", out.text(tally, fg="green" if sound else "red", bold=True))
    if keep:
        options = shlex.join(["--db-path", str(store), "--project", PROJECT])
        out.line("\nThe store is kept. Look around:", out.text(f"scratchpad {options} ls", bold=True))
    if not sound:
        raise ScratchpadError("The store does not match what was acknowledged. Please report this.")
