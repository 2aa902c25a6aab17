"""The `scratchpad` command. `app.py` lists the commands, and `kit.py` shows how to write one."""

import os
import sys

from scratchpad.cli.app import app


def main(args: list[str] | None = None) -> None:
    try:
        # On Windows click would expand `*` and `%NAME%`, even in a query or a note.
        app.main(args, prog_name="scratchpad", windows_expand_args=False)
    except SystemExit as end:
        # The store is closed, yet pymongo's exit handler would wait half a second for its sleeping threads.
        if "pymongo" in sys.modules and isinstance(end.code, int):
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(end.code)
        raise


def serve_main() -> None:
    main(["serve", *sys.argv[1:]])
