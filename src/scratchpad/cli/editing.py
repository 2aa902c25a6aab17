"""`edit`. What was typed stays in its draft file until the store has it."""

import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from scratchpad import settings
from scratchpad.cli import merging, output
from scratchpad.cli.kit import author_option, chosen_store, json_option, with_pads
from scratchpad.cli.text_input import read_file
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.errors import ConflictError, NotFoundError, ScratchpadError
from scratchpad.model import Receipt
from scratchpad.text.lines import BOM, with_line_ends


@click.command()
@click.argument("path")
@author_option
@json_option
@with_pads(creates=True)
def edit(pads: Scratchpad, path: str, author: str | None, as_json: bool) -> None:
    """Open the pad PATH in $VISUAL or $EDITOR. A missing pad is created.

    Changes that others make meanwhile to other lines are kept too. If your text cannot be saved, it
    stays in a private file, and the error says where.

    \b
    Examples:
      scratchpad edit auth/plan.md
      VISUAL="code --wait" scratchpad edit auth/plan.md
    """
    pads = pads.as_author(author)
    version, original = _current(pads, path)
    draft = _new_draft(path, original)
    try:
        _run_editor(draft)
        edited = _in_form_of(original, read_file(draft, pads.caller.limits.pad_bytes))
        receipt = None if edited == original else merging.save(pads, path, version, original, edited)
    except BaseException as error:
        if not draft.exists() or _holds(draft, original):
            draft.unlink(missing_ok=True)
            raise
        if isinstance(error, ConflictError) and error.current_version is not None:
            raise _conflict(path, draft, version, error.current_version) from None
        advice = f"Your text is kept in {draft}. To save it:\n  {_write_command(path, draft, version)}"
        if isinstance(error, KeyboardInterrupt):
            output.stderr().line(advice)
        error.add_note(advice)
        raise
    draft.unlink()
    if receipt or version:
        output.print_receipt(receipt or Receipt(pads.stat(path), changed=False), as_json)
    else:
        raise NotFoundError(f"Nothing was typed, so {path} was not created.")


def _current(pads: Scratchpad, path: str) -> tuple[int, str]:
    try:
        excerpt = pads.read(path)
    except NotFoundError:
        return 0, ""
    return excerpt.version, excerpt.text


def drafts_folder() -> Path:
    """Not the temporary folder, which a restart may empty."""
    return settings.data_folder() / "drafts"


def _new_draft(path: str, text: str) -> Path:
    folder = drafts_folder()
    for private in (folder.parent, folder):
        private.mkdir(0o700, parents=True, exist_ok=True)
    # The editor picks its syntax by the name's end.
    name = re.sub(r"[^\w.]+", "-", path.rpartition("/")[2])[-40:]
    descriptor, draft = tempfile.mkstemp(suffix=f"-{name}", prefix="", dir=folder)
    with os.fdopen(descriptor, "wb") as file:
        file.write(text.encode())
    return Path(draft)


def _holds(draft: Path, text: str) -> bool:
    data = text.encode()
    return draft.stat().st_size == len(data) and draft.read_bytes() == data


def _run_editor(draft: Path) -> None:
    windows = sys.platform == "win32"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if windows else "vi")
    file = f'"{draft}"' if windows else shlex.quote(str(draft))
    # Ctrl-C is the editor's to handle. It would inherit SIG_IGN, but not a handler.
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = subprocess.call(f"{editor} {file}", shell=True)
    finally:
        signal.signal(signal.SIGINT, previous)
    if status:
        raise ScratchpadError(
            f"The editor ({editor}) ended with status {status}, so the pad was not changed. "
            "VISUAL or EDITOR names the editor."
        )


def _in_form_of(original: str, edited: str) -> str:
    """Some editors add or drop a BOM, and save every line with their own kind of line end."""
    edited = BOM * original.startswith(BOM) + edited.removeprefix(BOM)
    if "\n" not in original:
        return edited
    if original.count("\r\n") == original.count("\n"):
        return with_line_ends(edited, "\r\n")
    if "\r\n" not in original and edited.count("\r\n") == edited.count("\n"):
        return edited.replace("\r\n", "\n")
    return edited


def _conflict(path: str, draft: Path, version: int, current_version: int) -> ConflictError:
    if current_version:
        message = (
            f"{path} went to v{current_version} while you were editing, and the changes cannot be merged. "
            f"Your text is kept in {draft}. See what changed, bring it into that file, and save:\n"
            f"  {_command('diff', path, str(version))}"
        )
    else:
        message = (
            f"{path} was moved or deleted while you were editing. Your text is kept in {draft}. To save it:"
        )
    return ConflictError(f"{message}\n  {_write_command(path, draft, current_version)}", current_version)


def _write_command(path: str, draft: Path, version: int) -> str:
    return _command("write", path, str(draft), "--if-version", str(version))


def _command(*args: str) -> str:
    chosen = chosen_store()._asdict()
    options = [f"--{name.replace('_', '-')}={value}" for name, value in chosen.items() if value]
    return shlex.join(["scratchpad", *options, *args])
