"""The table of commands, and the group that imports only the one that runs."""

from importlib import import_module
from keyword import iskeyword
from typing import Any, NamedTuple

import click

from scratchpad.cli import failures
from scratchpad.cli.kit import store_options


class Entry(NamedTuple):
    module: str
    """A module of this package, with a click command named as the entry is."""
    summary: str
    """Kept here so that `scratchpad --help` imports no command."""


COMMANDS = {
    "serve": Entry("serve", "Run the MCP server."),
    "install": Entry("install", "Set up an MCP client to use Scratchpad."),
    "demo": Entry("demo", "Watch several agents share a temporary store."),
    "web": Entry("web", "Open a live view of the store in your browser."),
    "write": Entry("writing", "Create or replace a pad."),
    "append": Entry("writing", "Add text to a pad."),
    "edit": Entry("editing", "Open a pad in your editor."),
    "cat": Entry("reading", "Print a pad's exact text."),
    "ls": Entry("reading", "List pads."),
    "search": Entry("searching", "Find pads by a question, a string or a regex."),
    "history": Entry("versions", "List a pad's versions."),
    "diff": Entry("versions", "Show what changed between two versions."),
    "mv": Entry("managing", "Give a pad another path."),
    "rm": Entry("managing", "Delete a pad."),
    "restore": Entry("managing", "Bring back an earlier version or a deleted pad."),
    "log": Entry("logs", "List, read and change logs."),
    "watch": Entry("watching", "Follow changes as they happen."),
    "resume": Entry("watching", "Print the briefing that an agent resumes from."),
    "claims": Entry("claiming", "List claims, or break one."),
    "import": Entry("importing", "Bring in another server's data, a folder or a store."),
    "export": Entry("exporting", "Write every pad to a folder as plain files."),
    "sync": Entry("syncing", "Exchange snapshots with other machines through a folder."),
    "doctor": Entry("doctor", "Check the store and the set-up."),
    "purge": Entry("purging", "Remove a pad or a user for good."),
    "keys": Entry("keys", "Make, list and revoke users' keys."),
    "hook": Entry("hook", "Answer a Claude Code hook; `install` sets it up."),
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if entry := COMMANDS.get(cmd_name):
            module = import_module(f"scratchpad.cli.{entry.module}")
            command: click.Command = getattr(module, cmd_name + "_" * iskeyword(cmd_name))
            command.short_help = entry.summary
            return command
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, entry.summary) for name, entry in COMMANDS.items()])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            guess = "".join(f" Did you mean {name}?" for name in get_close_matches(args[0], COMMANDS, 1))
            ctx.fail(f"There is no command {args[0]!r}.{guess}")
        failures.note_arguments(ctx, args)
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with failures.reported(ctx):
            return super().invoke(ctx)


@click.group(cls=LazyGroup, epilog=failures.EXIT_CODES_HELP, context_settings={"max_content_width": 100})
@store_options
@click.version_option(package_name="scratchpad-mcp", message="scratchpad %(version)s")
def app() -> None:
    """Shared working memory for AI agents.

    \b
    Examples:
      scratchpad append auth/findings.md "Tokens expire after an hour."
      scratchpad search "when do tokens expire"
      scratchpad cat auth/findings.md
    """
