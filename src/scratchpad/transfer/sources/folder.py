"""A folder of text files, or one such file. Each becomes a pad at its path within the folder."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from scratchpad.core.paths import Address
from scratchpad.errors import InvalidInputError
from scratchpad.model import Limits
from scratchpad.store.sqlite import snapshot
from scratchpad.transfer import disk, records


def source(folder: Path, project: str, limits: Limits) -> records.Source:
    found = (record(path, folder, project, limits) for path in contents(folder))
    return records.Source("a folder", str(folder), sum(1 for _ in contents(folder)), found)


def contents(folder: Path) -> Iterator[Path]:
    """In order. Links, hidden folders and those that cannot be listed come as themselves."""
    for path in sorted(folder.iterdir()):
        is_open = path.is_dir() and os.access(path, os.R_OK | os.X_OK)
        if is_open and not path.is_symlink() and not path.name.startswith("."):
            yield from contents(path)
        else:
            yield path


def record(path: Path, folder: Path, project: str, limits: Limits) -> records.Pad | records.Skipped:
    name = path.relative_to(folder).as_posix()
    try:
        if path.name.startswith("."):  # Such as .git and .env, which agents are not meant to read.
            raise InvalidInputError("It is hidden.")
        text, at_ms = read(path, limits)
    except InvalidInputError as error:
        return records.Skipped("pad", name, str(error))
    return text_pad(path, Address(project, unicodedata.normalize("NFC", name)), text, at_ms)


def text_pad(path: Path, address: Address, text: str, at_ms: int) -> records.Pad:
    pad_id = records.derived_id(str(path), *address)
    return records.plain_pad(pad_id, address, text, created_ms=at_ms, updated_ms=at_ms)._replace(
        found_by="path"
    )


def read(path: Path, limits: Limits) -> tuple[str, int]:
    """The exact text, and when it was last changed."""
    if path.is_symlink():
        raise InvalidInputError("It is a link. Import what it points to.")
    if not path.is_file():
        raise InvalidInputError("It is not a file that can be read.")
    # It could be the store itself, and closing its file would drop this process's locks on it.
    if path.name.endswith(("-shm", "-wal")) or os.path.lexists(f"{path}-shm"):
        raise InvalidInputError("It is part of a database.")
    try:
        with path.open("rb") as file:
            state = os.fstat(file.fileno())
            if state.st_size > limits.pad_bytes:
                raise InvalidInputError(f"It is larger than {limits.pad_bytes:,} bytes, the limit for a pad.")
            data = file.read()
    except OSError as error:
        raise InvalidInputError(f"It cannot be read: {error.strerror}.") from None
    if data.startswith(snapshot.HEADER):
        raise InvalidInputError("It is a database. Import it by its own path.")
    return disk.decoded(data, "It"), max(state.st_mtime_ns // 1_000_000, 0)
