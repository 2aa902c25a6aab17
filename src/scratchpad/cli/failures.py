"""How a failure ends a command: a message on stderr, and an exit code that tells its kind."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

import click

from scratchpad.cli import output
from scratchpad.errors import (
    ConflictError,
    ForbiddenError,
    InvalidInputError,
    LimitError,
    NotFoundError,
    ScratchpadError,
    StoreError,
)
from scratchpad.transfer.disk import cause_of


class ExitCode(IntEnum):
    NOT_FOUND = 1
    USAGE = 2
    CONFLICT = 3
    STORE = 4
    REFUSED = 5
    OTHER = 6
    # What a shell reports for a program that SIGINT or SIGPIPE ended.
    INTERRUPTED = 130
    CLOSED_PIPE = 141


EXIT_CODES_HELP = """\b
Exit codes:
  0  done
  1  not found, or no match
  2  wrong usage or invalid input
  3  conflict with another change or a claim
  4  the store cannot be opened, read or written
  5  past a limit, or not allowed
  6  any other failure
"""

_EXIT_CODES = {
    NotFoundError: ExitCode.NOT_FOUND,
    InvalidInputError: ExitCode.USAGE,
    ConflictError: ExitCode.CONFLICT,
    StoreError: ExitCode.STORE,
    LimitError: ExitCode.REFUSED,
    ForbiddenError: ExitCode.REFUSED,
}
_ARGUMENTS = "scratchpad.arguments"
_API_NAME = re.compile(r"\b([a-z]+(?:_[a-z]+)+)\b(=?)")


def note_arguments(ctx: click.Context, args: list[str]) -> None:
    """Keep the command's name and arguments as typed: a failure may come before they are parsed."""
    ctx.meta[_ARGUMENTS] = list(args)


@contextmanager
def reported(ctx: click.Context) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, click.Abort):
        ctx.exit(ExitCode.INTERRUPTED)
    except BrokenPipeError:
        _discard_stdout()
        ctx.exit(ExitCode.CLOSED_PIPE)
    except click.UsageError as error:
        if not _wants_json(ctx):
            raise
        _report(ctx, "usage", error.format_message())
        ctx.exit(ExitCode.USAGE)
    except ScratchpadError as error:
        message = _with_notes(_naming_options(ctx, str(error)), error)
        details = {"current_version": error.current_version} if isinstance(error, ConflictError) else {}
        _report(ctx, error.code, message, **details)
        codes = (code for kind, code in _EXIT_CODES.items() if isinstance(error, kind))
        ctx.exit(next(codes, ExitCode.OTHER))
    except OSError as error:
        _discard_stdout()
        _report(ctx, "system", _with_notes(f"{cause_of(error)}. Fix that, and run this again.", error))
        ctx.exit(ExitCode.OTHER)
    except (click.ClickException, click.exceptions.Exit):
        raise
    except Exception as error:  # Python's own exit code would read as "no match".
        sys.excepthook(type(error), error, error.__traceback__)
        ctx.exit(ExitCode.OTHER)


def _with_notes(message: str, error: Exception) -> str:
    return "\n".join([message, *getattr(error, "__notes__", [])])


def _discard_stdout() -> None:
    """Python flushes stdout as it exits, and would complain of the same failure again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _wants_json(ctx: click.Context) -> bool:
    return "--json" in ctx.meta.get(_ARGUMENTS, ())


def _report(ctx: click.Context, code: str, message: str, **details: object) -> None:
    if _wants_json(ctx):
        output.stderr().json({"error": {"code": code, "message": message, **details}})
    else:
        err = output.stderr()
        err.line(err.text("Error:", fg="red", bold=True), "\n".join(map(err.text, message.split("\n"))))


def _naming_options(ctx: click.Context, message: str) -> str:
    """Turn the core's `if_version=3` into `--if-version 3`, leaving alone what the user typed."""
    name, *typed = ctx.meta.get(_ARGUMENTS, [""])
    assert isinstance(ctx.command, click.Group)
    command = ctx.command.get_command(ctx, name)
    spellings = {
        param.name: param.opts[-1] if isinstance(param, click.Option) else param.human_readable_name
        for param in (command.params if command else [])
    }

    def respell(match: re.Match[str]) -> str:
        if match[1] not in spellings or any(match[1] in arg for arg in typed):
            return match[0]
        return spellings[match[1]] + " " * len(match[2])

    return _API_NAME.sub(respell, message)
