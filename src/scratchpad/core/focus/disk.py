"""The focus file on disk: where it is, and how it is read, locked and replaced."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scratchpad.errors import ForbiddenError, InvalidInputError, LimitError, StoreBusyError, StoreError
from scratchpad.model import Limits
from scratchpad.store import drafts

MOST_BYTES = Limits().focus_bytes


def usual_path() -> Path:
    """On the Desktop if there is one, unless the file was made in the home folder before there was."""
    desktop = Path.home() / "Desktop"
    on_desktop, at_home = (folder / "scratchpad" / "scratchpad.md" for folder in (desktop, desktop.parent))
    with _explained(on_desktop):
        return on_desktop if desktop.is_dir() and (on_desktop.exists() or not at_home.exists()) else at_home


def exists(path: Path) -> bool:
    with _explained(path):
        return path.exists()


def read(path: Path, most_bytes: int = MOST_BYTES) -> str | None:
    """The exact text, with any BOM and CRLF, or None if there is no file."""
    with _explained(path):
        if not path.exists():
            return None
        if not path.is_file():
            raise InvalidInputError(f"{path} is not a regular file. Move it out of the way.")
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise LimitError(
            f"{path} is over the limit of {most_bytes:,} bytes. "
            "It was left alone. Move old entries elsewhere."
        )
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        raise _unusable(path, f"is not UTF-8 (see byte {error.start:,})", "Save it as UTF-8") from None
    if "\0" in text:
        raise _unusable(path, "holds a NUL, so it is not UTF-8 text", "Save it as UTF-8, without NULs")
    if "\r" in text and "\n" not in text:
        raise _unusable(path, "ends its lines with CR alone", "Save it with LF or CRLF")
    return text


@contextmanager
def locked(path: Path, wait_seconds: float) -> Iterator[None]:
    """Keep other threads and processes out. The folder is made if it is missing."""
    import filelock

    with _explained(path):
        lock_path = _beside(path, "lock")
        lock_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(lock_path, mode=0o600).acquire(wait_seconds, poll_interval=0.005)
        except filelock.Timeout:
            raise StoreBusyError(
                f"Another process has held {path} for {wait_seconds:g} s. Nothing was changed. Retry."
            ) from None
    with lock:
        yield


def replace(path: Path, old: str | None, new: str, most_bytes: int = MOST_BYTES) -> bool:
    """Swap in the new text, whole and durably, while `locked`. False if the file no longer holds `old`."""
    with _explained(path):
        target = _target(path)
        if old is not None and not os.access(target, os.W_OK):
            raise ForbiddenError(f"{path} is read-only. Nothing was changed. Make it writable, then retry.")
        with drafts.drafted(_beside(path, "new"), [new.encode()]) as draft:
            if read(path, most_bytes) != old:  # A person's editor takes no lock.
                return False
            drafts.publish(draft, target)
    if old is None:  # The folder may be new as well.
        drafts.sync_folder(target.parent.parent)
    return True


def _unusable(path: Path, cause: str, remedy: str) -> InvalidInputError:
    return InvalidInputError(f"{path} {cause}. It was left alone. {remedy}, then retry.")


def _target(path: Path) -> Path:
    """Replacing what a link points to leaves it a link."""
    return Path(os.path.realpath(path))


def _beside(path: Path, suffix: str) -> Path:
    target = _target(path)
    return target.with_name(f".{target.name}.{suffix}")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"Cannot use {path}: {error.strerror or error}. Nothing was changed. "
            "Check its folder, permissions and free space."
        ) from error
