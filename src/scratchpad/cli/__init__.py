"""The `scratchpad` command. `app.py` lists the commands, and `kit.py` shows how to write one."""

import sys

from scratchpad.cli.app import app


def main(args: list[str] | None = None) -> None:
    # On Windows click would expand `*` and `%NAME%`, even in a query or a note.
    app.main(args, prog_name="scratchpad", windows_expand_args=False)


def serve_main() -> None:
    main(["serve", *sys.argv[1:]])
