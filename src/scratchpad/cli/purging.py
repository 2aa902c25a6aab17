"""`purge`: remove a pad, a log or a user for good."""

import glob
import sys
from pathlib import Path

import click

from scratchpad import settings
from scratchpad.cli import output
from scratchpad.cli.editing import drafts_folder
from scratchpad.cli.kit import chosen_store, json_option, require_typed_store, store_options
from scratchpad.cli.stores import open_existing
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.core.upkeep import purging
from scratchpad.core.upkeep.purging import AtPath
from scratchpad.core.users import removal
from scratchpad.core.users.keys import user_name
from scratchpad.core.users.removal import OfUser
from scratchpad.errors import ForbiddenError, StoreError
from scratchpad.model import DEFAULT_PROJECT
from scratchpad.text.wording import counted


@click.command()
@click.argument("path", required=False)
@click.option("--user", metavar="NAME", help="Remove this user, with their data and keys.")
@click.option("--of-user", metavar="NAME", help="PATH is in this user's data, not the owner's.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@json_option
@store_options
def purge(path: str | None, user: str | None, of_user: str | None, yes: bool, as_json: bool) -> None:
    """Remove the pads and the log at PATH with all their history, or a user. This cannot be undone.

    \b
    Examples:
      scratchpad purge auth/tokens.md
      scratchpad purge @shop/auth/tokens.md --of-user alice
      scratchpad purge --user alice --yes
    """
    require_typed_store()
    found: AtPath | OfUser
    if path is not None and user is None:
        pads = _open(of_user)
        _confirm(purging.preview_path(pads, path), yes)
        found = purging.purge_path(pads, path)
    elif user is not None and path is None and of_user is None:
        pads = open_existing(settings.users_store(chosen_store().db_path), project=DEFAULT_PROJECT)
        _confirm(removal.preview_user(pads, user), yes)
        found = removal.purge_user(pads, user)
    else:
        raise click.UsageError(
            "Give either a PATH or --user. For one of a user's pads, add --of-user to PATH."
        )
    beyond, trouble = _out_of_reach(pads, found), _clear_files(pads)
    out = output.stdout()
    if as_json:
        out.json({**found._asdict(), "complete": not trouble, "out_of_reach": beyond})
    else:
        out.line(out.text(f"Purged {_described(found)}."))
        out.line("If it held a secret, replace that secret. Copies may remain in:")
        for place in beyond:
            out.line(" ", out.text(place))
    if trouble:
        raise StoreError(f"No call finds the text now, but the store's files may still hold it. {trouble}")


def _open(user: str | None) -> Scratchpad:
    db_path, project = chosen_store()
    if user is None:
        return open_existing(db_path, project=project)
    pads = open_existing(settings.users_store(db_path), project=project or DEFAULT_PROJECT)
    return pads.view(tenant=user_name(user, pads.caller.limits))


def _confirm(found: AtPath | OfUser, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise click.UsageError(f"This would purge {_described(found)}. Nothing was changed. Add --yes.")
    question = output.stderr().text(f"Purge {_described(found)}? This cannot be undone.")
    if not click.confirm(question, err=True):
        raise ForbiddenError("The purge was not confirmed. Nothing was changed.")


def _described(found: AtPath | OfUser) -> str:
    entries = counted(found.log_entries, "log entry", "log entries")
    pads = counted(found.pads, "pad")
    if isinstance(found, OfUser):
        return f"the user {found.user} ({pads}, {entries}, {counted(found.keys, 'key')})"
    formerly = f"; formerly {', '.join(found.former_paths)}" if found.former_paths else ""
    return f"{found.path} ({pads}, {counted(found.versions, 'version')}, {entries}{formerly})"


def _clear_files(pads: Scratchpad) -> str | None:
    """What went wrong, if anything did."""
    try:
        if pads.handle.store.compact():
            return None
    except StoreError as error:
        return f"{str(error).replace(' Nothing was changed.', '')} Run this command again to finish."
    return "A reader kept the WAL from being emptied. Close that program, and run this command again."


def _out_of_reach(pads: Scratchpad, found: AtPath | OfUser) -> list[str]:
    places = []
    if isinstance(found, AtPath):
        places.append("the path itself, which stays on record so that its version numbers are not reused")
        places += [f"{path}, to which a pad moved from here; purge that too" for path in found.moved_to]
        places += [
            f"{path}, which an import or a sync made; purge that too" for path in found.conflict_copies
        ]
        places += [
            f"the focus file {file}; edit it now, or its text will be copied in again"
            for file in found.mirrored_files
        ]
    store = pads.handle.store.describe()
    if store.kind == "sqlite":
        file = Path(store.location)
        backups = file.parent.glob(f"{glob.escape(file.name)}.format-*.backup*")
        places += [f"the migration backup {backup}" for backup in sorted(backups)]
        places.append("backups of the disk, and the blocks that its file system has freed")
    else:
        places.append("the database server's own files, logs, replicas and backups")
    drafts = drafts_folder()
    if any(drafts.glob("*")):
        places.append(f"editor drafts in {drafts}")
    return [
        *places,
        "sync snapshots, exports, and the stores of other machines",
        "other pads, the focus file, agents' transcripts, and any model that was asked about it",
    ]
