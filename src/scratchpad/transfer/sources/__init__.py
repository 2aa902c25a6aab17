"""Recognising a source and opening it, without changing it."""

import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from scratchpad.core.handle import Handle
from scratchpad.core.paths import Address, Caller
from scratchpad.errors import InvalidInputError, NotFoundError, StoreError
from scratchpad.store import urls
from scratchpad.store.sqlite import schema, snapshot
from scratchpad.transfer import manifest, records
from scratchpad.transfer.disk import local_path
from scratchpad.transfer.sources import export, files, focus, folder, servers, store, workflows


def opened(
    location: str, destination: Handle, *, with_keys: bool = False, dry_run: bool = False
) -> AbstractContextManager[records.Source]:
    """`location` is a path or a database URL."""
    caller, here = destination.caller, destination.store.describe().location
    if "://" in location and not location.startswith("sqlite://"):
        return _server(location, here, caller, with_keys)
    path = _existing(location.removeprefix("sqlite://"))
    if path.name == manifest.NAME:
        path = path.parent
    if (path / manifest.NAME).exists():
        return nullcontext(export.source(path, caller.limits))
    if path.is_dir():
        return nullcontext(folder.source(path, caller.project, caller.limits))
    if "://" not in here and path.samefile(here):
        raise _itself(here)
    if snapshot.is_database(path):
        return _database(path, caller, with_keys)
    return nullcontext(_text_file(path, caller, dry_run))


def _existing(location: str) -> Path:
    path = local_path(location)
    if not location or not (path.is_file() or path.is_dir()):
        raise NotFoundError(f"There is no file or folder {location}. Check the path.")
    return path


def _itself(location: str) -> InvalidInputError:
    return InvalidInputError(f"{location} is this store itself. Name another source, or another --db-path.")


def _of_store(handle: Handle, origin: str, with_keys: bool) -> records.Source:
    return records.Source(
        "a Scratchpad store", origin, store.size(handle), store.everything(handle, with_keys=with_keys)
    )


@contextmanager
def _server(url: str, here: str, caller: Caller, with_keys: bool) -> Iterator[records.Source]:
    with servers.opened(url, caller.limits, here) as found:
        if found:
            yield found
            return
    with store.open_to_read(url) as pads:
        if pads.handle.store.describe().location == here:
            raise _itself(here)
        yield _of_store(pads.handle, urls.without_secrets(url), with_keys)


@contextmanager
def _database(path: Path, caller: Caller, with_keys: bool) -> Iterator[records.Source]:
    with TemporaryDirectory(prefix="scratchpad-import-") as scratch:
        copy = Path(scratch, "source.db")
        try:
            snapshot.copy_untouched(path, copy)
            with closing(sqlite3.connect(copy)) as db:
                if found := _foreign(db, path, caller):
                    yield found
                    return
        except sqlite3.Error as error:
            raise StoreError(
                f"{path} cannot be read ({error}). If it is still being copied, wait; else try a backup."
            ) from error
        with store.open_to_read(copy) as pads:
            yield _of_store(pads.handle, str(path), with_keys)


def _foreign(db: sqlite3.Connection, path: Path, caller: Caller) -> records.Source | None:
    """None if the database is one of ours."""
    db.execute("PRAGMA trusted_schema = OFF")
    if db.execute("PRAGMA application_id").fetchone()[0] == schema.APPLICATION_ID:
        schema.stored_format(db, path)
        (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise sqlite3.DatabaseError(verdict)
        return None
    db.row_factory = sqlite3.Row
    # Text that is not UTF-8 gets through, to be named and skipped.
    db.text_factory = lambda data: data.decode(errors="surrogateescape")
    tables = {name for (name,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")}
    if tables >= workflows.TABLES:
        return workflows.source(db, caller)
    if tables >= files.TABLES:
        return files.source(db, str(path))
    raise InvalidInputError(
        f"{path} is a database of an unknown kind. `scratchpad import --help` lists the known ones."
    )


def _text_file(path: Path, caller: Caller, dry_run: bool) -> records.Source:
    try:
        text, at_ms = folder.read(path, caller.limits)
    except InvalidInputError as error:
        raise InvalidInputError(f"{path} is neither a database nor text. {error}") from None
    if focus.is_focus_file(text):
        return focus.source(path, text, at_ms, caller, dry_run=dry_run)
    if not text and path.suffix == ".db":
        raise InvalidInputError(f"{path} is empty. If it is still being copied, wait and retry.")
    address = Address(caller.project, unicodedata.normalize("NFC", path.name))
    return records.Source(
        "a text file", str(path.parent), 1, iter([folder.text_pad(path, address, text, at_ms)])
    )
