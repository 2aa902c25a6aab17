"""What commands share. A command is a line in `app.COMMANDS`, and a function such as:

    @click.command()
    @click.argument("path")
    @json_option
    @with_pads(read_only=True)
    def size(pads: Scratchpad, path: str, as_json: bool) -> None: ...

A command that decides for itself when and how to open the store takes `@store_options` instead, and calls
`open_pads(...)`, or `chosen_store()` for the options as they were typed.

Print through `output.stdout()`, and raise `ScratchpadError`s, which `failures.py` reports. An option named
as the core's argument is, such as `if_version`, takes its place in the core's messages.
"""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, TypeVar

import click

from scratchpad.cli import stores
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.errors import NotFoundError, StoreError

Function = TypeVar("Function", bound=Callable[..., Any])

_CHOSEN_STORE = "scratchpad.store"


class ChosenStore(NamedTuple):
    """`--db-path` and `--project`, from either side of the command's name. None leaves it to the settings."""

    db_path: str | None = None
    project: str | None = None


def chosen_store() -> ChosenStore:
    chosen: ChosenStore = click.get_current_context().meta.get(_CHOSEN_STORE, ChosenStore())
    return chosen


def _choose(ctx: click.Context, param: click.Parameter, value: str | None) -> None:
    if value is None:
        return
    if not value.strip():  # As an unset shell variable gives, which must not lead to the default store.
        raise click.BadParameter("it is empty. Give a value, or leave the option out.")
    ctx.meta[_CHOSEN_STORE] = chosen_store()._replace(**{str(param.name): value})


def store_options(command: Function) -> Function:
    for name, metavar, text in (
        ("--project", "NAME", "The project. Default: SCRATCHPAD_PROJECT, else this git repository."),
        ("--db-path", "FILE", "The store. Default: SCRATCHPAD_DB_PATH, else your data folder."),
    ):
        click.option(name, metavar=metavar, help=text, expose_value=False, callback=_choose)(command)
    return command


def require_typed_store() -> None:
    """A misspelt `--db-path` must not pass for an empty store. The usual store is empty until first used."""
    if typed := chosen_store().db_path:
        try:
            stores.require(typed)
        except NotFoundError as error:
            raise StoreError(str(error)) from None


def open_pads(*, read_only: bool = False, creates: bool = False) -> Scratchpad:
    """Open the chosen store until the command ends. With `creates`, `--db-path` may name a new one."""
    if not creates:
        require_typed_store()
    db_path, project = chosen_store()
    return stores.open_or_create(db_path, project=project, read_only=read_only)


def with_pads(**options: bool) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add the store's options, and pass `open_pads(**options)` as the first argument."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**arguments: Any) -> None:
            command(open_pads(**options), **arguments)

        return store_options(run)

    return decorate


class Version(click.ParamType):  # type: ignore[type-arg]
    """A version as listings show it, `v7`, or its bare number."""

    name = "version"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        if not (match := re.fullmatch(r"v?([0-9]{1,15})", str(value))):
            self.fail(f"{value!r} is not a version. Give a number such as 7 or v7.", param, ctx)
        return int(match[1])


class FreeTextCommand(click.Command):
    """Takes an argument such as `- [ ] a task` as text, where click would see an unknown option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # No real argument can hold a NUL.
        rest = super().parse_args(
            ctx, [f"\0{arg}" if re.match(r"-+\s|-\d|---", arg) else arg for arg in args]
        )
        for name, value in ctx.params.items():
            if isinstance(value, str):
                ctx.params[name] = value.removeprefix("\0")
        return rest


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, errors too.")
author_option = click.option("--author", metavar="NAME", help="Sign the change. Default: SCRATCHPAD_AUTHOR.")
if_version_option = click.option(
    "--if-version", type=Version(), help="Refuse unless the pad is at this version; 0 means no pad."
)
all_projects_option = click.option("--all-projects", is_flag=True, help="Look in every project.")
