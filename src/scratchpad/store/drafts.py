"""Replacing a file in one step: a draft is written to disk beside it, and then takes its name."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def drafted(draft: Path, data: Iterable[bytes] = (), *, mode: int = 0o600) -> Iterator[Path]:
    """A new file that holds `data`, on disk. It is removed on leaving, unless it was published."""
    draft.unlink(missing_ok=True)  # A killed writer may have left one.
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.writelines(data)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def publish(draft: Path, target: Path) -> None:
    draft.replace(target)
    sync_folder(target.parent)


def sync_folder(folder: Path) -> None:
    """Until then, a power cut could undo a change to the names in it."""
    with suppress(OSError):  # Windows and some network drives cannot do this.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
